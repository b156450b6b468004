"""Runs real jobs through random SIGKILLs: python -m tests.chaos [--jobs 500] [--kills 30]"""

import argparse
import json
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import networkx as nx
from prometheus_client.parser import text_string_to_metric_families

from tests.servers import kill, serving, until
from tests.specs import document, without_timings

KINDS = ["child", "worker", "api", "redis", "everything"]
LAST_ATTEMPT = [("queued", 2), ("running", 3)]


def make_specs(count):
    small = document(nx.karate_club_graph())
    medium = document(nx.powerlaw_cluster_graph(1500, 4, 0.5, seed=0))
    slow = document(nx.gnm_random_graph(300, 1500, seed=0))
    templates = [
        {"graph": small},
        {"graph": slow, "algorithm": "girvan_newman"},
        {"graph": medium, "affinity": "best_common_friend", "algorithm": "leiden"},
        {"graph": medium, "type": "sweep", "step": 0.25, "algorithms": ["louvain"]},
        {"graph": medium, "type": "centrality", "measures": ["betweenness"]},
    ]
    return [{**spec, "seed": seed} for seed, spec in zip(range(count), cycle(templates))]


def submit(api, spec):
    """As a platform would: retry with one key until the job is accepted."""
    headers = {"Idempotency-Key": f"chaos-{spec['seed']}"}

    def accepted():
        response = api.post("/v1/jobs", json=spec, headers=headers)
        assert response.status_code in (202, 503), response.text
        return response.status_code == 202 and response.json()

    return until(accepted, 120)


def strike(server, kind, dice):
    if kind == "everything":
        server.kill()
        server.start()
    elif kind == "child":
        children = until(lambda: server.role("worker").children(), 120)
        busy = [child for child in children if child.status() == "running"]
        kill(dice.choice(busy or children))
    else:
        victim = server.role(kind)
        kill(victim, *victim.children())


def on_last_attempt(api):
    """Whether a job has been struck twice. A third blow would fail it, as it would a fatal job."""
    page = {"next": "/v1/jobs?limit=200"}
    while page["next"]:
        page = api.get(page["next"]).json()
        if any((j["status"], j["attempts"]) in LAST_ATTEMPT for j in page["jobs"]):
            return True
    return False


def counters(api):
    families = text_string_to_metric_families(api.get("/metrics").text)
    totals = Counter()
    for sample in (sample for family in families for sample in family.samples):
        totals[sample.name] += sample.value
    return totals


def run(folder, jobs, kills, seed=0, **settings):
    """Counts of what happened. `lost`, `finished_twice` and `different` must be 0."""
    specs, dice = make_specs(jobs), random.Random(seed)
    kinds = [KINDS[number % len(KINDS)] for number in range(kills)]
    dice.shuffle(kinds)
    with serving(folder, workers=2, **settings) as server, server.api() as api:
        with ThreadPoolExecutor(8) as clients:
            pending = []
            for number, kind in enumerate(kinds):
                pending += [clients.submit(submit, api, spec) for spec in specs[number::kills]]
                time.sleep(dice.uniform(0.02, 1.0))
                until(lambda: not on_last_attempt(api), 120)
                strike(server, kind, dice)
                time.sleep(0.5)
                server.wait_until_ready()
                until(lambda: takes_jobs(api), 120)
        accepted = sorted((each.result() for each in pending), key=lambda j: j["spec"]["seed"])
        ended = [api.wait(job, 300) for job in accepted]
        for job in ended:
            if job["status"] != "succeeded":
                print(job)
        totals = counters(api)
        calm = [api.result(**spec, cache=False) for spec in specs]
    lines = [json.loads(line) for line in server.log.read_text().splitlines() if "job_ids" in line]
    stored = Counter(
        job for line in lines if line.get("outcome") == "succeeded" for job in line["job_ids"]
    )
    return {
        "accepted": len(accepted),
        "restarted": sum(job.get("attempts", 0) > 1 for job in ended),
        "lost": sum(job["status"] != "succeeded" for job in ended),
        "finished_twice": sum(times > 1 for times in stored.values())
        + max(int(totals["coterie_jobs_ended_total"] - totals["coterie_jobs_submitted_total"]), 0),
        "different": sum(
            without_timings(job.get("result", {})) != without_timings(expected)
            for job, expected in zip(ended, calm, strict=True)
        ),
    }


def takes_jobs(api):
    """Whether a worker takes jobs again, so that the next kill meets a working service."""
    spec = {"graph": {"edges": [[0, 1]]}, "cache": False}
    return api.post("/v1/jobs", json=spec, headers={"Prefer": "wait=60"}).status_code == 200


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in (("jobs", 500), ("kills", 30), ("seed", 0)):
        parser.add_argument(f"--{option}", type=int, default=default)
    with tempfile.TemporaryDirectory() as folder:
        counts = run(folder, **vars(parser.parse_args()))
    print(counts)
    raise SystemExit(any(counts[fault] for fault in ("lost", "finished_twice", "different")))
