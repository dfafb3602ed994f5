"""The matchmaker of a ladder: games go to the versions whose places are unsure, spread evenly over the whole field."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from arena.common.progress import Progress
from arena.league.schedule.covering import covering_tables
from arena.league.schedule.tables import Table, number_tables
from arena.results.ratings.outcomes import Flags, Floats
from arena.results.ratings.settling import Settlement
from arena.results.store.records import PlayedTable

_FIRST_GAMES = 32
_GROWTH = 1.5
"""Of a version's games, from one look at the scores to the next."""
_SURE_ENOUGH = 0.75
"""Of two versions that are not settled, one waits while its interval is no more than this share of the other's."""


@dataclass(frozen=True)
class Round:
    tables: Sequence[Table]
    message: str = ""


class Field(Protocol):
    """The versions on a ladder, which come and go while it plays."""

    def has_changed(self) -> bool: ...

    def next_round(self) -> Round:
        """From all that is stored. It takes the place of whatever was planned before."""


class Ladder:
    """It plays in rounds, each planned from all that came before. A new or retired version cuts a round short."""

    def __init__(self, field: Field, first: Round, games_before: int) -> None:
        self._field, self._done = field, games_before
        self._running: set[Table] = set()
        self._begin(first)

    @property
    def finished(self) -> bool:
        round_is_over = not (self._waiting or self._running or self._rests)
        if round_is_over or self._field.has_changed():
            self._begin(self._field.next_round())
        return self._rests

    def next_table(self) -> Table | None:
        if not self._waiting:
            return None
        self._running.add(table := self._waiting.popleft())
        return table

    def accept(self, played: PlayedTable) -> list[PlayedTable]:
        self._running.remove(played.table)
        self._done += played.table.games
        return [played]

    def progress(self) -> Progress:
        return Progress("playing", self._done, self._total, self._message)

    def _begin(self, new: Round) -> None:
        self._waiting, self._message = deque(new.tables), new.message
        self._rests = not (self._waiting or self._running)
        self._total = self._done + sum(table.games for table in (*self._running, *new.tables))


def plan_round(versions: Sequence[str], settlement: Settlement, first_game: int) -> list[Table]:
    """A newcomer has met nobody, so nobody's games are even, and the next ones all go to it."""
    had = settlement.even_games
    wanted = np.where(_unsure(settlement), np.minimum(settlement.cap, np.maximum(_GROWTH * had, had + _FIRST_GAMES)), 0)
    return tables_up_to(wanted, versions, settlement.met, first_game)


def tables_up_to(wanted: Floats, versions: Sequence[str], played: Mapping[int, Floats], first_game: int) -> list[Table]:
    """Those that give each version its `wanted` even games. `played` is as `games_between` gives it."""
    groups = []
    for seats, met in played.items():
        owed = np.ceil(np.maximum.outer(wanted, wanted) * (seats - 1) / (len(versions) - 1)) - met
        np.fill_diagonal(owed, 0)
        for members, rotations in covering_tables(owed, met, seats, first_game + seats):
            groups.append((tuple(versions[member] for member in members), rotations))
    return list(number_tables(groups, first_game))


def _unsure(settlement: Settlement) -> Flags:
    """By version: whether more of its games would help to settle a pair."""
    margins, has_room = settlement.scores.margins, settlement.even_games < settlement.cap
    has_no_score = np.isnan(settlement.scores.values)
    helps = (margins[:, None] > _SURE_ENOUGH * margins) | ~has_room | has_no_score[:, None] | has_no_score
    return np.asarray(has_room & (settlement.open & helps).any(axis=1))
