"""Test whether a comparison's score differs from one half, and give its confidence interval.

There are two tests. The fixed-size test has the narrower interval, but holds only if the score did not decide when to
stop playing. The sequential test holds wherever play stops.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from math import fsum, hypot, sqrt
from typing import Any, Literal

import numpy as np

from arena.results.ratings.covariance import prior_variance
from arena.results.ratings.scores import clamp_score, critical_value

Verdict = Literal["better", "worse", "equal", "undecided"]

_SEQUENTIAL_ALPHA = 0.035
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
    """A sample sums up independent scores of games between the same two bots at one table size.

    A score is from 0 to 1, but may lie outside that range once its luck is taken out.
    """

    def __init__(self) -> None:
        self.games = 0
        self.count = 0
        """This counts the independent scores. There are fewer of them than games if some games were added as one."""
        self._sum = self._sum_of_squares = 0.0

    def add(self, scores: Iterable[float]) -> None:
        for score in scores:
            self.add_as_one([score])

    def add_as_one(self, scores: Sequence[float]) -> None:
        """Add the mean score of games that depend on each other, because they share a deal or an opening."""
        score = sum(scores) / len(scores)
        self.games += len(scores)
        self.count += 1
        self._sum += score
        self._sum_of_squares += score * score

    @property
    def mean(self) -> float:
        return self._sum / self.count

    @property
    def squared_deviations(self) -> float:
        return self._sum_of_squares - self._sum * self.mean

    def standard_error(self, prior_sum_of_squares: float) -> float:
        return sqrt((self.squared_deviations + prior_sum_of_squares) / self.count / max(1, self.count - 1))


class ScoreTest(ABC):
    """This tests whether the mean score is one half. Each sample has the same weight in that mean."""

    def __init__(self, samples: Sequence[Sample], margin: float = DEFAULT_MARGIN) -> None:
        self.samples, self.margin = samples, margin

    @abstractmethod
    def sample_radii(self) -> list[float]:
        """Return each sample's standard error, multiplied by the critical value of the whole test."""

    @property
    def has_games(self) -> bool:
        return all(sample.games for sample in self.samples)

    @property
    def score(self) -> float:
        if not self.has_games:
            return 0.5
        return clamp_score(fsum(sample.mean for sample in self.samples) / len(self.samples))

    @property
    def radius(self) -> float:
        """Return how far the interval reaches on each side of the score, before it is cut off at 0 and 1."""
        return radius_of_mean(self.sample_radii()) if self.has_games else 0.5

    @property
    def interval(self) -> tuple[float, float]:
        score, radius = self.score, self.radius
        return clamp_score(score - radius), clamp_score(score + radius)

    @property
    def verdict(self) -> Verdict:
        low, high = self.interval
        if low > 0.5:
            return "better"
        if high < 0.5:
            return "worse"
        return "equal" if 0.5 - self.margin <= low and high <= 0.5 + self.margin else "undecided"


class SequentialTest(ScoreTest):
    """This test may be checked after every result, and stopped at any time.

    Its interval is a confidence sequence (Robbins' normal mixture, with the variance estimated from the games). The
    probability that it ever excludes the true score is at most 5%, however long the test runs.
    """

    def sample_radii(self) -> list[float]:
        critical = float(anytime_critical_value(sum(sample.count for sample in self.samples), _SEQUENTIAL_ALPHA))
        return [critical * sample.standard_error(_PRIOR_SUM_OF_SQUARES) for sample in self.samples]


class FixedSizeTest(ScoreTest):
    """This is the usual normal test. It also holds if play stops when the interval is narrow enough."""

    def sample_radii(self) -> list[float]:
        # Without a prior, a streak of wins would have no variance. The samples share one prior between them.
        count = len(self.samples)
        priors = prior_variance(count * np.array([sample.squared_deviations for sample in self.samples])) / count
        errors = map(Sample.standard_error, self.samples, priors.tolist())
        return [critical_value(1) * error for error in errors]


class NoTest(ScoreTest):
    """This takes the place of a test if the games are not random samples. Its interval is from 0 to 1."""

    def sample_radii(self) -> list[float]:
        return [float(len(self.samples))] * len(self.samples)


def radius_of_mean(radii: Sequence[float]) -> float:
    """Return the radius of the interval of a mean of independent estimates, which have these radii."""
    return hypot(*radii) / len(radii)
