"""Louvain (Blondel et al. 2008), with nodes moved again on the way back down the levels."""

from coterie.communities.clustering import Clustering, Problem
from coterie.communities.multilevel.cycle import cycle
from coterie.communities.multilevel.hierarchy import nested_levels
from coterie.communities.multilevel.level import first_level, singletons
from coterie.communities.multilevel.moving import Rules
from coterie.progress import Progress
from coterie.specs.algorithms import Louvain


def detect(problem: Problem, spec: Louvain, progress: Progress) -> Clustering:
    level = first_level(problem.network)
    rules = Rules(spec.resolution / (float(level.strengths.sum()) or 1.0))
    start = singletons(level.n_nodes)
    outcome = cycle(level, start, rules, problem.seed, False, progress.part(0, 0.9))
    levels = nested_levels(level, outcome.communities, outcome.merges, progress.part(0.9, 1))
    return Clustering(levels[-1], levels)
