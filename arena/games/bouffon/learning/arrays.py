"""Name NumPy's array types, and provide the array helpers that the networks share."""

from functools import cache
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Inputs = NDArray[np.int8]
"""A network's inputs are numbers from -4 to 4, stored as whole multiples of 1 / INPUT_SCALE."""

INPUT_SCALE = 32


def as_inputs(*columns: NDArray[Any]) -> Inputs:
    """Join arrays along their last axis, and scale and round them to a network's inputs."""
    scaled = np.concatenate(columns, axis=-1, dtype=np.float32) * np.float32(INPUT_SCALE)
    return np.asarray(np.rint(scaled).clip(-127, 127), dtype=np.int8)


def at_least(numbers: NDArray[Any], lowest: int, highest: int) -> Flags:
    """Add a last axis that says whether each number reaches each threshold from `lowest` to `highest`.

    Unlike a one-hot encoding, this keeps the order of the numbers.
    """
    return np.asarray(numbers[..., None] >= np.arange(lowest, highest + 1))


def take_by_row(values: NDArray[Any], columns: Integers) -> NDArray[Any]:
    """Return `values[row, columns[row, index]]` for each row and index."""
    return values[np.arange(len(values))[:, None], columns]


@cache
def all_orders(count: int) -> Integers:
    """Return every order of the numbers from 0 to `count - 1`, with one order in each row."""
    return np.array([*permutations(range(count))])
