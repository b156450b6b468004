"""What `coterie run` prints: the graph as it was read, and the gist of each type of result."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
import polars as pl
from rich import box
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from coterie.results.formats import ResultFormat
from coterie.specs.jobs import JobSpec
from service.cli.running.order import Order
from service.cli.running.places import Finished
from service.cli.running.terminal import literal

Document = dict[str, Any]
Facts = dict[str, str | None]

_ROWS = 10
_MEMBERS = 6


def summarise(order: Order, spec: JobSpec, finished: Finished) -> list[RenderableType]:
    facts, table = _SUMMARIES[spec.type](finished)
    facts = _graph_facts(finished) | facts
    if isinstance(labels := getattr(spec, "labels", None), dict):
        facts["known groups"] = f"{len(set(labels.values()) - {None}):,}"
    facts |= {"job": finished.job_id, "output": str(order.output or "")}
    grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for name, fact in facts.items():
        if fact:
            grid.add_row(name, literal(fact))
    return [grid, Text(), table] if table.row_count else [grid]


def _graph_facts(finished: Finished) -> Facts:
    graph, columns = finished.graph, finished.columns
    kinds = [kind if getattr(graph, kind) else f"un{kind}" for kind in ("directed", "weighted")]
    facts: Facts = {"graph": f"{graph.nodes:,} nodes, {graph.edges:,} edges, {', '.join(kinds)}"}
    if columns:
        weight = f", weighted by {columns.weight}" if columns.weight else ""
        facts["columns"] = f"{columns.source} to {columns.target}{weight}"
        facts["ignored"] = ", ".join(map(repr, columns.ignored))
    cleanup = finished.cleanup._asdict().items()
    return facts | {name.replace("_", " "): f"{count:,}" for name, count in cleanup if count}


def _communities(finished: Finished) -> tuple[Facts, Table]:
    result = _document(finished)
    method, communities, changes = result["method"], result["communities"], result.get("changes")
    facts = {
        "algorithm": _algorithm(method["algorithm"]) + ", chosen by auto" * ("selection" in result),
        "affinity": _mix(result["weights"]),
        "communities": f"{len(communities):,}",
        "note": result.get("selection", {}).get("message"),
        **{
            name.replace("_", " "): _number(value)
            for name, value in result["metrics"].items()
            if value is not None
        },
        "labels": _label_counts(result),
        "changes": changes and ", ".join(f"{len(changes[kind]):,} {kind}" for kind in changes),
    }
    rows = ((c["id"], c["size"], c["conductance"], _some(c["nodes"])) for c in communities[:_ROWS])
    caption = f"and {len(communities) - _ROWS:,} smaller" if len(communities) > _ROWS else None
    return facts, _table(["community", "size", "conductance", "members"], rows, caption)


def _affinity(finished: Finished) -> tuple[Facts, Table]:
    edges = pl.read_parquet(_content(finished, "parquet"))
    pairs = finished.graph.nodes * (finished.graph.nodes - 1)
    facts: Facts = {"entries": f"{edges.height:,}"}
    if edges.height:
        facts |= {"density": _number(edges.height / pairs), "mean": _number(edges["weight"].mean())}
    strongest = edges.top_k(_ROWS, by=["weight", "source", "target"], reverse=[False, True, True])
    rows = strongest.sort(["weight", "source", "target"], descending=[True, False, False]).rows()
    named = ((str(source), str(target), weight) for source, target, weight in rows)
    return facts, _table(["source", "target", "affinity"], named, "the strongest entries")


def _centrality(finished: Finished) -> tuple[Facts, Table]:
    nodes = pl.read_parquet(_content(finished, "parquet"))

    def rows() -> Iterator[tuple[Any, ...]]:
        for measure in nodes.columns[1:]:
            ranked = nodes.select("node", measure).drop_nulls().drop_nans(measure)
            ranked = ranked.sort(measure, descending=True, maintain_order=True)
            if ranked.height:
                leaders = _some(ranked["node"].head(_MEMBERS + 1).to_list())
                yield measure, ranked[measure].median(), ranked[measure][0], leaders

    return {}, _table(["measure", "median", "highest", "nodes, highest first"], rows())


def _sweep(finished: Finished) -> tuple[Facts, Table]:
    result = _document(finished)

    def rows() -> Iterator[tuple[Any, ...]]:
        for best, baseline in zip(result["best"], result["baseline"], strict=True):
            for measure in ("modularity", "nmi"):
                if cell := best[measure]:
                    scores = ((each["metrics"] or {}).get(measure) for each in (baseline, cell))
                    name, mix = best["algorithm"]["name"], _mix(cell["weights"])
                    yield name, measure, *scores, cell["n_communities"], mix

    failed = sum(bool(cell.get("error")) for cell in result["cells"])
    facts = {
        "cells": f"{len(result['cells']):,}" + f", {failed:,} without an answer" * bool(failed),
        "labels": _label_counts(result),
    }
    return facts, _table(["algorithm", "measure", "baseline", "best", "communities", "at"], rows())


def _content(finished: Finished, format: ResultFormat) -> bytes:
    file = io.BytesIO()
    finished.write(format, file)
    return file.getvalue()


def _document(finished: Finished) -> Document:
    return msgspec.json.decode(_content(finished, "json"), type=Document)


def _table(titles: list[str], rows: Iterable[Sequence[Any]], caption: str | None = None) -> Table:
    table = Table(box=box.SIMPLE_HEAD, caption=caption, caption_justify="left", show_edge=False)
    rows = list(rows)
    for position, title in enumerate(titles):
        is_text = any(isinstance(row[position], str) for row in rows)
        table.add_column(title, justify="left" if is_text else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    return table


def _cell(value: object) -> Text:
    return literal(value if isinstance(value, str) else _number(value))


def _number(value: Any) -> str:
    if value is None:
        return "–"
    if isinstance(value, int) or 100 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value:.4f}" if value == 0 or 0.001 <= abs(value) < 100 else f"{value:.3g}"


def _some(nodes: list[Any]) -> str:
    return ", ".join(str(node)[:40] for node in nodes[:_MEMBERS]) + ", …" * (len(nodes) > _MEMBERS)


def _algorithm(algorithm: Document) -> str:
    parameters = (
        f"{name} {value:.4g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in algorithm.items()
        if name != "name" and value is not None and not isinstance(value, dict)
    )
    return ", ".join([algorithm["name"], *parameters])


def _mix(weights: dict[str, float] | None) -> str:
    return " + ".join(f"{share:.3g} {name}" for name, share in (weights or {}).items() if share)


def _label_counts(result: Document) -> str | None:
    if not (counts := result["labels"]):
        return None
    return f"{counts['matched']:,} matched a node, {counts['unmatched']:,} did not"


_SUMMARIES = {
    "communities": _communities,
    "affinity": _affinity,
    "centrality": _centrality,
    "sweep": _sweep,
}
