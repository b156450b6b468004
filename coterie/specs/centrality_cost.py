"""What the centralities of one network cost."""

from collections.abc import Iterable

from coterie.graph.shape import Shape
from coterie.specs.base import Cost


def centrality_cost(measures: Iterable[str], shape: Shape) -> Cost:
    """The measures run one after another, so their times add up and their memory does not."""
    costs = [_cost_of(measure, shape) for measure in measures]
    return Cost(sum(cost.seconds for cost in costs), max(cost.memory for cost in costs))


def _cost_of(measure: str, shape: Shape) -> Cost:
    linked = min(shape.nodes, 2 * shape.edges)
    memory = 60 * shape.edges + 100 * shape.nodes
    if measure == "degree":
        return Cost(1e-8 * (shape.edges + shape.nodes), memory)
    if measure == "eigenvector":
        return Cost(3e-7 * (shape.edges + shape.nodes), memory + 600 * linked)
    if measure != "neutrality" and shape.weighted:
        seconds_per_source = 5e-9 * shape.edges + 1e-7 * linked
    elif measure == "betweenness":
        seconds_per_source = 3e-9 * shape.edges + 1e-8 * linked
    else:
        seconds_per_source = 1e-10 * shape.edges + 3e-10 * linked
    return Cost(seconds_per_source * linked, memory + 900 * linked)
