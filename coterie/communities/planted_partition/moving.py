"""Moves single nodes to the neighbouring community where the evidence gains most."""

from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie.arrays import Floats, Indices
from coterie.communities.multilevel.level import CHUNK
from coterie.kernels.jit import kernel
from coterie.measures.evidence import Counts, Observed, counts_of, fit
from coterie.progress import Progress

_MAX_SWEEPS = 20
# In nats. Gains that differ by less are tied, so that rounding moves no node.
_TIE = 1e-6


class _State(NamedTuple):
    membership: Indices
    counts: Counts
    # For each band of weight, the log-odds that it gives for an edge being inside a community.
    odds: Floats
    # Whether a node is due a visit: at first, and after a neighbour has moved.
    due: NDArray[np.bool_]
    # One node's edges to each community, their far ends' degrees and their odds. Zero between uses.
    ties: Floats
    met: Indices


def move_nodes(observed: Observed, start: Indices, progress: Progress) -> Indices:
    """A better partition than `start`. Its communities may be empty, or not connected."""
    state = _begin(observed, start)
    step, end = 0, _MAX_SWEEPS * len(start)
    while step < end:
        step = _sweep(observed, state, step, end)
        progress.report(step / (step + len(start)))
    return state.membership


@kernel
def _begin(observed: Observed, start: Indices) -> _State:
    counts = counts_of(observed, start)
    between, inside = counts.histograms
    odds = np.empty(observed.n_bands)
    for band in range(len(odds)):
        odds[band] = log((inside[band] + 1) / (inside.sum() + len(odds)))
        odds[band] -= log((between[band] + 1) / (between.sum() + len(odds)))
    ties, met = np.zeros((len(counts.sizes), 3)), np.empty(len(counts.sizes), np.uint32)
    return _State(start.copy(), counts, odds, np.ones(len(start), np.bool_), ties, met)


@kernel
def _sweep(observed: Observed, state: _State, step: int, end: int) -> int:
    """Go round the nodes from `step` for one chunk of work. Returns the next step.

    A visit takes the node out of its community and puts it into the best one, in O(degree).
    Gains are exact, but for the odds of the weights, which stay as they were at the start.
    """
    indptr, indices, bands, _, degrees = observed
    membership, (sizes, volumes, edges, exposures, _), odds, due, ties, met = state
    between = len(sizes)
    n_linked, n_communities = sizes.sum(), np.count_nonzero(sizes)
    node, work, idle = step % len(due) - 1, 0, 0
    while step < end and work < CHUNK:
        node = node + 1 if node + 1 < len(due) else 0
        step, idle = step + 1, idle + 1
        if idle > len(due):
            return end
        if not due[node]:
            continue
        due[node] = False
        own, degree, first, last = membership[node], degrees[node], indptr[node], indptr[node + 1]
        work += 4 + np.int64(last - first)
        strangers = 0
        for entry in range(first, last):
            strangers += membership[indices[entry]] != own
        if not strangers:
            continue
        met[0], n_met = own, 1
        for entry in range(first, last):
            other = membership[indices[entry]]
            if other != own and not ties[other, 0]:
                met[n_met] = other
                n_met += 1
            ties[other, 0] += 1
            ties[other, 1] += degrees[indices[entry]]
            ties[other, 2] += odds[bands[entry]]

        sizes[own] -= 1
        volumes[own] -= degree
        _shift(edges, own, between, ties[own, 0])
        _shift(exposures, own, between, degree * (volumes[own] - ties[own, 1] / 2))
        best, best_gain = own, -np.inf
        for other in met[:n_met]:
            links, exposure = ties[other, 0], degree * (volumes[other] - ties[other, 1] / 2)
            gain = ties[other, 2] + _joining(sizes[other], n_communities, n_linked)
            gain += fit(edges[other] + links, exposures[other] + exposure)
            gain += fit(edges[between] - links, exposures[between] - exposure)
            gain -= fit(edges[other], exposures[other])
            if gain > best_gain + _TIE:
                best, best_gain = other, gain
        _shift(edges, between, best, ties[best, 0])
        _shift(exposures, between, best, degree * (volumes[best] - ties[best, 1] / 2))
        sizes[best] += 1
        volumes[best] += degree

        for other in met[:n_met]:
            ties[other, 0] = ties[other, 1] = ties[other, 2] = 0
        if best != own:
            membership[node], idle = best, 0
            n_communities -= sizes[own] == 0
            for entry in range(first, last):
                due[indices[entry]] = True
    return step


@kernel
def _shift(values: Floats, source: int, target: int, amount: float) -> None:
    values[source] -= amount
    values[target] += amount


@kernel
def _joining(size: float, n_communities: int, n_linked: float) -> float:
    """What the partition's description saves when a node joins `size` others, or stays alone."""
    if size:
        return log(size + 1)
    return log(n_communities * (n_communities - 1) / (n_linked - n_communities + 1))
