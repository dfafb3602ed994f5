"""Simulate how often the head-to-head map marks a result as more than luck.

All simulations are seeded. The tests run the same code with fewer trials.
"""

from dataclasses import replace

import numpy as np

from arena.league.schedule.planner import plan_tables
from arena.results.ratings.bands import MAX_BOTS_IN_GRID, rank_bands
from arena.results.ratings.head_to_head import HeadToHeadTest
from arena.results.ratings.outcomes import Block, Outcomes
from bench.calibration import SimulatedLeague, outcomes_of, simulate

IDENTICAL = {
    "2 bots": SimulatedLeague([0.0] * 2, 2, 200),
    "9 bots": SimulatedLeague([0.0] * 9, 4, 200),
    "30 bots": SimulatedLeague([0.0] * 30, 8, 200),
    "8 bots whose form varies by table, one table a pair": SimulatedLeague([0.0] * 8, 2, 224, form=0.5),
    "8 bots whose form varies by table": SimulatedLeague([0.0] * 8, 4, 1000, form=0.5),
    "2 bots whose form varies by table": SimulatedLeague([0.0] * 2, 2, 200, form=0.5),
    "a gauntlet of 2 staff and 20 bots": SimulatedLeague([0.0] * 22, 2, 128, staff=2),
    "100 bots, in bands": SimulatedLeague([0.0] * 100, 8, 200),
    "100 bots whose form varies by table, in bands": SimulatedLeague([0.0] * 100, 8, 200, form=0.5),
}


def leagues(league: SimulatedLeague, trials: int):
    rng, strengths = np.random.RandomState(0), np.array(league.strengths)
    names = [f"bot{number:03}" for number in range(len(strengths))]
    tables = plan_tables(names[league.staff :], [league.seats], league.games_per_bot, [], 1, names[: league.staff])
    seated = [(table.first_game, [table.bots[bot] for bot in lineup]) for table in tables for lineup in table.lineups()]
    schedule = outcomes_of(names, [(game, *seating, [1] * league.seats) for game, seating in enumerate(seated)])
    [block] = schedule.blocks
    at_table = np.unique(block.tables, return_inverse=True)[1]
    for _ in range(trials):
        form = rng.normal(0, league.form, (len(tables), len(names)))[at_table[:, None], block.bots]
        places, _ = simulate(strengths[block.bots] + form, 0, rng)
        yield replace(schedule, blocks=[replace(block, places=places)])


def marks(outcomes: Outcomes):
    """Return the marked cells of the map, as the site draws it. With many bots, a cell is a band of ranks."""
    if len(outcomes.names) <= MAX_BOTS_IN_GRID:
        return HeadToHeadTest(outcomes).test_pairs().significant
    shared, ahead = outcomes.pairwise_totals()
    ranked = [outcomes.names[bot] for bot in np.argsort(-ahead.sum(axis=1) / shared.sum(axis=1))]
    return HeadToHeadTest(outcomes).test_bands(rank_bands(ranked)).significant


def marked_maps(league: SimulatedLeague, trials: int) -> float:
    """Return the share of leagues whose map has any mark."""
    return float(np.mean([marks(outcomes).any() for outcomes in leagues(league, trials)]))


def marked_when_stopped(trials: int, stops_early: bool = True) -> float:
    """Return the share of leagues of two identical bots that get a mark, if the map is checked after every table."""

    def is_ever_marked(outcomes: Outcomes) -> bool:
        [block] = outcomes.blocks
        arrays = block.ids, block.tables, block.bots, block.places, block.forfeits, block.luck, block.luck_measured
        ends = np.flatnonzero(np.diff(block.tables, append=-1)) + 1
        so_far = (replace(outcomes, blocks=[Block(*(array[:end] for array in arrays))]) for end in ends)
        return any(HeadToHeadTest(part, stops_early=stops_early).test_pairs().significant.any() for part in so_far)

    return float(np.mean([*map(is_ever_marked, leagues(SimulatedLeague([0.0] * 2, 2, 960), trials))]))


def main() -> None:
    for name, league in IDENTICAL.items():
        print(f"Identical: {name}, {league.seats} seats: {marked_maps(league, 500):.1%} of maps marked", flush=True)
    print(f"Identical: 2 bots, stopped at the first mark: {marked_when_stopped(500):.1%}")
    for games in (32, 64, 128, 256):
        league = SimulatedLeague([0.74, *[0.0] * 8], 2, 8 * games)
        share = np.mean([marks(outcomes)[0, 1:].mean() for outcomes in leagues(league, 100)])
        print(f"A true 70% among 9 bots, {games} games a pair: marked {share:.0%} of the time")


if __name__ == "__main__":
    main()
