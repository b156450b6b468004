import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coterie.graph.node_values import resolve_labels
from coterie.kernels.sparse import links_of
from coterie.measures.partition import conductances, description_length, modularity, totals_of
from tests.graphs import (
    groups_of,
    needs_shared,
    random_graphs,
    shared_graph,
    shared_labels,
    to_networkx,
)


@given(random_graphs(directed=False), st.integers(0, 99))
def test_modularity_and_conductance_match_networkx(graph, seed):
    drawn = np.random.default_rng(seed).integers(3, size=graph.n_nodes)
    membership = np.unique(drawn, return_inverse=True)[1].astype(np.uint32)
    totals, peer = totals_of(links_of(graph), membership), to_networkx(graph.edges)
    if not graph.n_edges:
        assert modularity(totals) is None
        assert description_length(totals) is None
        return
    expected = nx.community.modularity(peer, groups_of(membership))
    assert modularity(totals) == pytest.approx(expected, abs=1e-12)
    for community, conductance in enumerate(conductances(totals)):
        members = set(np.flatnonzero(membership == community).tolist())
        if nx.volume(peer, members) and nx.volume(peer, set(peer) - members):
            assert conductance == pytest.approx(nx.conductance(peer, members, weight="weight"))
        else:
            assert np.isnan(conductance)


@needs_shared
@pytest.mark.parametrize(
    ("name", "nats"),
    [("karate", 401.028), ("dolphins", 891.586), ("football", 3826.2), ("ukfaculty", 3562.095)],
)
def test_description_length_of_the_recorded_groups(name, nats):
    graph = shared_graph(name)
    groups = resolve_labels(graph, shared_labels(name)).groups.astype(np.uint32)
    assert description_length(totals_of(links_of(graph), groups)) == pytest.approx(nats, abs=1e-3)
