"""Leiden's communities, with nodes moved to raise `coterie.measures.evidence`.

Leiden runs on the affinity network and settles how many communities there are. The moves are
judged on the graph itself, and settle their borders.
"""

import numpy as np

from coterie.arrays import Indices
from coterie.communities import leiden
from coterie.communities.clustering import Clustering, Problem
from coterie.communities.planted_partition.moving import move_nodes
from coterie.graph.model import Network
from coterie.kernels.sparse import connected_groups
from coterie.measures.evidence import Observed, observe
from coterie.progress import Progress
from coterie.specs.algorithms import PlantedPartition


def detect(problem: Problem, spec: PlantedPartition, progress: Progress) -> Clustering:
    graph, level = problem.adjacency.undirected, leiden.prepare(problem.network)
    draft = leiden.run(level, spec.resolution, problem.seed, progress.part(0, 0.6), problem.start)
    membership = improve(graph, observe(graph), draft.membership, progress.part(0.6, 0.8))
    return Clustering(membership, _levels_within(graph, membership, draft.levels[:-1]))


def improve(graph: Network, observed: Observed, draft: Indices, progress: Progress) -> Indices:
    """Move nodes, then split what is not connected. `observed` is that of `graph`."""
    return connected_groups(graph, move_nodes(observed, draft, progress))


def _levels_within(graph: Network, membership: Indices, drafts: list[Indices]) -> list[Indices]:
    """Leiden's lower levels, cut along the borders of the final communities."""
    levels = [membership]
    for draft in reversed(drafts):
        pairs = levels[-1].astype(np.int64) << 32 | draft
        finer = connected_groups(graph, np.unique(pairs, return_inverse=True)[1].astype(np.uint32))
        if finer.max() > levels[-1].max():
            levels.append(finer)
    return levels[::-1]
