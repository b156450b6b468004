"""One race: Coterie and its peers do the same work on the same graphs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from coterie.graph.model import Graph

# Converts the graph to the runner's own type, untimed, and returns the call to time.
Runner = Callable[[Graph], Callable[[], Any]]


@dataclass(frozen=True)
class Race:
    name: str
    graphs: list[str]
    ours: Runner
    peers: dict[str, Runner]
    # The speed-up over the fastest peer that we aim for, as a geometric mean over the graphs.
    target: float | None = None
    # The name of a figure of quality, and how to get it from what a timed call returned.
    quality: tuple[str, Callable[[Graph, Any], float]] | None = None
    # Larger graphs, on which the peers would take too long.
    alone: list[str] = field(default_factory=list)
