"""The runs of one search: every view of the graph, at each rung of a ladder of resolutions."""

from dataclasses import dataclass, replace
from functools import cache
from hashlib import blake2b
from math import fsum
from typing import NamedTuple

import numpy as np

from coterie.affinity.network import affinity_network
from coterie.arrays import Floats, Indices
from coterie.communities import leiden, planted_partition
from coterie.communities.clustering import Choice, Problem
from coterie.communities.multilevel.level import Level
from coterie.kernels.threads import map_blocks
from coterie.measures.evidence import counts_of, evidence, observe
from coterie.measures.overlap import companions_kept
from coterie.progress import Progress
from coterie.specs.affinity import AffinitySpec
from coterie.specs.algorithms import Leiden, PlantedPartition
from coterie.specs.search_plan import plan_search

# Both only reweigh the edges, so that no hub can make them large.
AFFINITIES = [
    AffinitySpec(weights={"best_friend": 1.0}),
    AffinitySpec(weights={"best_friend": 0.5, "best_common_friend": 0.5}, pairs="edges"),
]


@dataclass(frozen=True, eq=False)
class Partition:
    """Runs that found the same communities share one of these."""

    membership: Indices
    n_communities: int
    evidence: float


class Run(NamedTuple):
    choice: Choice
    partition: Partition
    rung: int


class _View(NamedTuple):
    affinity: AffinitySpec | None
    problem: Problem
    level: Level


class Ladder:
    """Rung 0 is at the resolution `origin`. A problem that has an affinity is the only view."""

    def __init__(self, problem: Problem, progress: Progress, origin: float = 1.0) -> None:
        network = problem.network
        self.plan = plan_search(network.n_nodes, len(network.indices) // 2)
        self.rungs: dict[int, list[Run]] = {}
        self._origin = origin
        self._graph = problem.adjacency.undirected
        self._observed = observe(self._graph)
        self._linked = (self._observed.degrees > 0) / max(
            self._observed.degrees.astype(bool).sum(), 1
        )
        # Moves are judged on the graph itself, and would undo an affinity that was asked for.
        self._moves_nodes = problem.affinity is None
        self._views = [_View(None, problem, leiden.prepare(network))]
        if problem.affinity is None:
            self._views += [_view(problem, a, progress) for a in AFFINITIES[: self.plan.views - 1]]
        self._partitions: dict[bytes, Partition] = {}
        self._overlaps: dict[frozenset[Partition], float] = {}

    def add(self, rungs: list[int], progress: Progress) -> None:
        def cluster(task: tuple[int, _View]) -> Indices:
            rung, view = task
            return self._cluster(view, self._algorithm(rung).resolution, progress.part(0, 0))

        tasks = [(rung, view) for rung in rungs for view in self._views]
        threaded = self.plan.side_by_side
        found = map_blocks(cluster, tasks, progress) if threaded else map(cluster, tasks)
        for (rung, view), membership in zip(tasks, found, strict=True):
            choice = Choice(view.affinity, self._algorithm(rung), view.problem)
            self.rungs.setdefault(rung, []).append(Run(choice, self.partition(membership), rung))
        progress.report(1)

    def runs(self) -> list[Run]:
        """The plainest first: nearest to rung 0, and on the graph itself."""
        return [run for rung in sorted(self.rungs, key=abs) for run in self.rungs[rung]]

    def partition(self, membership: Indices) -> Partition:
        """`membership` numbers the communities in the order of their first nodes."""
        key = blake2b(membership.data).digest()
        if key not in self._partitions:
            counts = counts_of(self._observed, membership)
            self._partitions[key] = Partition(membership, len(counts.sizes), evidence(counts))
        return self._partitions[key]

    def jury(self, partition: Partition, rung: int) -> list[Partition]:
        """What this rung and its two neighbours found, but for the partition's own run."""
        peers = [run.partition for run in self.rungs[rung]]
        peers.remove(max(peers, key=lambda peer: self._overlap(partition, peer)))
        beside = self.rungs.get(rung - 1, []) + self.rungs.get(rung + 1, [])
        return peers + [run.partition for run in beside]

    def mean_stability(self, partition: Partition, rung: int) -> float:
        jury = self.jury(partition, rung)
        return fsum(self._overlap(partition, juror) for juror in jury) / len(jury)

    def score(self, run: Run) -> float:
        """The evidence, of which only the share that other runs confirm counts in favour."""
        saved = run.partition.evidence
        return saved * self.mean_stability(run.partition, run.rung) if saved > 0 else saved

    def _algorithm(self, rung: int) -> Leiden | PlantedPartition:
        resolution = self.plan.resolution(rung, self._origin)
        return (PlantedPartition if self._moves_nodes else Leiden)(resolution=resolution)

    def _cluster(self, view: _View, resolution: float, progress: Progress) -> Indices:
        draft = leiden.run(view.level, resolution, view.problem.seed, progress).membership
        if not self._moves_nodes:
            return draft
        return planted_partition.improve(self._graph, self._observed, draft, progress)

    def _overlap(self, first: Partition, second: Partition) -> float:
        if first is second:
            return 1.0
        pair = frozenset((first, second))
        if pair not in self._overlaps:
            kept = companions_kept(first.membership, second.membership)
            self._overlaps[pair] = float((kept * self._linked).sum())
        return self._overlaps[pair]


def _view(problem: Problem, affinity: AffinitySpec, progress: Progress) -> _View:
    network = affinity_network(problem.adjacency.links, affinity, problem.seed, progress).network
    problem = replace(problem, affinity=network)
    return _View(affinity, problem, leiden.prepare(problem.network))
