"""Decide which gaps between scores are statistically significant."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, log10

import numpy as np

from arena.results.ratings.outcomes import Flags, Floats, Integers

_MAX_GAMES_FACTOR = 10
"""A gap that would need more than this many times the games is about one standard error, so its size says nothing."""


@dataclass(frozen=True)
class Separation:
    """A separation holds the gaps between scores and their margins of error, indexed by pairs of bots."""

    gaps: Floats
    """A gap is the row's score minus the column's."""
    sampling_margin: Floats
    """Chance could explain a gap of this size. More games make it smaller."""
    forecast_margin: Floats
    """More games do not shrink this part of the margin, because they would be against the same few opponents."""

    @cached_property
    def significant(self) -> Flags:
        return np.asarray(np.abs(self.gaps) > np.hypot(self.sampling_margin, self.forecast_margin))

    def restrict_to(self, bots: Integers) -> "Separation":
        pairs = np.ix_(bots, bots)
        return Separation(self.gaps[pairs], self.sampling_margin[pairs], self.forecast_margin[pairs])

    def clearly_ahead_of(self, bot: int) -> Integers:
        """Return the bots whose scores are significantly higher than this bot's."""
        return np.flatnonzero(self.significant[bot] & (self.gaps[bot] < 0))

    def rank_range(self, bot: int) -> tuple[int, int]:
        """Return the best and the worst rank that the bot could truly have."""
        behind = int((self.significant[bot] & (self.gaps[bot] > 0)).sum())
        return 1 + len(self.clearly_ahead_of(bot)), len(self.gaps) - behind

    def is_clearly_above(self, upper: int, lower: int) -> bool:
        return bool(self.significant[upper, lower] and self.gaps[upper, lower] > 0)

    def extra_games_needed(self, upper: int, lower: int, games: int) -> int | None:
        """Estimate how many more games each of two bots needs to be told apart, if their gap stays as it is.

        `games` is how many each has played. Return None if they need no more, or far too many.
        """
        target_squared = float(self.gaps[upper, lower] ** 2 - self.forecast_margin[upper, lower] ** 2)
        margin_squared = float(self.sampling_margin[upper, lower] ** 2)
        if not games or not target_squared < margin_squared < _MAX_GAMES_FACTOR * target_squared:
            return None
        extra_games = max(10.0, games * (margin_squared / target_squared - 1))
        rounding_step = 10 ** max(1, int(log10(extra_games)) - 1)
        return int(ceil(extra_games / rounding_step) * rounding_step)
