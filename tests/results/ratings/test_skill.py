"""Test arena's TrueSkill update against the `trueskill` package, and what taking luck out does to it."""

from math import isfinite, sqrt
from random import Random

import numpy as np
import pytest
import trueskill

from arena.results.ratings.skill import PRIOR, rate, teammate_skills
from bench.calibration import outcomes_of, simulate
from bench.ranking import ratings_in, share_of_games

LIBRARY = trueskill.TrueSkill(tau=0)


def rate_with_library(skills, places):
    teams = [(LIBRARY.create_rating(mean, sqrt(variance)),) for mean, variance in skills]
    return [figure for (rating,) in LIBRARY.rate(teams, places) for figure in (rating.mu, rating.sigma)]


def means_and_sigmas(skills):
    return [figure for mean, variance in skills for figure in (mean, sqrt(variance))]


@pytest.mark.parametrize("seats", range(2, 9))
def test_the_update_matches_the_trueskill_package(seats):
    rng = Random(seats)
    for _ in range(50):
        skills = [(rng.uniform(15, 35), rng.uniform(0.2, 8.4) ** 2) for _ in range(seats)]
        places = rng.sample(range(1, seats + 1), seats)
        assert means_and_sigmas(rate(skills, places)) == pytest.approx(rate_with_library(skills, places), abs=1e-4)


def test_a_tie_nearly_matches_the_package_but_ignores_list_position():
    skills, places = [(30, 4), (20, 9), (25, 1), (22, 16)], [1, 3, 2, 3]
    assert means_and_sigmas(rate(skills[:2], [1, 1])) == pytest.approx(rate_with_library(skills[:2], [1, 1]), abs=1e-4)
    assert means_and_sigmas(rate(skills, places)) == pytest.approx(rate_with_library(skills, places), abs=0.1)
    assert rate(skills[::-1], places[::-1])[::-1] == rate(skills, places)
    assert len({rate([PRIOR] * 5, [1, 3, 3, 2, 3])[index] for index in (1, 2, 4)}) == 1


@pytest.mark.parametrize("places", [[1, 2, 3], [1, 1, 3], [3, 1, 1]])
@pytest.mark.parametrize("gap", [100, 160, 1000, 100_000])
def test_a_huge_upset_gives_finite_ratings(places, gap):
    after = rate([(-gap, 0.5), (gap, 0.5), (0, 0.5)], places)
    assert all(isfinite(figure) for figure in means_and_sigmas(after))
    assert after[0][0] > -gap or places[0] == 3


@pytest.mark.parametrize("seats", range(2, 9))
def test_luck_moves_a_rating_as_a_teammate_of_known_skill_does_in_the_package(seats):
    # Two teammates share the variance of one player's performance, and only equal performances are a draw.
    library = trueskill.TrueSkill(tau=0, beta=trueskill.BETA / sqrt(2), draw_probability=0.001)

    def means_after_equal_performances(skills, teammates):
        teams = [
            (library.create_rating(mean, sqrt(variance)), library.create_rating(teammate, 1e-4))
            for (mean, variance), teammate in zip(skills, teammates, strict=True)
        ]
        return np.array([player.mu for player, _ in library.rate(teams, [1] * seats, min_delta=1e-9)])

    rng = Random(seats)
    for _ in range(20):
        skills = [(rng.uniform(22, 28), rng.uniform(0.2, 8.4) ** 2) for _ in range(seats)]
        places, luck = rng.sample(range(1, seats + 1), seats), [rng.uniform(-0.5, 0.5) for _ in range(seats)]
        alone = means_after_equal_performances(skills, [0] * seats)
        expected = np.reshape(rate_with_library(skills, places), (seats, 2))
        expected[:, 0] += means_after_equal_performances(skills, teammate_skills(luck)) - alone
        assert means_and_sigmas(rate(skills, places, luck)) == pytest.approx(expected.ravel(), abs=1e-3)


def test_a_lucky_win_earns_less_than_an_unlucky_one():
    lucky, plain, unlucky = (rate([PRIOR] * 2, [1, 2], [luck, -luck])[0][0] for luck in (0.4, 0, -0.4))
    assert lucky < plain < unlucky


@pytest.mark.parametrize("lead", [0, 5, 15])
def test_luck_that_averages_zero_moves_no_rating_on_average_however_it_is_tied_to_the_places(lead):
    """This bot is a little lucky in the nine games that it wins, and very unlucky in the one that it forfeits."""
    skills = [(25 + lead, 1.0), (25, 0.3)]
    games = [([1, 2], [0.05, -0.05])] * 9 + [([2, 1], [-0.45, 0.45])]
    with_luck_taken_out = np.mean([rate(skills, places, luck) for places, luck in games], axis=0)
    assert with_luck_taken_out == pytest.approx(np.mean([rate(skills, places) for places, _ in games], axis=0))


def test_taking_luck_out_needs_far_fewer_games_for_the_same_order():
    rng, strengths = np.random.RandomState(0), np.array([0.0, 0.3, 0.6])
    bots = np.tile([[0, 1], [1, 2], [2, 0]], (60, 1))
    leagues = []
    for _ in range(60):
        places, luck = simulate(strengths[bots], 0.95, rng)
        games = zip(bots.astype(str).tolist(), places.tolist(), luck.tolist(), strict=True)
        leagues.append(outcomes_of("012", [(number, number, *game) for number, game in enumerate(games)]))
    plain = [ratings_in(league.with_luck_left_in()) for league in leagues]
    assert share_of_games([*map(ratings_in, leagues)], plain, strengths) < 0.55
