"""Aggregation: each group of nodes becomes one node of the next level."""

from typing import NamedTuple

import numpy as np

from coterie.arrays import Indices
from coterie.communities.multilevel.level import CHUNK, Level, Tally, add_to, new_tally
from coterie.kernels.jit import kernel
from coterie.progress import Progress


class _Groups(NamedTuple):
    of_node: Indices
    # Group g is `members[starts[g]:starts[g + 1]]`.
    starts: Indices
    members: Indices


def aggregate(level: Level, groups: Indices, count: int, progress: Progress) -> Level:
    """The network of `count` groups, which are numbered from 0."""
    # Pages that are never written cost no memory, so the upper bound is safe to allocate.
    room = min(len(level.indices), count * count) + 1
    indptr, strengths = np.zeros(count + 1, np.uint32), np.zeros(count)
    coarse = Level(indptr, np.empty(room, np.uint32), np.empty(room, np.float32), strengths)
    listed = _Groups(groups, *_list_members(groups, count))
    tally = new_tally(count)
    done = 0
    while done < count:
        done = _merge_rows(level, listed, tally, coarse, done)
        progress.report(done / count)
    return Level(indptr, coarse.indices[: indptr[-1]], coarse.weights[: indptr[-1]], strengths)


@kernel
def _list_members(groups: Indices, count: int) -> tuple[Indices, Indices]:
    """A counting sort of the nodes by group."""
    starts = np.zeros(count + 2, np.uint32)
    for group in groups:
        starts[group + 2] += 1
    for group in range(2, count + 2):
        starts[group] += starts[group - 1]
    members = np.empty(len(groups), np.uint32)
    for node, group in enumerate(groups):
        members[starts[group + 1]] = node
        starts[group + 1] += 1
    return starts[:-1], members


@kernel
def _merge_rows(level: Level, groups: _Groups, tally: Tally, coarse: Level, group: int) -> int:
    """Write the rows of `coarse` from `group` on, for one chunk of work. Returns the next row."""
    indptr, indices, weights, strengths = level
    of_node, starts, members = groups
    sums, met = tally
    size, work = coarse.indptr[group], 0
    while group < len(coarse.strengths) and work < CHUNK:
        count, strength = 0, 0.0
        sums[group] = 1  # so that the group never meets itself
        for slot in range(starts[group], starts[group + 1]):
            node = members[slot]
            strength += strengths[node]
            work += 4 + np.int64(indptr[node + 1] - indptr[node])
            for entry in range(indptr[node], indptr[node + 1]):
                count = add_to(sums, met, count, of_node[indices[entry]], weights[entry])
        sums[group] = 0
        for index in range(count):
            other = met[np.uint32(index)]
            coarse.indices[size], coarse.weights[size] = other, sums[other]
            sums[other] = 0
            size += np.uint32(1)
        coarse.strengths[group] = strength
        group += 1
        coarse.indptr[group] = size
    return group
