"""Test how scores are computed from results and luck."""

import numpy as np
import pytest

from arena.referee.faults import Fault
from arena.results.ratings.luck import results_without_luck
from arena.results.ratings.scores import compute_scores
from arena.results.ratings.tally import build_outcomes, tally_games
from arena.results.store.records import StoredGame
from bench.calibration import outcomes_of, simulate


def duels(pairs, strengths, games, seed=0):
    """Return simulated two-seat games for each pair, with luck, in tables of 32 games."""
    rng = np.random.RandomState(seed)
    played = []
    for pair in pairs:
        places, luck = simulate(np.tile([strengths[name] for name in pair], (games, 1)), 0.95, rng)
        first = len(played)
        for index, (game_places, game_luck) in enumerate(zip(places.tolist(), luck.tolist(), strict=True)):
            played.append((first + index, first + index // 32, list(pair), game_places, game_luck))
    return played


def test_if_all_meet_equally_a_raw_score_is_the_mean_result_even_with_a_cycle_of_wins():
    wins = {"ab": 90, "bc": 80, "ca": 60}
    games = [
        (100 * table + game, table, list(pair), [1, 2] if game < won else [2, 1])
        for table, (pair, won) in enumerate(wins.items())
        for game in range(100)
    ]
    assert compute_scores(outcomes_of("abc", games)).values == pytest.approx([0.65, 0.45, 0.4], abs=1e-4)


def test_a_cycle_of_wins_widens_the_margins_only_if_pairs_have_met_unequally():
    def margin(tables):
        games = [
            (32 * table + game, table, list(pair), [1, 2]) for table, pair in enumerate(tables) for game in range(32)
        ]
        return compute_scores(outcomes_of("abc", games)).margins.max()

    assert margin(["ab", "bc", "ca"] * 4) < 0.02
    assert margin(["ab", "bc", "ca"] * 2 + ["ab"] * 6) > 0.2


def test_a_tie_counts_half_and_each_game_counts_once_whatever_its_size():
    games = [
        (1, 1, list("abc"), [1, 2, 2]),
        *((n, n, list(pair), [2, 1]) for n, pair in enumerate(["ab", "bc", "ac"], 2)),
    ]
    assert compute_scores(outcomes_of("abc", games)).values == pytest.approx([1 / 3, 1.25 / 3, 2.25 / 3], abs=1e-3)


def test_luck_narrows_an_interval_as_three_times_the_games_would():
    outcomes = outcomes_of("ab", duels(["ab"], {"a": 0.2, "b": 0}, 3200))
    assert compute_scores(outcomes).margins[0] < compute_scores(outcomes.with_luck_left_in()).margins[0] / 3**0.5


def test_what_is_taken_out_of_a_game_does_not_depend_on_its_own_result():
    games = duels(["ab"], {"a": 0, "b": 0}, 10)
    game, table, bots, _, luck = games[0]
    taken_out = []
    for first in ([1, 2], [2, 1]):
        outcomes = outcomes_of("ab", [(game, table, bots, first, luck), *games[1:]])
        taken_out.append(outcomes.blocks[0].results - results_without_luck(outcomes)[0])
    assert taken_out[0][0] == pytest.approx(taken_out[1][0])
    assert taken_out[0][0] != pytest.approx(0)
    assert taken_out[0][1] != pytest.approx(taken_out[1][1])


def test_a_bot_that_always_forfeits_gets_no_noise_from_its_luck_and_the_others_keep_their_gain():
    games = []
    for game, table, bots, places, luck in duels(["ab", "ac", "bc"], dict.fromkeys("abc", 0), 64):
        faults = [Fault(1, "crash", "", 100, 0)] if "c" in bots else []
        games.append(StoredGame(game, table, bots, bots, [1, 2] if faults else places, faults, luck))
    outcomes = build_outcomes([tally_games(games)], {name: name for name in "abc"})
    [block], [results] = outcomes.blocks, results_without_luck(outcomes)
    assert (results[64:] == [1, 0]).all()
    assert results[:64].var() < block.results[:64].var() / 2


def test_scores_stay_within_bounds_when_luck_takes_a_result_beyond_them():
    games = [(n, n, ["a", "b"], [1, 2], [-0.3, 0.3]) for n in range(6)]
    scores = compute_scores(outcomes_of("ab", games))
    assert scores.values == pytest.approx([1, 0], abs=1e-3)
    assert scores.interval(0)[0] < 0.54  # Six wins in six games happen one time in 40 at 54%.


def test_in_a_gauntlet_staff_and_students_are_scored_against_the_same_field():
    strengths = {"s": 0.0, "a": 1.0, "b": 1.0, "c": 1.0, "d": 1.0}
    scores = compute_scores(outcomes_of("sabcd", duels(["sa", "sb", "sc", "sd"], strengths, 640)), gauntlet=True)
    for bot, true_score in enumerate([0.24, *[(0.76 + 1.5) / 4] * 4]):
        low, high = scores.interval(bot)
        assert true_score - 0.07 < low < true_score < high < true_score + 0.07
    assert [scores.separation.rank_range(bot) for bot in range(5)] == [(5, 5), *[(1, 4)] * 4]


def test_more_games_are_promised_only_where_they_would_help():
    def league(ahead):
        records = {"a": ahead, "b": 500}
        return outcomes_of(
            "sab",
            [
                (1000 * table + game, 1000 * table + game, [bot, "s"], [1, 2] if game < won else [2, 1])
                for table, (bot, won) in enumerate(records.items())
                for game in range(1000)
            ],
        )

    assert 3000 < compute_scores(league(525)).separation.extra_games_needed(1, 2, 1000) < 9000
    assert compute_scores(league(525), gauntlet=True).separation.extra_games_needed(1, 2, 1000) is None
    assert compute_scores(league(505)).separation.extra_games_needed(1, 2, 1000) is None  # Copies differ this much.
    assert 0 < compute_scores(league(560), gauntlet=True).separation.extra_games_needed(1, 2, 1000) < 2000
