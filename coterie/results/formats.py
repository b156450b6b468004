"""The formats in which a result can be written."""

from typing import BinaryIO, Literal

from coterie.graph.model import Graph
from coterie.results.documents import write_document
from coterie.results.exports import write_export
from coterie.results.model import Result

ResultFormat = Literal["json", "csv", "parquet", "graphml", "gexf"]

MEDIA_TYPES: dict[ResultFormat, str] = {
    "json": "application/json",
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
    "graphml": "application/graphml+xml",
    "gexf": "application/gexf+xml",
}


def write_result(
    result: Result, graph: Graph, format: ResultFormat, file: BinaryIO, escape: bool = True
) -> None:
    if format == "json":
        write_document(result, graph, file)
    else:
        write_export(result, graph, format, file, escape)
