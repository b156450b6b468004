"""Turns a cycle's outcome into nested partitions whose communities are all connected."""

import numpy as np

from coterie.arrays import Indices
from coterie.communities.multilevel.level import Level, singletons
from coterie.kernels.jit import inline, kernel
from coterie.progress import Progress


def nested_levels(
    level: Level, communities: Indices, merges: list[Indices], progress: Progress
) -> list[Indices]:
    """The connected pieces of each level's groups within `communities`, then of these themselves.

    Nodes move again on the way down, so the groups of the way up need not lie within the final
    communities, and a move can cut either in two. Splitting a community that is not connected
    only raises modularity.
    """
    links = np.empty((len(level.indices) // 2 + 1, 2), np.uint32)
    links = links[: _inner_links(level, communities, links)]
    parents, groups = singletons(level.n_nodes), singletons(level.n_nodes)
    levels: list[Indices] = []
    count = level.n_nodes
    for done, merge in enumerate([*merges, None]):
        groups = communities if merge is None else merge[groups]
        links = links[: _join(parents, groups, links)]
        pieces, fewer = _number_trees(parents)
        if fewer < count:
            levels.append(pieces)
            count = fewer
        progress.report(done / (len(merges) + 1))
    return levels or [pieces]


@kernel
def _inner_links(level: Level, communities: Indices, links: Indices) -> int:
    """List each edge inside a community once, and return their number."""
    size = 0
    for node in range(len(communities)):
        for entry in range(level.indptr[node], level.indptr[node + 1]):
            neighbour = level.indices[entry]
            if neighbour > node:
                break
            links[size, 0], links[size, 1] = node, neighbour
            size += communities[neighbour] == communities[node]
    return size


@inline
def _root(parents: Indices, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def _join(parents: Indices, groups: Indices, links: Indices) -> int:
    """Union-find over the links inside a group. Moves the others to the front and counts them."""
    size = 0
    for index in range(len(links)):
        one, other = links[index, 0], links[index, 1]
        if groups[one] == groups[other]:
            one, other = _root(parents, one), _root(parents, other)
            parents[max(one, other)] = min(one, other)
        else:
            links[size, 0], links[size, 1] = one, other
            size += 1
    return size


@kernel
def _number_trees(parents: Indices) -> tuple[Indices, int]:
    """Each node's tree, and their count. A parent always comes before its children."""
    trees = np.empty(len(parents), np.uint32)
    count = 0
    for node, parent in enumerate(parents):
        trees[node] = count if parent == node else trees[parent]
        count += parent == node
    return trees, count
