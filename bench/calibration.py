"""Seeded simulations of how often the comparison and the rank ranges are right. The tests run them smaller."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from statistics import median

from arena.comparing.compare import DEFAULT_MAX_GAMES
from arena.ratings.outcomes import Outcomes
from arena.ratings.separation import separate
from arena.ratings.sequential import SequentialTest
from arena.ratings.tally import outcomes_in, tally_of
from arena.schedule.planner import plan_tables
from arena.store.records import StoredGame


def coin_flips(edge: float, rng: Random) -> float:
    """A rotation at two seats, where the first player has the advantage that it has in the real game."""
    return ((rng.random() < edge + 0.03) + (rng.random() < edge - 0.03)) / 2


def comparisons(edge: float, trials: int, seed: int = 0) -> tuple[Counter[str], float]:
    """How often each verdict is given, and the median number of games."""
    rng, verdicts, lengths = Random(seed), Counter[str](), []
    for _ in range(trials):
        test, games = SequentialTest(), 0
        while games < DEFAULT_MAX_GAMES and test.verdict == "undecided":
            test.add(coin_flips(edge, rng))
            games += 2
        verdicts[test.verdict] += 1
        lengths.append(games)
    return verdicts, median(lengths)


def outcomes_of(names: Sequence[str], games: Sequence[tuple[int, int, list[str], list[int]]]) -> Outcomes:
    """Each game is its id, its table, its bots and their places."""
    tally = tally_of(StoredGame(game_id, table, bots, bots, places, []) for game_id, table, bots, places in games)
    return outcomes_in([tally], {name: name for name in names})


def rank_ranges(
    strengths: Sequence[float], seats: int, games: int, table_effect: float, trials: int, seed: int = 0
) -> tuple[float, float]:
    """The share of leagues in which every range holds its bot's true rank, and the ranges' mean width.

    A bot's performance is its strength, plus its form at that table, plus luck of standard deviation 1. Equal bots
    must each have all of their shared ranks in range.
    """
    rng, names = Random(seed), [f"bot{number:03}" for number in range(len(strengths))]
    strength = dict(zip(names, strengths, strict=True))
    tables = [(table, table.lineups()) for table in plan_tables(names, [seats], games)]
    truth = [(1 + sum(s > own for s in strengths), sum(s >= own for s in strengths)) for own in strengths]
    covered = width = 0
    for _ in range(trials):
        played = []
        for table, lineups in tables:
            form = [strength[name] + rng.gauss(0, table_effect) for name in table.bots]
            for game_id, lineup in enumerate(lineups, table.first_game):
                scores = [form[bot] + rng.gauss(0, 1) for bot in lineup]
                places = [1 + sum(other > own for other in scores) for own in scores]
                played.append((game_id, table.first_game, [table.bots[bot] for bot in lineup], places))
        separation = separate(outcomes_of(names, played))
        ranges = [separation.rank_range(bot) for bot in range(len(names))]
        covered += all(low <= first and last <= high for (low, high), (first, last) in zip(ranges, truth, strict=True))
        width += sum(high - low + 1 for low, high in ranges)
    return covered / trials, width / trials / len(names)


GRADED = [0.1 * step for step in range(8)]
LEAGUES = {
    "2 identical bots, 2 seats": ([0.0] * 2, 2, 200, 0.0),
    "5 identical bots, 4 seats": ([0.0] * 5, 4, 200, 0.0),
    "8 identical bots, 4 seats, form varies by table": ([0.0] * 8, 4, 1000, 0.3),
    "30 identical bots, 8 seats": ([0.0] * 30, 8, 100, 0.0),
    "8 graded bots, 4 seats": (GRADED, 4, 1000, 0.0),
    "8 graded bots, 2 seats, form varies by table": (GRADED, 2, 1000, 0.3),
}


def main() -> None:
    for edge in (0.5, 0.52, 0.55, 0.6):
        verdicts, games = comparisons(edge, 2000)
        shares = ", ".join(f"{verdict} {times / 20:.1f}%" for verdict, times in verdicts.most_common())
        print(f"true score {edge:.0%}: {shares}; median {games:,.0f} games")
    for name, setting in LEAGUES.items():
        coverage, width = rank_ranges(*setting, trials=1000)
        print(f"{name}, {setting[2]} games a bot: all ranges right in {coverage:.1%}; mean width {width:.1f}")


if __name__ == "__main__":
    main()
