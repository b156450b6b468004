"""Recurring work: a graph that changes from night to night."""

from io import BytesIO
from statistics import median

import numpy as np
import polars as pl
import redis

from benchmarks import graphs
from benchmarks.service.tools import edge_table, encoded, timed
from tests.servers import serving


def rewired(table, share, random):
    """The table with this share of its edges replaced by random ones."""
    rows = random.choice(len(table), int(share * len(table)), replace=False)
    ends = random.integers(table["target"].max() + 1, size=(2, len(rows)))
    return table.with_columns(
        table[name].clone().scatter(rows, values)
        for name, values in zip(("source", "target"), ends, strict=True)
    )


def stability(folder):
    table, random = edge_table(graphs.load("lastfm_asia")), np.random.default_rng(0)
    with serving(folder) as server, server.api() as api:
        for algorithm in ("louvain", "leiden", "auto"):
            spec, kept, losses = {"graph_id": "g", "algorithm": algorithm}, [], []
            api.put("/v1/graphs/g?format=parquet", content=encoded(table, "parquet"))
            first = api.run(**spec)
            for _ in range(10):
                changed = encoded(rewired(table, 0.01, random), "parquet")
                api.put("/v1/graphs/g?format=parquet", content=changed)
                fresh, follower = api.result(**spec), api.result(**spec, previous_job=first["id"])
                nodes = sum(community["size"] for community in follower["communities"])
                kept.append(1 - len(follower["changes"]["moved"]) / nodes)
                losses.append(fresh["metrics"]["modularity"] - follower["metrics"]["modularity"])
            yield (
                f"{algorithm}, worst of 10 changes: {min(kept):.1%} keep their ID, modularity "
                f"{max(losses):+.4f} below a fresh run (median {median(losses):+.4f})"
            )


def month(folder):
    table, random = edge_table(graphs.load("lfr-5m+w")), np.random.default_rng(0)
    with serving(folder) as server, server.api() as api:

        def night(body, previous):
            api.put("/v1/graphs/nightly?format=parquet", content=body).raise_for_status()
            job = api.wait(api.submit(graph_id="nightly", previous_job=previous), 300)
            labels = pl.read_parquet(
                BytesIO(api.get(f"{job['result_url']}?format=parquet").content)
            )
            assert len(labels) > table["target"].max() * 0.99
            return job["id"]

        job, times = None, []
        for _ in range(30):
            table = rewired(table, 0.01, random)
            seconds, job = timed(lambda b=encoded(table, "parquet"), j=job: night(b, j))  # noqa: B008
            times.append(seconds)
        used = redis.Redis.from_url(server.redis_url).info("memory")["used_memory"]
    yield (
        f"30 nights of {len(table):,} weighted edges: median {median(times):.1f} s, "
        f"slowest {max(times):.1f} s; Redis then holds {used / 1e9:.1f} GB"
    )
