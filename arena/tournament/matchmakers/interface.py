"""The policy that says who plays next. Leagues and comparisons differ in nothing else."""

from typing import Protocol

from arena.common.progress import Progress
from arena.league.schedule.tables import Table
from arena.results.store.records import PlayedTable


class Matchmaker(Protocol):
    """Tables finish in any order. So that workers change nothing, decide only from a finished prefix of them."""

    @property
    def finished(self) -> bool:
        """Whether it needs no more results. The tables that are still being played are then dropped."""

    def next_table(self) -> Table | None:
        """Nothing, if it has to hear more results first."""

    def accept(self, played: PlayedTable) -> list[PlayedTable]:
        """Hear a result, and return the tables that now count, to be stored together."""

    def progress(self) -> Progress: ...
