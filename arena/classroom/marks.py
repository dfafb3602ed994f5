"""Compute the marks that a bot earns in its games, before lateness and overrides turn them into a grade.

Marks are the sum of the base points, the points for beating the staff bots in `beat`, and the bonus for the bot's rank.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from arena.classroom.forfeits import ForfeitLog
from arena.league.grading import Benchmark, Grading
from arena.league.model import BY_SCORE
from arena.results.ratings.credit import (
    BenchmarkEstimate,
    benchmark_points,
    estimate_credit,
    is_precise,
    points_at_share,
    share_interval,
)
from arena.results.ratings.head_to_head_records import HeadToHeadRecord, HeadToHeadRecords
from arena.results.ratings.scores import clamp_score
from arena.results.ratings.standings import Standings
from arena.results.store.grade_history import Performance
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.submissions.duplicates import program_keys


@dataclass(frozen=True)
class BenchmarkResult:
    """A benchmark result is how a bot did against one staff bot, and the points that it earned for that."""

    benchmark: Benchmark
    points: float
    ahead: int
    games: int
    share: float
    """This is the share of games in which the bot finished ahead. `low` and `high` are the ends of its interval."""
    low: float
    high: float

    @property
    def is_within_luck(self) -> bool:
        """Return whether the benchmark gives all or nothing, and luck may have decided which."""
        return self.benchmark.start is None and self.low <= self.benchmark.share <= self.high


@dataclass(frozen=True)
class Rank:
    """A rank is a bot's place among the students' bots, with the best and the worst that luck could explain."""

    rank: int
    best: int
    worst: int


@dataclass(frozen=True)
class Marks:
    """The marks are a bot's points, with their 95% interval from `low` to `high` and the evidence for them.

    Identical bots have their games counted together, so that they get the same points.
    """

    points: float
    low: float
    high: float
    base: float
    results: dict[str, BenchmarkResult]
    """The results are keyed by the staff bot's name. A staff bot that this bot never met has no result."""
    rank: Rank
    rank_bonus: float
    rank_is_within_luck: bool
    """This is true if another rank that luck could explain has a different bonus."""
    games: int
    forfeits: int
    """`games` and `forfeits` count only this bot's own games, without those of identical bots."""
    identical_bots: tuple[str, ...]
    """These are the names of the other students' bots that are the same program."""
    performance: Performance
    is_imprecise: bool = False
    repeated_against: tuple[str, ...] = ()
    """The bot only repeated the same games against these bots, and its points depend on those games."""

    @property
    def never_finished(self) -> bool:
        """Return whether the program forfeited all its games. It then gets no points, not even the base."""
        return self.performance.never_finished


def points_for(performance: Performance, grading: Grading) -> float:
    """Return the points that a performance earns. A staff bot that it never met gives none."""
    if performance.never_finished:
        return 0.0
    points = grading.base + _rank_bonus(grading, performance.rank)
    for staff_bot, benchmark in grading.beat.items():
        if staff_bot in performance.shares and benchmark.start is None:
            points += benchmark.points_at(performance.shares[staff_bot])
        elif staff_bot in performance.shares:
            points += points_at_share(benchmark, performance.shares_without_luck[staff_bot])
    return points


