"""A job that runs for long enough to be interrupted."""

import networkx as nx

SLOW_SPEC = {"algorithm": "girvan_newman", "cache": False}


def slow_graph():
    return nx.gnm_random_graph(2000, 10_000, seed=1)
