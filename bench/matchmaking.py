"""Simulate the ladder: how many games it needs compared with a round robin, and how often its intervals are right.

The matchmaker and the scores are the real ones, and the games come from bench.calibration. With `rivalry`, each bot
also has a random advantage against each other bot, so that beating a bot says less about beating those below it. All
simulations are seeded, and the tests run them with fewer trials.
"""

import argparse
from dataclasses import dataclass, field
from statistics import mean

import numpy as np

from arena.league.schedule.tables import Table
from arena.results.ratings.even_scores import compute_even_scores
from arena.results.ratings.outcomes import Block, Outcomes
from arena.results.ratings.scores import compute_scores
from arena.results.ratings.settlement import Settlement, count_shared_games
from arena.tournament.matchmakers.ladder_rounds import even_tables, plan_round
from bench.calibration import MEASURED_LUCK_SHARE, expected_results, simulate

_TABLES_FOR_THE_TRUTH = 20_000


@dataclass
class World:
    strengths: np.ndarray
    edges: np.ndarray
    sizes: tuple[int, ...]
    rng: np.random.RandomState

    @classmethod
    def of(cls, versions: int, spread: float, rivalry: float, sizes: tuple[int, ...], seed: int) -> "World":
        rng = np.random.RandomState(seed)
        edges = np.triu(rng.normal(0, rivalry, (versions, versions)), 1)
        return cls(rng.normal(0, spread, versions), edges - edges.T, sizes, rng)

    def levels(self, bots):
        edges = self.edges[bots[:, :, None], bots[:, None]].sum(axis=2)
        return self.strengths[bots] + edges / (bots.shape[1] - 1)

    def true_scores(self, versions: int):
        """Return the true scores of the first `versions` versions. They are exact at two seats, and sampled at more."""
        by_size = []
        for seats in self.sizes:
            if seats == 2:
                bots = np.argwhere(np.triu(np.ones((versions, versions)), 1))
            else:
                bots = self.rng.rand(_TABLES_FOR_THE_TRUTH * versions // seats, versions).argsort(axis=1)[:, :seats]
            results = expected_results(self.levels(bots), 1)
            by_size.append(np.bincount(bots.ravel(), results.ravel()) / np.bincount(bots.ravel()))
        return np.mean(by_size, axis=0)


@dataclass
class Simulation:
    world: World
    margin: float = 0.02
    cap: int = 5000
    round_robin: bool = False
    slow_versions: tuple[int, ...] = ()
    """These versions take a hundred times as long as the others."""
    tables: list[Table] = field(default_factory=list)
    columns: dict[int, list] = field(default_factory=dict)

    @property
    def games(self) -> int:
        return self.tables[-1].game_ids.stop - 1 if self.tables else 0

    def outcomes(self, versions: int) -> Outcomes:
        blocks = [Block(*map(np.concatenate, zip(*parts, strict=True))) for parts in self.columns.values()]
        return Outcomes(list(map(str, range(versions))), blocks, {}, {})

    def settlement(self, versions: int) -> Settlement:
        outcomes = self.outcomes(versions)
        met = count_shared_games(outcomes.names, self.world.sizes, self.tables)
        return Settlement(compute_even_scores(outcomes), met, self.margin, self.cap)

    def play(self, versions: int, until_settled: int | None = None) -> Settlement:
        """Play with the first `versions` versions until all are settled, or until version `until_settled` is."""
        while True:
            settlement = self.settlement(versions)
            open_pairs = settlement.unsettled if until_settled is None else settlement.unsettled[until_settled]
            if not open_pairs.any():
                return settlement
            self.add(self.next_even_round(settlement) if self.round_robin else self.next_round(settlement))

    def next_even_round(self, settlement: Settlement) -> list[Table]:
        """Return a small step of a round robin, so that it stops as early as it can, like the ladder."""
        names = [*map(str, range(len(settlement.scores.values)))]
        least_met = min(games.min() / (seats - 1) for seats, games in settlement.shared_games.items())
        games_per_bot = min(self.cap, 1.25 * least_met * (len(names) - 1) + 32)
        return even_tables(games_per_bot, names, settlement.shared_games, self.games + 1)

    def next_round(self, settlement: Settlement) -> list[Table]:
        versions = range(len(settlement.scores.values))
        seconds = np.where(np.isin(versions, self.slow_versions), 1.0, 0.01)
        names = [*map(str, versions)]
        return plan_round(names, settlement, self.games + 1, seconds, min_games=dict.fromkeys(reversed(names), 1))

    def add(self, tables: list[Table]) -> None:
        assert tables, "a pair is open, and nothing is planned"
        self.tables += tables
        for seats in self.world.sizes:
            if tables_of_size := [table for table in tables if len(table.bots) == seats]:
                lengths = [table.games for table in tables_of_size]
                bots = np.repeat([[*map(int, table.bots)] for table in tables_of_size], lengths, axis=0)
                ids = np.concatenate([table.game_ids for table in tables_of_size])
                places, luck = simulate(self.world.levels(bots), MEASURED_LUCK_SHARE[seats], self.world.rng)
                table_ids = np.repeat([table.first_game for table in tables_of_size], lengths)
                forfeits = np.zeros(bots.shape, bool)
                measured = np.ones(len(bots), bool)
                self.columns.setdefault(seats, []).append((ids, table_ids, bots, places, forfeits, luck, measured))


def intervals_right(scores, truth) -> float:
    return float((np.abs(scores.values - truth) <= scores.margins).mean())


def order_is_right(settlement: Settlement, truth) -> bool:
    """Return whether every pair that the ladder separates is in its true order."""
    separation = settlement.scores.separation
    return bool(((truth[:, None] - truth)[separation.gaps > separation.sampling_margin] > 1e-9).all())


def newcomer(world: World, **options) -> dict[str, float]:
    """Simulate a ladder that the last version joins after the others are settled."""
    versions = len(world.strengths)
    ladder, fresh = Simulation(world, **options), Simulation(world, round_robin=True, **options)
    ladder.play(versions - 1)
    before = ladder.games
    ladder.play(versions, until_settled=versions - 1)
    games_for_newcomer = ladder.games - before
    settlement, truth = ladder.play(versions), world.true_scores(versions)
    fresh.play(versions, until_settled=versions - 1)
    round_robin = fresh.games
    fresh.play(versions)
    return {
        "games to settle the newcomer": games_for_newcomer,
        "the same in a round robin": round_robin,
        "games to settle all": ladder.games,
        "all in a round robin": fresh.games,
        "intervals right": intervals_right(settlement.scores, truth),
        "the newcomer's right": abs(settlement.scores.values[-1] - truth[-1]) <= settlement.scores.margins[-1],
        "a league's formula on the same games": intervals_right(compute_scores(ladder.outcomes(versions)), truth),
        "ladders in the right order": order_is_right(settlement, truth),
    }


def one_by_one(world: World, **options) -> dict[str, float]:
    """Simulate a ladder that each version joins after those before it are settled."""
    versions, ladder = len(world.strengths), Simulation(world, **options)
    for present in range(max(world.sizes), versions + 1):
        settlement = ladder.play(present)
    truth = world.true_scores(versions)
    return {
        "games to settle all": ladder.games,
        "intervals right": intervals_right(settlement.scores, truth),
        "a league's formula on the same games": intervals_right(compute_scores(ladder.outcomes(versions)), truth),
        "ladders in the right order": order_is_right(settlement, truth),
    }


def close_versions(world: World, **options) -> dict[str, float]:
    """Simulate two close versions, and three benchmarks that they beat about 87, 95 and 99 times in 100."""
    world.strengths[:] = [-3.3, -2.3, -1.6, 0, 0.2]
    ladder, even = Simulation(world, **options), Simulation(world, round_robin=True, **options)
    ladder.play(4)
    settlement, truth = ladder.play(5), world.true_scores(5)
    even.play(5)
    return {
        "games to settle all": ladder.games,
        "all in a round robin": even.games,
        "games that the two share": sum(games[3, 4] for games in settlement.shared_games.values()) / ladder.games,
        "intervals right": intervals_right(settlement.scores, truth),
        "ladders in the right order": order_is_right(settlement, truth),
    }


def one_slow_version(world: World, **options) -> dict[str, float]:
    return one_by_one(world, slow_versions=(0,), **options)


SCENARIOS = [
    # The columns are: scenario, versions, spread of their strengths, rivalry, table sizes, and trials.
    (close_versions, 5, 0.0, 0.0, (2,), 200),
    (close_versions, 5, 0.0, 0.0, (4,), 100),
    (one_by_one, 8, 0.5, 0.4, (2,), 100),
    (one_by_one, 8, 0.5, 0.4, (4,), 50),
    (one_by_one, 5, 0.0, 0.0, (2,), 150),
    (one_by_one, 2, 0.0, 0.0, (2,), 1500),
    (one_slow_version, 8, 0.5, 0.4, (2,), 50),
    (one_slow_version, 8, 0.5, 0.4, (4,), 25),
    (newcomer, 40, 0.5, 0.2, (2,), 10),
    (newcomer, 40, 1.5, 0.2, (2,), 5),
    (newcomer, 40, 0.5, 0.2, (2, 4), 3),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1.0, help="of the usual number of trials")
    share = parser.parse_args().share
    for scenario, versions, spread, rivalry, sizes, trials in SCENARIOS:
        worlds = (World.of(versions, spread, rivalry, sizes, seed) for seed in range(max(1, round(share * trials))))
        results = [*map(scenario, worlds)]
        print(f"{scenario.__name__}, {len(results)} times: {versions=}, {spread=}, {rivalry=}, {sizes=}")
        for key in results[0]:
            value = mean(float(trial[key]) for trial in results)
            print(f"  {key}: {value:.1%}" if value <= 1 else f"  {key}: {value:,.0f}", flush=True)


if __name__ == "__main__":
    main()
