"""Shares the games and the time between the search and the final test."""

from dataclasses import dataclass
from datetime import timedelta
from numbers import Integral
from time import monotonic

from arena.common.errors import InputError
from arena.league.units import seconds_in
from arena.tournament.deadline import Deadline
from arena.workbench.compare.api import DEFAULT_MAX_GAMES
from arena.workbench.tune import pacing

DEFAULT_GAMES = 12_000

_SHARE_OF_TEST = 0.25


@dataclass(frozen=True)
class Budget:
    max_games: int | None
    """For the whole tuning, over all its runs."""
    deadline: Deadline
    """For this run."""
    least_test: int

    def games_for_search(self, in_tests: int) -> int | None:
        if self.max_games is None:
            return None
        reserved = min(DEFAULT_MAX_GAMES, max(self.least_test, int(self.max_games * _SHARE_OF_TEST)))
        return max(0, self.max_games - reserved - in_tests)

    def games_for_test(self, elsewhere: int) -> int:
        if self.max_games is None:
            return DEFAULT_MAX_GAMES
        return max(0, min(DEFAULT_MAX_GAMES, self.max_games - elsewhere))

    def deadline_for_search(self) -> Deadline:
        """For one that starts now."""
        if self.deadline.at is None:
            return self.deadline
        return Deadline.after((self.deadline.at - monotonic()) * (1 - _SHARE_OF_TEST))

    def is_raised_from(self, max_games: int | None) -> bool:
        return max_games is not None and (self.max_games is None or self.max_games > max_games)


def read_budget(max_games: int | None, duration: str | float | timedelta | None, sizes: tuple[int, ...]) -> Budget:
    deadline = Deadline.after(seconds_in(duration))
    if max_games is None:
        return Budget(DEFAULT_GAMES if duration is None else None, deadline, sum(sizes))
    least = 2 * max(sum(sizes), sizes[0] * pacing.rotations_of(0, sizes[0]))
    if not isinstance(max_games, Integral) or max_games < least:
        raise InputError(
            f"--max-games is {max_games!r}. Give a whole number from {least} up: a search takes thousands, and the "
            f"default is {DEFAULT_GAMES:,}."
        )
    return Budget(int(max_games), deadline, sum(sizes))
