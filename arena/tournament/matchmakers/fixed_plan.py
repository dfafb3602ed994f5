"""Play a fixed list of tables. This is the matchmaker of a round robin or a gauntlet."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from fractions import Fraction

from arena.common.progress import Progress
from arena.league.schedule.tables import Table
from arena.referee.recording import Recording
from arena.results.ratings.repeats import Group, RepeatFinder, digest_games, group_of
from arena.results.store.records import PlayedTable

_MIN_TABLES_PER_GROUP = 3


class FixedPlan:
    """A fixed plan does not depend on any result, so each table counts as soon as it is finished."""

    def __init__(self, tables: Sequence[Table], games_before: int) -> None:
        self._tables = deque(tables)
        self._done = games_before
        self._total = games_before + sum(table.games for table in tables)

    @property
    def finished(self) -> bool:
        return self._done == self._total

    def next_table(self) -> Table | None:
        return self._tables.popleft() if self._tables else None

    def accept(self, played: PlayedTable) -> list[PlayedTable]:
        self._done += played.table.games
        return [played]

    def progress(self) -> Progress:
        return Progress("playing", self._done, self._total)


class PlanUntilRepeats(FixedPlan):
    """This plan is for a game with no chance. It stops early if every group of bots only repeats its games.

    Each round gives every group the same share of its tables, so the standings are fair wherever it stops.
    """

    def __init__(
        self,
        tables: Sequence[Table],
        earlier_tables: Sequence[Table],
        repeats: RepeatFinder,
        store_plan: Callable[[Sequence[Table]], object],
    ) -> None:
        """`repeats` must already hold the games of `earlier_tables`."""
        super().__init__(tables, sum(table.games for table in earlier_tables))
        self._repeats = repeats
        self._store_plan = store_plan
        self._later_tables = list(tables)
        self._tables.clear()
        self._end_of_round = self._done
        self._table_counts = Counter[Group](group_of(table.bots) for table in earlier_tables)
        self._all_table_counts = self._table_counts + Counter(group_of(table.bots) for table in tables)
        self._share = Fraction(_MIN_TABLES_PER_GROUP, min(self._all_table_counts.values(), default=1))

    @property
    def finished(self) -> bool:
        while self._later_tables and self._done == self._end_of_round:
            self._start_round()
        return super().finished

    def accept(self, played: PlayedTable) -> list[PlayedTable]:
        self._repeats.add(digest_games(played.games(), Recording(played.result.recording)))
        return super().accept(played)

    def _start_round(self) -> None:
        planned_groups = {group_of(table.bots) for table in self._later_tables}
        if any(map(self._repeats.has_varied, planned_groups | self._table_counts.keys())):
            self._tables.extend(self._later_tables)
            self._later_tables = []
        elif all(map(self._repeats.needs_no_more_games, planned_groups)):
            self._later_tables = []
            self._total = self._done
            self._store_plan([])
        else:
            self._take_tables_of_round()

    def _take_tables_of_round(self) -> None:
        tables, self._later_tables = self._later_tables, []
        for table in tables:
            group = group_of(table.bots)
            if self._table_counts[group] < self._share * self._all_table_counts[group]:
                self._table_counts[group] += 1
                self._end_of_round += table.games
                self._tables.append(table)
            else:
                self._later_tables.append(table)
        self._share *= 2
