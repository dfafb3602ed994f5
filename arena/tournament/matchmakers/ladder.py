"""Choose a ladder's tables. Games go to the versions whose ranks are uncertain, spread evenly over all opponents.

A version's *even games* are its games that are spread evenly over all opponents, at every table size. A pair of
versions is *settled* once they are clearly apart, are equal within the margin, or have reached the cap on games.
"""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from arena.common.progress import Progress
from arena.league.schedule.covering import covering_tables
from arena.league.schedule.tables import Table, number_tables
from arena.results.ratings.outcomes import Flags, Floats
from arena.results.ratings.settlement import Settlement
from arena.results.store.records import PlayedTable

_MIN_NEW_GAMES_PER_ROUND = 32
_GAMES_GROWTH_FACTOR = 1.5
"""A round multiplies the even games of an uncertain version by this factor."""
_WAITING_INTERVAL_RATIO = 0.75
"""In a pair that is not settled, one version waits while its interval is at most this share of the other's."""


@dataclass(frozen=True)
class Round:
    """A round is a list of tables, with a message to show beside the progress."""

    tables: Sequence[Table]
    message: str = ""


class Field(Protocol):
    """A field is the set of versions on a ladder. Versions come and go while the ladder plays."""

    def has_changed(self) -> bool: ...

    def next_round(self) -> Round:
        """Plan a round from all the stored games. It replaces whatever was planned before."""


class Ladder:
    """A ladder plays in rounds, each planned from all earlier games. A new or retired version ends a round early."""

    def __init__(self, field: Field, first: Round, games_before: int) -> None:
        self._field = field
        self._done = games_before
        self._running: set[Table] = set()
        self._start_round(first)

    @property
    def finished(self) -> bool:
        round_is_over = not (self._waiting or self._running or self._is_resting)
        if round_is_over or self._field.has_changed():
            self._start_round(self._field.next_round())
        return self._is_resting

    def next_table(self) -> Table | None:
        if not self._waiting:
            return None
        table = self._waiting.popleft()
        self._running.add(table)
        return table

    def accept(self, played: PlayedTable) -> list[PlayedTable]:
        self._running.remove(played.table)
        self._done += played.table.games
        return [played]

    def progress(self) -> Progress:
        return Progress("playing", self._done, self._total, self._message)

    def _start_round(self, new_round: Round) -> None:
        self._waiting = deque(new_round.tables)
        self._message = new_round.message
        self._is_resting = not (self._waiting or self._running)
        self._total = self._done + sum(table.games for table in (*self._running, *new_round.tables))


def plan_round(versions: Sequence[str], settlement: Settlement, first_game: int) -> list[Table]:
    """Return the tables of the next round, which give more games to each version that needs them.

    When a newcomer arrives, no version has played it, so no version has any even games. The next games therefore all
    include the newcomer.
    """
    even_games = settlement.even_games
    grown = np.maximum(_GAMES_GROWTH_FACTOR * even_games, even_games + _MIN_NEW_GAMES_PER_ROUND)
    target_games = np.where(_needs_more_games(settlement), np.minimum(settlement.cap, grown), 0)
    return tables_up_to(target_games, versions, settlement.shared_games, first_game)


def tables_up_to(
    target_games: Floats, versions: Sequence[str], played: Mapping[int, Floats], first_game: int
) -> list[Table]:
    """Return the tables that bring each version up to its target number of even games.

    `played` holds the games of each pair at each table size, as `count_shared_games` returns them.
    """
    groups = []
    for seats, played_by_pair in played.items():
        missing_by_pair = (
            np.ceil(np.maximum.outer(target_games, target_games) * (seats - 1) / (len(versions) - 1)) - played_by_pair
        )
        np.fill_diagonal(missing_by_pair, 0)
        for members, rotations in covering_tables(missing_by_pair, played_by_pair, seats, first_game + seats):
            groups.append((tuple(versions[member] for member in members), rotations))
    return list(number_tables(groups, first_game))


def _needs_more_games(settlement: Settlement) -> Flags:
    """Return, for each version, whether more of its games would help to settle a pair."""
    margins = settlement.scores.margins
    below_cap = settlement.even_games < settlement.cap
    has_no_score = np.isnan(settlement.scores.values)
    helps = (margins[:, None] > _WAITING_INTERVAL_RATIO * margins) | ~below_cap | has_no_score[:, None] | has_no_score
    return np.asarray(below_cap & (settlement.unsettled & helps).any(axis=1))
