"""Nodes and links, as the pictures of networks draw them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array

from coterie.arrays import Array, Floats, Integers
from coterie.plots.labels import Discs, label
from coterie.plots.palette import Look
from coterie.plots.slide import Box, Slide, ink_on
from coterie.plots.text import name_of
from coterie.plots.ties import Ties

# Up to this many nodes all are named; of more, only the main ones.
_ALL_NAMED, _MAIN_NODES = 40, 28
# A name this short is written inside its node, if all nodes have this radius.
_SHORT_NAME, _ROOMY_RADIUS = 3, 6.5


def radii_for(strengths: Floats, box: Box) -> Floats:
    """Radii that grow with strength, and that leave most of the box free."""
    usual = min(0.17 * np.sqrt(box.size.prod() / len(strengths)), 11)
    relative = strengths / (strengths.mean() or 1)
    return np.asarray(usual * np.clip(0.45 + 0.55 * np.sqrt(relative), 0.7, 2.3))


def draw_ties(slide: Slide, places: Floats, ties: Ties, colours: Any, boldness: float = 1) -> None:
    """Lines that are wider for heavier ties, and fainter the more of them there are."""
    count = len(ties.weights)
    if not count:
        return
    heft = np.sqrt(np.minimum(ties.weights / np.quantile(ties.weights, 0.9), 6))
    widths = boldness * np.clip(5 / count**0.28, 0.4, 1.4) * np.maximum(heft, 0.3)
    tints = to_rgba_array(colours, alpha=np.clip(2.2 / count**0.25, 0.25, 0.65))
    slide.lines(places[ties.ends], tints, widths.round(2))


def draw_nodes(slide: Slide, discs: Discs, looks: Sequence[Look]) -> None:
    for look in dict.fromkeys(looks):
        alike = np.array([each == look for each in looks])
        slide.dots(discs.places[alike], discs.radii[alike], look)


def name_nodes(
    slide: Slide, box: Box, discs: Discs, looks: Sequence[Look], ids: Array, order: Integers
) -> None:
    """Name as many as there is room for, in this order."""
    if discs.radii.min() >= _ROOMY_RADIUS and all(map(_is_short, ids)):
        for (x, y), radius, look, node in zip(*discs, looks, ids, strict=True):
            size, ink = min(0.88 * radius, 12), ink_on(look.colour)
            slide.write(x, y, name_of(node, size, np.inf), size, ha="center", color=ink)
    else:
        main = order if len(ids) <= _ALL_NAMED else order[:_MAIN_NODES]
        label(slide, box, discs, {node: ids[node] for node in main})


def _is_short(node: object) -> bool:
    return len(str(node)) <= _SHORT_NAME and str(node).isdecimal()
