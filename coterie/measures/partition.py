"""How good a partition of a symmetric network is, judged without labels."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from coterie.arrays import Floats, Indices, Integers
from coterie.graph.model import Network
from coterie.kernels.jit import kernel


class Totals(NamedTuple):
    """For each community, the sums from which every measure follows."""

    # Members, without isolated nodes.
    sizes: Integers
    # The weight of the edges inside, and of those that leave. Weights are scaled to mean 1.
    inner: Floats
    cut: Floats

    @property
    def volumes(self) -> Floats:
        return 2 * self.inner + self.cut


@kernel
def totals_of(network: Network, membership: Indices) -> Totals:
    """One pass over the entries. `membership` numbers the communities from 0."""
    indptr, indices, weights = network
    count = membership.max() + 1 if len(membership) else 0
    sizes, inner, cut = np.zeros(count, np.int64), np.zeros(count), np.zeros(count)
    for node in range(len(membership)):
        own = membership[node]
        inside = outside = 0.0
        for entry in range(indptr[node], indptr[node + 1]):
            same = membership[indices[entry]] == own
            inside += weights[entry] * same
            outside += weights[entry] * (not same)
        sizes[own] += indptr[node + 1] > indptr[node]
        inner[own] += inside
        cut[own] += outside
    mean = (inner.sum() + cut.sum()) / len(indices) if len(indices) else 1.0
    return Totals(sizes, inner / mean / 2, cut / mean)


def modularity(totals: Totals, resolution: float = 1.0) -> float | None:
    """Newman's Q; None for a network without edges."""
    volumes = totals.volumes
    whole = volumes.sum()
    if not whole:
        return None
    return float(2 * totals.inner.sum() / whole - resolution * np.square(volumes / whole).sum())


def conductances(totals: Totals) -> Floats:
    """Each community's cut over the smaller of its volume and the rest's; NaN where that is 0."""
    volumes = totals.volumes
    rest = volumes.sum() - volumes
    if len(volumes):
        # Subtraction would lose a rest that is tiny beside the largest community.
        largest = volumes.argmax()
        rest[largest] = np.delete(volumes, largest).sum()
    smaller = np.minimum(volumes, rest)
    ratios: Floats = np.full(len(volumes), np.nan)
    np.divide(totals.cut, smaller, out=ratios, where=smaller > 0)
    return ratios


def description_length(totals: Totals) -> float | None:
    """Nats to describe the network under a degree-corrected planted partition. Lower is better."""
    linked = totals.sizes > 0
    sizes, inner, volumes = totals.sizes[linked], totals.inner[linked], totals.volumes[linked]
    nodes, count = sizes.sum(), len(sizes)
    if not count:
        return None
    inside, between = inner.sum(), totals.cut.sum() / 2
    communities = (
        _ln_factorial(volumes)
        - _ln_factorial(inner)
        - inner * np.log(2)
        - _ln_factorial(sizes)
        + _ln_binomial(sizes + volumes - 1, volumes)
    )
    return float(
        communities.sum()
        + between * np.log(max(count * (count - 1) / 2, 1))
        - _ln_factorial(between)
        + _ln_binomial(count + inside - 1, inside)
        + _ln_binomial(nodes - 1, count - 1)
        + _ln_factorial(nodes)
    )


def _ln_factorial(x: Floats | Integers | float) -> Floats:
    value: Floats = gammaln(x + 1.0)
    return value


def _ln_binomial(n: Floats | float, k: Floats | float) -> Floats:
    return _ln_factorial(n) - _ln_factorial(k) - _ln_factorial(n - k)
