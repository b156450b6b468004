"""Cuts a network of any size down to the nodes and links that a picture can show."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from coterie.arrays import Array, Floats, Integers
from coterie.graph.model import Network

# How many neighbours a node brings into a neighbourhood at a time.
_FAN_OUT = 4


class Ties(NamedTuple):
    """Linked pairs, each once, with the sum of the weights in both directions."""

    # One row for each pair, the lower end first.
    ends: Integers
    weights: Floats

    def where(self, chosen: Array) -> "Ties":
        return Ties(self.ends[chosen], self.weights[chosen])


def strengths_of(network: Network) -> Floats:
    """Each node's total weight, in and out."""
    matrix = _matrix_of(network)
    return np.asarray(matrix.sum(axis=0) + matrix.sum(axis=1))


def highest(values: Array, count: int) -> Integers:
    """The places of the `count` highest values, from the highest down; of equals, the first."""
    floor = np.partition(values, -count)[-count] if len(values) > count else -np.inf
    above, level = np.flatnonzero(values > floor), np.flatnonzero(values == floor)
    return np.concatenate([above[np.argsort(-values[above], kind="stable")], level[:count]])[:count]


def ties_between(network: Network, groups: Array, count: int) -> Ties:
    """The ties between groups 0 to `count` − 1, given each node's group. Others are left out."""
    groups = np.minimum(groups, count).astype(np.int32)
    pairs = np.repeat(groups * (count + 1), np.diff(network.indptr)) + groups[network.indices]
    sums = np.bincount(pairs, network.weights, (count + 1) ** 2).reshape(count + 1, -1)[:-1, :-1]
    sums = np.triu(sums + sums.T, 1)
    return Ties(np.argwhere(sums), sums[sums > 0].astype(float))


def ties_among(network: Network, nodes: Integers) -> Ties:
    """The ties among these nodes, which are numbered by their place in `nodes`."""
    places = np.full(network.n_nodes, len(nodes))
    places[nodes] = np.arange(len(nodes))
    return ties_between(network, places, len(nodes))


def shares_of(ties: Ties) -> Floats:
    """How much each tie matters to its ends: its weight over the geometric mean of their totals."""
    totals = np.bincount(ties.ends.ravel(), ties.weights.repeat(2))
    return np.asarray(ties.weights / np.sqrt(totals[ties.ends]).prod(axis=1))


def backbone_of(ties: Ties, count: int) -> Ties:
    """The `count` ties that matter most to their ends, so that weak nodes keep theirs too."""
    # In a fixed shuffle, so that equal ties are thinned evenly and not by their nodes' numbers.
    shuffled = np.random.default_rng(0).permutation(len(ties.weights))
    return ties.where(np.sort(shuffled[highest(shares_of(ties)[shuffled], count)]))


def neighbourhood_of(network: Network, count: int) -> Integers:
    """`count` nodes, grown from the best-connected one, and from the next if its component ends.

    Nodes take turns to bring in a few neighbours, so that no hub fills the picture alone.
    """
    outgoing, strengths = _matrix_of(network), strengths_of(network)
    directions = outgoing, outgoing.tocsc()
    chosen: dict[int, None] = {}

    def newcomers(node: int) -> Iterator[int]:
        near = np.union1d(*(way.indices[slice(*way.indptr[node : node + 2])] for way in directions))
        return (each for each in near[highest(strengths[near], count)] if each not in chosen)

    for seed in highest(strengths, count):
        turns = deque([iter([] if seed in chosen else [seed])])
        while turns and len(chosen) < count:
            turn = turns.popleft()
            if brought := list(islice(turn, _FAN_OUT)):
                chosen |= dict.fromkeys(brought)
                turns.extend([turn, *map(newcomers, brought)])
    return np.array(list(chosen)[:count], np.int64)


def _matrix_of(network: Network) -> csr_array:
    # As signed integers, which SciPy takes without a copy.
    arrays = network.weights, network.indices.view(np.int32), network.indptr.view(np.int32)
    return csr_array(arrays, shape=(network.n_nodes, network.n_nodes))
