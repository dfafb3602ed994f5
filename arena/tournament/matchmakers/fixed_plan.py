"""Play a fixed list of tables. This is the matchmaker of a round robin or a gauntlet."""

from collections.abc import Sequence

from arena.common.progress import Progress
from arena.league.schedule.tables import Table
from arena.results.store.records import PlayedTable


class FixedPlan:
    """A fixed plan does not depend on any result, so each table counts as soon as it is finished."""

    def __init__(self, tables: Sequence[Table], games_before: int) -> None:
        self._tables = iter(tables)
        self._done = games_before
        self._total = games_before + sum(table.games for table in tables)

    @property
    def finished(self) -> bool:
        return self._done == self._total

    def next_table(self) -> Table | None:
        return next(self._tables, None)

    def accept(self, played: PlayedTable) -> list[PlayedTable]:
        self._done += played.table.games
        return [played]

    def progress(self) -> Progress:
        return Progress("playing", self._done, self._total)