class MarkCalculator:
    """A mark calculator reads all the games once, and can then give the marks of any student's bot."""

    def __init__(self, store: StoreReader, grading: Grading, students: Sequence[StoredBot], rank_by: str) -> None:
        self._grading = grading
        self._two_seats = store.settings.seats == (2,)
        self._bots = {bot.name: bot for bot in students if not bot.excluded}
        # This maps each version to a key for its program. Identical bots have the same key.
        self._programs = program_keys(store, self._bots.values())
        self._names_by_program: dict[str, list[str]] = defaultdict(list)
        for bot in self._bots.values():
            self._names_by_program[self._programs[bot.version]].append(bot.name)
        self._staff_versions = {name: store.bot(name).version for name in grading.beat}
        self._records = HeadToHeadRecords(
            self._programs, self._staff_versions.values(), not store.settings.luck_left_in
        )
        self.games = Counter[str]()
        self.forfeits = Counter[str]()
        self.forfeit_log = ForfeitLog(self._programs, store.workers_by_table())
        for game in store.games():
            self._records.add([game])
            self.forfeit_log.add(game)
            self.games.update(game.bots)
            self.forfeits.update(game.bots[fault.player] for fault in game.faults)
        self.standings = Standings(store, by=rank_by)
        self._ranks = self._rank_programs()

    def marks(self, name: str) -> Marks:
        """Return the marks of the student's bot with this name."""
        grading = self._grading
        program = self._programs[self._bots[name].version]
        records = {
            staff_bot: self._records.record_for(program, version) for staff_bot, version in self._staff_versions.items()
        }
        results: dict[str, BenchmarkResult] = {}
        partial_parts: list[BenchmarkEstimate] = []
        estimates = {staff_bot: record.estimate_without_luck() for staff_bot, record in records.items() if record.games}
        repeated_against = self._repeated_opponents(program)
        for staff_bot, record in records.items():
            if not record.games:
                continue
            benchmark = grading.beat[staff_bot]
            is_repeated = staff_bot in repeated_against  # The true share may then be anything.
            if benchmark.start is None:
                result = _all_or_nothing_result(benchmark, record)
                results[staff_bot] = replace(result, low=0.0, high=1.0) if is_repeated else result
            else:
                part = benchmark, replace(estimates[staff_bot], error=1.0) if is_repeated else estimates[staff_bot]
                partial_parts.append(part)
                results[staff_bot] = _partial_credit_result(part, record)
        rank = self._ranks[program]
        partial_credit = estimate_credit(partial_parts, independent=self._two_seats)

        # Partial credit has its own interval. For each other part, list the points that it might have given.
        possible_bonuses = [_rank_bonus(grading, possible_rank) for possible_rank in range(rank.best, rank.worst + 1)]
        possible_points = [possible_bonuses]
        for staff_bot in records.keys() - results.keys():  # The bot never met these staff bots.
            possible_points.append([0.0, grading.beat[staff_bot].points])
        for result in results.values():
            if result.benchmark.start is None:
                possible_points.append([0.0, result.benchmark.points] if result.is_within_luck else [result.points])

        same_program = self._names_by_program[program]
        performance = Performance(
            shares={staff_bot: result.ahead / result.games for staff_bot, result in results.items()},
            shares_without_luck={staff_bot: estimate.mean for staff_bot, estimate in estimates.items()},
            rank=rank.rank,
            ranked_by=self.standings.by,
            never_finished=self._never_finished(program),
        )
        marks = Marks(
            points=points_for(performance, grading),
            low=grading.base + partial_credit.low + sum(map(min, possible_points)),
            high=grading.base + partial_credit.high + sum(map(max, possible_points)),
            base=grading.base,
            results=results,
            rank=rank,
            rank_bonus=_rank_bonus(grading, rank.rank),
            rank_is_within_luck=len(set(possible_bonuses)) > 1,
            games=self.games[name],
            forfeits=self.forfeits[name],
            identical_bots=tuple(other for other in same_program if other != name),
            performance=performance,
            is_imprecise=grading.within is not None and not is_precise(partial_parts, grading.within),
            repeated_against=tuple(name for name in repeated_against if grading.rank_bonus or name in grading.beat),
        )
        return _without_points(marks) if marks.never_finished else marks

    def _repeated_opponents(self, program: str) -> list[str]:
        """Return the names of the bots against which the program only repeated the same games."""
        standings = self.standings
        own_versions = {self._bots[name].version for name in self._names_by_program[program]}
        opponents = set().union(*map(standings.repeat_finder.repeated_opponents, own_versions)) - own_versions
        named = zip(standings.outcomes.names, standings.versions, strict=True)
        return [name for name, version in named if version in opponents]

    def _never_finished(self, program: str) -> bool:
        names = self._names_by_program[program]
        return 0 < sum(self.games[name] for name in names) == sum(self.forfeits[name] for name in names)

    def _rank_programs(self) -> dict[str, Rank]:
        """Return the rank of each program. Those that never finished a game come after all the others."""
        finished = [program for program in self._names_by_program if not self._never_finished(program)]
        unfinished = [program for program in self._names_by_program if self._never_finished(program)]
        bots_ahead = sum(len(self._names_by_program[program]) for program in finished)
        return self._rank_group(finished, 0) | self._rank_group(unfinished, bots_ahead)

    def _rank_group(self, programs: Sequence[str], bots_ahead: int) -> dict[str, Rank]:
        """Rank programs among themselves. Identical bots share the rank that their mean score or rating earns."""
        if not programs:
            return {}
        standings = self.standings
        group_names = {name for program in programs for name in self._names_by_program[program]}
        rows = {row["bot"]: row for row in standings.rows() if row["bot"] in group_names}
        order = {name: position for position, name in enumerate(rows)}
        indexes = np.array([standings.outcomes.names.index(name) for name in rows], dtype=int)
        within_group = standings.scores.separation.restrict_to(indexes)
        column = "score" if standings.by == BY_SCORE else "rating"

        def sort_key(program: str) -> tuple[float, int]:
            names = self._names_by_program[program]
            return -fmean(rows[name][column] or 0 for name in names), min(order[name] for name in names)

        ranks = {}
        rank = bots_ahead + 1
        for program in sorted(programs, key=sort_key):
            names = self._names_by_program[program]
            range_ends = [bots_ahead + end for name in names for end in within_group.rank_range(order[name])]
            ranks[program] = Rank(rank, min(rank, *range_ends), max(rank, *range_ends))
            rank += len(names)
        return ranks


def _rank_bonus(grading: Grading, rank: int) -> float:
    return sum(points for first, last, points in grading.rank_bonus if first <= rank <= last)


def _all_or_nothing_result(benchmark: Benchmark, record: HeadToHeadRecord) -> BenchmarkResult:
    share = record.ahead / record.games
    return BenchmarkResult(
        benchmark, benchmark.points_at(share), record.ahead, record.games, share, *record.wilson_interval()
    )


def _partial_credit_result(part: BenchmarkEstimate, record: HeadToHeadRecord) -> BenchmarkResult:
    benchmark, estimate = part
    share = clamp_score(estimate.mean)
    return BenchmarkResult(
        benchmark, benchmark_points(part), record.ahead, record.games, share, *share_interval(estimate)
    )


def _without_points(marks: Marks) -> Marks:
    results = {staff_bot: replace(result, points=0.0) for staff_bot, result in marks.results.items()}
    return replace(
        marks,
        points=0,
        low=0,
        high=0,
        base=0,
        results=results,
        rank_bonus=0,
        rank_is_within_luck=False,
        is_imprecise=False,
        repeated_against=(),
    )
