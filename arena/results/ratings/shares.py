"""How often one program finishes ahead of one staff bot, and how sure that is."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from arena.results.ratings.luck import best_multiple, evidence_of
from arena.results.ratings.sequential import critical_at_any_time
from arena.results.store.records import StoredGame

_Z = NormalDist().inv_cdf(0.975)
# Imagined extreme results keep the variance from being underestimated at first.
_PRIOR_SPREAD = 0.5
_MIXTURE = 64
"""The interval that may be looked at again and again is tightest at about ten times so many games."""


class Meeting(NamedTuple):
    game: int
    table: int
    result: float
    """1 for finishing ahead, and a half for a tie. A forfeit is 0."""
    luck: float
    forfeited: bool


@dataclass(frozen=True)
class Estimate:
    """A share with luck taken out."""

    mean: float
    """By chance it may lie a little outside 0 to 1."""
    error: float
    """Its standard error."""
    games: int
    tables: int

    def radius_at_any_time(self, chance: float) -> float:
        """Robbins' normal mixture: the chance that it is ever too small, however often one looks."""
        return self.error * float(critical_at_any_time(self.games, chance, _MIXTURE))


@dataclass
class Record:
    meetings: list[Meeting] = field(default_factory=list)

    @property
    def games(self) -> int:
        return len(self.meetings)

    @property
    def ahead(self) -> int:
        return sum(meeting.result == 1 for meeting in self.meetings)

    def raw_interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, on fewer effective games if the tables differ more than luck explains."""
        games, share = float(self.games), self.ahead / self.games
        excess: dict[int, float] = defaultdict(float)
        for meeting in self.meetings:
            excess[meeting.table] += (meeting.result == 1) - share
        if len(excess) > 1 and 0 < share < 1:
            scatter = sum(each**2 for each in excess.values()) * len(excess) / (len(excess) - 1)
            games /= max(1.0, scatter / (games * share * (1 - share)))
        middle = (share + _Z**2 / (2 * games)) / (1 + _Z**2 / games)
        radius = _Z * sqrt(share * (1 - share) / games + _Z**2 / (4 * games**2)) / (1 + _Z**2 / games)
        return max(0.0, middle - radius), min(1.0, middle + radius)

    def without_luck(self) -> Estimate:
        """Each game loses a multiple of its luck that is fitted on the games before it, so that none is biased."""
        _, tables, results, luck, forfeited = np.array(sorted(self.meetings), dtype=float).T
        evidence = evidence_of(results, luck, 1 - forfeited)
        values = results - best_multiple(evidence.cumsum(0) - evidence) * luck
        games, mean = len(values), float(values.mean())
        variance = (float(((values - mean) ** 2).sum()) + _PRIOR_SPREAD) / games / max(1, games - 1)
        by_table = np.bincount(np.unique(tables, return_inverse=True)[1], values - mean)
        if (spare := len(by_table) - 1) > 0:
            # A bot may play differently from one process to the next. Few tables understate that, as in Student's t.
            between_tables = float((by_table**2).sum()) * (spare + 1) / spare / games**2
            variance += (1 + 3 / spare) * max(0.0, between_tables - variance)
        return Estimate(mean, sqrt(variance), games, len(by_table))


class Records:
    """By program and staff bot. `programs` gives, by version, what its games are pooled under."""

    def __init__(self, programs: Mapping[str, str], rivals: Collection[str], with_luck: bool = True) -> None:
        self._programs, self._rivals, self._with_luck = programs, set(rivals), with_luck
        self._records: dict[tuple[str, str], Record] = defaultdict(Record)

    def add(self, games: Iterable[StoredGame]) -> None:
        for game in games:
            forfeited = {fault.player for fault in game.faults}
            luck = game.luck if game.luck and self._with_luck else [0.0] * len(game.versions)
            for rival in self._rivals.intersection(game.versions):
                theirs = game.versions.index(rival)
                for own, version in enumerate(game.versions):
                    if version in self._programs:
                        lead = game.places[theirs] - game.places[own]
                        result = 1.0 if lead > 0 else 0.5 if lead == 0 and own not in forfeited else 0.0
                        meeting = Meeting(game.id, game.table, result, (luck[own] - luck[theirs]) / 2, own in forfeited)
                        self._records[self._programs[version], rival].meetings.append(meeting)

    def of(self, program: str, rival: str) -> Record:
        return self._records[program, rival]
