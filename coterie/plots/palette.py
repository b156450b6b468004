"""Colours that stay apart under the common forms of colour blindness."""

from typing import NamedTuple

INK, MUTED, FAINT, PAPER = "#1d2430", "#5b6472", "#c5cad3", "#ffffff"
BLUE, ORANGE, VERMILION = "#0072b2", "#e69f00", "#d55e00"

# Okabe and Ito's seven, then two of Paul Tol's. The largest community takes the first.
COMMUNITY_COLOURS = (
    *(BLUE, ORANGE, "#009e73", "#cc79a7", "#56b4e9", VERMILION, "#f0e442"),
    *("#332288", "#882255"),
)
# Each time that the colours run out, they start again on another of Matplotlib's markers.
_MARKERS = "osD"
N_LOOKS = len(COMMUNITY_COLOURS) * len(_MARKERS)


class Look(NamedTuple):
    colour: str
    marker: str = "o"


def look_of(rank: int) -> Look:
    """How to draw the community of this rank by size. The many small ones are all grey."""
    if rank >= N_LOOKS:
        return Look(FAINT)
    lap, place = divmod(rank, len(COMMUNITY_COLOURS))
    return Look(COMMUNITY_COLOURS[place], _MARKERS[lap])
