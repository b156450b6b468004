"""Large graphs in, large results out."""

import json
from datetime import datetime
from functools import partial
from statistics import median

import igraph

from benchmarks import graphs
from benchmarks.service.tools import (
    WAIT,
    edge_table,
    encoded,
    median_seconds,
    peak_megabytes,
    timed,
    upload,
)
from tests.servers import Process, serving, until

MIX = {"weights": {"best_friend": 0.7, "best_common_friend": 0.3}}


def million(folder):
    with serving(folder, workers=2) as server, server.api() as api:
        for name in filter(graphs.available, ("com-dblp", "lfr-1m", "lfr-1m+w")):
            graph = encoded(edge_table(graphs.load(name)), "json")
            body = b'{"algorithm": "leiden", "cache": false, "graph": %b}' % graph
            ours, theirs = [], []
            for _ in range(3):
                seconds, response = timed(
                    lambda b=body: api.post("/v1/jobs", content=b, headers=WAIT)
                )
                job = response.json()
                assert job["result"]["communities"]
                api.delete(f"/v1/jobs/{job['id']}")
                api.delete(f"/v1/graphs/{job['graph_id']}")
                ours.append(seconds)
                seconds, modularity = timed(lambda g=graph: _script(g))
                theirs.append(seconds)
            yield (
                f"{name}: {median(ours):.2f} s, Q {job['metrics']['modularity']:.4f}; the script "
                f"{median(theirs):.2f} s, Q {modularity:.4f}; {median(theirs) / median(ours):.1f}×"
            )


def _script(text):
    """What a user would write for integer IDs, with no network in between."""
    edges = json.loads(text)["edges"]
    weights = [edge[2] for edge in edges] if len(edges[0]) == 3 else None
    graph = igraph.Graph(edges=[edge[:2] for edge in edges] if weights else edges)
    found = graph.community_leiden("modularity", weights=weights, n_iterations=2)
    json.dumps({"communities": list(found), "modularity": found.modularity})
    return found.modularity


def files(folder):
    """Each upload, sparse affinity and export at 1M edges and at 10M."""
    with serving(folder, workers=2) as server, server.api() as api:
        small, large = (dict(_file_times(api, name)) for name in ("lfr-1m", "lfr-10m"))
    for task, seconds in small.items():
        yield f"{task}: {seconds:.2f} s, {large[task]:.2f} s, {large[task] / seconds:.1f}×"


def _file_times(api, name):
    kinds = {"": (name, False), ", weighted, text IDs": (f"{name}+w", True)}
    for kind, (source, text_ids) in kinds.items():
        table = edge_table(graphs.load(source), text_ids)
        for format in ("parquet", "csv", "json"):
            body, times = encoded(table, format), []
            for _ in range(3):
                seconds, graph = timed(lambda b=body, f=format: upload(api, b, f))
                api.delete(f"/v1/graphs/{graph}")
                times.append(seconds)
            yield f"upload {format}{kind}", median(times)
    graph = upload(api, encoded(edge_table(graphs.load(name)), "parquet"), "parquet")
    for function in ("best_friend", "best_common_friend", "social_networking", "machiavelli"):
        affinity = {"weights": {function: 1}, "top_k": 10}
        job = api.wait(api.submit(type="affinity", graph_id=graph, affinity=affinity))
        yield f"{function}, top_k 10", _running_seconds(job)
    finished = {"affinity": job, "communities": api.run(graph_id=graph, algorithm="louvain")}
    for kind, job in finished.items():
        for format in ("json", "csv", "parquet", "graphml", "gexf"):
            seconds = median_seconds(partial(_fetch, api, job, format), runs=3)
            yield f"export {kind} as {format}", seconds


def _running_seconds(job):
    ended, started = (datetime.fromisoformat(job[name]) for name in ("finished_at", "started_at"))
    return (ended - started).total_seconds()


def _fetch(api, job, format):
    plain = {"Accept-Encoding": "identity"}
    with api.stream("GET", job["result_url"], params={"format": format}, headers=plain) as response:
        return sum(map(len, response.raise_for_status().iter_raw()))


def memory(folder):
    trials = [
        ("com-dblp", "leiden", None),
        ("com-dblp", "leiden", MIX),
        ("com-dblp", "auto", None),
        ("github_musae", "leiden", {**MIX, "top_k": 50}),
        ("github_musae", "auto", None),
        ("lfr-10m", "leiden", None),
        ("lfr-10m+w", "leiden", None),
    ]
    for name, algorithm, affinity in trials:
        if not graphs.available(name):
            continue
        with serving(folder) as server, server.api() as api:
            format = "parquet" if name.startswith("lfr") else "json"
            graph = upload(api, encoded(edge_table(graphs.load(name)), format), format)
            job = api.run(graph_id=graph, algorithm=algorithm, affinity=affinity)
            worker, others = (
                max(map(peak_megabytes, server.role(role).children())) for role in ("worker", "api")
            )
        yield (
            f"{name}, {algorithm}, affinity {affinity}: {_running_seconds(job):.2f} s, "
            f"Q {job['metrics']['modularity']:.4f}, worker {worker:.0f} MB, API {others:.0f} MB"
        )


def sweep(folder):
    with serving(folder, workers=1, threads=1) as server, server.api() as api:
        names = filter(graphs.available, ("lfr-100k", "facebook_combined", "pubmed"))
        ids = {n: upload(api, encoded(edge_table(graphs.load(n)), "csv"), "csv") for n in names}

        def times():
            spec = {"type": "sweep", "algorithms": ["louvain", "leiden"], "cache": False}
            return {n: timed(lambda g=g: api.run(graph_id=g, **spec))[0] for n, g in ids.items()}

        alone = times()
        arguments = ["worker", "--concurrency", 1]
        second = Process(arguments, folder / "second.log", redis_url=server.redis_url, threads=1)
        try:
            until(lambda: "coterie_workers 2.0" in api.get("/metrics").text)
            shared = times()
        finally:
            second.stop()
    for name, seconds in alone.items():
        both = shared[name]
        yield f"{name}: {seconds:.1f} s, on two workers {both:.1f} s, {seconds / both:.2f}×"
