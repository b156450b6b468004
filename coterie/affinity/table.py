"""Tabulates what the affinities need to know about pairs that are two steps apart.

A table does not depend on the functions' weights, so one table serves every mix of them.
"""

from typing import NamedTuple

import numpy as np

from coterie.affinity import node_set
from coterie.affinity.node_set import NodeSet
from coterie.affinity.rows import Marks, fetch_ahead, intersect, toggle
from coterie.arrays import Floats, Indices
from coterie.graph.model import Network
from coterie.kernels.integers import signed
from coterie.kernels.jit import bare_kernel


class Friends(NamedTuple):
    """A graph, as the affinity functions see it."""

    links: Network
    # Cᵀ: who counts each node as a friend.
    followers: Network
    # For each node: s(x), its strongest tie, and Machiavelli's I(x).
    strength: Floats
    strongest: Floats
    influence: Floats


class Sums(NamedTuple):
    """Three figures for pairs (x, y). One that no function needs is an empty array."""

    # max_a min(C(x,a), C(y,a))
    best_common: Floats
    # The number of common friends, which breaks ties.
    n_common: Indices
    # The sum of best_friend(a, y) over x's friends a.
    two_step: Floats


class Table(NamedTuple):
    """The rows from `first` on, in CSR form with ascending columns. It may hold pairs (x, x)."""

    first: int
    indptr: Indices
    columns: Indices
    sums: Sums


@bare_kernel
def fill_by_walking(
    table: Table, friends: Friends, extra: Indices, row: Sums, reached: NodeSet
) -> None:
    """Fill in all pairs within two steps, and those that `extra` lists for each row.

    Gustavson's sparse matrix product: the walks from x are gathered in `row`, which is indexed
    by node and is all zero between rows. It costs O(1) for each walk.
    """
    links, sums = friends.links, table.sums
    start = signed(0)
    for place in range(len(table.indptr) - 1):
        x = table.first + place
        _reach(extra, place, links, x, reached)
        if len(row.best_common) or len(row.n_common):
            _walk_to_followers(links, friends.followers, x, row, reached)
        if len(row.two_step):
            _walk_to_friends(links, friends.strength, x, row.two_step, reached)
        end = node_set.drain(reached, table.columns, start)
        _move(row.best_common, table.columns, sums.best_common, start, end)
        _move(row.n_common, table.columns, sums.n_common, start, end)
        _move(row.two_step, table.columns, sums.two_step, start, end)
        table.indptr[place + 1] = start = end


@bare_kernel
def _reach(extra: Indices, place: int, links: Network, x: int, reached: NodeSet) -> None:
    leaves, branches, roots = reached[:3]
    for column in range(extra.shape[1]):
        node_set.add(leaves, branches, roots, extra[place, column])
    for entry in range(links.indptr[x], links.indptr[x + 1]):
        node_set.add(leaves, branches, roots, links.indices[entry])


@bare_kernel
def _walk_to_followers(
    links: Network, followers: Network, x: int, row: Sums, reached: NodeSet
) -> None:
    leaves, branches, roots = reached[:3]
    best_common, n_common, _ = row
    indptr, indices, weights = followers
    for link in range(links.indptr[x], links.indptr[x + 1]):
        fetch_ahead(links.indices, link, followers)
        friend, tie = links.indices[link], links.weights[link]
        for entry in range(indptr[friend], indptr[friend + 1]):
            y = indices[entry]
            if len(best_common):
                best_common[y] = max(best_common[y], min(tie, weights[entry]))
            if len(n_common):
                n_common[y] += 1
            node_set.add(leaves, branches, roots, y)


@bare_kernel
def _walk_to_friends(
    links: Network, strength: Floats, x: int, two_step: Floats, reached: NodeSet
) -> None:
    leaves, branches, roots = reached[:3]
    indptr, indices, weights = links
    for link in range(indptr[x], indptr[x + 1]):
        fetch_ahead(indices, link, links)
        friend = indices[link]
        whole = strength[friend]
        for entry in range(indptr[friend], indptr[friend + 1]):
            two_step[indices[entry]] += weights[entry] / whole
            node_set.add(leaves, branches, roots, indices[entry])


@bare_kernel
def _move(
    by_node: Floats | Indices, columns: Indices, by_entry: Floats | Indices, start: int, end: int
) -> None:
    if len(by_node):
        for entry in range(np.uint64(start), np.uint64(end)):
            by_entry[entry] = by_node[columns[entry]]
            by_node[columns[entry]] = 0


@bare_kernel
def fill_given_pairs(table: Table, friends: Friends, marks: Marks) -> None:
    """Fill in the sums of the pairs that the table already lists, by intersecting their rows."""
    links, followers, sums = friends.links, friends.followers, table.sums
    for place in range(len(table.indptr) - 1):
        x = table.first + place
        toggle(marks, links, x)
        for pair in range(table.indptr[place], table.indptr[place + 1]):
            y = signed(table.columns[pair])
            if len(sums.best_common) or len(sums.n_common):
                fetch_ahead(table.columns, pair, links)
                count, best = intersect(marks, links, x, links, y), 0.0
                for entry in marks.found[:count]:
                    best = max(best, min(marks.ties[links.indices[entry]], links.weights[entry]))
                if len(sums.best_common):
                    sums.best_common[pair] = best
                if len(sums.n_common):
                    sums.n_common[pair] = count
            if len(sums.two_step):
                fetch_ahead(table.columns, pair, followers)
                total = 0.0
                for entry in marks.found[: intersect(marks, links, x, followers, y)]:
                    total += followers.weights[entry] / friends.strength[followers.indices[entry]]
                sums.two_step[pair] = total
        toggle(marks, links, x)
