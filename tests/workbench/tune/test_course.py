"""The optimiser, on scores that are made up and as noisy as real ones."""

from random import Random

import pytest

from arena.workbench.tune import pacing
from arena.workbench.tune.journal import Trial
from arena.workbench.tune.parameters import read_parameters
from arena.workbench.tune.trial_values import Course


def best_of(params, score, groups=1, trials=400):
    course, rng = Course(read_parameters(params), groups, 1, []), Random(1)
    for number in range(trials):
        values, games = course.values_for(number), 2 * pacing.rotations_of(number, 2)
        assert all(low <= values[name] <= high for name, (_, low, high) in params.items())
        noisy = rng.gauss(score(group=course.group_of(number), **values), 0.3 / games**0.5)
        course.add(Trial(values, games, noisy, [], 0, 0))
    return course.best()


def test_it_finds_the_top_whatever_the_scales_and_the_opponents():
    def score(group, tiny, huge, whole):
        distances = (tiny - 7e-4) / 1e-3, (huge + 3000) / 1e4, (whole - 6) / 8
        return 0.4 + 0.4 * group - 0.6 * sum(each**2 for each in distances)

    best = best_of({"tiny": (2e-4, 0, 1e-3), "huge": (-9000.0, -10_000, 0), "whole": (1, 0, 8)}, score, groups=2)
    assert score(0, **best) == pytest.approx(0.4, abs=0.01)


def test_it_flips_a_switch_and_goes_to_the_end_of_a_range():
    best = best_of({"on": (0, 0, 1), "x": (0.1, 0, 1)}, lambda group, on, x: 0.3 + 0.05 * on + 0.2 * x)
    assert best == {"on": 1, "x": pytest.approx(1, abs=0.1)}


def test_it_stops_short_of_values_that_always_lose():
    assert 0.45 < best_of({"x": (0.1, 0, 1)}, lambda group, x: 0.3 + 0.4 * x if x < 0.7 else 0)["x"] < 0.7


def test_values_rest_only_on_trials_that_must_have_finished():
    parameters = read_parameters({"x": (0.5, 0, 1)})
    trials = [Trial({"x": Random(number).random()}, 8, number % 3 / 2, [], 0, 0) for number in range(200)]
    for number in 20, 100, 200:
        known = pacing.known_before(number)
        earliest, latest, too_early = (
            Course(parameters, 1, 1, trials[:count]).values_for(number) for count in (known, number, known - 1)
        )
        assert earliest == latest != too_early is None
