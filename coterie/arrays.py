"""Names for the array types that pass between the layers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
# Unsigned, so that Numba leaves out its check for negative indices.
Indices = NDArray[np.uint32]
