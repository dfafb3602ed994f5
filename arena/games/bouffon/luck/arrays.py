"""Names for NumPy's types, and two encodings that the networks' inputs share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Inputs = NDArray[np.int8]
"""Numbers from -4 to 4, in steps of 1 / UNIT."""

UNIT = 32


def as_inputs(*columns: NDArray[Any]) -> Inputs:
    """Arrays that differ only in their last axis, side by side."""
    scaled = np.concatenate(columns, axis=-1, dtype=np.float32) * np.float32(UNIT)
    return np.asarray(np.rint(scaled).clip(-127, 127), dtype=np.int8)


def at_least(numbers: NDArray[Any], lowest: int, highest: int) -> Flags:
    """A new last axis, with a flag for each threshold. Unlike one flag for each number, it keeps their order."""
    return np.asarray(numbers[..., None] >= np.arange(lowest, highest + 1))


def by_row(values: NDArray[Any], columns: Integers) -> NDArray[Any]:
    """`values[row, columns[row, place]]`, for each row and place."""
    return values[np.arange(len(values))[:, None], columns]
