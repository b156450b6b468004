import networkx as nx
import numpy as np
from hypothesis import given

from coterie.kernels.sparse import components, links_of, symmetrise, transpose
from tests.graphs import dense, groups_of, random_graphs, to_networkx


@given(random_graphs())
def test_matrices_match_their_dense_forms(graph):
    edges = dense(graph.edges)
    expected = edges if graph.directed else edges + edges.T
    links = links_of(graph)
    assert np.array_equal(dense(links), expected)
    assert np.array_equal(dense(transpose(links)), expected.T)
    assert np.array_equal(dense(symmetrise(links)), (expected + expected.T) / 2)


@given(random_graphs(directed=False))
def test_components_match_networkx(graph):
    expected = sorted(map(sorted, nx.connected_components(to_networkx(graph.edges))))
    assert groups_of(components(links_of(graph))) == expected
