"""Writes a result as CSV, Parquet, GraphML or GEXF."""

from typing import BinaryIO, Literal

import polars as pl

from coterie.errors import InvalidInputError
from coterie.graph.model import Graph
from coterie.graph.numbering import id_column
from coterie.graph.options import DIRECTED_IN_PARQUET
from coterie.results.graph_files import GEXF, GRAPHML, write_graph_file
from coterie.results.model import Result
from coterie.results.tables import affinity_network, node_columns, table_of

ExportFormat = Literal["csv", "parquet", "graphml", "gexf"]

_BATCH = 2**18
_FORMULA = r"^(?:[\t\r\n]|\s*[-=+@＝＋－＠])"
_NUMBER = r"^[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$"


def write_export(
    result: Result, graph: Graph, format: ExportFormat, file: BinaryIO, escape: bool = True
) -> None:
    """`escape` keeps a spreadsheet from running text in a CSV file as a formula."""
    if format == "csv":
        _write_csv(table_of(result, graph), file, escape)
    elif format == "parquet":
        metadata = DIRECTED_IN_PARQUET if result.type == "affinity" else None
        table_of(result, graph).write_parquet(file, metadata=metadata)
    elif result.type == "sweep":
        raise InvalidInputError(
            f"format: a sweep is a table and no graph, so it has no {format} form. "
            "Ask for json, csv or parquet."
        )
    else:
        if result.type == "affinity":
            graph = Graph(graph.ids, affinity_network(result), True, graph.attributes)
        columns = node_columns(result, id_column(graph.ids))
        write_graph_file(graph, columns, GRAPHML if format == "graphml" else GEXF, file)


def _write_csv(table: pl.DataFrame, file: BinaryIO, escape: bool) -> None:
    text = pl.col(pl.String)
    is_formula = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    for start in range(0, max(table.height, 1), _BATCH):
        batch = table.slice(start, _BATCH)
        texts = batch.select(text)
        if escape and any(column.str.contains(_FORMULA).any() for column in texts):
            batch = batch.with_columns(
                pl.when(is_formula).then("'" + text).otherwise(text).name.keep()
            )
        # Readers trim a cell that has no quotes.
        padded = any((column.str.strip_chars() != column).any() for column in texts)
        batch.write_csv(
            file, include_header=not start, quote_style="non_numeric" if padded else None
        )
