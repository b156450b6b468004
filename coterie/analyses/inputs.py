"""What an analysis needs beside its spec."""

from dataclasses import dataclass
from typing import NamedTuple

from coterie.graph.model import Graph
from coterie.results.model import Result


class Previous(NamedTuple):
    """The outcome of a spec's `previous_job`."""

    graph: Graph
    result: Result


@dataclass(frozen=True, eq=False)
class Inputs:
    graph: Graph
    previous: Previous | None = None
