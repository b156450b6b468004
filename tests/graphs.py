"""Graphs for tests: from edge lists, from NetworkX, from Hypothesis and from the shared folder."""

import csv
import gzip
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import strategies as st

from coterie.graph.build import canonical_edges
from coterie.graph.model import Graph

SHARED = Path(__file__).parents[2] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared folder is absent")


def graph_of(edges, nodes=(), directed=False):
    """A graph of `(source, target)` or `(source, target, weight)` rows."""
    ids = {*nodes, *(end for edge in edges for end in edge[:2])}
    numeric = all(str(node).isdigit() for node in ids)
    ids = sorted(ids, key=int if numeric else None)
    number = {node: index for index, node in enumerate(ids)}
    sources, targets = (np.array([number[e[end]] for e in edges], np.uint32) for end in (0, 1))
    weights = np.array([edge[2] if len(edge) > 2 else 1 for edge in edges], np.float64)
    network, _ = canonical_edges(len(ids), sources, targets, weights, directed)
    integers = all(isinstance(node, int) for node in ids)
    return Graph(np.array(ids, np.int64 if integers else object), network, directed)


def from_networkx(graph, weighted=True):
    edges = graph.edges(data="weight", default=1) if weighted else graph.edges()
    return graph_of(list(edges), graph.nodes, graph.is_directed())


def to_networkx(network, directed=False):
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_nodes_from(range(network.n_nodes))
    columns = (network.rows(), network.indices, network.weights)
    graph.add_weighted_edges_from(zip(*(column.tolist() for column in columns), strict=True))
    return graph


def dense(network):
    matrix = np.zeros((network.n_nodes, network.n_nodes))
    matrix[network.rows(), network.indices] = network.weights
    return matrix


def karate():
    """Zachary's karate club, without NetworkX's weights."""
    return from_networkx(nx.karate_club_graph(), weighted=False)


def groups_of(membership):
    """A partition as sorted lists of node numbers, whatever its communities are called."""
    return sorted(np.flatnonzero(membership == group).tolist() for group in np.unique(membership))


@st.composite
def random_graphs(draw, max_nodes=14, directed=None):
    """Small graphs: weighted or not, often disconnected, with isolated nodes and many ties."""
    nodes = range(draw(st.integers(1, max_nodes)))
    weight = draw(st.sampled_from([st.just(1), st.integers(1, 4), st.floats(0.01, 100)]))
    end = st.sampled_from(nodes)
    size = draw(st.integers(0, 3 * len(nodes)))
    edges = draw(st.lists(st.tuples(end, end, weight), min_size=size, max_size=size))
    return graph_of(edges, nodes, draw(st.booleans()) if directed is None else directed)


def shared_rows(path):
    """The rows of a CSV file in the shared folder, without its header."""
    with (gzip.open if path.endswith(".gz") else open)(SHARED / path, "rt") as file:
        return list(csv.reader(file))[1:]


def shared_graph(name):
    labelled = f"graphs/labelled/{name}.edges.csv"
    path = labelled if (SHARED / labelled).exists() else f"graphs/large/{name}.edges.csv.gz"
    return graph_of(shared_rows(path))


def shared_labels(name):
    return dict(shared_rows(f"graphs/labelled/{name}.labels.csv"))
