"""Measure whether the intervals of grades are right under `within`, and how many games they take.

Usage: python -m bench.grades [PART...]
"""

from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np

from arena.league.grading import DEFAULT_MAX_GAMES, Benchmark
from arena.league.schedule.tables import Table
from arena.results.ratings.credit import estimate_credit
from arena.results.ratings.head_to_head_records import HeadToHeadRecords
from arena.results.store.records import StoredGame
from arena.tournament.matchmakers.fixed_plan import FixedPlan
from arena.tournament.matchmakers.until_precise import PrecisionGoal, UntilPrecise
from bench.measuring import print_figure, run_parts

DEFAULT_BENCHMARK = Benchmark(12, 0.65, 0.30)


@dataclass(frozen=True)
class Student:
    shares: tuple[float, ...]
    """These are the student's true shares of wins, one against each staff bot."""
    benchmarks: tuple[Benchmark, ...] = (DEFAULT_BENCHMARK,)
    within: float = 0.5
    gain: float = 3.5
    """Taking luck out divides the variance by this number."""
    form: float = 0.0
    """At each table, the student's share is this much higher or lower."""
    max_games: int = DEFAULT_MAX_GAMES


@dataclass(frozen=True)
class _Played:
    table: Table
    stored: list[StoredGame]

    def games(self) -> list[StoredGame]:
        return self.stored


def _play(table: Table, share: float, student: Student, rng) -> _Played:
    share += student.form * rng.choice([-1, 1])
    spread = 1 / max(student.gain - 1, 1e-9)
    chances = rng.beta(share * spread, (1 - share) * spread, table.games)
    wins = (rng.random(table.games) < chances).tolist()
    games = [
        StoredGame(game, table.first_game, list(table.bots), [], [2 - won, 1 + won], [], [luck, -luck])
        for game, won, luck in zip(table.game_ids, wins, (chances - share).tolist(), strict=True)
    ]
    return _Played(table, games)


def grade_once(student: Student, rng) -> tuple[bool, float, int]:
    """Grade a simulated student with the real matchmaker.

    Return whether the interval contains the true grade, the length of its longer side, and the number of games.
    """
    benchmarks = {str(number): benchmark for number, benchmark in enumerate(student.benchmarks)}
    goal = PrecisionGoal(student.within, student.max_games, benchmarks, {"student": "program"}, with_luck=True)
    matchmaker = UntilPrecise(FixedPlan([], 0), goal, 1, lambda tables: None)
    records = HeadToHeadRecords(goal.programs, benchmarks)
    while not matchmaker.finished:
        table = matchmaker.next_table()
        played = _play(table, student.shares[int(table.bots[1])], student, rng)
        matchmaker.accept(played)
        records.add(played.stored)
    credit = estimate_credit(
        [
            (benchmark, records.record_for("program", staff_bot).estimate_without_luck())
            for staff_bot, benchmark in benchmarks.items()
        ]
    )
    truth = sum(benchmark.points_at(share) for benchmark, share in zip(student.benchmarks, student.shares, strict=True))
    return credit.low - 1e-9 <= truth <= credit.high + 1e-9, credit.margin, matchmaker.progress().done


def coverage(_: Path, trials: int = 1000) -> None:
    three = (Benchmark(4, 0.7, 0.5), Benchmark(4, 0.6, 0.4), Benchmark(4, 0.5, 0.3))
    students = {
        f"a share of {share:.0%}": Student((share,)) for share in (0.2, 0.3, 0.31, 0.33, 0.5, 0.62, 0.64, 0.65, 0.8)
    }
    students |= {
        "50%, with no luck measured": Student((0.5,), gain=1),
        "50%, and 10 points better or worse by table": Student((0.5,), form=0.1),
        "62%, and 30 points better or worse by table": Student((0.62,), form=0.3, within=1),
        "62%, stopped at 500 games": Student((0.62,), max_games=500),
        "three staff bots, each just above its `from`": Student((0.51, 0.41, 0.31), three),
    }
    for name, student in students.items():
        rng = np.random.default_rng(0)
        contains_truth, _, games = zip(*(grade_once(student, rng) for _ in range(trials)), strict=True)
        print_figure(name, f"{np.mean(contains_truth):.1%} right, in a median of {median(games):,.0f} games")


PARTS = {part.__name__: part for part in (coverage,)}

if __name__ == "__main__":
    run_parts(PARTS)
