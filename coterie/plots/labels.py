"""Puts names beside their nodes, so that no two collide."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coterie.arrays import Array, Floats, Integers
from coterie.plots.palette import MUTED, PAPER
from coterie.plots.slide import Box, Slide
from coterie.plots.text import name_of, width_of

_SIZE, _WIDEST, _ALL_NAMED = 9.5, 120, 40
_BACKING = {"boxstyle": "round,pad=0.12", "facecolor": PAPER, "linewidth": 0, "alpha": 0.8}
# The sides of a node, the best first, and how far from its rim a name may stand.
_ANGLES = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 20, 160, 340, 200, 68, 112, 292, 248])
_SIDES = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).round(3)
_GAPS = np.array([1.0, 9.0, 18.0, 30.0, 44.0])


class Discs(NamedTuple):
    """Nodes as they are drawn."""

    places: Floats
    radii: Floats


class Spot(NamedTuple):
    """Where a name goes, and the line that ties it to its node if it is not right beside it."""

    centre: Floats
    tie: Floats | None


def main_nodes(order: Integers, count: int) -> Integers:
    """The nodes to name: all of a small graph, or else the first `count`."""
    return order if len(order) <= _ALL_NAMED else order[:count]


def label(
    slide: Slide, box: Box, discs: Discs, names: dict[int, object], avoid: Box | None = None
) -> None:
    """Name these discs, the most important first. A name that finds no room is left out."""
    texts = {disc: name_of(name, _SIZE, _WIDEST) for disc, name in names.items()}
    sizes = {disc: np.array([width_of(text, _SIZE) + 4, _SIZE + 3]) for disc, text in texts.items()}
    ties = []
    for disc, (centre, tie) in _find_spots(box, discs, sizes, avoid or Box(0, 0, 0, 0)):
        slide.write(centre[0], centre[1], texts[disc], _SIZE, ha="center", bbox=_BACKING)
        ties += [] if tie is None else [tie]
    slide.lines(ties, MUTED, 0.6, zorder=4)


def _find_spots(
    box: Box, discs: Discs, sizes: dict[int, Floats], avoid: Box
) -> Iterator[tuple[int, Spot]]:
    """For each label in turn, the free spot that hides the fewest nodes and is nearest."""
    sides, gaps = np.tile(_SIDES, (len(_GAPS), 1)), np.repeat(_GAPS, len(_SIDES))
    taken, taken_sizes = avoid.centre[None], avoid.size[None]
    disc_sizes = 1.9 * discs.radii[:, None]
    # What it costs to hide each disc: more if it is large, and most if it is named.
    worth = discs.radii / 4 + 4 * np.isin(np.arange(len(discs.radii)), list(sizes))
    for disc, size in sizes.items():
        rims = discs.places[disc] + sides * discs.radii[disc]
        anchors = rims + sides * gaps[:, None]
        centres = anchors + np.sign(sides) * size / 2
        free = (abs(centres - box.centre) <= (box.size - size) / 2).all(axis=1)
        free &= ~_overlaps(centres, size, taken, taken_sizes).any(axis=1)
        middles, spans = (rims + anchors) / 2, abs(anchors - rims)
        costs = (
            _overlaps(centres, size, discs.places, disc_sizes) @ worth
            + _overlaps(middles, spans[:, None], taken, taken_sizes).sum(axis=1)
            + 2 * _discs_crossed(rims, sides, gaps, discs)
            + gaps / 20
        )
        if free.any():
            best = np.argmin(np.where(free, costs, np.inf))
            taken = np.vstack([taken, centres[best], middles[best]])
            taken_sizes = np.vstack([taken_sizes, size, spans[best] / 2])
            tie = np.array([rims[best], anchors[best]]) if gaps[best] > _GAPS[0] else None
            yield disc, Spot(centres[best], tie)


def _discs_crossed(starts: Floats, directions: Floats, lengths: Floats, discs: Discs) -> Array:
    """How many discs each tie runs through, any of which could be taken for the one named."""
    offsets, directions = discs.places - starts[:, None], directions[:, None]
    along = np.clip((offsets * directions).sum(axis=2), 0, lengths[:, None])
    misses = np.linalg.norm(offsets - along[..., None] * directions, axis=2)
    return np.asarray((misses < 0.95 * discs.radii).sum(axis=1))


def _overlaps(centres: Floats, size: Floats, others: Floats, other_sizes: Floats) -> Array:
    """For each of some rectangles, which of the other rectangles it overlaps."""
    near = abs(centres[:, None] - others) < (size + other_sizes) / 2
    return np.asarray(near.all(axis=2))
