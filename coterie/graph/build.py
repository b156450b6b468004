"""Turns columns of endpoints and weights into a canonical `Graph`. Every reader ends here."""

from typing import NamedTuple

import numpy as np

from coterie.arrays import Floats, Indices
from coterie.graph.model import Network


class Cleanup(NamedTuple):
    self_loops_dropped: int
    zero_weights_dropped: int
    repeats_merged: int


def canonical_edges(
    n_nodes: int, sources: Indices, targets: Indices, weights: Floats, directed: bool
) -> tuple[Network, Cleanup]:
    """Drop self-loops and zero weights, and sum repeats in sorted order."""
    loops = sources == targets
    zeros = (weights == 0) & ~loops
    kept = ~(loops | zeros)
    sources, targets, weights = sources[kept], targets[kept], weights[kept]
    if not directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    keys = sources.astype(np.int64) << 32 | targets
    order = np.lexsort((weights, keys))
    keys, firsts = np.unique(keys[order], return_index=True)
    edges = Network(
        np.searchsorted(keys >> 32, np.arange(n_nodes + 1)).astype(np.uint32),
        keys.astype(np.uint32),
        np.add.reduceat(weights[order], firsts),
    )
    return edges, Cleanup(int(loops.sum()), int(zeros.sum()), len(order) - len(keys))
