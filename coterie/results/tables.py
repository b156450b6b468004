"""A result as a tidy table: one row for each node, edge or cell."""

from typing import Any

import msgspec
import polars as pl

from coterie.graph.model import Graph, Network
from coterie.graph.numbering import id_column
from coterie.results.model import Result

_METRICS = ("modularity", "affinity_modularity", "description_length", "nmi", "ami", "ari")


def table_of(result: Result, graph: Graph) -> pl.DataFrame:
    """IDs are Int64, or String if they are text or some do not fit 64 bits."""
    if result.type == "sweep":
        return _sweep_table(result.summary)
    ids = id_column(graph.ids)
    if result.type == "affinity":
        network = affinity_network(result)
        ends = {"source": ids.gather(network.rows()), "target": ids.gather(network.indices)}
        return pl.DataFrame({**ends, "weight": network.weights})
    return pl.DataFrame({"node": ids, **node_columns(result, ids)})


def affinity_network(result: Result) -> Network:
    return Network(*(result.arrays[name] for name in Network._fields))


def node_columns(result: Result, ids: pl.Series) -> dict[str, pl.Series]:
    """What the result says of each node, with `community` first."""
    names = sorted(result.nodes, key=lambda name: name != "community")
    columns = {name: pl.Series(result.nodes[name]) for name in names}
    if "follows" in columns:
        columns["follows"] = ids.gather(columns["follows"].replace(-1, None))
    for number, level in enumerate(result.arrays.get("levels", ())):
        columns[f"level_{number}"] = pl.Series(level)
    return {
        name: column.cast(pl.Int64) if column.dtype.is_integer() else column
        for name, column in columns.items()
    }


def _sweep_table(summary: dict[str, Any]) -> pl.DataFrame:
    rows = [_sweep_row(cell, is_baseline=False) for cell in summary["cells"]]
    rows += [_sweep_row(cell, is_baseline=True) for cell in summary["baseline"]]
    # A baseline may use other functions than the grid does.
    in_baselines = [name for cell in summary["baseline"] for name in cell["weights"] or ()]
    functions = dict.fromkeys([*summary["functions"], *in_baselines], 0.0)
    for row in rows:
        if (weights := row.pop("weights")) is not None:
            row.update(functions | weights)
    schema = {
        "algorithm": pl.String,
        "parameters": pl.String,
        "baseline": pl.Boolean,
        **dict.fromkeys(functions, pl.Float64),
        "n_communities": pl.Int64,
        **dict.fromkeys(_METRICS, pl.Float64),
        "error": pl.String,
    }
    return pl.DataFrame(rows, schema=schema)


def _sweep_row(cell: dict[str, Any], is_baseline: bool) -> dict[str, Any]:
    parameters = dict(cell["algorithm"])
    return {
        **cell,
        **(cell.get("metrics") or {}),
        "algorithm": parameters.pop("name"),
        "parameters": msgspec.json.encode(parameters).decode(),
        "baseline": is_baseline,
    }
