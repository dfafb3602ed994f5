"""Test arena's TrueSkill update against the `trueskill` package."""

from math import isfinite, sqrt
from random import Random

import pytest
import trueskill

from arena.results.ratings.skill import PRIOR, rate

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
