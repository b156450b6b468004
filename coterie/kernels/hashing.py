"""Seeded randomness without state, so that the order of evaluation cannot change a result."""

import numpy as np

from coterie.kernels.jit import kernel


@kernel
def scramble(seed: int, value: int) -> np.uint64:
    """64 pseudo-random bits that depend on both arguments: the finaliser of SplitMix64."""
    bits = (np.uint64(seed) + np.uint64(1)) * np.uint64(0xD1342543DE82EF95)
    bits += np.uint64(value) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
