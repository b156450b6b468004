"""Values that a spec gives per node, as a mapping or as the name of a node attribute."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from coterie.arrays import Floats, Integers
from coterie.errors import InvalidInputError
from coterie.graph.model import Graph


class Labels(NamedTuple):
    # Each node's group, numbered from 0; -1 for a node without a label.
    groups: Integers
    matched: int
    unmatched: int


def resolve_labels(graph: Graph, labels: Mapping[str, Any] | str) -> Labels:
    numbers: dict[str, int] = {}
    groups = np.array(
        [
            -1 if value is None else numbers.setdefault(str(value), len(numbers))
            for value in _per_node(graph, labels, "labels")
        ],
        dtype=np.int64,
    )
    matched = int((groups >= 0).sum())
    if not matched:
        raise InvalidInputError(
            f"labels: none matches a node. Key them by node ID, such as {graph.ids[:3].tolist()}."
        )
    given = matched if isinstance(labels, str) else sum(v is not None for v in labels.values())
    return Labels(groups, matched, given - matched)


def resolve_confidence(graph: Graph, confidence: Mapping[str, float] | str) -> Floats:
    values = _per_node(graph, confidence, "algorithm.confidence")
    for node, value in zip(graph.ids.tolist(), values, strict=True):
        if not isinstance(value, int | float) or not abs(value) <= 1e300:
            raise InvalidInputError(
                f"algorithm.confidence: node {node!r} has no finite number. "
                "Give one for every node, or leave `confidence` out to use neutrality."
            )
    return np.array(values, dtype=np.float64)


def _per_node(graph: Graph, given: Mapping[str, Any] | str, field: str) -> list[Any]:
    if not isinstance(given, str):
        return [given.get(str(node)) for node in graph.ids.tolist()]
    if given not in graph.attributes:
        raise InvalidInputError(
            f"{field}: the graph has no node attribute {given!r}. "
            f"Name one of {sorted(graph.attributes)}, or map each node to its value."
        )
    return graph.attributes[given]
