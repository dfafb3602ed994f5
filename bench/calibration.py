"""Seeded simulations of how often verdicts, intervals and rank ranges are right. The tests run them smaller.

A player's performance in a game is its bot's strength, plus its form at that table, plus chance of variance 1. Part of
that chance is measured as luck.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, median

import numpy as np

from arena.league.schedule.planner import plan_tables
from arena.results.ratings.outcomes import Outcomes
from arena.results.ratings.scores import score
from arena.results.ratings.sequential import Sample, SequentialTest
from arena.results.ratings.tally import outcomes_in, tally_of
from arena.results.store.records import StoredGame
from arena.workbench.compare.api import DEFAULT_MAX_GAMES

MEASURED = {2: 0.95, 4: 0.55, 8: 0.25}
"""By table size: the share of chance that gives about the gain that real games show."""

_NORMAL = NormalDist()
_GRID = np.linspace(-8, 8, 4001)
_BELOW = np.array([_NORMAL.cdf(x) for x in _GRID])


def simulate(levels, measured: float, rng):
    """The places and the luck, from each game's and player's strength with form."""
    seen = levels + rng.normal(0, measured**0.5, levels.shape)
    performances = seen + rng.normal(0, (1 - measured) ** 0.5, levels.shape)
    places = 1 + (performances[:, None] > performances[:, :, None]).sum(axis=2)
    return places, expected_results(seen, 1 - measured) - expected_results(levels, 1)


def expected_results(levels, variance: float):
    ahead = np.interp((levels[:, :, None] - levels[:, None]) / (2 * variance) ** 0.5, _GRID, _BELOW)
    return (ahead.sum(axis=2) - 0.5) / (levels.shape[1] - 1)


def comparisons(true_score: float, seats: int, raw: bool, trials: int) -> tuple[Counter[str], float]:
    """How often each verdict is given, and the median number of games."""
    rng, half = np.random.RandomState(0), seats // 2
    levels = np.tile([_NORMAL.inv_cdf(true_score) * 2**0.5] * half + [0.0] * half, (100 * seats, 1))
    verdicts, lengths = Counter[str](), []

    def rotations():
        while True:
            places, luck = simulate(levels, 0 if raw else MEASURED[seats], rng)
            scores = (places[:, :half, None] < places[:, None, half:]).mean(axis=(1, 2))
            yield from (scores - luck[:, :half].sum(axis=1) * (seats - 1) / half**2).reshape(-1, seats).tolist()

    supply = rotations()
    for _ in range(trials):
        test = SequentialTest([sample := Sample()])
        while sample.games < DEFAULT_MAX_GAMES and test.verdict == "undecided":
            sample.add(next(supply))
        verdicts[test.verdict] += 1
        lengths.append(sample.games)
    return verdicts, median(lengths)


def outcomes_of(names: Sequence[str], games) -> Outcomes:
    """Each game is its id, its table, its bots, their places and perhaps their luck."""
    tally = tally_of(
        StoredGame(game, table, bots, bots, places, [], *luck) for game, table, bots, places, *luck in games
    )
    return outcomes_in([tally], {name: name for name in names})


@dataclass(frozen=True)
class Simulated:
    strengths: Sequence[float]
    seats: int
    games_per_bot: int
    form: float = 0.0
    staff: int = 0
    """If there are any, the first bots are a gauntlet's staff."""


@dataclass(frozen=True)
class Coverage:
    intervals: float
    """The share of them that hold their bot's true score."""
    leagues: float
    """The share in which every range holds its bot's true rank, or all the ranks that equal bots share."""
    width: float
    """Of a range, on average."""


def coverage(league: Simulated, trials: int, raw: bool = False) -> Coverage:
    rng, strengths = np.random.RandomState(0), np.array(league.strengths)
    names = [f"bot{number:03}" for number in range(len(strengths))]
    staff, others = names[: league.staff], names[league.staff :]
    tables = plan_tables(others, [league.seats], league.games_per_bot, [], 1, staff)
    seated = [(table.first_game, [table.bots[bot] for bot in lineup]) for table in tables for lineup in table.lineups()]
    bots = np.array([[names.index(name) for name in players] for _, players in seated])
    at_table = np.unique([table for table, _ in seated], return_inverse=True)[1]
    true_scores = expected_results(strengths[None], 1 + league.form**2)[0]
    true_ranks = [(1 + (strengths > own).sum(), (strengths >= own).sum()) for own in strengths]
    held = right = width = 0
    for _ in range(trials):
        levels = strengths[bots] + rng.normal(0, league.form, (len(tables), len(names)))[at_table[:, None], bots]
        places, luck = simulate(levels, 0 if raw else MEASURED[league.seats], rng)
        played = zip(seated, places.tolist(), luck.tolist(), strict=True)
        games = [(game, table, players, *rest) for game, ((table, players), *rest) in enumerate(played)]
        scores = score(outcomes_of(names, games), gauntlet=bool(staff))
        intervals = [scores.interval(bot) for bot in range(len(names))]
        ranges = [scores.separation.rank_range(bot) for bot in range(len(names))]
        held += sum(low <= true <= high for (low, high), true in zip(intervals, true_scores, strict=True))
        right += all(
            low <= first and last <= high for (low, high), (first, last) in zip(ranges, true_ranks, strict=True)
        )
        width += sum(high - low + 1 for low, high in ranges)
    return Coverage(held / trials / len(names), right / trials, width / trials / len(names))


GRADED = [0.1 * step for step in range(8)]
LEAGUES = {
    "2 identical bots": Simulated([0.0] * 2, 2, 200),
    "2 bots, one far better": Simulated([0.0, 2.5], 2, 24),
    "5 identical bots": Simulated([0.0] * 5, 4, 200),
    "30 identical bots": Simulated([0.0] * 30, 8, 100),
    "8 identical bots, whose form varies by table": Simulated([0.0] * 8, 4, 1000, form=0.3),
    "8 graded bots": Simulated(GRADED, 4, 1000),
    "8 graded bots, whose form varies by table": Simulated(GRADED, 2, 1000, form=0.3),
    "a gauntlet of 2 staff and 20 identical bots": Simulated([-0.8, 0.3, *[0.0] * 20], 2, 128, staff=2),
    "a gauntlet of 2 staff and 20 graded bots": Simulated([-0.8, 0.3, *np.linspace(-2, 1.5, 20)], 2, 512, staff=2),
}


def main() -> None:
    for seats, true_score in [
        (2, 0.5),
        (2, 0.52),
        (2, 0.55),
        (2, 0.6),
        (4, 0.5),
        (4, 0.55),
        (8, 0.5),
        (8, 0.55),
        (8, 0.845),
    ]:
        for raw in (False, True):
            verdicts, games = comparisons(true_score, seats, raw, 2000)
            shares = ", ".join(f"{verdict} {times / 20:.1f}%" for verdict, times in verdicts.most_common())
            print(f"{seats} seats, {true_score:.1%}{', raw' * raw}: {shares}; median {games:,.0f} games", flush=True)
    for name, league in LEAGUES.items():
        for raw in (False, True):
            found = coverage(league, 500, raw)
            print(
                f"{name}, {league.seats} seats, {league.games_per_bot} games a bot{', raw' * raw}: intervals right "
                f"{found.intervals:.1%}; all ranges right {found.leagues:.1%}; mean width {found.width:.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
