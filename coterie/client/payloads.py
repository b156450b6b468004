"""From the objects that Python programs hold to the bodies of requests."""

import io
import math
import sys
from collections.abc import Mapping
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import msgspec
import polars as pl
from pydantic import BaseModel

from coterie.errors import InvalidInputError
from coterie.graph.options import ReadOptions

if TYPE_CHECKING:
    import networkx
    import pandas  # type: ignore[import-untyped, unused-ignore]
    import scipy.sparse

GraphLike: TypeAlias = (
    "str | PathLike[str] | Mapping[str, Any] | pl.DataFrame | pl.LazyFrame | pandas.DataFrame"
    " | networkx.Graph | scipy.sparse.sparray | scipy.sparse.spmatrix"
)

_INFINITIES = (math.inf, -math.inf)


class Payload(NamedTuple):
    content: bytes
    options: ReadOptions


def encode_json(value: object) -> bytes:
    return msgspec.json.encode(value, enc_hook=_plain)


def payload_of(graph: GraphLike, options: ReadOptions) -> Payload:
    if isinstance(graph, str | PathLike):
        path = Path(graph)
        return Payload(path.read_bytes(), _with(options, filename=options.filename or path.name))
    if isinstance(graph, pl.DataFrame | pl.LazyFrame):
        return _from_frame(graph.lazy().collect(), options)
    if isinstance(graph, Mapping):
        return Payload(encode_json(graph), _with(options, format="json"))
    if _is_a(graph, "pandas", "DataFrame"):
        return _from_pandas(graph, options)
    if _is_a(graph, "networkx", "Graph"):
        return _from_networkx(graph, options)
    if _is_a(graph, "scipy.sparse", "sparray") or _is_a(graph, "scipy.sparse", "spmatrix"):
        return _from_matrix(graph, options)
    raise InvalidInputError(
        f"graph: cannot send a {type(graph).__name__}. Give a NetworkX graph, a SciPy sparse "
        "matrix, a pandas or Polars data frame of edges, graph JSON as a dict, or a path."
    )


def _is_a(value: object, module: str, name: str) -> bool:
    """`isinstance` without the import: whoever holds such a value has loaded its library."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _with(options: ReadOptions, **changes: Any) -> ReadOptions:
    return options.model_copy(update=changes)


def _plain(value: Any) -> object:
    """What JSON can hold of a spec, a pandas series, a NumPy value or any other object."""
    if isinstance(value, BaseModel):
        return value.model_dump()
    if _is_a(value, "pandas", "Series"):
        return value.dropna().to_dict()
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _from_frame(edges: pl.DataFrame, options: ReadOptions) -> Payload:
    file = io.BytesIO()
    edges.write_parquet(file, compression="lz4", statistics=False)
    return Payload(file.getvalue(), _with(options, format="parquet"))


def _from_pandas(edges: Any, options: ReadOptions) -> Payload:
    try:
        # After `groupby`, the ends of the edges are in the index.
        frame = pl.from_pandas(edges, include_index=any(edges.index.names))
    except (TypeError, ValueError, OverflowError) as error:
        raise InvalidInputError(
            f"graph: cannot convert the data frame: {error}. Give each column a name of its own "
            "and one type, as with `astype(str)`."
        ) from None
    return _from_frame(frame, options)


def _from_networkx(graph: Any, options: ReadOptions) -> Payload:
    kinds = set(map(type, graph))
    if not any(all(issubclass(kind, base) for kind in kinds) for base in (str, Integral)):
        raise InvalidInputError(
            f"graph: its nodes are of type {', '.join(sorted(kind.__name__ for kind in kinds))}, "
            "but IDs are all strings or all integers. Use `networkx.relabel_nodes(graph, repr)`."
        )
    if options.directed and not graph.is_directed():
        graph = graph.to_directed(as_view=True)
    document = {
        "directed": graph.is_directed(),
        "nodes": [{"id": x, "attributes": data} if data else x for x, data in graph.nodes.items()],
        "edges": _networkx_edges(graph, options.weight),
    }
    return Payload(encode_json(document), ReadOptions(format="json", directed=options.directed))


def _networkx_edges(graph: Any, weight: str | None) -> list[tuple[Any, ...]]:
    """`(source, target)`, or with a weight as well. Going by `graph.edges` is slower."""
    key = None if weight == "none" else weight or "weight"
    directed, parallel = graph.is_directed(), graph.is_multigraph()
    edges: list[tuple[Any, ...]] = [
        (source, target, data[key]) if key in data else (source, target)
        for source, neighbours in graph.adjacency()
        for target, link in neighbours.items()
        if directed or source <= target
        for data in (link.values() if parallel else (link,))
    ]
    weighted = [edge for edge in edges if len(edge) == 3]
    if weight and key and edges and not weighted:
        raise InvalidInputError(f"weight: no edge has {weight!r}. Name an attribute of the edges.")
    # JSON would turn these into null, which means 1.
    for source, target, value in weighted:
        if value != value or value in _INFINITIES:
            raise InvalidInputError(
                f"The edge from {source!r} to {target!r} has the weight {value}. Give it a finite "
                'number, or leave out all weights with `weight="none"`.'
            )
    return edges


def _from_matrix(matrix: Any, options: ReadOptions) -> Payload:
    """Nodes are the row numbers. A symmetric matrix is an undirected graph."""
    import numpy as np
    from scipy import sparse

    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind == "c":
        raise InvalidInputError(
            f"graph: the matrix is {matrix.dtype} of shape {matrix.shape}. Give a real, square one."
        )
    matrix = sparse.csr_array(matrix, dtype=np.float64)
    if not np.isfinite(matrix.data).all():
        raise InvalidInputError("graph: the matrix holds NaN or infinity. Give finite weights.")
    symmetric = not (matrix != matrix.T).nnz
    directed = not symmetric if options.directed is None else options.directed
    entries = sparse.triu(matrix) if symmetric and not directed else matrix.tocoo()
    weights = (entries.data != 0).astype(float) if options.weight == "none" else entries.data
    edges = pl.DataFrame({"source": entries.row, "target": entries.col, "weight": weights})
    isolated = np.ones(matrix.shape[0], dtype=bool)
    isolated[entries.row] = isolated[entries.col] = False
    if not isolated.any():
        return _from_frame(edges, ReadOptions(directed=directed))
    # A table of edges has no place for these nodes.
    document = {"nodes": np.flatnonzero(isolated), "edges": edges.rows()}
    return Payload(encode_json(document), ReadOptions(format="json", directed=directed))
