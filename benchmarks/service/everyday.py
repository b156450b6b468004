"""What else users call: each reader, each plot, and each job type through each interface."""

import json
import subprocess
from functools import partial
from io import BytesIO

import networkx as nx
import scipy.io

from benchmarks import graphs
from benchmarks.service.latency import BIN
from benchmarks.service.tools import edge_table, encoded, median_seconds, timed, upload
from coterie.client import Client
from tests.servers import serving

NEAREST = {"weights": {"best_common_friend": 1}, "top_k": 5}


def readers(folder):
    with serving(folder) as server, server.api() as api:
        small, large = (_files(name) for name in ("lfr-2k+w", "lfr-100k+w"))
        for format in small:
            times = [
                median_seconds(partial(upload, api, f[format], format), 3) for f in (small, large)
            ]
            yield f"{format}: {times[0]:.3f} s at 2k edges, {times[1]:.2f} s at 100k"


def _files(name):
    def written(write):
        write(buffer := BytesIO())
        return buffer.getvalue()

    table = edge_table(graphs.load(name))
    graph = nx.Graph()
    graph.add_weighted_edges_from(table.rows())
    return {
        **{format: encoded(table, format) for format in ("parquet", "csv", "json")},
        "arrow": encoded(table, "ipc"),
        "mtx": written(lambda file: scipy.io.mmwrite(file, nx.to_scipy_sparse_array(graph))),
        **{
            format: written(partial(getattr(nx, f"write_{format}"), graph))
            for format in ("edgelist", "pajek", "graphml", "gexf", "gml")
        },
    }


def plots(folder):
    jobs = {
        "network": {"algorithm": "leiden"},
        "dendrogram": {"algorithm": "greedy_modularity"},
        "confidence": {"algorithm": "confidence"},
        "affinity": {"type": "affinity", "affinity": NEAREST},
        "centrality": {"type": "centrality", "measures": ["degree"], "affinity": NEAREST},
        "sweep": {"type": "sweep", "algorithms": ["louvain"], "step": 0.5, "top_k": 5},
    }
    with serving(folder, workers=2) as server, server.api() as api:
        for name in filter(graphs.available, ("karate", "football", "com-dblp")):
            graph = upload(api, encoded(edge_table(graphs.load(name)), "csv"), "csv")
            for kind, spec in jobs.items():
                job = api.wait(api.submit(graph_id=graph, **spec), 300)
                times = [timed(partial(_plot, api, job, kind, f))[0] for f in ("svg", "png")]
                yield f"{name}, {kind}: {times[0]:.2f} s as SVG, {times[1]:.2f} s as PNG"


def _plot(api, job, kind, format):
    api.get(f"/v1/jobs/{job['id']}/plot?kind={kind}&format={format}").raise_for_status()


def interfaces(folder):
    """From a CSV file to a Parquet file of the result."""
    jobs = {
        "leiden": {"algorithm": "leiden"},
        "auto": {},
        "affinity": {"type": "affinity", "affinity": NEAREST},
        "centrality": {"type": "centrality", "measures": ["degree", "eigenvector"]},
    }
    source, output = folder / "edges.csv", folder / "result.parquet"
    with serving(folder, workers=2) as server, server.api() as api, Client(server.url) as client:

        def over_http(spec):
            graph = upload(api, source.read_bytes(), "csv")
            job = api.submit(graph_id=graph, **spec)
            for _ in api.get(f"/v1/jobs/{job['id']}/events").iter_lines():
                pass
            result = api.get(f"/v1/jobs/{job['id']}/result?format=parquet").raise_for_status()
            output.write_bytes(result.content)

        def with_client(spec):
            client.download(client.run(source, **spec), output)

        def command(*options):
            arguments = [BIN / "coterie", "run", source, "--output", output, *options, "--spec"]
            return lambda spec: subprocess.run(
                [*arguments, json.dumps(spec)], check=True, capture_output=True
            )

        ways = {
            "HTTP": over_http,
            "client": with_client,
            "`run --url`": command("--url", server.url),
            "`run`": command(),
        }
        for name in ("lfr-2k", "lfr-1m"):
            source.write_bytes(encoded(edge_table(graphs.load(name)), "csv"))
            for job, spec in jobs.items():
                calls = {way: partial(call, spec | {"cache": False}) for way, call in ways.items()}
                times = (f"{way} {median_seconds(call, 3):.2f} s" for way, call in calls.items())
                yield f"{name}, {job}: {', '.join(times)}"
