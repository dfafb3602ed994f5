"""Test the search for pairs whose results their strengths do not explain, on simulated round robins."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from arena.results.ratings.outcomes import Block, Outcomes
from arena.results.ratings.surprises import find_surprises, totals_without_luck


def round_robin(rng, bots, games, style=0.0, thrown=()):
    """Return the shared games and the games led. Each pair's chance is off by up to `style`, either way."""
    strengths = rng.normal(0, 0.4, bots)
    chances = 1 / (1 + np.exp(strengths - strengths[:, None])) + rng.uniform(-style, style, (bots, bots))
    for winner, loser in thrown:
        chances[winner, loser] = 1
    upper = np.triu(np.ones((bots, bots)), 1)
    ahead = rng.binomial(games, chances.clip(0, 1)) * upper
    return games * (upper + upper.T), ahead + (games * upper - ahead).T


def pairs_found(shared, ahead):
    return [(found.winner, found.loser) for found in find_surprises(shared, ahead, range(len(shared)))]


@pytest.mark.parametrize(("bots", "games", "style"), [(3, 100, 0), (6, 4, 0), (6, 40, 0), (20, 10, 0), (8, 5000, 0.06)])
def test_luck_and_small_differences_of_style_are_hardly_ever_a_surprise(bots, games, style):
    rng = np.random.default_rng(1)
    assert sum(bool(pairs_found(*round_robin(rng, bots, games, style))) for _ in range(100)) <= 1


@pytest.mark.parametrize(
    ("bots", "games", "thrown"), [(5, 100, [(0, 1)]), (8, 60, [(0, 1)]), (10, 80, [(0, 1), (2, 3)])]
)
def test_thrown_games_are_found_and_no_other_pair_is_blamed(bots, games, thrown):
    rng = np.random.default_rng(2)
    found = [sorted(pairs_found(*round_robin(rng, bots, games, thrown=thrown))) for _ in range(100)]
    assert found.count(thrown) >= 85
    assert sum(not set(pairs) <= set(thrown) for pairs in found) <= 3


def test_a_bot_that_always_loses_and_a_pair_that_nothing_else_predicts_are_no_surprise():
    shared, ahead = round_robin(np.random.default_rng(3), 5, 200)
    ahead[4], ahead[:4, 4] = 0, 200
    assert pairs_found(shared, ahead) == []
    assert pairs_found(np.array([[0, 500.0], [500, 0]]), np.array([[0, 500.0], [0, 0]])) == []


def outcomes_with_luck(rng, first_pairs_chance):
    """Return a round robin of six equal bots, in which the cards decide most of each game."""
    bots = np.repeat(list(combinations(range(6), 2)), 40, axis=0)
    true_chances = np.where((bots == (0, 1)).all(axis=1), first_pairs_chance, 0.5)
    chances = rng.beta(true_chances / 2, (1 - true_chances) / 2)
    wins = rng.random(len(bots)) < chances
    luck = np.outer(chances - true_chances, [1, -1])
    ids, places = np.arange(len(bots)), np.column_stack([2 - wins, 1 + wins])
    block = Block(ids, ids, bots, places, np.zeros(bots.shape, bool), luck, np.ones(len(bots), bool))
    return Outcomes(list("abcdef"), [block], {}, Counter())


def test_taking_luck_out_finds_a_bot_that_only_plays_badly_and_raises_no_false_alarm():
    rng = np.random.default_rng(4)
    thrown = [outcomes_with_luck(rng, 0.88) for _ in range(100)]
    assert sum(pairs_found(*totals_without_luck(outcomes)) == [(0, 1)] for outcomes in thrown) >= 90
    assert sum(pairs_found(*outcomes.pairwise_totals()) == [(0, 1)] for outcomes in thrown) < 75
    assert not any(pairs_found(*totals_without_luck(outcomes_with_luck(rng, 0.5))) for _ in range(100))
