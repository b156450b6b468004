"""One cycle: up through ever coarser levels, then back down, moving nodes on each."""

from typing import NamedTuple

import numpy as np

from coterie.arrays import Indices
from coterie.communities.multilevel.aggregation import aggregate
from coterie.communities.multilevel.level import Level, renumber, visiting_order
from coterie.communities.multilevel.moving import Rules, move_nodes
from coterie.communities.multilevel.refinement import refine
from coterie.progress import Progress


class Outcome(NamedTuple):
    communities: Indices
    # For each level but the last, the node of the next level that each of its nodes became.
    merges: list[Indices]
    # In units of weight.
    gain: float


def cycle(
    level: Level, start: Indices, rules: Rules, seed: int, refined: bool, progress: Progress
) -> Outcome:
    """Improve on `start`. Communities become the next level's nodes, or their parts if `refined`."""
    communities, gain = start.copy(), 0.0
    below: list[tuple[Level, Indices, Indices]] = []
    while True:
        share = progress.part(0.8 - 0.8 / 2 ** len(below), 0.8 - 0.4 / 2 ** len(below))
        order = visiting_order(level.n_nodes, seed + len(below))
        gain += move_nodes(level, communities, order, rules, share)
        renumber(communities)
        groups = refine(level, communities, order, rules.penalty, share) if refined else communities
        count = renumber(groups)
        if count == level.n_nodes:
            break
        below.append((level, order, groups))
        level = aggregate(level, groups, count, share)
        coarse = np.empty(count, np.uint32)
        coarse[groups] = communities
        communities = coarse
    for level, order, groups in reversed(below):
        communities = communities[groups]
        gain += move_nodes(level, communities, order, rules, progress.part(0.8, 1))
    return Outcome(communities, [groups for _, _, groups in below], gain)
