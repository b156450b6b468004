"""Graph documents and job specs for tests over HTTP."""

from itertools import count

import networkx as nx

from tests.graphs import shared_rows

TRIANGLES = {"edges": [[0, 1], [0, 2], [1, 2], [3, 4], [3, 5], [4, 5], [2, 3]]}

_seeds = count(1000)


def document(graph):
    return {"nodes": list(graph), "edges": [list(edge) for edge in graph.edges()]}


KARATE = document(nx.karate_club_graph())


def shared_document(name):
    rows = shared_rows(f"graphs/labelled/{name}.edges.csv")
    return {"edges": [[*row[:2], *map(float, row[2:])] for row in rows]}


def slow_job(nodes=2000, **more):
    """New work that takes half a minute or more at the default size, and a second on 500 nodes."""
    graph = document(nx.gnm_random_graph(nodes, 5 * nodes, seed=1))
    return {"graph": graph, "algorithm": "girvan_newman", "seed": next(_seeds), **more}


def groups(result):
    return sorted(sorted(community["nodes"]) for community in result["communities"])


def without_timings(result):
    return {name: value for name, value in result.items() if name != "timings"}


def refusal(response, status):
    """The detail of a problem with this status."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    return response.json()["detail"]
