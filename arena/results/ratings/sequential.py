"""A test that may be looked at after every result, and stopped as soon as it is sure.

The interval is a confidence sequence (Robbins' normal mixture, with the variance estimated from the games): the
chance that it ever excludes the true score is at most 5%, however long the test runs.
"""

from collections.abc import Iterable, Sequence
from math import sqrt
from typing import Any, Literal

import numpy as np

Verdict = Literal["better", "worse", "equal", "undecided"]

ALPHA = 0.035
"""Below the promised 5%, because the bound is exact only for a known variance."""
DEFAULT_MARGIN = 0.02

# The interval is tightest at about eight times so many games. Counted in games, that suits any level of noise.
_MIXTURE = 32
# Imagined extreme scores keep the variance from being underestimated at first.
_PRIOR_SPREAD = 0.5


def critical_at_any_time(games: Any, chance: float, mixture: int = _MIXTURE) -> Any:
    """How many standard errors are ever passed with only this chance, however often one looks. It takes arrays too."""
    return np.sqrt((1 + mixture / games) * np.log((1 + games / mixture) / chance**2))


class Sample:
    """The scores of independent games at one table size. Each is from 0 to 1, until its luck is taken out."""

    def __init__(self) -> None:
        self.games = 0
        self._sum = self._squares = 0.0

    def add(self, scores: Iterable[float]) -> None:
        for score in scores:
            self.games += 1
            self._sum += score
            self._squares += score * score

    @property
    def mean(self) -> float:
        return self._sum / self.games

    @property
    def variance_of_mean(self) -> float:
        return (self._squares - self._sum * self.mean + _PRIOR_SPREAD) / self.games / max(1, self.games - 1)


class SequentialTest:
    """Of whether the mean over some samples, which weigh the same, is a half."""

    def __init__(self, samples: Sequence[Sample], margin: float = DEFAULT_MARGIN) -> None:
        self._samples, self.margin = samples, margin

    @property
    def score(self) -> float:
        return _bounded(self._mean()) if self._has_games() else 0.5

    @property
    def interval(self) -> tuple[float, float]:
        if not self._has_games():
            return 0.0, 1.0
        games = sum(sample.games for sample in self._samples)
        variance = sum(sample.variance_of_mean for sample in self._samples) / len(self._samples) ** 2
        radius = sqrt(variance) * float(critical_at_any_time(games, ALPHA))
        return _bounded(self.score - radius), _bounded(self.score + radius)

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


def _bounded(score: float) -> float:
    return min(1.0, max(0.0, score))
