"""A hundred clients at once, for a minute, with jobs of mixed sizes."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks import graphs
from benchmarks.service.tools import WAIT, edge_table, encoded, timed
from tests.servers import serving

CLIENTS, SECONDS = 100, 60
SHARES = {"lfr-2k": 80, "lfr-10k": 17, "lfr-100k": 3}


def load(folder):
    bodies = {name: encoded(edge_table(graphs.load(name)), "json") for name in SHARES}
    with serving(folder, workers=2) as server, ThreadPoolExecutor(CLIENTS) as pool:
        deadline, memory = time.monotonic() + SECONDS, []
        clients = [pool.submit(_client, server, bodies, n, deadline) for n in range(CLIENTS)]
        while time.monotonic() < deadline - 1:
            time.sleep(SECONDS / 6)
            memory.append(sum(each.memory_full_info().pss for each in server.family()) // 10**6)
        statuses = sum((client.result()[0] for client in clients), Counter())
        waits = [seconds for client in clients for seconds in client.result()[1]]
    middle, tail = np.percentile(waits, [50, 99])
    yield f"{len(waits):,} jobs, median {middle:.2f} s, 99th percentile {tail:.2f} s"
    yield f"statuses: {dict(statuses)}"
    yield f"memory of all processes every {SECONDS // 6} s, in MB: {memory}"


def _client(server, bodies, seed, deadline):
    dice, statuses, waits = random.Random(seed), Counter(), []
    with server.api() as api:
        while time.monotonic() < deadline:
            graph = bodies[dice.choices(list(SHARES), list(SHARES.values()))[0]]
            body = b'{"algorithm": "leiden", "seed": %d, "graph": %b}' % (
                dice.randrange(10**4),
                graph,
            )
            seconds, posted = timed(lambda b=body: api.post("/v1/jobs", content=b, headers=WAIT))
            url = posted.headers.get("location", "/healthz")
            answers = [posted, api.get(f"{url}/result?format=csv"), api.delete(url)]
            statuses.update(answer.status_code for answer in answers)
            waits.append(seconds)
    return statuses, waits
