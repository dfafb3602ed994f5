"""Test in seeded simulations which head-to-head results are marked as significant."""

import numpy as np
import pytest

from arena.results.ratings.bands import Band
from arena.results.ratings.head_to_head import HeadToHeadTest
from bench.calibration import SimulatedLeague, outcomes_of
from bench.head_to_head import leagues, marked_maps, marked_when_stopped, marks


@pytest.mark.parametrize(
    "league",
    [
        SimulatedLeague([0.0] * 9, 4, 200),
        SimulatedLeague([0.0] * 8, 2, 224, form=0.8),
        SimulatedLeague([0.0] * 6, 4, 400, form=0.5),
        SimulatedLeague([0.0] * 70, 8, 40),
    ],
    ids=["plain", "one table a pair, of varying form", "varying form", "bands"],
)
def test_identical_bots_are_almost_never_marked(league):
    assert marked_maps(league, 100) <= 0.04


@pytest.mark.slow
def test_the_threshold_allows_for_stopping_at_the_first_mark():
    assert marked_when_stopped(60) <= 0.04 < marked_when_stopped(60, stops_early=False)


def test_a_real_difference_is_marked_and_nothing_else():
    [outcomes] = leagues(SimulatedLeague([1.0, 0.0, 0.0, 0.0], 2, 600), 1)
    assert np.argwhere(marks(outcomes)).tolist() == [[0, 1], [0, 2], [0, 3], [1, 0], [2, 0], [3, 0]]


def test_a_real_difference_is_marked_in_bands():
    [outcomes] = leagues(SimulatedLeague([2.0, *[0.0] * 69], 8, 400), 1)
    assert marks(outcomes)[0].all() and not marks(outcomes)[1:, 1:].any()  # The first band holds the strong bot.


@pytest.mark.parametrize(("games", "clear"), [(3, False), (60, True)])
def test_a_game_against_many_of_a_band_or_in_many_seats_is_one_game(games, clear):
    names, places = list("abcdefgh"), list(range(1, 9))
    in_band = outcomes_of(names, [(game, game, names, places) for game in range(games)])
    assert HeadToHeadTest(in_band).test_bands([Band(1, names[:1]), Band(2, names[1:])]).significant[0, 1] == clear
    in_seats = outcomes_of(["a", "b"], [(game, game, list("aaaabbbb"), places) for game in range(games)])
    assert HeadToHeadTest(in_seats).test_pairs().significant[0, 1] == clear
