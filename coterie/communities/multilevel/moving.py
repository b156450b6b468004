"""Local moving: each node joins the neighbouring community where modularity gains most."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie.arrays import Floats, Indices
from coterie.communities.multilevel.level import CHUNK, TIE, Level, Tally, add_to, new_tally
from coterie.kernels.jit import kernel
from coterie.progress import Progress


class Rules(NamedTuple):
    # The resolution over the network's total strength.
    penalty: float
    # The share of its strength that a node must gain to leave its community.
    inertia: float = TIE
    max_sweeps: int = 100


class _Partition(NamedTuple):
    communities: Indices
    volumes: Floats
    sizes: Indices
    # How far each node's community leads its next best. Negative for a node that is due a visit.
    leads: NDArray[np.float32]


def move_nodes(
    level: Level, communities: Indices, order: Indices, rules: Rules, progress: Progress
) -> float:
    """Improve `communities` in place, and return the gain in units of weight."""
    count = level.n_nodes
    leads = np.full(count, -1, np.float32)
    partition = _Partition(communities, np.zeros(count), np.zeros(count, np.uint32), leads)
    _count_members(level, partition)
    tally = new_tally(count)
    step, gain = 0, 0.0
    while step < rules.max_sweeps * count:
        step, more = _sweep(level, partition, tally, order, rules, step)
        gain += more
        progress.report(step / (step + 2 * count))
    return gain


@kernel
def _count_members(level: Level, partition: _Partition) -> None:
    for node in range(len(level.strengths)):
        partition.volumes[partition.communities[node]] += level.strengths[node]
        partition.sizes[partition.communities[node]] += 1


@kernel
def _sweep(
    level: Level, partition: _Partition, tally: Tally, order: Indices, rules: Rules, step: int
) -> tuple[int, float]:
    """Go round `order` from `step` for one chunk of work. Returns the next step and the gain."""
    indptr, indices, weights, strengths = level
    communities, volumes, sizes, leads = partition
    sums, met = tally
    n_nodes = len(order)
    end = rules.max_sweeps * n_nodes
    position = step % n_nodes
    work = idle = vacant = 0
    gained = 0.0
    while step < end and work < CHUNK:
        node = order[np.uint32(position)]
        position = position + 1 if position + 1 < n_nodes else 0
        step += 1
        idle += 1
        if idle > n_nodes:
            return end, gained
        if leads[node] >= 0:
            continue
        first, last = indptr[node], indptr[node + 1]
        work += 4 + np.int64(last - first)
        count = 0
        for entry in range(first, last):
            count = add_to(sums, met, count, communities[indices[entry]], weights[entry])
        own, strength = communities[node], strengths[node]
        price = rules.penalty * strength
        staying = sums[own] - price * (volumes[own] - strength)
        sums[own] = -np.inf
        best, best_gain, second_gain = own, 0.0, 0.0
        tie = TIE * strength
        for index in range(count):
            other = met[np.uint32(index)]
            gain = sums[other] - price * volumes[other]
            sums[other] = 0
            second_gain = max(second_gain, min(gain, best_gain))
            better = gain > best_gain + tie
            best = other if better else best
            best_gain = gain if better else best_gain
        sums[own] = 0
        lead = staying + rules.inertia * strength - best_gain
        if lead >= 0 or (best == own and sizes[own] == 1):
            leads[node] = max(lead, 0.0)
            continue
        if best == own:
            while sizes[vacant]:
                vacant = (vacant + 1) % n_nodes
            best = np.uint32(vacant)
        gained += best_gain - staying
        idle = 0
        leads[node] = max(best_gain - max(second_gain, staying), 0.0)
        communities[node] = best
        volumes[own] -= strength
        volumes[best] += strength
        sizes[own] -= 1
        sizes[best] += 1
        for entry in range(first, last):
            neighbour = indices[entry]
            theirs = communities[neighbour]
            leads[neighbour] -= weights[entry] * np.float32((theirs != best) + (theirs == own))
    return step, gained
