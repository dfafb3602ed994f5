"""Test the ladder's scores and its matchmaker, on simulated games."""

from statistics import mean

import numpy as np
import pytest

from arena.league.schedule.tables import number_tables
from arena.results.ratings.even_scores import compute_even_scores
from arena.results.ratings.scores import compute_scores
from arena.tournament.matchmakers.ladder import plan_round
from bench.matchmaking import Simulation, World, intervals_right, newcomer, one_by_one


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


def test_a_newcomer_among_40_is_settled_from_under_half_a_round_robin():
    measurements = newcomer(World.of(40, spread=0.5, rivalry=0.2, sizes=(2,), seed=1), cap=600)
    assert measurements["games to settle the newcomer"] < measurements["the same in a round robin"] / 2
    assert measurements["intervals right"] >= 0.9
    assert measurements["ladders in the right order"]


@pytest.mark.parametrize(("spread", "rivalry", "sizes"), [(0.0, 0.0, (2,)), (0.5, 0.4, (2,)), (0.5, 0.4, (2, 4))])
def test_intervals_keep_their_coverage(spread, rivalry, sizes):
    measurements = [one_by_one(World.of(5, spread, rivalry, sizes, seed), cap=500) for seed in range(12)]
    assert mean(trial["intervals right"] for trial in measurements) >= 0.94
    assert mean(trial["ladders in the right order"] for trial in measurements) >= 0.9


def test_a_newcomer_plays_at_once_and_a_settled_version_only_as_an_opponent():
    world = World.of(6, spread=0.0, rivalry=0.0, sizes=(2,), seed=0)
    world.strengths[:] = [-3, -1.5, 0, 0, 1.5, 3]
    simulation, names = Simulation(world, cap=3000, margin=0.001), list("012345")
    simulation.play(5)
    first_round = plan_round(names, simulation.settlement(6), simulation.games + 1)
    assert {table.bots for table in first_round} == {(name, "5") for name in names[:5]}
    settlement = simulation.play(6)
    met = settlement.shared_games[2]
    assert settlement.status_of(2, 3) == "cap"
    assert settlement.status_of(0, 1) == "apart"
    assert met[2, 5] >= 3000 / 5 > 3 * met[0, 5]


def test_copies_are_settled_as_equal_before_the_cap():
    settlement = Simulation(World.of(2, 0.0, 0.0, (2,), seed=0), margin=0.1).play(2)
    assert settlement.status_of(0, 1) == "equal"
    assert settlement.even_games.max() < 1000
