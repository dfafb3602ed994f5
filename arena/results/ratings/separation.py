"""Which gaps between scores are more than luck."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, log10

import numpy as np

from arena.results.ratings.outcomes import Flags, Floats, Integers

_MOST_TIMES_THE_GAMES = 400


@dataclass(frozen=True)
class Separation:
    """By pair of bots."""

    gaps: Floats
    """The row's score less the column's."""
    noise: Floats
    """The gap that luck could explain. More games shrink it."""
    lasting_doubt: Floats
    """And the gap that more games would not rule out, because they would be against the same few opponents."""

    @cached_property
    def clear(self) -> Flags:
        return np.asarray(np.abs(self.gaps) > np.hypot(self.noise, self.lasting_doubt))

    def among(self, bots: Integers) -> "Separation":
        pairs = np.ix_(bots, bots)
        return Separation(self.gaps[pairs], self.noise[pairs], self.lasting_doubt[pairs])

    def clearly_ahead_of(self, bot: int) -> Integers:
        return np.flatnonzero(self.clear[bot] & (self.gaps[bot] < 0))

    def rank_range(self, bot: int) -> tuple[int, int]:
        behind = int((self.clear[bot] & (self.gaps[bot] > 0)).sum())
        return 1 + len(self.clearly_ahead_of(bot)), len(self.gaps) - behind

    def apart(self, upper: int, lower: int) -> bool:
        return bool(self.clear[upper, lower] and self.gaps[upper, lower] > 0)

    def more_games(self, upper: int, lower: int, games: int) -> int | None:
        """How many more games each would tell two bots apart, if their gap stayed as it is. None if far too many."""
        room = float(self.gaps[upper, lower] ** 2 - self.lasting_doubt[upper, lower] ** 2)
        noise = float(self.noise[upper, lower] ** 2)
        if not games or not room < noise < _MOST_TIMES_THE_GAMES * room:
            return None
        more = max(10.0, games * (noise / room - 1))
        step = 10 ** max(1, int(log10(more)) - 1)
        return int(ceil(more / step) * step)
