"""How well a partition agrees with known groups."""

import warnings

from sklearn.metrics import (
    adjusted_mutual_info_score,
    adjusted_rand_score,
    normalized_mutual_info_score,
)

from coterie.arrays import Indices, Integers

SCORES = {
    "nmi": normalized_mutual_info_score,
    "ami": adjusted_mutual_info_score,
    "ari": adjusted_rand_score,
}


def agreement(groups: Integers, membership: Indices) -> dict[str, float]:
    """NMI, AMI and ARI over the nodes that have a label: those whose group is not -1."""
    labelled = groups >= 0
    known, found = groups[labelled], membership[labelled]
    # scikit-learn suspects a regression target when most groups hold a single node.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return {name: float(score(known, found)) for name, score in SCORES.items()}
