"""Hand out a ladder's tables, round by round, so that no quick table waits for a slow one.

A table is *slow* if even one rotation of it is expected to take long. Slow tables have their own limit, and a round
does not wait for them. `ladder_rounds.py` plans the rounds.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from arena.common.progress import Progress
from arena.league.schedule.tables import Table
from arena.results.store.records import PlayedTable
from arena.tournament.paces import Paces
from arena.tournament.workers.pool import Pool


@dataclass(frozen=True)
class Round:
    """A round is a list of tables, with a message to show beside the progress."""

    tables: Sequence[Table]
    message: str = ""


class Field(Protocol):
    """A field is the set of versions on a ladder. Versions come and go while the ladder plays."""

    paces: Paces

    def has_changed(self) -> bool: ...

    def next_round(self, under_way: Collection[Table]) -> Round | None:
        """Plan a round from all the stored games, in place of the last one. Return None if this run cannot play on."""

    def admit(self, table: Table, later_tables: Iterable[Table]) -> bool:
        """Admit the table's versions if this run has not yet, and return whether all of them can play."""


class Ladder:
    """A ladder plays in rounds, each planned from all earlier games. A new or retired version ends a round early."""

    def __init__(self, field: Field, first: Round | None, games_before: int, pool: Pool) -> None:
        self._field = field
        self._pool = pool
        self._done = games_before
        self._running: set[Table] = set()
        self._slow_running: set[Table] = set()
        self._quick_running: set[Table] = set()
        """These are the quick tables of this round that are running. The next round is planned from their results."""
        self._start_round(first)

    @property
    def finished(self) -> bool:
        if self._field.has_changed() or self._is_round_over():
            self._start_round(self._field.next_round(self._running))
        return self._is_finished

    def next_table(self) -> Table | None:
        while table := next(filter(self._has_room_for, self._waiting), None):
            if not self._field.admit(table, self._waiting):
                return None
            if self._has_room_for(table):  # Its admission may have shown that a version is slow.
                self._waiting.remove(table)
                self._running.add(table)
                (self._slow_running if self._field.paces.is_slow(table) else self._quick_running).add(table)
                return table
        return None

    def accept(self, played: PlayedTable) -> list[PlayedTable]:
        table = played.table
        # While slow tables are waiting, their own results do not end the round. That would test the gaps too often.
        self._has_new_results |= table in self._quick_running or not self._waiting
        for tables in (self._running, self._slow_running, self._quick_running):
            tables.discard(table)
        self._field.paces.add_table(played)
        self._done += table.games
        return [played]

    def progress(self) -> Progress:
        return Progress("playing", self._done, self._total, self._message)

    def _has_room_for(self, table: Table) -> bool:
        if self._field.paces.is_slow(table):
            return len(self._slow_running) < self._pool.long_task_slots
        return len(self._quick_running) < self._pool.capacity

    def _is_round_over(self) -> bool:
        if self._is_finished or self._quick_running or not all(map(self._field.paces.is_slow, self._waiting)):
            return False
        has_idle_worker = not self._waiting and len(self._slow_running) < self._pool.long_task_slots
        return self._has_new_results or (has_idle_worker and self._round_had_tables)

    def _start_round(self, new_round: Round | None) -> None:
        self._waiting = list(new_round.tables) if new_round else []
        self._message = new_round.message if new_round else ""
        self._quick_running.clear()
        self._round_had_tables = bool(self._waiting)
        self._has_new_results = False
        """This is true once a result has arrived that is worth planning a new round for."""
        self._is_finished = new_round is None or not (self._waiting or self._running)
        self._total = self._done + sum(table.games for table in (*self._running, *self._waiting))
