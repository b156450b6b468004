"""A priority queue in which scores that differ only by rounding tie, and a rank settles the tie.

Each slot holds one bid. The board is a binary tree in an array: the slots are its second half,
and place p holds the better of places 2p and 2p + 1. A change costs O(log slots).
"""

from typing import NamedTuple

import numpy as np

from coterie.arrays import Array
from coterie.kernels.jit import inline, kernel

_PLACE = np.dtype([("low", "f8"), ("high", "f8"), ("rank", "i8"), ("slot", "i8")])


class Bid(NamedTuple):
    # The range in which the score lies. Of two bids whose ranges overlap, the lower rank wins.
    low: float
    high: float
    rank: int


NO_BID = Bid(-np.inf, -np.inf, 0)


def empty_board(n_slots: int) -> Array:
    board = np.zeros(2 * max(n_slots, 1), _PLACE)
    board["low"] = board["high"] = -np.inf
    return board


@inline
def beats(bid: Bid, other: Bid) -> bool:
    return bid.high >= other.low if bid.rank < other.rank else bid.low > other.high


@inline
def leader(board: Array) -> int:
    """The slot with the best bid, or -1 if there is none."""
    return board[1].slot if board[1].high > -np.inf else -1


@kernel
def post(board: Array, slot: int, bid: Bid) -> None:
    """Replace a slot's bid."""
    place = len(board) // 2 + slot
    leaf = board[place]
    leaf.low, leaf.high, leaf.rank, leaf.slot = bid.low, bid.high, bid.rank, slot
    while place > 1:
        left, right = place & ~1, place | 1
        winner = right if beats(_bid_at(board, right), _bid_at(board, left)) else left
        place //= 2
        if board[winner].slot == board[place].slot != slot and board[place].high > -np.inf:
            break
        board[place] = board[winner]


@kernel
def offer(board: Array, slot: int, bid: Bid) -> None:
    """Replace a slot's bid if this one is better."""
    if beats(bid, _bid_at(board, len(board) // 2 + slot)):
        post(board, slot, bid)


@inline
def _bid_at(board: Array, place: int) -> Bid:
    return Bid(board[place].low, board[place].high, board[place].rank)
