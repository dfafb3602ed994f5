"""Divide a tuning's games and time between the search and the final test."""

from dataclasses import dataclass
from datetime import timedelta
from numbers import Integral
from time import monotonic

from arena.common.errors import InputError
from arena.league.units import parse_duration
from arena.tournament.deadline import RunDeadline
from arena.workbench.compare.options import DEFAULT_MAX_GAMES
from arena.workbench.tune import pacing

DEFAULT_GAMES = 12_000

_TEST_SHARE = 0.25
"""This share of the games and of the time is reserved for the final test."""


@dataclass(frozen=True)
class TuningBudget:
    max_games: int | None
    """This limit covers the whole tuning, over all its runs. None means that only the time is limited."""
    deadline: RunDeadline
    """The deadline applies to the current run only."""
    min_test_games: int

    def games_for_search(self, games_in_tests: int) -> int | None:
        """Return the most games that the search may play over all runs, given the games that tests have used."""
        if self.max_games is None:
            return None
        reserved = min(DEFAULT_MAX_GAMES, max(self.min_test_games, int(self.max_games * _TEST_SHARE)))
        return max(0, self.max_games - reserved - games_in_tests)

    def games_for_test(self, games_used: int) -> int:
        """Return the most games that a test may play, given the games that the search and other tests have used."""
        if self.max_games is None:
            return DEFAULT_MAX_GAMES
        return max(0, min(DEFAULT_MAX_GAMES, self.max_games - games_used))

    def deadline_for_search(self) -> RunDeadline:
        """Return the deadline for a search that starts now, which leaves time for the final test."""
        if self.deadline.at is None:
            return self.deadline
        return RunDeadline.after((self.deadline.at - monotonic()) * (1 - _TEST_SHARE))

    def allows_more_games_than(self, max_games: int | None) -> bool:
        """Return whether this budget is larger than an earlier limit of `max_games`, where None is no limit."""
        return max_games is not None and (self.max_games is None or self.max_games > max_games)


def parse_budget(
    max_games: int | None, duration: str | float | timedelta | None, sizes: tuple[int, ...]
) -> TuningBudget:
    deadline = RunDeadline.after(parse_duration(duration))
    if max_games is None:
        return TuningBudget(DEFAULT_GAMES if duration is None else None, deadline, sum(sizes))
    min_games = 2 * max(sum(sizes), sizes[0] * pacing.rotations_for_trial(0, sizes[0]))
    if not isinstance(max_games, Integral) or max_games < min_games:
        raise InputError(
            f"--max-games is {max_games!r}. Give a whole number from {min_games} up: a search takes thousands, and the "
            f"default is {DEFAULT_GAMES:,}."
        )
    return TuningBudget(int(max_games), deadline, sum(sizes))
