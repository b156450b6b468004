"""The few numbers from which a job's cost is estimated, without loading the graph."""

from typing import NamedTuple

import numpy as np

from coterie.graph.model import Graph


class Shape(NamedTuple):
    nodes: int
    edges: int
    # Walks x → a ← y and x → a → y: the work of the affinities that look two steps ahead.
    common_friend_walks: float
    two_step_walks: float
    weighted: bool


def shape_of(graph: Graph) -> Shape:
    outgoing = np.diff(graph.edges.indptr).astype(np.float64)
    incoming = np.bincount(graph.edges.indices, minlength=graph.n_nodes).astype(np.float64)
    if not graph.directed:
        outgoing = incoming = outgoing + incoming
    return Shape(
        nodes=graph.n_nodes,
        edges=graph.n_edges,
        common_friend_walks=float((incoming * incoming).sum()),
        two_step_walks=float((incoming * outgoing).sum()),
        weighted=graph.weighted,
    )
