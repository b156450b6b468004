"""Turns columns of endpoints and weights into a canonical `Network`. Every reader ends here."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie.arrays import Floats, Indices, Integers
from coterie.graph.model import Network

# An edge as one number, which sorts by source and then by target.
Keys = NDArray[np.uint64]


class Cleanup(NamedTuple):
    self_loops_dropped: int
    zero_weights_dropped: int
    repeats_merged: int


def canonical_edges(
    n_nodes: int, sources: Indices, targets: Indices, weights: Floats, directed: bool
) -> tuple[Network, Cleanup]:
    """Drop self-loops and zero weights, and sum repeats in sorted order."""
    loops = sources == targets
    dropped = loops | (weights == 0)
    n_loops, n_dropped = int(np.count_nonzero(loops)), int(np.count_nonzero(dropped))
    keys = edge_keys(n_nodes, sources, targets, directed)
    if n_dropped:
        keys, weights = keys[~dropped], weights[~dropped]
    if (weights == weights[:1]).all():
        keys.sort()
    else:
        order = _stable_order(keys)
        keys, weights = keys[order], weights[order]
    n_kept = len(keys)
    keys, weights = _sum_repeats(keys, weights)
    bits = n_nodes.bit_length()
    indptr = np.searchsorted(keys, np.arange(n_nodes + 1, dtype=np.uint64) << bits)
    indices = keys.astype(np.uint32)
    indices &= (1 << bits) - 1
    edges = Network(indptr.astype(np.uint32), indices, weights)
    return edges, Cleanup(n_loops, n_dropped - n_loops, n_kept - len(keys))


def edge_keys(n_nodes: int, sources: Indices, targets: Indices, directed: bool) -> Keys:
    if not directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    keys = sources.astype(np.uint64)
    keys <<= n_nodes.bit_length()
    keys |= targets
    return keys


def _stable_order(keys: Keys) -> Integers:
    """A stable `argsort`, several times faster: it sorts keys that carry their own position."""
    position_bits = len(keys).bit_length()
    excess_bits = max(0, int(keys.max()).bit_length() + position_bits - 64)
    packed = keys >> excess_bits
    packed <<= position_bits
    packed |= np.arange(len(keys), dtype=np.uint32)
    packed.sort()
    packed &= (1 << position_bits) - 1
    order = packed.view(np.int64)
    if excess_bits:
        # Only the lowest bits are left to sort, and nearly sorted input is quick.
        order = order[np.argsort(keys[order], kind="stable")]
    return order


def _sum_repeats(keys: Keys, weights: Floats) -> tuple[Keys, Floats]:
    """Sum the weights of equal keys from the smallest up, so that input order cannot show."""
    weights = weights.astype(np.float64)
    repeats = keys[1:] == keys[:-1]
    if not repeats.any():
        return keys, weights
    # The sum of two is the same either way round, so only runs of three or more need sorting.
    in_long_run = np.zeros(len(keys), dtype=bool)
    middles = np.flatnonzero(repeats[1:] & repeats[:-1]) + 1
    in_long_run[middles - 1] = in_long_run[middles] = in_long_run[middles + 1] = True
    places = np.flatnonzero(in_long_run)
    if len(places):
        by_weight = places[np.argsort(weights[places])]
        weights[places] = weights[by_weight[_stable_order(keys[by_weight])]]
    firsts = np.flatnonzero(np.concatenate(([True], ~repeats)))
    return keys[firsts], np.add.reduceat(weights, firsts)
