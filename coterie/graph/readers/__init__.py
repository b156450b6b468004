"""Reads a graph from the bytes of a file, in any format."""

from coterie.graph.options import ReadOptions
from coterie.graph.readers.decoding import gunzip
from coterie.graph.readers.json_graph import read_json
from coterie.graph.readers.listing import Columns, Reading, assemble
from coterie.limits import Limits

__all__ = ["Columns", "Reading", "read_graph"]


def read_graph(
    data: bytes | memoryview, options: ReadOptions, limits: Limits, media_type: str | None = None
) -> Reading:
    return assemble(read_json(gunzip(data, limits), options, limits), options.directed, limits)
