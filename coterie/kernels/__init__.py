"""What all Numba kernels share: compilation, threads, hashing and sparse matrices."""
