"""Run a sequential test, which may be checked after every result and stopped as soon as it has a verdict.

Its interval is a confidence sequence (Robbins' normal mixture, with the variance estimated from the games). The
probability that it ever excludes the true score is at most 5%, however long the test runs.
"""

from collections.abc import Iterable, Sequence
from math import sqrt
from typing import Any, Literal

import numpy as np

Verdict = Literal["better", "worse", "equal", "undecided"]

ALPHA = 0.035
"""The significance level is below the promised 5%, because the bound is exact only for a known variance."""
DEFAULT_MARGIN = 0.02

# The interval is tightest at about eight times this many games. A number of games suits any variance.
_MIXTURE_GAMES = 32
# This acts like two extra scores of 0 and 1, so that the variance is not underestimated at first.
_PRIOR_SUM_OF_SQUARES = 0.5


def anytime_critical_value(games: Any, alpha: float, mixture_games: int = _MIXTURE_GAMES) -> Any:
    """Return the number of standard errors that is ever exceeded with a probability of at most `alpha`.

    This holds however often the result is checked. `games` may be an array.
    """
    return np.sqrt((1 + mixture_games / games) * np.log((1 + games / mixture_games) / alpha**2))


class Sample:
    """A sample sums up the scores of independent games at one table size.

    A score is from 0 to 1, but may lie outside that range once its luck is taken out.
    """

    def __init__(self) -> None:
        self.games = 0
        self._sum = self._sum_of_squares = 0.0

    def add(self, scores: Iterable[float]) -> None:
        for score in scores:
            self.games += 1
            self._sum += score
            self._sum_of_squares += score * score

    @property
    def mean(self) -> float:
        return self._sum / self.games

    @property
    def variance_of_mean(self) -> float:
        return (
            (self._sum_of_squares - self._sum * self.mean + _PRIOR_SUM_OF_SQUARES) / self.games / max(1, self.games - 1)
        )


class SequentialTest:
    """This tests whether the mean score is one half. Each sample has the same weight in that mean."""

    def __init__(self, samples: Sequence[Sample], margin: float = DEFAULT_MARGIN) -> None:
        self._samples, self.margin = samples, margin

    @property
    def score(self) -> float:
        return _clamp(self._mean()) if self._has_games() else 0.5

    @property
    def interval(self) -> tuple[float, float]:
        if not self._has_games():
            return 0.0, 1.0
        games = sum(sample.games for sample in self._samples)
        variance = sum(sample.variance_of_mean for sample in self._samples) / len(self._samples) ** 2
        radius = sqrt(variance) * float(anytime_critical_value(games, ALPHA))
        return _clamp(self.score - radius), _clamp(self.score + radius)

    @property
    def verdict(self) -> Verdict:
        low, high = self.interval
        if low > 0.5:
            return "better"
        if high < 0.5:
            return "worse"
        return "equal" if 0.5 - self.margin <= low and high <= 0.5 + self.margin else "undecided"

    def _has_games(self) -> bool:
        return all(sample.games for sample in self._samples)

    def _mean(self) -> float:
        return sum(sample.mean for sample in self._samples) / len(self._samples)


def _clamp(score: float) -> float:
    return min(1.0, max(0.0, score))
