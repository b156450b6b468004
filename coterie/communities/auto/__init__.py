"""Chooses an affinity, an algorithm and a resolution from the graph alone.

Each method that is tried scores its evidence times its mean stability: how much its communities
explain, and how much of that the neighbouring methods find too. See docs/methods/auto.md.
"""

from dataclasses import replace

import numpy as np

from coterie.affinity.network import affinity_network
from coterie.arrays import Floats, Indices
from coterie.communities import clustering
from coterie.communities.auto.ladder import Ladder, Partition, Run
from coterie.communities.clustering import Choice, Clustering, Problem
from coterie.kernels.sparse import components
from coterie.measures.overlap import companions_kept
from coterie.progress import Progress
from coterie.specs.algorithms import AlgorithmSpec, Auto, Borgia, Leiden, PlantedPartition
from coterie.specs.selection import RunnerUp, Selection

BORGIA_UP_TO_NODES = 128
RUNNERS_UP = 5
NO_STRUCTURE = (
    "The graph shows no community structure: it is too small, or too like a random graph, for any "
    "grouping that was tried to explain it better than chance. The communities given are "
    "Leiden's, which finds some in any graph."
)


def detect(problem: Problem, spec: Auto, progress: Progress) -> Clustering:
    ladder = _search(problem, progress.part(0, 0.8))
    runs = ladder.runs()
    if _suits_borgia(problem, spec):
        runs.append(_borgia(problem, ladder, progress.part(0.8, 0.85)))
    scores = [ladder.score(run) for run in runs]
    ranking = sorted(zip(scores, runs, strict=True), key=lambda entry: -entry[0])

    has_structure = ranking[0][0] > 0
    best = ranking[0][1]
    choice, rung = (
        (best.choice, best.rung) if has_structure else (Choice(None, Leiden(), problem), 0)
    )
    if spec.max_community_size:
        limit = {"max_community_size": spec.max_community_size}
        choice = replace(choice, algorithm=choice.algorithm.model_copy(update=limit))
    # The search keeps no hierarchies, which would multiply its memory, so the winner runs again.
    found = clustering.detect(choice.problem, choice.algorithm, progress.part(0.85, 1))

    chosen = Run(choice, ladder.partition(found.membership), rung)
    selection = Selection(
        has_structure=has_structure,
        message=None if has_structure else NO_STRUCTURE,
        score=ranking[0][0] if has_structure else chosen.partition.evidence,
        n_candidates=len(runs),
        runners_up=_runners_up(ranking, best.partition if has_structure else chosen.partition),
    )
    nodes = {"stability": _stability(ladder, chosen.partition, rung)}
    return replace(found, nodes=nodes, summary={"selection": selection.model_dump()}, choice=choice)


def stability_of(
    problem: Problem, algorithm: AlgorithmSpec, membership: Indices, progress: Progress
) -> Floats:
    """Each node's stability in what an earlier choice of `auto` found on this problem."""
    if not isinstance(algorithm, Leiden):
        # Only Leiden is chosen for an affinity that the job fixed; any other came from the search.
        problem = replace(problem, affinity=None)
    if isinstance(algorithm, Leiden | PlantedPartition):
        ladder = Ladder(problem, progress.part(0, 0.1), algorithm.resolution)
        ladder.add([-1, 0, 1], progress.part(0.1, 1))
        return _stability(ladder, ladder.partition(membership), 0)
    ladder = _search(problem, progress)
    partition = ladder.partition(membership)
    return _stability(ladder, partition, _kindest_rung(ladder, partition))


def _search(problem: Problem, progress: Progress) -> Ladder:
    """Extend the ladder from resolution 1, at each end for as long as that end might win."""
    ladder = Ladder(problem, progress.part(0, 0.05))
    progress = progress.part(0.05, 1)
    fewest = len(np.bincount(components(problem.network)))
    rungs, budget = [-1, 0, 1], ladder.plan.rungs
    while rungs := rungs[: budget - len(ladder.rungs)]:
        done = len(ladder.rungs)
        ladder.add(rungs, progress.part(done / budget, (done + len(rungs)) / budget))
        best = max(map(ladder.score, ladder.runs()))
        high, low = max(ladder.rungs), min(ladder.rungs)
        rungs = [high + 1] * _is_open(ladder.rungs[high], best, problem.network.n_nodes)
        rungs += [low - 1] * _is_open(ladder.rungs[low], best, fewest)
    return ladder


def _is_open(end: list[Run], best: float, last_count: int) -> bool:
    """Whether a rung beyond this end could score `best`.

    No score exceeds its evidence, and evidence that has fallen from its peak falls on. Nothing
    lies beyond `last_count` communities.
    """
    partitions = [run.partition for run in end]
    if all(partition.n_communities == last_count for partition in partitions):
        return False
    return best <= 0 or any(partition.evidence >= best for partition in partitions)


def _suits_borgia(problem: Problem, spec: Auto) -> bool:
    small = problem.adjacency.graph.n_nodes <= BORGIA_UP_TO_NODES
    return small and problem.affinity is None and spec.max_community_size is None


def _borgia(problem: Problem, ladder: Ladder, progress: Progress) -> Run:
    algorithm, affinity = Borgia(), Borgia.default_affinity
    assert affinity
    links = problem.adjacency.links_for(algorithm)
    network = affinity_network(links, affinity, problem.seed, progress.part(0, 0.1)).network
    choice = Choice(affinity, algorithm, replace(problem, affinity=network))
    found = clustering.detect(choice.problem, algorithm, progress.part(0.1, 1))
    partition = ladder.partition(found.membership)
    return Run(choice, partition, _kindest_rung(ladder, partition))


def _kindest_rung(ladder: Ladder, partition: Partition) -> int:
    """Where a partition that has no resolution of its own is most at home."""
    return max(ladder.rungs, key=lambda rung: ladder.mean_stability(partition, rung))


def _stability(ladder: Ladder, partition: Partition, rung: int) -> Floats:
    jury = ladder.jury(partition, rung)
    total = np.zeros(len(partition.membership))
    for juror in jury:
        total += companions_kept(partition.membership, juror.membership)
    return total / len(jury)


def _runners_up(ranking: list[tuple[float, Run]], winner: Partition) -> list[RunnerUp]:
    """The best way to each of the next best partitions."""
    firsts: dict[Partition, tuple[float, Choice]] = {}
    for score, (choice, partition, _) in ranking:
        if partition is not winner:
            firsts.setdefault(partition, (score, choice))
    return [
        RunnerUp(
            affinity=choice.affinity,
            algorithm=choice.algorithm,
            score=score,
            n_communities=partition.n_communities,
        )
        for partition, (score, choice) in list(firsts.items())[:RUNNERS_UP]
    ]
