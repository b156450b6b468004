"""`auto`, whose whole search should take no longer than three runs of igraph's Leiden."""

from benchmarks.race import Race
from benchmarks.races.modularity import igraph_leiden, ours
from coterie.graph.model import Graph
from coterie.specs.algorithms import Auto


def three_igraph_runs(graph: Graph):
    run = igraph_leiden(graph)
    return lambda: [run() for _ in range(3)][-1]


RACES = [
    Race(
        "auto",
        ["com-dblp", "lfr-1m", "lfr-1m+w"],
        ours(Auto()),
        {"igraph Leiden, three runs": three_igraph_runs},
        target=1,
        alone=["lastfm_asia", "github_musae", "lfr-10m"],
    )
]
