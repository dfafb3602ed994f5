"""Test that the figures for a bot's luck and play are possible, and agree with the standings."""

from itertools import combinations

import numpy as np
import pytest

import arena
from arena.results.ratings.scores import compute_scores
from arena.workbench.explain.luck_and_play import LuckAndPlay
from bench.calibration import outcomes_of, simulate
from tests.support import row_of, run


def test_the_interval_agrees_with_the_standings_although_the_opponents_differ_greatly():
    rng, strengths = np.random.RandomState(0), np.array([-3, -2, 0, 2, 3])
    games = []
    for table, pair in enumerate(combinations(range(5), 2)):
        places, luck = simulate(np.tile(strengths[list(pair)], (60, 1)), 0.95, rng)
        for game_places, game_luck in zip(places.tolist(), luck.tolist(), strict=True):
            games.append((len(games), table, [*map(str, pair)], game_places, game_luck))
    outcomes = outcomes_of("01234", games)
    for bot in range(5):
        split = LuckAndPlay(outcomes).split_result(str(bot))
        assert split["play_interval"] == pytest.approx(compute_scores(outcomes).interval(bot), abs=0.005)


def test_explain_gives_the_score_of_a_round_robin(tmp_path):
    results = run(tmp_path, "builtin:heuristic", "builtin:greedy", "builtin:random", games_per_bot=40, luck="auto")
    row, split = row_of(results, "greedy"), arena.explain(results, "greedy", max_games=2).results
    assert split["play"] == pytest.approx(row["score"], abs=5e-4)
    assert np.ptp(split["play_interval"]) == pytest.approx(np.ptp(row["score_interval"]), rel=0.05)


def test_an_unlucky_bot_that_always_wins_scores_no_more_than_everything():
    games = [(game, game, ["a", "b"], [1, 2], [-0.01, 0.01]) for game in range(200)]
    split = LuckAndPlay(outcomes_of("ab", games)).split_result("a")
    assert (split["result"], split["play"], split["luck"]) == (1, 1, 0)
    assert 0.97 < split["play_interval"][0] < split["play_interval"][1] == 1
