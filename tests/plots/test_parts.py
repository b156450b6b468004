from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgba_array
from matplotlib.font_manager import findfont, fontManager, get_font
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from coterie.plots.confidence import order_around
from coterie.plots.dendrogram import joins_of
from coterie.plots.labels import Discs, label
from coterie.plots.layout import distances_along, lay_out
from coterie.plots.palette import COMMUNITY_COLOURS
from coterie.plots.slide import Box, Slide
from coterie.plots.text import families_for
from coterie.plots.ties import backbone_of, highest, neighbourhood_of, ties_among, ties_between
from tests.graphs import dense, from_networkx, random_graphs

BOX = Box(100, 100, 500, 400)
# Linear RGB as it is seen without each kind of cone (Machado, Oliveira and Fernandes 2009).
SIGHTS = {
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("sight", SIGHTS)
def test_the_colours_stay_apart_for_the_colour_blind(sight):
    linear = to_rgba_array(COMMUNITY_COLOURS)[:, :3] ** 2.2
    seen = np.clip(linear @ np.transpose(SIGHTS[sight]), 0, 1) ** (1 / 2.2)
    assert pdist(seen).min() > 0.12


@given(st.lists(st.integers(0, 5)), st.integers(1, 8))
def test_highest_is_the_start_of_a_stable_sort(values, count):
    expected = sorted(range(len(values)), key=lambda place: -values[place])[:count]
    assert highest(np.array(values), count).tolist() == expected


@given(random_graphs())
def test_ties_between_groups_sum_their_edges(graph):
    groups = np.arange(graph.n_nodes) % 4
    members = np.eye(4)[groups][:, :3]
    expected = members.T @ dense(graph.edges) @ members
    ties, found = ties_between(graph.edges, groups, 3), np.zeros((3, 3))
    found[tuple(ties.ends.T)] = ties.weights
    assert found == pytest.approx(np.triu(expected + expected.T, 1))


@given(random_graphs())
def test_a_backbone_leaves_every_linked_node_a_tie(graph):
    ties = ties_among(graph.edges, np.arange(graph.n_nodes))
    assert set(backbone_of(ties, graph.n_nodes).ends.flat) == set(ties.ends.flat)


@given(random_graphs(), st.integers(1, 14))
def test_a_neighbourhood_has_the_size_asked_for(graph, count):
    assert len(set(neighbourhood_of(graph.edges, count))) == min(count, graph.n_nodes)


def test_a_neighbourhood_is_connected():
    graph = nx.barabasi_albert_graph(300, 2, seed=1)
    assert nx.is_connected(graph.subgraph(neighbourhood_of(from_networkx(graph).edges, 40)))


@pytest.mark.parametrize("graph", [nx.star_graph(40), nx.empty_graph(30), nx.barbell_graph(15, 4)])
def test_a_layout_keeps_nodes_apart_and_in_their_box(graph):
    count = len(graph)
    ties = ties_among(from_networkx(graph).edges, np.arange(count))
    places = lay_out(distances_along(ties, count), np.full(count, 8.0), BOX)
    assert pdist(places).min() >= 16
    assert (abs(places - BOX.centre) <= BOX.size / 2 - 8 + 1e-9).all()


def test_labels_never_collide():
    slide, places = Slide("", ""), np.random.default_rng(0).normal(BOX.centre, 30, (60, 2))
    label(slide, BOX, Discs(places, np.full(60, 4.0)), {n: f"Member {n}" for n in range(60)})
    frames = [text.get_window_extent() for text in slide.sheet.texts if text.get_text()]
    assert 15 < len(frames) < 60
    assert not any(one.overlaps(other) for one, other in combinations(frames, 2))


def test_a_pruned_dendrogram_joins_its_leaves_where_the_whole_one_does():
    random = np.random.default_rng(0)
    linkage = hierarchy.linkage(random.random((60, 2)), "average")
    leaves, heights = random.permutation(60)[:12], squareform(hierarchy.cophenet(linkage))
    joins = joins_of(linkage, 60, leaves)
    assert len(joins) == 11
    assert all(heights[leaves[a], leaves[b]] == linkage[merge, 2] for merge, a, b in joins)


def test_on_the_dial_a_leader_stands_amid_its_followers():
    follows, ranks = np.array([3, 4, 3, -1, 1]), np.array([0, 1, 0, 0, 1])
    assert order_around(follows, ranks, np.array([0, 2, 0, 1, 2])) == [0, 3, 2, 1, 4]


@pytest.mark.parametrize(("character", "script"), [("東", "CJK JP"), ("ह", "Devanagari")])
def test_other_scripts_find_a_font(character, script):
    if f"Noto Sans {script}" not in fontManager.get_font_names():
        pytest.skip("the Noto fonts are not installed")
    assert get_font(findfont(families_for(character)[1])).get_char_index(ord(character))
