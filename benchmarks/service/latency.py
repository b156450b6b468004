"""How quickly the service starts, answers small jobs, and reacts."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks import graphs
from benchmarks.service.tools import edge_table, encoded, median_seconds, timed, upload
from tests.servers import Api, environment, free_port, kill, serving, until
from tests.specs import KARATE, slow_job

BIN = Path(sys.executable).parent


def start_up(folder):
    seconds = median_seconds(
        lambda: subprocess.run([BIN / "coterie", "--help"], stdout=subprocess.DEVNULL), 9
    )
    yield f"`coterie --help`: {seconds:.2f} s"
    with serving(folder) as server:
        starts = []
        for _ in range(3):
            server.stop()
            starts.append(timed(lambda: (server.start(), server.wait_until_ready()))[0])
    yield f"a later `coterie serve`, until ready: {median(starts):.1f} s"


def round_trip(folder):
    with serving(folder, workers=2) as server, server.api() as api, _noop(server) as floor:
        calls = {"no-op": lambda: floor.post("/").raise_for_status()}
        for name in ("louvain", "leiden", "auto"):
            calls[name] = lambda name=name: api.run(graph=KARATE, algorithm=name, cache=False)
        rounds = [{name: timed(call)[0] for name, call in calls.items()} for _ in range(300)]
    seconds = {name: median(each[name] for each in rounds[50:]) for name in calls}
    for name, spent in seconds.items():
        yield f"{name}: {spent * 1000:.1f} ms, {spent / seconds['no-op']:.2f}× the no-op"


@contextmanager
def _noop(server):
    port, quiet = free_port(), ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    commands = [
        [BIN / "uvicorn", "benchmarks.service.noop:app", "--port", str(port), "--no-access-log"],
        [BIN / "celery", "--app", "benchmarks.service.noop:celery", "worker", "-c", "3", *quiet],
    ]
    options = {
        "env": environment(redis_url=server.redis_url),
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    processes = [subprocess.Popen(command, **options) for command in commands]
    try:
        with Api(f"http://127.0.0.1:{port}") as api:
            until(lambda: api.post("/").is_success)
            yield api
    finally:
        for process in processes:
            process.terminate()
            process.wait()


def control(folder):
    with serving(folder, workers=2) as server, server.api() as api:

        def karate():
            return timed(lambda: api.run(graph=KARATE, cache=False))[0]

        busy = [api.running(api.submit(**slow_job())) for _ in range(2)]
        slowest = max(karate() for _ in range(50))
        yield f"karate with every slot busy, slowest of 50: {slowest:.3f} s"
        api.delete(f"/v1/jobs/{busy[1]['id']}")
        kill(*server.role("worker").children())
        seconds, _ = timed(lambda: until(lambda: api.job(busy[0])["attempts"] == 2))
        yield f"from a killed worker to the job's next attempt: {seconds:.1f} s"
        api.delete(f"/v1/jobs/{busy[0]['id']}")

        body = encoded(edge_table(graphs.load("lfr-10m")), "csv")
        with ThreadPoolExecutor(1) as pool:
            large, waits = pool.submit(upload, api, body, "csv"), []
            while not large.done():
                waits.append(karate())
        yield f"karate during a 10M-edge upload, slowest of {len(waits)}: {max(waits):.3f} s"
        for name, spec in _long_jobs(api, large.result()).items():
            yield f"from cancel to an idle CPU, {name}: {_cancel(server, api, spec):.2f} s"


def _long_jobs(api, huge):
    large, medium = (
        upload(api, encoded(edge_table(graphs.load(name)), "parquet"), "parquet")
        for name in ("lfr-1m", "lfr-100k")
    )
    thinned = {"weights": {"best_common_friend": 1}, "top_k": 2}
    return {
        "affinity": {"type": "affinity", "graph_id": huge, "affinity": thinned},
        **{name: {"graph_id": huge, "algorithm": name} for name in ("louvain", "leiden", "auto")},
        "greedy_modularity": {"graph_id": large, "algorithm": "greedy_modularity"},
        "confidence": {"graph_id": large, "algorithm": "confidence"},
        "borgia": {"graph_id": medium, "algorithm": "borgia"},
        "girvan_newman": slow_job(),
        "centrality": {"type": "centrality", "graph_id": large, "measures": ["betweenness"]},
        "sweep": {"type": "sweep", "graph_id": medium},
    }


def _cancel(server, api, spec):
    def cpu_seconds():
        return sum(sum(child.cpu_times()[:2]) for child in server.role("worker").children())

    job = api.running(api.submit(**spec))
    assert api.post(f"/v1/jobs/{job['id']}/cancel").json()["status"] == "cancelled"
    began = time.perf_counter()
    while True:
        seconds, before = time.perf_counter() - began, cpu_seconds()
        time.sleep(0.1)
        if 0 <= cpu_seconds() - before < 0.015:
            return seconds
