"""Test the optimiser on synthetic scores that are as noisy as real ones."""

from random import Random

import pytest

from arena.workbench.tune import pacing
from arena.workbench.tune.journal import Trial
from arena.workbench.tune.parameters import parse_parameters
from arena.workbench.tune.value_planner import ValuePlanner


def find_best_values(params, score, groups=1, trials=400):
    planner, rng = ValuePlanner(parse_parameters(params), groups, 1, []), Random(1)
    for number in range(trials):
        values, games = planner.values_for(number), 2 * pacing.rotations_for_trial(number, 2)
        assert all(low <= values[name] <= high for name, (_, low, high) in params.items())
        noisy = rng.gauss(score(group=planner.group_of(number), **values), 0.3 / games**0.5)
        planner.add(Trial(values, games, noisy, [], 0, 0))
    return planner.best()


def test_it_finds_the_maximum_whatever_the_scales_and_the_opponents():
    def score(group, tiny, huge, whole):
        distances = (tiny - 7e-4) / 1e-3, (huge + 3000) / 1e4, (whole - 6) / 8
        return 0.4 + 0.4 * group - 0.6 * sum(distance**2 for distance in distances)

    best = find_best_values(
        {"tiny": (2e-4, 0, 1e-3), "huge": (-9000.0, -10_000, 0), "whole": (1, 0, 8)}, score, groups=2
    )
    assert score(0, **best) == pytest.approx(0.4, abs=0.01)


def test_it_flips_a_switch_and_goes_to_the_end_of_a_range():
    best = find_best_values({"on": (0, 0, 1), "x": (0.1, 0, 1)}, lambda group, on, x: 0.3 + 0.05 * on + 0.2 * x)
    assert best == {"on": 1, "x": pytest.approx(1, abs=0.1)}


def test_it_stops_short_of_values_that_always_lose():
    assert 0.45 < find_best_values({"x": (0.1, 0, 1)}, lambda group, x: 0.3 + 0.4 * x if x < 0.7 else 0)["x"] < 0.7


def test_values_depend_only_on_trials_that_must_have_finished():
    parameters = parse_parameters({"x": (0.5, 0, 1)})
    trials = [Trial({"x": Random(number).random()}, 8, number % 3 / 2, [], 0, 0) for number in range(200)]
    for number in 20, 100, 200:
        required_trials = pacing.trials_required_before(number)
        earliest, latest, too_early = (
            ValuePlanner(parameters, 1, 1, trials[:count]).values_for(number)
            for count in (required_trials, number, required_trials - 1)
        )
        assert too_early is None
        assert earliest == latest is not None
