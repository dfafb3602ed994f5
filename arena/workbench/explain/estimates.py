"""Estimate means and ratios over games, with their confidence intervals."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from arena.results.ratings.outcomes import Floats
from arena.results.ratings.scores import critical_value

_MIN_CASES = 10
"""A mean is significant only with at least this many cases. With fewer, its variance is too uncertain."""


class Mean(NamedTuple):
    """A mean is an estimate of some value per game, with its uncertainty."""

    value: float
    standard_error: float
    cases: int
    """This is the number of games in which the measured thing occurred at all."""

    def margin(self, tests: int = 1) -> float:
        """Return half the width of the 95% interval, corrected for making this many tests at once.

        It approximates Student's t by the first term of its series expansion.
        """
        critical = critical_value(tests)
        return self.standard_error * critical * (1 + (critical**2 + 1) / (4 * max(1, self.cases - 1)))

    def interval(self) -> list[float]:
        return [round(self.value - self.margin(), 4), round(self.value + self.margin(), 4)]

    def is_significant(self, tests: int) -> bool:
        """Return whether the mean clearly differs from 0, when it is one of this many tests."""
        return self.cases >= _MIN_CASES and abs(self.value) > max(self.margin(tests), 1e-9)


def estimate_mean(values: Floats, tables: Sequence[int]) -> Mean:
    """Return the mean of one value for each game. There must be at least two games.

    `tables` gives each game's table. Games at one table may be correlated, so the standard error is computed both from
    the games and from the tables, and the larger one is used.
    """
    mean = float(values.mean())
    variance = float(values.var(ddof=1)) / len(values)
    by_table = np.bincount(np.unique(tables, return_inverse=True)[1], values - mean)
    if len(by_table) > 1:
        variance = max(variance, float((by_table**2).sum()) * len(by_table) / (len(by_table) - 1) / len(values) ** 2)
    return Mean(mean, sqrt(variance), int(np.count_nonzero(values)))


def ratio_by_game(amounts: Floats, occasions: Floats) -> Floats:
    """Return a value for each game, such that their mean is `sum(amounts) / sum(occasions)`.

    The standard error of that mean is also the standard error of the ratio.
    """
    ratio = amounts.sum() / occasions.sum()
    return np.asarray(ratio + (amounts - ratio * occasions) / occasions.mean())
