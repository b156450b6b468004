"""One cycle: up through ever coarser levels, then back down, moving nodes on each."""

from typing import NamedTuple

import numpy as np

from coterie.arrays import Indices
from coterie.communities.multilevel.aggregation import aggregate
from coterie.communities.multilevel.level import Level, visiting_order
from coterie.communities.multilevel.moving import Rules, move_nodes
from coterie.communities.multilevel.refinement import refine
from coterie.communities.multilevel.tally import TIE
from coterie.progress import Progress

# The share of a cycle's time spent on the way up, where each level takes half of what is left.
_ASCENT = 0.85


class Task(NamedTuple):
    level: Level
    resolution: float
    # The total strength, of which modularity is a share.
    total: float
    seed: int

    def rules(self, inertia: float) -> Rules:
        return Rules(self.resolution / self.total, inertia)

    def reseeded(self) -> "Task":
        """The task with seeds that no level of its last cycle has used."""
        return self._replace(seed=self.seed + 1000)


class Outcome(NamedTuple):
    communities: Indices
    # For each level but the last, the node of the next level that each of its nodes became.
    merges: list[Indices]
    # The modularity gained on the way up, and on the way down.
    ascent: float
    descent: float


def task_of(level: Level, resolution: float, seed: int) -> Task:
    return Task(level, resolution, float(level.strengths.sum()) or 1.0, seed)


def cycle(
    task: Task,
    start: Indices,
    progress: Progress,
    *,
    refined: bool = True,
    settled: bool = False,
    inertia: float = TIE,
) -> Outcome:
    """Improve on `start`, where no single node can gain by a move if it is `settled`.

    The nodes of each next level are the communities (Louvain), or their `refined` parts (Leiden).
    Moving nodes on the way down as well is the multilevel refinement of Rotta and Noack (2011).
    """
    level, rules, communities = task.level, task.rules(inertia), start.copy()
    below: list[tuple[Level, Indices, Indices]] = []
    ascent = descent = 0.0
    while True:
        left = _ASCENT / 2 ** len(below)
        share = progress.part(_ASCENT - left, _ASCENT - left / 2)
        order = visiting_order(level.n_nodes, task.seed + len(below))
        if below or not settled:
            ascent += move_nodes(level, communities, order, rules, share)
        groups = refine(level, communities, order, rules.penalty, share) if refined else communities
        count = int(groups.max(initial=0)) + 1
        if count >= level.n_nodes:
            break
        below.append((level, order, groups))
        level = aggregate(level, groups, count, share)
        finer, communities = communities, np.empty(count, np.uint32)
        communities[groups] = finer
    merges = [groups for _, _, groups in below]
    while below:
        level, order, groups = below.pop()
        communities = communities.take(groups)
        share = share if below else progress.part(_ASCENT, 1)
        descent += move_nodes(level, communities, order, rules, share)
    return Outcome(communities, merges, 2 * ascent / task.total, 2 * descent / task.total)
