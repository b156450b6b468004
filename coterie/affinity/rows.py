"""Small tools for the kernels that work on one row at a time."""

import numpy as np

from coterie.affinity.lowlevel import bare_kernel, signed
from coterie.arrays import Floats, Indices
from coterie.graph.model import Network
from coterie.kernels.hashing import scramble


@bare_kernel
def bisect(values: Indices, start: int, end: int, target: int) -> int:
    """The first place in the ascending `values[start:end]` that holds at least `target`."""
    while start < end:
        middle = (start + end) >> 1
        if values[middle] < target:
            start = middle + 1
        else:
            end = middle
    return start


@bare_kernel
def span(indptr: Indices, row: int) -> tuple[int, int]:
    """Where a row starts and ends, as signed integers that are safe to compute with."""
    return signed(indptr[row]), signed(indptr[row + 1])


@bare_kernel
def count_common_friends(links: Network, x: int, y: int) -> int:
    """Looks each friend on the shorter list up in the longer, so a hub costs only a logarithm."""
    start, end = span(links.indptr, x)
    place, last = span(links.indptr, y)
    if end - start > last - place:
        start, end, place, last = place, last, start, end
    count = 0
    for friend in links.indices[start:end]:
        place = bisect(links.indices, place, last, signed(friend))
        count += place < last and links.indices[place] == friend
    return count


@bare_kernel
def precedence(common_friends: int, seed: int, x: int, y: int) -> float:
    """Orders x's tied pairs: by their common friends, then by a lot that is drawn for each pair."""
    lot = scramble(seed, (x << 32) + y) >> np.uint64(11)
    return common_friends + float(lot) * 2.0**-54


@bare_kernel
def kth_largest(values: Floats, k: int, heap: Floats) -> float:
    """Keeps the k largest so far in a min-heap, which turns most values away at its root."""
    heap[:k] = -np.inf
    for value in values:
        if value <= heap[0]:
            continue
        parent, child = 0, 1
        while child < k:
            child += child + 1 < k and heap[child + 1] < heap[child]
            if heap[child] >= value:
                break
            heap[parent] = heap[child]
            parent, child = child, 2 * child + 1
        heap[parent] = value
    return float(heap[0])
