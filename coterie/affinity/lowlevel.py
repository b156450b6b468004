"""What the affinity kernels need beyond plain Numba."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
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


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_context: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache. An index past the end does no harm."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start = context.make_array(array)(context, builder, values[0]).data
        offset = context.cast(builder, values[1], signature.args[1], types.int64)
        address = builder.bitcast(builder.gep(start, [offset]), cgutils.voidptr_t)
        # For reading, into every level of the cache, as data.
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *flags)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *flags])

    return types.void(array, index), generate
