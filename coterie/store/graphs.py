"""Stored graphs, found by the hash of their content or by a name."""

import hashlib
import re
from typing import Any

import msgspec

from coterie.graph.model import Graph
from coterie.graph.shape import Shape, shape_of
from coterie.store.blobs import read_blob, staged
from coterie.store.codec import decode_graph, encode_graph
from coterie.store.database import database
from coterie.store.idempotency import Idempotency, earlier_answer

ID_PATTERN = re.compile("[0-9a-f]{32}")


class GraphRecord(msgspec.Struct):
    id: str
    # JSON: what the latest upload of this content was told, and the graph's `Shape`.
    summary: str
    shape: str
    size: int
    name: str | None = None
    expires_at: int | None = None
    # Whether saving it made something new, and did not replace a name's content.
    created: bool = False

    def decoded_shape(self) -> Shape:
        return msgspec.json.decode(self.shape, type=Shape)


def save_graph(
    owner: str,
    graph: Graph,
    summary: dict[str, Any],
    *,
    name: str | None = None,
    replaces: str | None = None,
    idempotency: Idempotency | None = None,
) -> GraphRecord:
    """Store a graph. With `replaces`, only if the name still points at that ID."""
    content = encode_graph(graph)
    with staged(owner, content) as (blob, last_chunk):
        answer = database().call(
            "save_graph",
            last_chunk,
            owner=owner,
            id=hashlib.sha256(content).hexdigest()[:32],
            blob=blob,
            summary=msgspec.json.encode(summary).decode(),
            shape=msgspec.json.encode(shape_of(graph)).decode(),
            name=name,
            replaces=replaces,
            idempotency=idempotency,
        )
    return _record(answer)


def replayed_graph(owner: str, idempotency: Idempotency | None) -> GraphRecord | None:
    answer = earlier_answer(owner, idempotency)
    return None if answer is None else _record(msgspec.json.decode(answer))


def find_graph(owner: str, reference: str) -> GraphRecord:
    return _record(database().call("find_graph", owner=owner, reference=reference))


def list_graphs(owner: str, limit: int, cursor: int | None) -> tuple[list[GraphRecord], int | None]:
    graphs, cursor = database().page("list_graphs", owner, limit, cursor)
    return [_record(graph) for graph in graphs], cursor


def load_graph(owner: str, graph_id: str) -> Graph:
    return decode_graph(read_blob(owner, f"graph:{graph_id}"))


def delete_graph(owner: str, reference: str) -> None:
    database().call("delete_graph", owner=owner, reference=reference)


def _record(answer: dict[str, Any]) -> GraphRecord:
    return msgspec.convert(answer, GraphRecord, strict=False)
