"""Means and ratios over games, with their intervals."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from arena.results.ratings.outcomes import Floats
from arena.results.ratings.scores import critical_value

_FEWEST_CASES = 10
"""With fewer games that show a thing at all, its scatter is not known well enough to call it clear."""


class Mean(NamedTuple):
    value: float
    error: float
    cases: int

    def margin(self, claims: int = 1) -> float:
        """Student's t, by the first term of its expansion."""
        critical = critical_value(claims)
        return self.error * critical * (1 + (critical**2 + 1) / (4 * max(1, self.cases - 1)))

    def interval(self) -> list[float]:
        return [round(self.value - self.margin(), 4), round(self.value + self.margin(), 4)]

    def is_clear(self, claims: int) -> bool:
        """Whether it is told apart from 0, among so many claims."""
        return self.cases >= _FEWEST_CASES and abs(self.value) > max(self.margin(claims), 1e-9)


def mean_of(values: Floats, tables: Sequence[int]) -> Mean:
    """Of two or more games. The error is the larger of what the games and what their tables show."""
    mean = float(values.mean())
    variance = float(values.var(ddof=1)) / len(values)
    by_table = np.bincount(np.unique(tables, return_inverse=True)[1], values - mean)
    if len(by_table) > 1:
        variance = max(variance, float((by_table**2).sum()) * len(by_table) / (len(by_table) - 1) / len(values) ** 2)
    return Mean(mean, sqrt(variance), int(np.count_nonzero(values)))


def ratio_by_game(amounts: Floats, occasions: Floats) -> Floats:
    """Values whose mean is the ratio of the two sums, and whose scatter is that ratio's."""
    ratio = amounts.sum() / occasions.sum()
    return np.asarray(ratio + (amounts - ratio * occasions) / occasions.mean())
