"""A set of nodes that gives its members back in ascending order, without comparing them.

It is a tree of bit masks: bit i of a level says whether word i of the level below is in use.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from coterie.arrays import Indices
from coterie.kernels.jit import inline, kernel

Words = NDArray[np.uint64]


class NodeSet(NamedTuple):
    leaves: Words
    branches: Words
    roots: Words
    # Room to list the words in use on two levels.
    used_leaves: Indices
    used_branches: Indices
    all_roots: Indices


def empty_set(n_nodes: int) -> NodeSet:
    leaves, branches, roots = ((n_nodes >> shift) + 1 for shift in (6, 12, 18))
    return NodeSet(
        *(np.zeros(size, np.uint64) for size in (leaves, branches, roots)),
        *(np.arange(size, dtype=np.uint32) for size in (leaves, branches, roots)),
    )


@inline
def _bit(index: np.uint64) -> np.uint64:
    return np.uint64(1) << (index & np.uint64(63))


@inline
def add(nodes: NodeSet, node: np.uint32) -> None:
    index = np.uint64(node)
    nodes.leaves[index >> np.uint64(6)] |= _bit(index)
    nodes.branches[index >> np.uint64(12)] |= _bit(index >> np.uint64(6))
    nodes.roots[index >> np.uint64(18)] |= _bit(index >> np.uint64(12))


@kernel
def drain(nodes: NodeSet, members: Indices) -> int:
    """Empty the set into `members`, ascending, and return their number."""
    count = _list_bits(nodes.roots, nodes.all_roots, nodes.used_branches)
    count = _list_bits(nodes.branches, nodes.used_branches[:count], nodes.used_leaves)
    return _list_bits(nodes.leaves, nodes.used_leaves[:count], members)


@kernel
def _list_bits(words: Words, used: Indices, bits: Indices) -> int:
    count = 0
    for index in used:
        word, words[index] = words[index], 0
        while word:
            bits[np.uint64(count)] = (np.uint64(index) << np.uint64(6)) + trailing_zeros(word)
            count += 1
            word &= word - np.uint64(1)
    return count
