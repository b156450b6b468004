"""What a whole job will cost, from the estimates of its steps."""

from coterie.graph.shape import Shape
from coterie.specs.affinity import AffinitySpec
from coterie.specs.algorithms import AlgorithmSpec
from coterie.specs.base import Cost
from coterie.specs.centrality_cost import centrality_cost
from coterie.specs.jobs import AffinityJob, CentralityJob, CommunitiesJob, JobSpec, SweepJob
from coterie.specs.sweep_plan import units


def estimate(spec: JobSpec, shape: Shape) -> Cost:
    cost = Cost(4e-8 * (shape.edges + shape.nodes), 50 * shape.edges + 100 * shape.nodes)
    match spec:
        case AffinityJob():
            return cost + spec.affinity.cost(shape)
        case CommunitiesJob():
            return cost + _clustering_cost(spec.affinity, spec.algorithm, shape)
        case CentralityJob():
            cost += centrality_cost(spec.measures, shape)
            if spec.affinity:
                network = _network_shape(spec.affinity, shape)
                cost += spec.affinity.cost(shape) + centrality_cost(spec.measures, network)
            return cost
        case SweepJob():
            return cost + _sweep_cost(spec, shape)


def _clustering_cost(affinity: AffinitySpec | None, algorithm: AlgorithmSpec, shape: Shape) -> Cost:
    if affinity is None:
        return algorithm.cost(shape)
    return affinity.cost(shape) + algorithm.cost(_network_shape(affinity, shape))


def _sweep_cost(spec: SweepJob, shape: Shape) -> Cost:
    densest = spec.affinity_with(dict.fromkeys(spec.functions, 0.5))
    cells = [_clustering_cost(densest, algorithm, shape) for algorithm in spec.algorithms]
    seconds = 1e-3 + sum(cell.seconds for cell in cells) / len(cells)
    return Cost(len(units(spec)) * seconds, max(cell.memory for cell in cells))


def _network_shape(affinity: AffinitySpec, shape: Shape) -> Shape:
    # Entries mostly come in pairs that make one edge, until `top_k` keeps one of a pair.
    edges = affinity.entries(shape) / (1 if affinity.top_k else 2)
    return shape._replace(edges=int(edges), weighted=True)
