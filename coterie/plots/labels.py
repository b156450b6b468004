"""Puts names beside their nodes, so that no two collide."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coterie.arrays import Array, Floats
from coterie.plots.palette import MUTED, PAPER
from coterie.plots.slide import Box, Slide
from coterie.plots.text import name_of, width_of

_SIZE, _WIDEST = 9.5, 120
_BACKING = {"boxstyle": "round,pad=0.12", "facecolor": PAPER, "linewidth": 0, "alpha": 0.8}
# The sides of a node, the best first, and how far from its rim a name may stand.
_SIDES = np.exp(1j * np.radians([0, 180, 90, 270, 45, 135, 315, 225])).view(float).reshape(-1, 2)
_GAPS = np.array([1.0, 10.0, 22.0])


class Discs(NamedTuple):
    """Nodes as they are drawn."""

    places: Floats
    radii: Floats


class Spot(NamedTuple):
    """Where a name goes, and the line that ties it to its node if it is not right beside it."""

    centre: Floats
    tie: Floats | None


def label(slide: Slide, box: Box, discs: Discs, names: dict[int, object]) -> None:
    """Name these discs, the most important first. A name that finds no room is left out."""
    texts = {disc: name_of(name, _SIZE, _WIDEST) for disc, name in names.items()}
    sizes = {disc: np.array([width_of(text, _SIZE) + 4, _SIZE + 3]) for disc, text in texts.items()}
    ties = []
    for disc, (centre, tie) in find_spots(box, discs, sizes):
        slide.write(centre[0], centre[1], texts[disc], _SIZE, ha="center", bbox=_BACKING)
        ties += [] if tie is None else [tie]
    slide.lines(ties, MUTED, 0.6, zorder=4)


def find_spots(box: Box, discs: Discs, sizes: dict[int, Floats]) -> Iterator[tuple[int, Spot]]:
    """For each label in turn, the free spot that hides the fewest nodes and is nearest."""
    sides, gaps = np.tile(_SIDES, (len(_GAPS), 1)), np.repeat(_GAPS, len(_SIDES))
    taken, taken_sizes = np.empty((0, 2)), np.empty((0, 2))
    disc_sizes = 1.7 * discs.radii[:, None]
    named = np.isin(np.arange(len(discs.radii)), list(sizes))
    for disc, size in sizes.items():
        rims = discs.places[disc] + sides * discs.radii[disc]
        anchors = rims + sides * gaps[:, None]
        centres = anchors + np.sign(sides.round(3)) * size / 2
        free = (abs(centres - box.centre) <= (box.size - size) / 2).all(axis=1)
        free &= ~_overlaps(centres, size, taken, taken_sizes).any(axis=1)
        hidden = _overlaps(centres, size, discs.places, disc_sizes) @ (1 + 4 * named)
        if free.any():
            best = np.argmin(np.where(free, hidden + gaps / 15, np.inf))
            taken, taken_sizes = np.vstack([taken, centres[best]]), np.vstack([taken_sizes, size])
            tie = np.array([rims[best], anchors[best]]) if gaps[best] > _GAPS[0] else None
            yield disc, Spot(centres[best], tie)


def _overlaps(centres: Floats, size: Floats, others: Floats, other_sizes: Floats) -> Array:
    """For rectangles of one size, which of the other rectangles each overlaps."""
    near = abs(centres[:, None] - others) < (size + other_sizes) / 2
    return np.asarray(near.all(axis=2))
