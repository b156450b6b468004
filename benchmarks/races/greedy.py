"""Greedy modularity, from a ready matrix to the dendrogram and its best level."""

from benchmarks.graphs import to_igraph
from benchmarks.race import Race
from benchmarks.races.modularity import modularity_of, ours
from coterie.graph.model import Graph
from coterie.specs.algorithms import GreedyModularity


def igraph_fastgreedy(graph: Graph):
    peer = to_igraph(graph)
    weights = "weight" if graph.weighted else None
    return lambda: peer.community_fastgreedy(weights).as_clustering().membership


RACES = [
    Race(
        "greedy_modularity",
        ["lastfm_asia", "facebook_combined", "pubmed+w", "lfr-100k", "lfr-100k+w", "email-enron"],
        ours(GreedyModularity()),
        {"igraph": igraph_fastgreedy},
        target=5,
        quality=("modularity", modularity_of),
        alone=["github_musae", "com-dblp", "lfr-1m"],
    )
]
