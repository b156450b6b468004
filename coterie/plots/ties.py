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
    return np.asarray(received_in(network) + _matrix_of(network).sum(axis=1))


def received_in(network: Network) -> Floats:
    """Each node's incoming weight."""
    return np.asarray(_matrix_of(network).sum(axis=0))


def highest(values: Array, count: int) -> Integers:
    """The places of the `count` highest values, from the highest down; of equals, the first."""
    floor = np.partition(values, -count)[-count] if len(values) > count else -np.inf
    above, level = np.flatnonzero(values > floor), np.flatnonzero(values == floor)
    return np.concatenate([above[np.argsort(-values[above], kind="stable")], level[:count]])[:count]


def ties_between(network: Network, groups: Array, count: int) -> Ties:
    """The ties between groups 0 to `count` − 1, given each node's group. Others are left out."""
    groups = np.minimum(groups, count).astype(np.int32)
    pairs = np.repeat(groups * (count + 1), np.diff(network.indptr)) + groups[network.indices]
    sums = np.bincount(pairs, network.weights, (count + 1) ** 2)
    return _ties_in(sums.reshape(count + 1, -1)[:-1, :-1])


def ties_among(network: Network, nodes: Integers) -> Ties:
    """The ties among these nodes, which are numbered by their place in `nodes`."""
    return _ties_in(_matrix_of(network)[nodes][:, nodes].toarray())


def _ties_in(matrix: Array) -> Ties:
    sums = np.triu(matrix + matrix.T, 1).astype(float)
    return Ties(np.argwhere(sums), sums[sums > 0])


def backbone_of(ties: Ties, count: int) -> Ties:
    """The `count` ties that weigh most beside the others at one end, so every node keeps some."""
    totals = np.bincount(ties.ends.ravel(), ties.weights.repeat(2))
    shares = ties.weights / np.sqrt(totals[ties.ends]).prod(axis=1)
    # A fixed jitter, so that equal ties are thinned evenly and not by their nodes' numbers.
    shares *= np.random.default_rng(0).uniform(1, 1.001, len(shares))
    best = np.zeros(len(totals))
    np.maximum.at(best, ties.ends.ravel(), shares.repeat(2))
    return ties.where(np.sort(highest(shares / best[ties.ends].min(axis=1), count)))


def neighbourhood_of(network: Network, count: int) -> Integers:
    """`count` nodes, grown from the best-connected one, and from the next if its component ends.

    Nodes take turns to bring in a few neighbours, so that no hub fills the picture alone. Those of
    ordinary strength come first, since few of a hub's ties would be in the picture.
    """
    outgoing, strengths = _matrix_of(network), strengths_of(network)
    directions = outgoing, outgoing.tocsc()
    ordinariness = -abs(strengths - strengths.mean())
    chosen: dict[int, None] = {}

    def newcomers(node: int) -> Iterator[int]:
        near = np.union1d(*(way.indices[slice(*way.indptr[node : node + 2])] for way in directions))
        return (each for each in near[highest(ordinariness[near], count)] if each not in chosen)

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
