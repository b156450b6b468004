"""Integer operations that plain Numba lacks."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba.extending import intrinsic

# Unsigned indices are fast, but in Numba their sum with a signed integer can be a float.
signed = cast(Callable[[Any], int], np.int64)


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])
