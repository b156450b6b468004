"""What the centralities of one network cost."""

from collections.abc import Iterable

from coterie.graph.shape import Shape
from coterie.specs.base import Cost


def centrality_cost(measures: Iterable[str], shape: Shape) -> Cost:
    """The measures run one after another, so their times add up and their memory does not."""
    costs = [_cost_of(measure, shape) for measure in measures]
    return Cost(sum(cost.seconds for cost in costs), max(cost.memory for cost in costs))


def _cost_of(measure: str, shape: Shape) -> Cost:
    size = shape.edges + shape.nodes
    if measure == "degree":
        return Cost(1e-8 * size, 30 * size)
    if measure == "eigenvector":
        return Cost((7e-7 if shape.weighted else 2e-7) * size, _memory(shape, per_node=600))
    if shape.weighted and measure != "neutrality":
        return Cost(_search_seconds(shape, 8e-9, 1.5e-8), _memory(shape, per_node=1000))
    if measure == "betweenness":
        return Cost(_search_seconds(shape, 2e-9, 1e-8), _memory(shape, per_node=1000))
    return Cost(_search_seconds(shape, 6e-11, 4e-10), _memory(shape, per_node=500))


def _search_seconds(shape: Shape, per_edge: float, per_node: float) -> float:
    """A search from every node. Each step slows down as the searches outgrow the caches."""
    linked = _linked(shape)
    slowdown = min(1 + linked / 20_000, 6)
    return linked * (per_edge * shape.edges + per_node * linked) * slowdown


def _memory(shape: Shape, per_node: int) -> float:
    return 100 * (shape.edges + shape.nodes) + per_node * _linked(shape)


def _linked(shape: Shape) -> int:
    return min(shape.nodes, 2 * shape.edges)
