"""Numbers the nodes in node order: numeric if every ID is a plain integer, else by code point."""

import re
from decimal import Decimal

import numpy as np
import polars as pl

from coterie.arrays import Array, Indices, Integers
from coterie.errors import LimitError
from coterie.limits import Limits

PLAIN_INTEGER = r"^(?:0|-?[1-9][0-9]*)$"

_POWERS_OF_TEN = 10 ** np.arange(1, 19)
# IDs are taken this many at a time, so that what is worked out about them stays in the cache.
_BLOCK = 2**18


def number_nodes(columns: list[pl.Series], integers: bool, limits: Limits) -> tuple[Array, Indices]:
    """`Graph.ids` for columns of Int64 or String IDs, and each ID's number, column after column.

    `integers` says that the IDs were typed as integers, even if they are held as text.
    """
    mentions = joined([column for column in columns if len(column)])
    if mentions.dtype == pl.Int64:
        ids, numbers = _number_integers(mentions)
    elif (parsed := _plain_integers(mentions)) is not None:
        ids, numbers = _number_integers(parsed)
    else:
        ids, numbers = _in_node_order(*_intern(mentions))
    check_node_count(len(ids), limits)
    if integers and ids.dtype == pl.Int64:
        return ids.to_numpy(writable=True), numbers
    names = ids.cast(pl.String).to_list()
    if len(longest := max(names, key=len, default="")) > limits.max_id_length:
        raise LimitError(
            f"The node ID that starts {longest[:40]!r} has {len(longest):,} characters, and the "
            f"limit is {limits.max_id_length:,}. Shorten it, or raise COTERIE_MAX_ID_LENGTH."
        )
    return np.array(list(map(int, names)) if integers else names, dtype=object), numbers


def id_column(ids: Array) -> pl.Series:
    """`Graph.ids` as Int64 or String."""
    if ids.dtype == np.int64:
        return pl.Series(ids)
    return pl.Series(list(map(str, ids)), dtype=pl.String)


def joined(columns: list[pl.Series]) -> pl.Series:
    """One column of IDs: Int64 if all the parts are, and otherwise String."""
    dtype = pl.Int64 if all(column.dtype == pl.Int64 for column in columns) else pl.String
    whole = pl.Series(dtype=dtype)
    for column in columns:
        whole.append(column.cast(dtype))
    return whole


def check_node_count(count: int, limits: Limits) -> None:
    if count > limits.max_nodes:
        raise LimitError(
            f"The graph has more than the limit of {limits.max_nodes:,} nodes. "
            "Send a part of it, or raise COTERIE_MAX_NODES."
        )


def _plain_integers(texts: pl.Series) -> pl.Series | None:
    """The texts as Int64, unless one would not be written back as it is, like `007` or `+7`."""
    if not re.match(PLAIN_INTEGER, texts[0]):
        return None
    parsed = texts.cast(pl.Int64, strict=False)
    if parsed.has_nulls():
        return None
    values = parsed.to_numpy()
    # Any other spelling is longer than the plain one, so the total length gives it away.
    length = len(values) + np.count_nonzero(values < 0)
    sizes = np.abs(values).view(np.uint64)
    for power in _POWERS_OF_TEN[_POWERS_OF_TEN.astype(np.uint64) <= sizes.max()].tolist():
        length += np.count_nonzero(sizes >= power)
    return parsed if texts.str.len_bytes().to_numpy().sum() == length else None


def _number_integers(mentions: pl.Series) -> tuple[pl.Series, Indices]:
    values: Integers = mentions.to_numpy()
    lowest, highest = (int(values.min()), int(values.max())) if len(values) else (0, 0)
    if highest - lowest > 2 * len(values) + 1024:
        return _in_node_order(*_intern(mentions))
    offsets = values - lowest if lowest else values
    present = np.zeros(highest - lowest + 1, dtype=bool)
    present[offsets] = True
    numbers = np.cumsum(present, dtype=np.uint32) - np.uint32(1)
    return pl.Series(np.flatnonzero(present) + lowest), numbers[offsets]


def _intern(mentions: pl.Series, seed: int = 0) -> tuple[pl.Series, Indices]:
    """The distinct values, in no order, and where each mention is among them.

    A hash table without probing: one value wins each slot, and the losers go round again with
    another seed. With many distinct values this is several times faster than a Polars join.
    """
    n_slots = 2 ** max(14, (len(mentions) // 4).bit_length())
    slots = mentions.hash(seed).to_numpy().astype(np.uint32)
    slots &= n_slots - 1
    table = np.zeros(n_slots, dtype=np.uint32)
    table[slots] = np.arange(1, len(slots) + 1, dtype=np.uint32)
    taken = np.flatnonzero(table != 0)
    winners = mentions.gather(table[taken] - 1).rechunk()
    table[taken] = np.arange(len(taken), dtype=np.uint32)
    places = table[slots]
    lost = np.empty(len(places), dtype=bool)
    for start in range(0, len(places), _BLOCK):
        block = slice(start, start + _BLOCK)
        lost[block] = (mentions.slice(start, _BLOCK) != winners.gather(places[block])).to_numpy()
    if not lost.any():
        return winners, places
    others, other_places = _intern(mentions.filter(pl.Series(lost)), seed + 1)
    places[lost] = other_places + len(winners)
    return winners.append(others), places


def _in_node_order(distinct: pl.Series, places: Indices) -> tuple[pl.Series, Indices]:
    if distinct.dtype == pl.String and _all_plain(distinct):
        # Integers beyond 64 bits. Unlike `int`, `Decimal` takes any length.
        order = np.argsort(np.array(list(map(Decimal, distinct)), dtype=object))
    else:
        order = distinct.arg_sort().to_numpy()
    numbers = np.empty(len(order), dtype=np.uint32)
    numbers[order] = np.arange(len(order), dtype=np.uint32)
    return distinct.gather(order), numbers[places]


def _all_plain(texts: pl.Series) -> bool:
    return bool(re.match(PLAIN_INTEGER, texts[0]) and texts.str.contains(PLAIN_INTEGER).all())
