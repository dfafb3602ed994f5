"""The matchmaker of a league whose grading has `within`: further games go to the grades that are still unsure."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil

from arena.common.progress import Progress
from arena.league.grading import Benchmark
from arena.league.schedule.tables import GAMES_A_TABLE, Table, number_tables
from arena.results.ratings.credit import FEWEST_TABLES, Part, games_wanted, is_precise
from arena.results.ratings.shares import Records
from arena.results.store.records import PlayedTable, StoredGame
from arena.tournament.matchmakers.fixed_plan import FixedPlan

_SEATS = 2


@dataclass(frozen=True)
class Precision:
    within: float
    max_games: int
    benchmarks: Mapping[str, Benchmark]
    programs: Mapping[str, str]
    """The students' bots, each with what it shares with its twins. Both are by version."""
    with_luck: bool


class UntilPrecise:
    """It plays in rounds, each planned from all that came before.

    A round's plan is stored before it is played, so that neither workers nor interruptions change a game.
    """

    def __init__(
        self, first_round: FixedPlan, goal: Precision, next_game: int, store_plan: Callable[[Sequence[Table]], object]
    ) -> None:
        self._round, self._goal, self._next_game, self._store_plan = first_round, goal, next_game, store_plan
        self._records = Records(goal.programs, goal.benchmarks, goal.with_luck)
        self._games_between = Counter[frozenset[str]]()
        self._open: dict[str, list[str]] = defaultdict(list)
        for version, program in goal.programs.items():
            self._open[program].append(version)
        self._message = ""

    def hear(self, games: Iterable[StoredGame]) -> None:
        for game in games:
            self._records.add([game])
            self._games_between[frozenset(game.versions)] += 1

    def unsure(self) -> list[str]:
        """The versions whose grades are not yet that precise."""
        return [version for version, program in self._goal.programs.items() if not self._is_precise(program)]

    @property
    def finished(self) -> bool:
        if self._round.finished:
            self._plan_a_round()
        return self._round.finished

    def next_table(self) -> Table | None:
        return self._round.next_table()

    def accept(self, played: PlayedTable) -> list[PlayedTable]:
        self.hear(played.games())
        return self._round.accept(played)

    def progress(self) -> Progress:
        return replace(self._round.progress(), message=self._message)

    def _plan_a_round(self) -> None:
        wanted = {program: list(self._tables_for(program)) for program in self._open}
        self._open = {program: versions for program, versions in self._open.items() if wanted[program]}
        if tables := list(number_tables([each for own in wanted.values() for each in own], self._next_game)):
            self._store_plan(tables)
            self._next_game = tables[-1].game_ids.stop
            self._round = FixedPlan(tables, self._round.progress().done)
            self._message = f"grades still unsure: {sum(map(len, self._open.values())):,}"

    def _tables_for(self, program: str) -> Iterator[tuple[tuple[str, ...], int]]:
        """Who sits at each, and its rotations. Twins take turns, and so do the staff bots while the cap is near."""
        rivals, parts = list(self._goal.benchmarks), self._parts(program)
        records = [self._records.of(program, rival) for rival in rivals]
        if parts is None:
            tables = [0 if record.games else 1 for record in records]
        else:
            games = games_wanted(parts, self._goal.within)
            tables = [
                max(ceil(more / GAMES_A_TABLE), FEWEST_TABLES - estimate.tables)
                for more, (_, estimate) in zip(games, parts, strict=True)
            ]
        room = self._goal.max_games - sum(record.games for record in records)
        planned = Counter[frozenset[str]]()
        for turn in range(max(tables)):
            for rival in (rival for rival, number in zip(rivals, tables, strict=True) if turn < number):
                if (rotations := min(GAMES_A_TABLE, room) // _SEATS) <= 0:
                    return
                pairs = {version: frozenset((version, rival)) for version in self._open[program]}
                version = min(pairs, key=lambda own: self._games_between[pairs[own]] + planned[pairs[own]])
                planned[pairs[version]] += rotations * _SEATS
                room -= rotations * _SEATS
                yield (version, rival), rotations

    def _is_precise(self, program: str) -> bool:
        parts = self._parts(program)
        return parts is not None and is_precise(parts, self._goal.within)

    def _parts(self, program: str) -> list[Part] | None:
        """Nothing until it has met every staff bot."""
        records = [(each, self._records.of(program, rival)) for rival, each in self._goal.benchmarks.items()]
        if not all(record.games for _, record in records):
            return None
        return [(benchmark, record.without_luck()) for benchmark, record in records]
