"""A test that may be looked at after every result, and stopped as soon as it is sure.

The interval is a confidence sequence (Robbins' normal mixture, with the variance estimated from the scores): the
chance that it ever excludes the true score is at most 5%, however long the test runs.
"""

from math import log, sqrt
from typing import Literal

Verdict = Literal["better", "worse", "equal", "undecided"]

ALPHA = 0.035
"""Below the promised 5%, because the bound is exact only for a known variance."""
DEFAULT_MARGIN = 0.02

# The sum of variances at which the interval is tightest is about eight times this: some hundreds of two-player games.
_MIXTURE = 4.0
# Two imagined extreme scores keep the variance from being underestimated at first.
_PRIOR_SPREAD = 0.5


class SequentialTest:
    """Takes independent scores between 0 and 1, of which a half means equal."""

    def __init__(self, margin: float = DEFAULT_MARGIN) -> None:
        self.margin = margin
        self._count = 0
        self._sum = self._squares = 0.0

    def add(self, score: float) -> None:
        self._count += 1
        self._sum += score
        self._squares += score * score

    @property
    def score(self) -> float:
        return self._sum / self._count if self._count else 0.5

    @property
    def interval(self) -> tuple[float, float]:
        if not self._count:
            return 0.0, 1.0
        spread = self._squares - self._sum * self.score + _PRIOR_SPREAD + _MIXTURE
        radius = sqrt(spread * log(spread / (_MIXTURE * ALPHA**2))) / self._count
        return max(0.0, self.score - radius), min(1.0, self.score + radius)

    @property
    def verdict(self) -> Verdict:
        low, high = self.interval
        if low > 0.5:
            return "better"
        if high < 0.5:
            return "worse"
        return "equal" if 0.5 - self.margin <= low and high <= 0.5 + self.margin else "undecided"
