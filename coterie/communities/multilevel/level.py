"""The working form of a network, and the small tools that every phase uses on it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie.arrays import Floats, Indices
from coterie.graph.model import Network
from coterie.kernels.hashing import scramble
from coterie.kernels.jit import inline, kernel

# Two gains tie when they differ by less than this share of the node's strength. It is well above
# float32 rounding, so every move truly raises modularity and local moving cannot go in circles.
TIE = 1e-6
# The entries that a kernel reads before it returns to Python, where progress is reported.
CHUNK = 1 << 22
# Lighter weights are raised to this share of the heaviest, so that float32 keeps them positive.
_LIGHTEST = 1e-36


class Level(NamedTuple):
    """A symmetric network in CSR form. Rows need not be sorted, and the diagonal is left out."""

    indptr: Indices
    indices: Indices
    weights: NDArray[np.float32]
    # Each node's total weight, with that of the edges which were merged into it.
    strengths: Floats

    @property
    def n_nodes(self) -> int:
        return len(self.strengths)


class Tally(NamedTuple):
    """Sums one node's weights by group. `sums` is all zeros between uses."""

    sums: Floats
    # The groups with a sum, in the order met.
    met: Indices


def first_level(network: Network) -> Level:
    """The network with its heaviest weight scaled to 1, so that the scale changes no result."""
    weights = np.empty(len(network.weights), np.float32)
    level = Level(network.indptr, network.indices, weights, np.empty(network.n_nodes))
    _fill(level, network.weights, network.weights.max(initial=0.0))
    return level


@kernel
def _fill(level: Level, weights: Floats, heaviest: float) -> None:
    for entry in range(len(weights)):
        level.weights[entry] = max(weights[entry] / heaviest, _LIGHTEST)
    for node in range(len(level.strengths)):
        strength = 0.0
        for entry in range(level.indptr[node], level.indptr[node + 1]):
            strength += level.weights[entry]
        level.strengths[node] = strength


def singletons(count: int) -> Indices:
    return np.arange(count, dtype=np.uint32)


def new_tally(groups: int) -> Tally:
    return Tally(np.zeros(groups), np.empty(groups + 1, np.uint32))


@inline
def add_to(sums: Floats, met: Indices, count: int, group: int, weight: float) -> int:
    """Add to a tally that has met `count` groups, and return the new count. Has no branch."""
    before = sums[group]
    sums[group] = before + weight
    met[np.uint32(count)] = group
    return count + (1 if before == 0 else 0)


@kernel
def renumber(groups: Indices) -> int:
    """Number the groups from 0 in the order of their first nodes, in place. Returns their count."""
    numbers = np.zeros(len(groups), np.uint32)
    count = 0
    for node in range(len(groups)):
        if numbers[groups[node]] == 0:
            count += 1
            numbers[groups[node]] = count
        groups[node] = numbers[groups[node]] - 1
    return count


@kernel
def visiting_order(count: int, seed: int) -> Indices:
    """The nodes in shuffled runs: random enough for quality, and sequential enough for the cache.

    Runs grow with the level, from single nodes to 32.
    """
    run = min(1 + count // 2048, 32)
    firsts = np.empty((count + run - 1) // run, np.uint32)
    for index in range(len(firsts)):
        other = (scramble(seed, index) >> np.uint64(32)) * np.uint64(index + 1) >> np.uint64(32)
        firsts[index] = firsts[other]
        firsts[other] = index * run
    order = np.empty(count, np.uint32)
    size = 0
    for first in firsts:
        for node in range(first, min(first + run, count)):
            order[size] = node
            size += 1
    return order
