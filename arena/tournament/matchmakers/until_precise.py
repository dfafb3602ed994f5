"""Choose the tables of a league whose grading has `within`: extra games go to the grades that are not yet precise."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from math import ceil

from arena.common.progress import Progress
from arena.league.grading import Benchmark
from arena.league.schedule.tables import MAX_GAMES_PER_TABLE, Table, number_tables
from arena.referee.recording import Recording
from arena.results.ratings.credit import MIN_TABLES, BenchmarkEstimate, extra_games_needed, is_precise
from arena.results.ratings.head_to_head_records import HeadToHeadRecords
from arena.results.ratings.repeats import RepeatFinder, digest_games, group_of
from arena.results.store.records import PlayedTable, StoredGame
from arena.tournament.matchmakers.fixed_plan import FixedPlan

_SEATS = 2


@dataclass(frozen=True)
class PrecisionGoal:
    """A precision goal says how precise each grade must be, and how many games it may take to get there."""

    within: float
    max_games: int
    benchmarks: Mapping[str, Benchmark]
    """This maps the version of each staff bot that gives points to its grading rule."""
    programs: Mapping[str, str]
    """This maps each student's version to its program. Versions that are identical copies share one program."""
    with_luck: bool


class UntilPrecise:
    """This matchmaker plays in rounds, each planned from all earlier games.

    A round's plan is stored before it is played, so that neither the workers nor an interruption change a game.
    """

    def __init__(
        self,
        first_round: FixedPlan,
        goal: PrecisionGoal,
        next_game: int,
        store_plan: Callable[[Sequence[Table]], object],
        repeats: RepeatFinder | None = None,
    ) -> None:
        """`repeats` is only for a game with no chance. `first_round` must add its own games to it."""
        self._first_round = self._round = first_round
        self._repeats = repeats
        self._goal = goal
        self._next_game = next_game
        self._store_plan = store_plan
        self._records = HeadToHeadRecords(goal.programs, goal.benchmarks, goal.with_luck)
        self._games_between = Counter[frozenset[str]]()
        self._open_programs: dict[str, list[str]] = defaultdict(list)
        """This maps each program that may still need games to its versions."""
        for version, program in goal.programs.items():
            self._open_programs[program].append(version)
        self._message = ""

    def record_games(self, games: Iterable[StoredGame]) -> None:
        for game in games:
            self._records.add([game])
            self._games_between[frozenset(game.versions)] += 1

    def imprecise_versions(self) -> list[str]:
        """Return the versions whose grades are not yet as precise as the goal, and that more games would help."""
        return [
            version
            for version, program in self._goal.programs.items()
            if not (self._is_precise(program) or self._only_repeats([version]))
        ]

    def _only_repeats(self, versions: Iterable[str]) -> bool:
        """Return whether one of these versions only repeats its games against a staff bot."""
        groups = (group_of([version, opponent]) for version in versions for opponent in self._goal.benchmarks)
        return self._repeats is not None and any(map(self._repeats.needs_no_more_games, groups))

    @property
    def finished(self) -> bool:
        if self._round.finished:
            self._plan_round()
        return self._round.finished

    def next_table(self) -> Table | None:
        return self._round.next_table()

    def accept(self, played: PlayedTable) -> list[PlayedTable]:
        self.record_games(played.games())
        if self._repeats and self._round is not self._first_round:
            self._repeats.add(digest_games(played.games(), Recording(played.result.recording)))
        return self._round.accept(played)

    def progress(self) -> Progress:
        return replace(self._round.progress(), message=self._message)

    def _plan_round(self) -> None:
        tables_by_program = {program: list(self._tables_for(program)) for program in self._open_programs}
        self._open_programs = {
            program: versions for program, versions in self._open_programs.items() if tables_by_program[program]
        }
        groups = list(chain.from_iterable(tables_by_program.values()))
        if tables := list(number_tables(groups, self._next_game)):
            self._store_plan(tables)
            self._next_game = tables[-1].game_ids.stop
            self._round = FixedPlan(tables, self._round.progress().done)
            self._message = f"grades still unsure: {sum(map(len, self._open_programs.values())):,}"

    def _tables_for(self, program: str) -> Iterator[tuple[tuple[str, ...], int]]:
        """Yield the two versions and the number of rotations of each table that this program needs next.

        Versions that share the program take turns. So do the staff bots, so that each gets a share of the last games
        before the cap.
        """
        if self._only_repeats(self._open_programs[program]):
            return
        opponents = list(self._goal.benchmarks)
        parts = self._grade_parts(program)
        records = [self._records.record_for(program, opponent) for opponent in opponents]
        if parts is None:
            table_counts = [0 if record.games else 1 for record in records]
        else:
            extra_games = extra_games_needed(parts, self._goal.within)
            table_counts = [
                max(ceil(game_count / MAX_GAMES_PER_TABLE), MIN_TABLES - estimate.tables)
                for game_count, (_, estimate) in zip(extra_games, parts, strict=True)
            ]
        games_left = self._goal.max_games - sum(record.games for record in records)
        planned = Counter[frozenset[str]]()
        for turn in range(max(table_counts)):
            for opponent, table_count in zip(opponents, table_counts, strict=True):
                if turn >= table_count:
                    continue
                rotations = min(MAX_GAMES_PER_TABLE, games_left) // _SEATS
                if rotations <= 0:
                    return
                pairs = {version: frozenset((version, opponent)) for version in self._open_programs[program]}
                version = min(
                    pairs, key=lambda candidate: self._games_between[pairs[candidate]] + planned[pairs[candidate]]
                )
                planned[pairs[version]] += rotations * _SEATS
                games_left -= rotations * _SEATS
                yield (version, opponent), rotations

    def _is_precise(self, program: str) -> bool:
        parts = self._grade_parts(program)
        return parts is not None and is_precise(parts, self._goal.within)

    def _grade_parts(self, program: str) -> list[BenchmarkEstimate] | None:
        """Return each benchmark with the program's results against it, or None until it has played them all."""
        benchmarks = self._goal.benchmarks
        records = {opponent: self._records.record_for(program, opponent) for opponent in benchmarks}
        if not all(record.games for record in records.values()):
            return None
        return [(benchmarks[opponent], record.estimate_without_luck()) for opponent, record in records.items()]
