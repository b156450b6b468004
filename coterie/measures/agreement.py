"""How well a partition agrees with known groups: NMI, AMI and ARI, as scikit-learn has them."""

from math import exp, lgamma, log, sqrt
from typing import NamedTuple

import numpy as np

from coterie.arrays import Indices, Integers
from coterie.kernels.jit import kernel

SCORES = ("nmi", "ami", "ari")


class _Sizes(NamedTuple):
    """The distinct sizes of a partition's groups, and how many groups have each."""

    sizes: Integers
    counts: Integers

    def entropy(self, n: int) -> float:
        return float(-(self.counts * self.sizes / n * np.log(self.sizes / n)).sum())

    def pairs(self) -> int:
        return int((self.counts * self.sizes * (self.sizes - 1) // 2).sum())


def agreement(groups: Integers, membership: Indices) -> dict[str, float]:
    """The scores over the nodes that have a label: those whose group is not -1."""
    labelled = groups >= 0
    ours, theirs = membership[labelled].astype(np.int64), groups[labelled]
    found, known, both = _sizes(ours), _sizes(theirs), _sizes(theirs << 32 | ours)
    if found.counts.sum() == known.counts.sum() == both.counts.sum():
        return dict.fromkeys(SCORES, 1.0)
    if min(found.counts.sum(), known.counts.sum()) == 1:
        return dict.fromkeys(SCORES, 0.0)
    n = len(ours)
    mean_entropy = (found.entropy(n) + known.entropy(n)) / 2
    information = max(2 * mean_entropy - both.entropy(n), 0.0)
    by_chance = _expected_information(found, known, n)
    pairs_by_chance = found.pairs() * known.pairs() / (n * (n - 1) // 2)
    mean_pairs = (found.pairs() + known.pairs()) / 2
    return {
        "nmi": information / mean_entropy,
        "ami": (information - by_chance) / (mean_entropy - by_chance),
        "ari": (both.pairs() - pairs_by_chance) / (mean_pairs - pairs_by_chance),
    }


def _sizes(partition: Integers) -> _Sizes:
    return _Sizes(*np.unique(np.unique(partition, return_counts=True)[1], return_counts=True))


@kernel
def _expected_information(first: _Sizes, second: _Sizes, n: int) -> float:
    """The mutual information of random partitions with these sizes (Vinh, Epps and Bailey 2010).

    The overlap of two groups is hypergeometric. Summing over distinct sizes, and only over
    overlaps within twelve standard deviations, costs O(n) where a sum over groups costs O(n²).
    """
    total = 0.0
    for i, a in enumerate(first.sizes):
        for j, b in enumerate(second.sizes):
            mean = a * b / n
            reach = 12 * sqrt(mean) + 30
            margins = lgamma(a + 1) + lgamma(b + 1) + lgamma(n - a + 1) + lgamma(n - b + 1)
            for k in range(max(1, a + b - n, int(mean - reach)), min(a, b, int(mean + reach)) + 1):
                cells = lgamma(k + 1) + lgamma(a - k + 1) + lgamma(b - k + 1)
                chance = exp(margins - cells - lgamma(n - a - b + k + 1) - lgamma(n + 1))
                total += first.counts[i] * second.counts[j] * chance * k / n * log(k / mean)
    return total
