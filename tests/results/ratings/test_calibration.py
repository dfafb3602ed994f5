"""Test in seeded simulations that intervals hold the true value as often as promised.

`python -m bench.calibration` runs the same simulations at full size.
"""

import pytest

from arena.results.ratings.scores import compute_scores
from arena.results.ratings.verdicts import Sample, SequentialTest
from bench.calibration import GRADED, SimulatedLeague, comparisons, coverage, measurements, outcomes_of
from tests.support import run


@pytest.mark.parametrize(("seats", "raw", "trials"), [(2, True, 40), (2, False, 100), (4, False, 100), (8, False, 100)])
def test_equal_bots_are_seldom_called_better_or_worse(seats, raw, trials):
    verdicts, _ = comparisons(0.5, seats, raw, trials)
    assert verdicts["better"] + verdicts["worse"] <= 0.05 * trials
    assert verdicts["equal"] > 0.8 * trials


@pytest.mark.parametrize(("edge", "verdict"), [(0.55, "better"), (0.45, "worse")])
def test_a_55_percent_edge_is_found(edge, verdict):
    assert comparisons(edge, 2, True, 100)[0][verdict] >= 0.9 * 100


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("scores", [[0.5], [0.97], [0.97, 0.6]])
@pytest.mark.parametrize("stop", [{"games": 12}, {"games": 200}, {"within": 0.07}])
def test_a_measured_score_and_its_elo_lie_in_their_intervals(scores, stop, raw):
    right, elo_right, _ = measurements(scores, raw, 150, **stop)
    assert min(right, elo_right) >= 0.93


def test_a_large_table_needs_fewer_games():
    assert comparisons(0.55, 8, True, 100)[1] < comparisons(0.55, 2, True, 100)[1] / 3


def test_a_short_streak_proves_nothing():
    sample = Sample()
    test = SequentialTest([sample])
    sample.add([1.0] * 8)
    assert test.verdict == "undecided"
    games = [(number, 1, ["a", "b"], [1, 2]) for number in range(1, 5)]
    assert compute_scores(outcomes_of(["a", "b"], games)).separation.rank_range(0) == (1, 2)


@pytest.mark.parametrize(
    "league",
    [
        SimulatedLeague([0.0] * 5, 4, 60),
        SimulatedLeague([0.0] * 6, 2, 300, form=0.4),
        SimulatedLeague(GRADED, 4, 140),
        SimulatedLeague([-0.8, 0.3, -2, -1, 0, 0, 1.5], 2, 64, staff=2),
    ],
    ids=["copies", "form", "graded", "gauntlet"],
)
def test_intervals_and_rank_ranges_hold_the_truth(league):
    measured = coverage(league, trials=200)
    assert measured.intervals >= 0.94  # This is 95%, minus the sampling error of 200 trials.
    assert measured.leagues >= 0.93


def test_clear_gaps_give_single_ranks():
    assert coverage(SimulatedLeague([0, 1, 2, 3], 2, 600), trials=5).width == 1


def test_bots_that_no_games_connect_are_not_told_apart():
    games = [(n, n, ["a", "b"] if n % 2 else ["c", "d"], [1, 2]) for n in range(1, 200)]
    separation = compute_scores(outcomes_of("abcde", games)).separation
    assert separation.rank_range(4) == (1, 5)
    assert not any(separation.is_clearly_above(upper, lower) for upper in (0, 1) for lower in (2, 3))


@pytest.mark.slow
def test_real_copies_are_indistinguishable_and_greedy_clearly_beats_random(tmp_path):
    rows = run(
        tmp_path, *["builtin:greedy"] * 3, "builtin:random", rules={}, games_per_bot=150, luck="auto"
    ).standings()
    assert [row["rank_range"] for row in rows] == [[1, 3]] * 3 + [[4, 4]]
    assert [row["clear_of_next"] for row in rows] == [False, False, True, None]
    assert rows[-1]["bot"] == "random"
