"""Leiden's refinement: cuts each community into connected parts that can then move as one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie.arrays import Floats, Indices
from coterie.communities.multilevel.level import (
    CHUNK,
    TIE,
    Level,
    Tally,
    add_to,
    new_tally,
    singletons,
)
from coterie.kernels.jit import kernel
from coterie.progress import Progress


class _Parts(NamedTuple):
    communities: Indices
    # Each node's part, named after the node that the others joined.
    parts: Indices
    volumes: Floats
    joined: NDArray[np.bool_]


def refine(
    level: Level, communities: Indices, order: Indices, penalty: float, progress: Progress
) -> Indices:
    """Each node's part."""
    count = level.n_nodes
    state = _Parts(communities, singletons(count), level.strengths.copy(), np.zeros(count, bool))
    tally = new_tally(count)
    done = 0
    while done < count:
        done += _merge_singletons(level, state, tally, order[done:], penalty)
        progress.report(done / count)
    return state.parts


@kernel
def _merge_singletons(
    level: Level, state: _Parts, tally: Tally, order: Indices, penalty: float
) -> int:
    """Let each node that is still alone join the best part of its own community."""
    indptr, indices, weights, strengths = level
    communities, parts, volumes, joined = state
    sums, met = tally
    work = 0
    for done, node in enumerate(order):
        if work > CHUNK:
            return done
        if joined[node]:
            continue
        own, count = communities[node], 0
        for entry in range(indptr[node], indptr[node + 1]):
            neighbour = indices[entry]
            if communities[neighbour] == own:
                count = add_to(sums, met, count, parts[neighbour], weights[entry])
        work += 4 + np.int64(indptr[node + 1] - indptr[node])
        price, tie = penalty * strengths[node], TIE * strengths[node]
        best, best_gain = node, -tie
        for index in range(count):
            part = met[np.uint32(index)]
            gain = sums[part] - price * volumes[part]
            sums[part] = 0
            better = gain > best_gain + tie
            best = part if better else best
            best_gain = gain if better else best_gain
        if best != node:
            parts[node], joined[best] = best, True
            volumes[best] += strengths[node]
    return len(order)
