"""What a bot's games earn it, before anything that concerns the person who sent it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from arena.league.grading import Benchmark, Grading
from arena.league.model import BY_SCORE
from arena.results.ratings.credit import Part, credit_for, is_precise, points_for, share_interval
from arena.results.ratings.shares import Record, Records
from arena.results.ratings.standings import Standings
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.submissions.twins import programs_of


@dataclass(frozen=True)
class Result:
    """Against one staff bot."""

    benchmark: Benchmark
    points: float
    ahead: int
    games: int
    share: float
    low: float
    high: float

    @property
    def is_close(self) -> bool:
        """Whether luck may have decided all or nothing."""
        return self.benchmark.start is None and self.low <= self.benchmark.share <= self.high


@dataclass(frozen=True)
class Rank:
    """Among the students' bots."""

    rank: int
    best: int
    worst: int


@dataclass(frozen=True)
class Marks:
    points: float
    low: float
    high: float
    base: float
    results: dict[str, Result]
    """By staff bot, for those that it met."""
    rank: Rank
    rank_bonus: float
    rank_is_close: bool
    games: int
    forfeits: int
    """Both of its own. The rest also counts its twins' games."""
    twins: tuple[str, ...]
    is_imprecise: bool = False
    never_finished: bool = False


class Marker:
    def __init__(self, store: StoreReader, grading: Grading, students: Sequence[StoredBot]) -> None:
        self._grading, self._two_seats = grading, store.settings.seats == (2,)
        self._bots = {bot.name: bot for bot in students if not bot.excluded}
        self._programs = programs_of(store, self._bots.values())
        self._twins: dict[str, list[str]] = defaultdict(list)
        for bot in self._bots.values():
            self._twins[self._programs[bot.version]].append(bot.name)
        self._rivals = {name: store.bot(name).version for name in grading.beat}
        self._records = Records(self._programs, self._rivals.values(), not store.settings.luck_left_in)
        self.games, self.forfeits = Counter[str](), Counter[str]()
        for game in store.games():
            self._records.add([game])
            self.games.update(game.bots)
            self.forfeits.update(game.bots[fault.player] for fault in game.faults)
        self.standings = Standings(store)
        self._ranks = self._rank_programs()

    def marks(self, name: str) -> Marks:
        grading, program = self._grading, self._programs[self._bots[name].version]
        records = {rival: self._records.of(program, version) for rival, version in self._rivals.items()}
        met = {rival: record for rival, record in records.items() if record.games}
        partial = {
            rival: (grading.beat[rival], record.without_luck())
            for rival, record in met.items()
            if grading.beat[rival].start is not None
        }
        results = {
            rival: _partial(partial[rival], record)
            if rival in partial
            else _all_or_nothing(grading.beat[rival], record)
            for rival, record in met.items()
        }
        rank, credit = self._ranks[program], credit_for([*partial.values()], independent=self._two_seats)
        bonuses = [*map(self._bonus, range(rank.best, rank.worst + 1))]
        # What else each of the other parts might have been.
        others = [bonuses, *([0.0, grading.beat[rival].points] for rival in records.keys() - met.keys())]
        others += [
            [0.0, result.benchmark.points] if result.is_close else [result.points]
            for rival, result in results.items()
            if rival not in partial
        ]
        twins = self._twins[program]
        marks = Marks(
            points=grading.base + sum(result.points for result in results.values()) + self._bonus(rank.rank),
            low=grading.base + credit.low + sum(map(min, others)),
            high=grading.base + credit.high + sum(map(max, others)),
            base=grading.base,
            results=results,
            rank=rank,
            rank_bonus=self._bonus(rank.rank),
            rank_is_close=len(set(bonuses)) > 1,
            games=self.games[name],
            forfeits=self.forfeits[name],
            twins=tuple(twin for twin in twins if twin != name),
            is_imprecise=grading.within is not None and not is_precise([*partial.values()], grading.within),
        )
        games = sum(self.games[twin] for twin in twins)
        if games and games == sum(self.forfeits[twin] for twin in twins):
            return _without_points(marks)
        return marks

    def _rank_programs(self) -> dict[str, Rank]:
        """Twins share the place that their mean earns."""
        standings = self.standings
        rows = {row["bot"]: row for row in standings.rows() if row["bot"] in self._bots}
        order = {name: position for position, name in enumerate(rows)}
        index = np.array([standings.outcomes.names.index(name) for name in rows], dtype=int)
        among_students = standings.scores.separation.among(index)
        key = "score" if standings.by == BY_SCORE else "rating"

        def place(program: str) -> tuple[float, int]:
            names = self._twins[program]
            return -fmean(rows[name][key] or 0 for name in names), min(order[name] for name in names)

        ranks, rank = {}, 1
        for program in sorted(self._twins, key=place):
            ends = [end for name in self._twins[program] for end in among_students.rank_range(order[name])]
            ranks[program] = Rank(rank, min(rank, *ends), max(rank, *ends))
            rank += len(self._twins[program])
        return ranks

    def _bonus(self, rank: int) -> float:
        return sum(points for first, last, points in self._grading.rank_bonus if first <= rank <= last)


def _all_or_nothing(benchmark: Benchmark, record: Record) -> Result:
    share = record.ahead / record.games
    return Result(benchmark, benchmark.points_at(share), record.ahead, record.games, share, *record.raw_interval())


def _partial(part: Part, record: Record) -> Result:
    benchmark, estimate = part
    share = min(max(estimate.mean, 0.0), 1.0)
    return Result(benchmark, points_for(part), record.ahead, record.games, share, *share_interval(estimate))


def _without_points(marks: Marks) -> Marks:
    results = {rival: replace(result, points=0.0) for rival, result in marks.results.items()}
    return replace(
        marks, points=0, low=0, high=0, base=0, results=results, rank_bonus=0, rank_is_close=False, never_finished=True
    )
