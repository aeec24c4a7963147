"""Names for the array and callback types that signatures use."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Mask = NDArray[np.bool_]
Point = tuple[float, float]
Progress = Callable[[float], object]
