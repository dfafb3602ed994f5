"""Test the ladder's scores and its matchmaker, on simulated games."""

from statistics import mean

import numpy as np
import pytest

from arena.league.schedule.tables import Table, number_tables
from arena.results.ratings.even_scores import compute_even_scores
from arena.results.ratings.scores import compute_scores
from arena.tournament.matchmakers.ladder_rounds import plan_round
from bench.matchmaking import Simulation, World, close_versions, intervals_right, newcomer, one_by_one


@pytest.mark.parametrize("seats", [2, 4])
def test_a_score_does_not_depend_on_whom_a_version_happened_to_meet(seats):
    """Three of six bots beat each other in a circle. The first two have met twenty times as often as the others."""
    world = World.of(6, spread=0.0, rivalry=0.0, sizes=(seats,), seed=0)
    world.edges[0, 1] = world.edges[1, 2] = world.edges[2, 0] = 0.8
    world.edges -= world.edges.T
    simulation = Simulation(world)
    sets = [tuple(map(str, np.flatnonzero(bits))) for bits in np.ndindex(*[2] * 6) if sum(bits) == seats]
    groups = [(bots, 8) for bots in sets for _ in range(600 if {"0", "1"} <= set(bots) else 30)]
    simulation.add(list(number_tables(groups, 1)))
    outcomes, truth = simulation.outcomes(6), world.true_scores(6)
    assert np.abs(compute_even_scores(outcomes).values - truth).max() < 0.02
    assert intervals_right(compute_even_scores(outcomes), truth) == 1
    assert np.abs(compute_scores(outcomes).values - truth).max() > 0.04


@pytest.mark.slow
def test_a_newcomer_among_40_is_settled_from_under_half_a_round_robin():
    measurements = newcomer(World.of(40, spread=0.5, rivalry=0.2, sizes=(2,), seed=1), cap=600)
    assert measurements["games to settle the newcomer"] < measurements["the same in a round robin"] / 2
    assert measurements["intervals right"] >= 0.9
    assert measurements["ladders in the right order"]


@pytest.mark.slow
@pytest.mark.parametrize(("spread", "rivalry", "sizes"), [(0.0, 0.0, (2,)), (0.5, 0.4, (2,)), (0.5, 0.4, (2, 4))])
def test_intervals_keep_their_coverage(spread, rivalry, sizes):
    measurements = [one_by_one(World.of(5, spread, rivalry, sizes, seed), cap=500) for seed in range(12)]
    assert mean(trial["intervals right"] for trial in measurements) >= 0.94
    assert mean(trial["ladders in the right order"] for trial in measurements) >= 0.9


def test_a_newcomer_plays_at_once_and_a_settled_version_only_as_an_opponent():
    world = World.of(6, spread=0.0, rivalry=0.0, sizes=(2,), seed=0)
    world.strengths[:] = [-3, -1.5, 0, 0, 1.5, 3]
    simulation = Simulation(world, cap=3000, margin=0.001)
    simulation.play(5)
    first_round = simulation.next_round(simulation.settlement(6))
    assert {table.bots for table in first_round} == {(name, "5") for name in "01234"}
    settlement = simulation.play(6)
    met = settlement.shared_games[2]
    assert settlement.status_of(2, 3) == "cap"
    assert settlement.status_of(0, 1) == "apart"
    assert met[2, 3] > 3000 / 5 > met[2, 5] > 3 * met[0, 5]
    assert met[2, 2] < 3000


def test_copies_are_settled_as_equal_before_the_cap():
    simulation = Simulation(World.of(2, 0.0, 0.0, (2,), seed=0), margin=0.1)
    assert simulation.play(2).status_of(0, 1) == "equal"
    assert simulation.games < 1000


@pytest.mark.slow
def test_games_go_to_two_close_versions_and_not_to_the_benchmarks_that_they_beat():
    trials = [close_versions(World.of(5, 0.0, 0.0, (2,), seed)) for seed in range(15)]
    averages = {key: mean(trial[key] for trial in trials) for key in trials[0]}
    assert averages["games that the two share"] > 0.25  # An even spread gives them a seventh.
    assert averages["games to settle all"] < 0.6 * averages["all in a round robin"]
    assert averages["intervals right"] >= 0.95


@pytest.mark.parametrize("seats", [2, 4])
def test_a_slow_version_gets_few_games_at_short_tables_and_biases_no_score(seats):
    world = World.of(8, spread=0.3, rivalry=0.4, sizes=(seats,), seed=0)
    simulation = Simulation(world, slow_versions=(0,))
    for _ in range(22):
        simulation.add(simulation.next_round(simulation.settlement(8)))
    settlement = simulation.settlement(8)
    games = settlement.shared_games[seats].diagonal()
    assert 0 < 2 * games[0] < np.median(games)
    assert {table.rotations for table in simulation.tables if "0" in table.bots} == {1}
    assert intervals_right(settlement.scores, world.true_scores(8)) == 1


@pytest.mark.parametrize("sizes", [(2,), (4,), (2, 4)])
@pytest.mark.parametrize("cap", [1, 12, 200])
def test_a_ladder_of_copies_comes_to_rest_near_its_cap(sizes, cap):
    simulation = Simulation(World.of(5, 0.0, 0.0, sizes, seed=0), cap=cap, margin=0.001)
    settlement = simulation.play(5)
    for seats, games in settlement.shared_games.items():
        assert games.diagonal().mean() <= 1.25 * cap + 4 * seats


def test_a_large_field_is_not_planned_pair_by_pair_and_the_latest_version_plays_first():
    simulation = Simulation(World.of(200, 0.5, 0.0, (2,), seed=0))
    tables = simulation.next_round(simulation.settlement(200))
    assert "199" in tables[0].bots
    assert len({version for table in tables[:100] for version in table.bots}) == 200
    assert len(tables) <= 1100


def test_a_version_that_is_clearly_last_still_gets_the_games_that_it_must_have():
    world = World.of(3, 0.0, 0.0, (2,), seed=0)
    world.strengths[:] = [-9, 0, 9]
    simulation = Simulation(world)
    settlement = simulation.play(3)
    wanted = int(settlement.shared_games[2][0, 0]) + 10
    tables = plan_round("012", settlement, simulation.games + 1, np.full(3, 0.01), min_games={"0": wanted})
    assert [("0" in table.bots, table.games) for table in tables] == [(True, 2)] * 5


def test_tables_under_way_are_not_planned_again():
    simulation = Simulation(World.of(2, 0.0, 0.0, (2,), seed=0), cap=20)
    settlement, seconds = simulation.settlement(2), np.full(2, 0.01)
    tables = plan_round("01", settlement, 100, seconds, under_way=[Table(1, ("0", "1"), 7)])
    assert sum(table.games for table in tables) == 20 - 14
