"""Leiden (Traag, Waltman and van Eck 2019).

To run it many times on one network, `prepare` the network once and call `run` on the result.
"""

import numpy as np

from coterie.arrays import Indices, Integers
from coterie.communities.clustering import Clustering, Problem
from coterie.communities.multilevel.cycle import cycle
from coterie.communities.multilevel.hierarchy import nested_levels
from coterie.communities.multilevel.level import Level, first_level, singletons
from coterie.communities.multilevel.moving import Rules
from coterie.graph.model import Network
from coterie.progress import Progress
from coterie.specs.algorithms import Leiden


def detect(problem: Problem, spec: Leiden, progress: Progress) -> Clustering:
    return run(prepare(problem.network), spec.resolution, problem.seed, progress, problem.start)


def prepare(network: Network) -> Level:
    """The working form of a symmetric network. Runs only read it, so threads may share it."""
    return first_level(network)


def run(
    level: Level,
    resolution: float,
    seed: int,
    progress: Progress,
    start: Indices | Integers | None = None,
    max_iterations: int | None = None,
) -> Clustering:
    """Connected communities and their levels. With neither option, what `detect` finds.

    `start` is a partition to improve on, with -1 for a node that starts alone.
    """
    total = float(level.strengths.sum()) or 1.0
    rules = Rules(resolution / total)
    communities = singletons(level.n_nodes)
    if start is not None:
        named = np.where(start < 0, -1 - communities.astype(np.int64), start)
        communities = np.unique(named, return_inverse=True)[1].astype(np.uint32)
    iterations = max_iterations or (10 if len(level.indices) < 10_000 else 2)
    for done in range(iterations):
        share = progress.part(0.9 * done / iterations, 0.9 * (done + 1) / iterations)
        outcome = cycle(level, communities, rules, seed + 64 * done, True, share)
        communities = outcome.communities
        if outcome.gain < 1e-6 * total:
            break
    levels = nested_levels(level, communities, outcome.merges, progress.part(0.9, 1))
    return Clustering(levels[-1], levels)
