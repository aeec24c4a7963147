"""Names for the array and callback types that signatures use."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.integer]
type Mask = NDArray[np.bool_]
type Point = tuple[float, float]
type Progress = Callable[[float], object]
