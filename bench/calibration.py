"""Simulate how often verdicts, intervals and rank ranges are right. The tests run the same code with fewer trials.

A player's performance in a game is the sum of three parts: the bot's strength, its form at that table, and a random
part of variance 1. A share of the random part is measured as luck. All simulations are seeded.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import NormalDist, mean, median

import numpy as np

from arena.league.schedule.planner import plan_tables
from arena.results.ratings.elo import elo_gap_interval, elo_of
from arena.results.ratings.outcomes import Outcomes
from arena.results.ratings.scores import compute_scores
from arena.results.ratings.tally import build_outcomes, tally_games
from arena.results.ratings.verdicts import FixedSizeTest, Sample, SequentialTest
from arena.results.store.records import StoredGame
from arena.workbench.compare.options import DEFAULT_MAX_GAMES
from bench.measuring import print_figure, run_parts

MEASURED_LUCK_SHARE = {2: 0.95, 4: 0.55, 8: 0.25}
"""At each table size, this share of the random part is measured as luck. It gives about the gain of real games."""

_NORMAL = NormalDist()
_GRID = np.linspace(-8, 8, 4001)
_NORMAL_CDF = np.array([_NORMAL.cdf(x) for x in _GRID])


def simulate(levels, measured: float, rng):
    """Return the places and the luck. `levels` has each player's strength plus form, with a row for each game."""
    with_luck = levels + rng.normal(0, measured**0.5, levels.shape)
    performances = with_luck + rng.normal(0, (1 - measured) ** 0.5, levels.shape)
    places = 1 + (performances[:, None] > performances[:, :, None]).sum(axis=2)
    return places, expected_results(with_luck, 1 - measured) - expected_results(levels, 1)


def expected_results(levels, variance: float):
    ahead = np.interp((levels[:, :, None] - levels[:, None]) / (2 * variance) ** 0.5, _GRID, _NORMAL_CDF)
    return (ahead.sum(axis=2) - 0.5) / (levels.shape[1] - 1)


def comparisons(true_score: float, seats: int, raw: bool, trials: int) -> tuple[Counter[str], float]:
    """Return how often each verdict is given, and the median number of games."""
    rng, half = np.random.RandomState(0), seats // 2
    levels = np.tile([_NORMAL.inv_cdf(true_score) * 2**0.5] * half + [0.0] * half, (100 * seats, 1))
    counts, lengths = Counter[str](), []

    def rotations():
        while True:
            places, luck = simulate(levels, 0 if raw else MEASURED_LUCK_SHARE[seats], rng)
            scores = (places[:, :half, None] < places[:, None, half:]).mean(axis=(1, 2))
            yield from (scores - luck[:, :half].sum(axis=1) * (seats - 1) / half**2).reshape(-1, seats).tolist()

    supply = rotations()
    for _ in range(trials):
        test = SequentialTest([sample := Sample()])
        while sample.games < DEFAULT_MAX_GAMES and test.verdict == "undecided":
            sample.add(next(supply))
        counts[test.verdict] += 1
        lengths.append(sample.games)
    return counts, median(lengths)


def measurements(
    scores: Sequence[float], raw: bool, trials: int, games: int | None = None, within: float | None = None
) -> tuple[float, float, float]:
    """Return how often a comparison's interval is right, how often its Elo's is, and the median number of games.

    It plays at two seats, for so many `games` or until it is `within` that distance. `scores` holds the true score of
    NEW against OLD or, with a field, the true scores of NEW and then of OLD against one opponent.
    """
    rng = np.random.RandomState(0)

    def rotations(score: float):
        levels = np.tile([_NORMAL.inv_cdf(score) * 2**0.5, 0.0], (2000, 1))
        while True:
            places, luck = simulate(levels, 0 if raw else MEASURED_LUCK_SHARE[2], rng)
            yield from ((places[:, 0] == 1) - luck[:, 0]).reshape(-1, 2).tolist()

    favouring_new = [scores[0], *(1 - score for score in scores[1:])]
    true_score, true_elo = mean(favouring_new), sum(map(elo_of, favouring_new))
    supplies = [*map(rotations, favouring_new)]
    right, elo_right, lengths = 0, 0, []
    for _ in range(trials):
        test, played = FixedSizeTest(samples := [Sample() for _ in scores]), 0
        while played < games if games else test.radius > within:
            for sample, supply in zip(samples, supplies, strict=True):
                sample.add(next(supply))
                played += 2
        low, high = test.interval
        elo_low, elo_high = elo_of(low), elo_of(high)
        if len(samples) == 2:
            new_radius, old_radius = test.sample_radii()
            elo_low, elo_high = elo_gap_interval(samples[0].mean, new_radius, 1 - samples[1].mean, old_radius)
        right += low <= true_score <= high
        elo_right += (elo_low is None or elo_low <= true_elo) and (elo_high is None or true_elo <= elo_high)
        lengths.append(played)
    return right / trials, elo_right / trials, median(lengths)


def outcomes_of(names: Sequence[str], games) -> Outcomes:
    """Build outcomes from tuples of a game's id, its table, its bots, their places and, optionally, their luck."""
    tally = tally_games(
        StoredGame(game, table, bots, bots, places, [], *luck) for game, table, bots, places, *luck in games
    )
    return build_outcomes([tally], {name: name for name in names})


