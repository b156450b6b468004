"""A result as JSON, written piece by piece so that memory stays bounded.

`coterie.specs.results` declares the same shapes for OpenAPI.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO

import msgspec
import numpy as np

from coterie.arrays import Array
from coterie.graph.model import Graph, Network
from coterie.results.model import Result

_BATCH = 2**16

# A document's fields, and the name and the batches of its one long list.
_Layout = tuple[dict[str, Any], str, Iterable[list[Any]]]


def write_document(result: Result, graph: Graph, file: BinaryIO) -> None:
    fields, name, batches = _LAYOUTS[result.type](result, graph)
    summary = {field: value for field, value in result.summary.items() if field != name}
    head = msgspec.json.encode({"type": result.type, **summary, **fields, name: []})
    file.write(head.removesuffix(b"]}"))
    for number, batch in enumerate(batches):
        file.write(b"," if number else b"")
        file.write(memoryview(msgspec.json.encode(batch))[1:-1])
    file.write(b"]}")


def _communities(result: Result, graph: Graph) -> _Layout:
    fields: dict[str, Any] = {"hierarchy": None}
    arrays = result.arrays
    if "extremist" in result.nodes:
        fields["extremists"] = graph.ids[result.nodes["extremist"]].tolist()
    if result.summary["hierarchy"]:
        forms = {f: arrays[f].tolist() if f in arrays else None for f in ("levels", "linkage")}
        fields["hierarchy"] = {"nodes": graph.ids.tolist(), **forms}
    if "moved" in arrays:
        changed = {kind: graph.ids[arrays[kind]].tolist() for kind in ("moved", "added")}
        fields["changes"] = {**changed, "removed": arrays["removed"].tolist()}
    return fields, "communities", _community_batches(result, graph)


def _community_batches(result: Result, graph: Graph) -> Iterator[list[dict[str, Any]]]:
    columns: dict[str, Array] = {"nodes": graph.ids}
    columns |= {n: result.nodes[n] for n in ("stability", "confidence") if n in result.nodes}
    if "follows" in result.nodes:
        columns["follows"] = np.append(graph.ids.astype(object), [None])[result.nodes["follows"]]
    ids = result.arrays["community_ids"]
    members = np.argsort(result.nodes["community"], kind="stable")
    ordered = result.nodes["community"][members]
    starts, ends = np.searchsorted(ordered, ids), np.searchsorted(ordered, ids, "right")
    values = {name: column[members].tolist() for name, column in columns.items()}
    for batch in _batches(ids, result.arrays["conductance"], starts, ends):
        yield [
            {"id": community, "size": end - start, "conductance": conductance}
            | {name: column[start:end] for name, column in values.items()}
            for community, conductance, start, end in batch
        ]


def _affinity(result: Result, graph: Graph) -> _Layout:
    network = Network(**result.arrays)
    edges = _batches(graph.ids[network.rows()], graph.ids[network.indices], network.weights)
    return {"directed": True, "nodes": graph.ids.tolist()}, "edges", edges


def _centrality(result: Result, graph: Graph) -> _Layout:
    names = ["id", *result.nodes]
    nodes = (
        [dict(zip(names, row, strict=True)) for row in batch]
        for batch in _batches(graph.ids, *result.nodes.values())
    )
    return {}, "nodes", nodes


def _sweep(result: Result, _graph: Graph) -> _Layout:
    return {}, "cells", [result.summary["cells"]]


def _batches(*columns: Array) -> Iterator[list[tuple[Any, ...]]]:
    for start in range(0, len(columns[0]), _BATCH):
        yield list(zip(*(c[start : start + _BATCH].tolist() for c in columns), strict=True))


_LAYOUTS: dict[str, Callable[[Result, Graph], _Layout]] = {
    "communities": _communities,
    "affinity": _affinity,
    "centrality": _centrality,
    "sweep": _sweep,
}
