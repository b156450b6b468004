"""The decorators that compile kernels, and the place where compiled code is kept."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_KERNEL_PACKAGES = ("kernels", "affinity", "communities", "measures")


def _cache_directory() -> Path:
    """Keyed by all kernel sources, since Numba misses an edit to a callee in another file."""
    root = Path(__file__).parent.parent
    digest = hashlib.sha256((root / "graph" / "model.py").read_bytes())
    for package in _KERNEL_PACKAGES:
        for source in sorted((root / package).rglob("*.py")):
            digest.update(source.read_bytes())
    return user_cache_path("coterie") / "kernels" / digest.hexdigest()[:16]


numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(_cache_directory())


def kernel(function: Function) -> Function:
    """Compile a function. It releases the GIL, so threads and heartbeats run beside it."""
    return cast(Function, numba.njit(**_OPTIONS)(function))


def bare_kernel(function: Function) -> Function:
    """A kernel that may not allocate, and so counts no references to its arrays.

    Otherwise each row would cost dozens of atomic updates, on counters that all threads share.
    """
    return cast(Function, numba.njit(_nrt=False, **_OPTIONS)(function))


def inline(function: Function) -> Function:
    """Compile a small helper into each kernel that calls it."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
