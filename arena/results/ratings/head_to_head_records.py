"""Estimate the share of games in which one program finishes ahead of one staff bot, with its uncertainty."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from arena.results.ratings.luck import fit_luck_coefficient, regression_sums
from arena.results.ratings.verdicts import anytime_critical_value
from arena.results.store.records import StoredGame

_Z = NormalDist().inv_cdf(0.975)
# This acts like two extra results of 0 and 1, so that the variance is not underestimated at first.
_PRIOR_SUM_OF_SQUARES = 0.5
_MIXTURE_GAMES = 64
"""The confidence sequence is tightest at about ten times this many games."""


class HeadToHeadGame(NamedTuple):
    """This is a program's result against one staff bot in one game."""

    game: int
    table: int
    result: float
    """The result is 1 for finishing ahead, 0.5 for a tie and 0 otherwise. A tie after a forfeit counts as 0."""
    luck: float
    forfeited: bool


@dataclass(frozen=True)
class Estimate:
    """An estimate is a share of games with luck taken out."""

    mean: float
    """By chance, the mean may lie a little outside the range from 0 to 1."""
    error: float
    """This is the standard error of the mean."""
    games: int
    tables: int

    def anytime_radius(self, alpha: float) -> float:
        """Return the radius of a confidence sequence (Robbins' normal mixture).

        The probability that it is ever too small is at most `alpha`, however often it is checked.
        """
        return self.error * float(anytime_critical_value(self.games, alpha, _MIXTURE_GAMES))


@dataclass
class HeadToHeadRecord:
    """A record holds one program's games against one staff bot."""

    meetings: list[HeadToHeadGame] = field(default_factory=list)

    @property
    def games(self) -> int:
        return len(self.meetings)

    @property
    def ahead(self) -> int:
        """Return the number of games in which the program finished ahead."""
        return sum(meeting.result == 1 for meeting in self.meetings)

    def wilson_interval(self) -> tuple[float, float]:
        """Return Wilson's 95% interval for the share of games finished ahead, with luck left in.

        The effective number of games is reduced if the tables differ more than chance explains.
        """
        games = float(self.games)
        share = self.ahead / self.games
        table_residuals: dict[int, float] = defaultdict(float)
        for meeting in self.meetings:
            table_residuals[meeting.table] += (meeting.result == 1) - share
        if len(table_residuals) > 1 and 0 < share < 1:
            between_tables = (
                sum(residual**2 for residual in table_residuals.values())
                * len(table_residuals)
                / (len(table_residuals) - 1)
            )
            games /= max(1.0, between_tables / (games * share * (1 - share)))
        centre = (share + _Z**2 / (2 * games)) / (1 + _Z**2 / games)
        radius = _Z * sqrt(share * (1 - share) / games + _Z**2 / (4 * games**2)) / (1 + _Z**2 / games)
        return max(0.0, centre - radius), min(1.0, centre + radius)

    def estimate_without_luck(self) -> Estimate:
        """Estimate the share with luck taken out.

        The multiple of luck that is subtracted from a game is fitted only on the games before it, which avoids bias.
        """
        _, tables, results, luck, forfeited = np.array(sorted(self.meetings), dtype=float).T
        sums = regression_sums(results, luck, 1 - forfeited)
        values = results - fit_luck_coefficient(sums.cumsum(0) - sums) * luck
        games = len(values)
        mean = float(values.mean())
        variance = (float(((values - mean) ** 2).sum()) + _PRIOR_SUM_OF_SQUARES) / games / max(1, games - 1)
        by_table = np.bincount(np.unique(tables, return_inverse=True)[1], values - mean)
        degrees_of_freedom = len(by_table) - 1
        if degrees_of_freedom > 0:
            # A bot may play differently from one process to the next. A few tables understate that variance, so it is
            # inflated, as in Student's t.
            between_tables = float((by_table**2).sum()) * (degrees_of_freedom + 1) / degrees_of_freedom / games**2
            variance += (1 + 3 / degrees_of_freedom) * max(0.0, between_tables - variance)
        return Estimate(mean, sqrt(variance), games, len(by_table))


class HeadToHeadRecords:
    """This holds a record for each pair of a program and a staff bot.

    `programs` maps each version to the program under which its games are pooled.
    """

    def __init__(self, programs: Mapping[str, str], staff_versions: Collection[str], with_luck: bool = True) -> None:
        self._programs = programs
        self._staff_versions = set(staff_versions)
        self._with_luck = with_luck
        self._records: dict[tuple[str, str], HeadToHeadRecord] = defaultdict(HeadToHeadRecord)

    def add(self, games: Iterable[StoredGame]) -> None:
        for game in games:
            forfeited = {fault.player for fault in game.faults}
            luck = game.luck if game.luck and self._with_luck else [0.0] * len(game.versions)
            for staff_version in self._staff_versions.intersection(game.versions):
                opponent = game.versions.index(staff_version)
                for player, version in enumerate(game.versions):
                    if version not in self._programs:
                        continue
                    lead = game.places[opponent] - game.places[player]
                    if lead > 0:
                        result = 1.0
                    elif lead == 0 and player not in forfeited:
                        result = 0.5
                    else:
                        result = 0.0
                    relative_luck = (luck[player] - luck[opponent]) / 2
                    meeting = HeadToHeadGame(game.id, game.table, result, relative_luck, player in forfeited)
                    self._records[self._programs[version], staff_version].meetings.append(meeting)

    def record_for(self, program: str, staff_version: str) -> HeadToHeadRecord:
        return self._records[program, staff_version]
