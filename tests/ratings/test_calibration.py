"""The error bars are honest: seeded simulations, which `python -m bench.calibration` runs at full size."""

import pytest

from arena.ratings.separation import separate
from arena.ratings.sequential import SequentialTest
from bench.calibration import GRADED, comparisons, outcomes_of, rank_ranges
from tests.support import run


def test_equal_bots_are_seldom_called_better_or_worse():
    verdicts, _ = comparisons(0.5, 400)
    assert verdicts["better"] + verdicts["worse"] <= 0.05 * 400
    assert verdicts["equal"] > 0.8 * 400


@pytest.mark.parametrize(("edge", "verdict"), [(0.55, "better"), (0.45, "worse")])
def test_a_55_percent_edge_is_found(edge, verdict):
    assert comparisons(edge, 300)[0][verdict] >= 0.9 * 300


def test_a_short_streak_proves_nothing():
    test = SequentialTest()
    for _ in range(5):
        test.add(1.0)
    assert test.verdict == "undecided"
    games = [(number, 1, ["a", "b"], [1, 2]) for number in range(1, 5)]
    assert separate(outcomes_of(["a", "b"], games)).rank_range(0) == (1, 2)


@pytest.mark.parametrize(
    "setting",
    [([0.0] * 5, 4, 60, 0.0), ([0.0] * 6, 2, 300, 0.4), (GRADED, 4, 140, 0.0)],
    ids=["copies", "form", "graded"],
)
def test_rank_ranges_hold_the_true_ranks(setting):
    assert rank_ranges(*setting, trials=200)[0] >= 0.93  # 95%, less the error of 200 trials.


def test_clear_gaps_give_single_ranks():
    assert rank_ranges([0, 1, 2, 3], 2, 600, 0.0, trials=5) == (1.0, 1.0)


def test_bots_that_no_games_connect_are_not_told_apart():
    games = [(n, n, ["a", "b"] if n % 2 else ["c", "d"], [1, 2]) for n in range(1, 200)]
    separation = separate(outcomes_of("abcde", games))
    assert [separation.rank_range(bot) for bot in range(5)] == [(1, 4), (2, 5), (1, 4), (2, 5), (1, 5)]


def test_real_copies_are_indistinguishable_and_greedy_is_clear_of_random(tmp_path):
    rows = run(tmp_path, *["builtin:greedy"] * 3, "builtin:random", rules={}, games_per_bot=150).standings()
    assert [row["rank_range"] for row in rows] == [[1, 3]] * 3 + [[4, 4]]
    assert [row["clear_of_next"] for row in rows] == [False, False, True, None]
    assert rows[-1]["bot"] == "random"
