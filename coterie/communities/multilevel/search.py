"""How many cycles Leiden makes. The network's size decides, never the clock."""

import numpy as np

from coterie.arrays import Indices
from coterie.communities.multilevel.cycle import Outcome, Task, cycle
from coterie.communities.multilevel.level import Level, network_of, partition_of, singletons
from coterie.measures.partition import totals_of
from coterie.progress import Progress

# A network that fits this many nodes and entries twice or more gets that many independent starts.
_STARTS_BUDGET = 6000
_MAX_STARTS = 16
# A gain in modularity that does not pay for another cycle, and the most cycles to make.
_NEGLIGIBLE, _MAX_CYCLES = 1e-3, 2
_NEGLIGIBLE_IF_SMALL, _MAX_CYCLES_IF_SMALL = 1e-6, 10


def search(task: Task, progress: Progress, max_cycles: int | None = None) -> Outcome:
    """The best partition that Leiden finds from singletons; with `max_cycles`, from one start."""
    level = task.level
    starts = min(_STARTS_BUDGET // (level.n_nodes + len(level.indices) + 1), _MAX_STARTS)
    if max_cycles or starts < 2 or not len(level.indices):
        cycles = max_cycles or _MAX_CYCLES
        return _iterate(task, singletons(level.n_nodes), _NEGLIGIBLE, cycles, progress)
    start = _best_start(task, starts, progress)
    return _iterate(task, start, _NEGLIGIBLE_IF_SMALL, _MAX_CYCLES_IF_SMALL, progress)


def _iterate(
    task: Task, start: Indices, negligible: float, max_cycles: int, progress: Progress
) -> Outcome:
    outcome = cycle(task, start, progress.part(0, 0.65))
    # The first ascent gains nearly all of the modularity, and says nothing of what is left.
    gain = outcome.descent
    for _ in range(1, max_cycles):
        if gain < negligible:
            break
        task = task.reseeded()
        outcome = cycle(task, outcome.communities, progress.part(0.65, 1), settled=True)
        gain = outcome.ascent + outcome.descent
    return outcome


def _best_start(task: Task, starts: int, progress: Progress) -> Indices:
    """The best of several runs, made as one run on as many copies to save Python's overhead."""
    n_nodes, copies = task.level.n_nodes, _side_by_side(task.level, starts)
    found = _iterate(task._replace(level=copies), singletons(copies.n_nodes), 0, 2, progress)
    totals = totals_of(network_of(copies), found.communities)
    volume = totals.volumes.sum() / starts
    shares = 2 * totals.inner / volume - task.resolution * (totals.volumes / volume) ** 2
    copy_of = np.empty(len(shares), np.int64)
    copy_of[found.communities] = np.arange(copies.n_nodes) // n_nodes
    modularities = np.bincount(copy_of, shares)
    best = np.argmax(modularities >= modularities.max() - _NEGLIGIBLE_IF_SMALL)
    return partition_of(found.communities.reshape(starts, n_nodes)[best])


def _side_by_side(level: Level, count: int) -> Level:
    """`count` copies of a level as one, with no link between them."""
    copy = np.arange(count, dtype=np.uint32)[:, None]
    row_ends = level.indptr[1:] + copy * len(level.indices)
    return Level(
        np.concatenate([level.indptr[:1], row_ends.ravel()]),
        (level.indices + copy * level.n_nodes).ravel(),
        np.tile(level.weights, count),
        np.tile(level.strengths, count),
    )