@dataclass(frozen=True)
class SimulatedLeague:
    strengths: Sequence[float]
    seats: int
    games_per_bot: int
    form: float = 0.0
    staff: int = 0
    """The first `staff` bots are the staff of a gauntlet. With 0, the league is a round robin."""


@dataclass(frozen=True)
class Coverage:
    intervals: float
    """This share of the intervals contain their bot's true score."""
    leagues: float
    """In this share of the leagues, every rank range contains its bot's true rank, or all the ranks that equal bots
    share.
    """
    width: float
    """This is the mean width of a rank range."""


def coverage(league: SimulatedLeague, trials: int, raw: bool = False) -> Coverage:
    rng, strengths = np.random.RandomState(0), np.array(league.strengths)
    names = [f"bot{number:03}" for number in range(len(strengths))]
    staff, others = names[: league.staff], names[league.staff :]
    tables = plan_tables(others, [league.seats], league.games_per_bot, [], 1, staff)
    seated = [(table.first_game, [table.bots[bot] for bot in lineup]) for table in tables for lineup in table.lineups()]
    bots = np.array([[names.index(name) for name in players] for _, players in seated])
    at_table = np.unique([table for table, _ in seated], return_inverse=True)[1]
    true_scores = expected_results(strengths[None], 1 + league.form**2)[0]
    true_ranks = [(1 + (strengths > strength).sum(), (strengths >= strength).sum()) for strength in strengths]
    intervals_right = leagues_right = width = 0
    for _ in range(trials):
        levels = strengths[bots] + rng.normal(0, league.form, (len(tables), len(names)))[at_table[:, None], bots]
        places, luck = simulate(levels, 0 if raw else MEASURED_LUCK_SHARE[league.seats], rng)
        played = zip(seated, places.tolist(), luck.tolist(), strict=True)
        games = []
        for game_id, ((table, players), game_places, game_luck) in enumerate(played):
            games.append((game_id, table, players, game_places, game_luck))
        scores = compute_scores(outcomes_of(names, games), gauntlet=bool(staff))
        intervals = [scores.interval(bot) for bot in range(len(names))]
        ranges = [scores.separation.rank_range(bot) for bot in range(len(names))]
        intervals_right += sum(low <= true <= high for (low, high), true in zip(intervals, true_scores, strict=True))
        leagues_right += all(
            low <= first and last <= high for (low, high), (first, last) in zip(ranges, true_ranks, strict=True)
        )
        width += sum(high - low + 1 for low, high in ranges)
    return Coverage(intervals_right / trials / len(names), leagues_right / trials, width / trials / len(names))


GRADED = [0.1 * step for step in range(8)]
LEAGUES = {
    "2 identical bots": SimulatedLeague([0.0] * 2, 2, 200),
    "2 bots, one far better": SimulatedLeague([0.0, 2.5], 2, 24),
    "5 identical bots": SimulatedLeague([0.0] * 5, 4, 200),
    "30 identical bots": SimulatedLeague([0.0] * 30, 8, 100),
    "8 identical bots, whose form varies by table": SimulatedLeague([0.0] * 8, 4, 1000, form=0.3),
    "8 graded bots": SimulatedLeague(GRADED, 4, 1000),
    "8 graded bots, whose form varies by table": SimulatedLeague(GRADED, 2, 1000, form=0.3),
    "a gauntlet of 2 staff and 20 identical bots": SimulatedLeague([-0.8, 0.3, *[0.0] * 20], 2, 128, staff=2),
    "a gauntlet of 2 staff and 20 graded bots": SimulatedLeague(
        [-0.8, 0.3, *np.linspace(-2, 1.5, 20)], 2, 512, staff=2
    ),
}


def verdicts(folder: Path) -> None:
    cases = [(2, 0.5), (2, 0.52), (2, 0.55), (2, 0.6), (4, 0.5), (4, 0.55), (8, 0.5), (8, 0.55), (8, 0.845)]
    for (seats, true_score), raw in product(cases, (False, True)):
        counts, games = comparisons(true_score, seats, raw, 2000)
        shares = ", ".join(f"{verdict} {times / 20:.1f}%" for verdict, times in counts.most_common())
        print_figure(f"{seats} seats, {true_score:.1%}{', raw' * raw}", f"{shares}; median {games:,.0f} games")


def measured_gaps(folder: Path) -> None:
    true_scores = [(0.5,), (0.6,), (0.9,), (0.99,), (0.55, 0.5), (0.97, 0.6), (0.99, 0.95)]
    stops = [{"games": 20}, {"games": 400}, {"within": 0.05}, {"within": 0.02}]
    for scores, stop, raw in product(true_scores, stops, (False, True)):
        right, elo_right, games = measurements(scores, raw, 1000, **stop)
        figures = f"score right {right:.1%}; Elo right {elo_right:.1%}; median {games:,.0f} games"
        print_figure(f"{scores}, {stop}{', raw' * raw}", figures)


def leagues(folder: Path) -> None:
    for (name, league), raw in product(LEAGUES.items(), (False, True)):
        result = coverage(league, 500, raw)
        print_figure(
            f"{name}, {league.seats} seats, {league.games_per_bot} games a bot{', raw' * raw} ",
            f"intervals right {result.intervals:.1%}; all ranges right {result.leagues:.1%}; mean width "
            f"{result.width:.1f}",
        )


if __name__ == "__main__":
    run_parts({part.__name__: part for part in (verdicts, measured_gaps, leagues)})
