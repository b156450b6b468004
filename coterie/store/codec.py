"""Graphs and results as bytes: MessagePack with raw arrays. Nothing is ever pickled."""

from typing import Any

import msgspec
import numpy as np

from coterie.arrays import Array
from coterie.graph.model import Graph, Network
from coterie.results.model import Result
from coterie.store.database import FORMAT


class _Column(msgspec.Struct, array_like=True):
    dtype: str
    shape: tuple[int, ...]
    data: memoryview


class _StoredGraph(msgspec.Struct):
    format: int
    directed: bool
    ids: _Column
    indptr: _Column
    indices: _Column
    # None where every weight is 1.
    weights: _Column | None
    attributes: bytes


class _StoredResult(msgspec.Struct):
    format: int
    type: str
    summary: bytes
    nodes: dict[str, _Column]
    arrays: dict[str, _Column]


def encode_graph(graph: Graph) -> bytes:
    """Equal graphs give equal bytes, so a graph's ID can be their hash."""
    indptr, indices, weights = graph.edges
    return msgspec.msgpack.encode(
        _StoredGraph(
            FORMAT,
            graph.directed,
            _pack(graph.ids),
            _pack(indptr),
            _pack(indices),
            _pack(weights) if graph.weighted else None,
            msgspec.json.encode(graph.attributes, order="deterministic"),
        )
    )


def decode_graph(content: bytes) -> Graph:
    stored = msgspec.msgpack.decode(content, type=_StoredGraph)
    weights = _unpack(stored.weights) if stored.weights else np.ones(stored.indices.shape)
    edges = Network(_unpack(stored.indptr), _unpack(stored.indices), weights)
    attributes = msgspec.json.decode(stored.attributes)
    return Graph(_unpack(stored.ids), edges, stored.directed, attributes)


def encode_result(result: Result) -> bytes:
    return msgspec.msgpack.encode(
        _StoredResult(
            FORMAT,
            result.type,
            msgspec.json.encode(result.summary),
            {name: _pack(column) for name, column in result.nodes.items()},
            {name: _pack(array) for name, array in result.arrays.items()},
        )
    )


def decode_result(content: bytes) -> Result:
    stored = msgspec.msgpack.decode(content, type=_StoredResult)
    return Result(
        stored.type,
        msgspec.json.decode(stored.summary),
        {name: _unpack(column) for name, column in stored.nodes.items()},
        {name: _unpack(array) for name, array in stored.arrays.items()},
    )


def _pack(array: Array) -> _Column:
    if array.dtype == object:
        return _Column("json", array.shape, memoryview(msgspec.json.encode(array.tolist())))
    return _Column(array.dtype.str, array.shape, array.ravel().view(np.uint8).data)


def _unpack(column: _Column) -> Array:
    if column.dtype == "json":
        values: list[Any] = msgspec.json.decode(column.data)
        return np.array(values, dtype=object)
    # Copied, since kernels are compiled for aligned, writable arrays.
    return np.frombuffer(column.data, column.dtype).reshape(column.shape).copy()
