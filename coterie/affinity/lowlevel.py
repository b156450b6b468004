"""What the affinity kernels need beyond plain Numba."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.extending import intrinsic

from coterie.kernels.jit import Function

# Unsigned indices are fast, but in Numba their sum with a signed integer can be a float.
signed = cast(Callable[[Any], int], np.int64)


def bare_kernel(function: Function) -> Function:
    """A kernel that may not allocate, and so counts no references to its arrays.

    Otherwise each row would cost dozens of atomic updates, on counters that all threads share.
    """
    options = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(_nrt=False, **options)(function))


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])
