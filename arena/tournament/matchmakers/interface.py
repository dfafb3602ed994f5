"""Define the matchmaker, which chooses who plays next. Leagues and comparisons differ only in their matchmaker."""

from typing import Protocol

from arena.common.progress import Progress
from arena.league.schedule.tables import Table
from arena.results.store.records import PlayedTable


class Matchmaker(Protocol):
    """A matchmaker hands out tables and receives their results.

    Tables finish in any order, and the number of workers must not change the games. So a matchmaker may base a decision
    on a table only when all earlier tables have finished too. Only a ladder with slow bots departs from that.
    """

    @property
    def finished(self) -> bool:
        """Return whether no more results are needed. The tables that are still being played are then dropped."""

    def next_table(self) -> Table | None:
        """Return the next table to play, or None if there is none until more results arrive."""

    def accept(self, played: PlayedTable) -> list[PlayedTable]:
        """Record a result, and return the tables that now count. Those are stored together."""

    def progress(self) -> Progress: ...
