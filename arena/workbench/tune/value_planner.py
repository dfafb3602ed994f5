"""Choose the values that each trial of a tuning plays with, and find the best values.

The choices depend only on the seed and on the earlier trials.
"""

from bisect import bisect_right
from collections.abc import Sequence
from random import Random

from arena.workbench.tune import pacing
from arena.workbench.tune.journal import Trial
from arena.workbench.tune.optimiser import Observation, Optimiser, Region
from arena.workbench.tune.parameters import Parameter, Values

OPENING_TRIALS = 4
"""The first trials play the starting values and then corners of the ranges, with the same deals and opponent."""

_MIN_SPREAD_IN_STEPS = 0.35
"""A whole parameter keeps at least this spread, so that about one trial in seven tries a neighbouring value."""


class ValuePlanner:
    """A value planner feeds the results of trials to the optimiser, and turns its points into parameter values."""

    def __init__(self, parameters: Sequence[Parameter], groups: int, seed: int, trials: Sequence[Trial]) -> None:
        """The trials take turns among `groups` groups. A group is one table size with one opponent."""
        self._parameters = parameters
        self._groups = groups
        self._seed = seed
        self._axes = sorted(parameters, key=lambda parameter: parameter.name)
        self._optimiser = Optimiser(
            [axis.position_of(axis.start) for axis in self._axes],
            [_MIN_SPREAD_IN_STEPS * axis.step for axis in self._axes],
        )
        self._observations: list[Observation] = []
        # Each region was fitted on the number of trials that has the same index in `_refit_points`.
        self._refit_points = [0]
        self._regions = [self._optimiser.initial_region]
        for trial in trials:
            self.add(trial)

    def group_of(self, number: int) -> int:
        return 0 if number < OPENING_TRIALS else (number - OPENING_TRIALS + 1) % self._groups

    def add(self, trial: Trial) -> None:
        point = [axis.position_of(trial.values[axis.name]) for axis in self._axes]
        group = self.group_of(len(self._observations))
        self._observations.append(Observation(point, trial.score, trial.games, group))

    def values_for(self, number: int) -> Values | None:
        """Return the values for the trial with this number, or None if a trial that they depend on is missing."""
        if number < OPENING_TRIALS:
            return self._values_at(self._opening_points()[number])
        required_trials = pacing.trials_required_before(number)
        if required_trials > len(self._observations):
            return None
        region = self._region_after(required_trials)
        return self._values_at(self._optimiser.draw(region, Random(f"{self._seed}:{number}")))

    def current(self) -> Values:
        """Return the values at the centre of the region, as of the last refit."""
        return self._values_at(self._region_after(len(self._observations)).centre.tolist())

    def best(self) -> Values:
        """Return the values at the centre of the region, after a refit on all the trials.

        The trial with the highest score is not used, because it was mostly lucky.
        """
        region = self._region_after(len(self._observations))
        if len(self._observations) > max(self._refit_points[-1], OPENING_TRIALS):
            region = self._optimiser.refit(region, self._observations)
        return self._values_at(region.centre.tolist())

    def _opening_points(self) -> list[Sequence[float]]:
        """Return the start, all lowest, all highest, and a mixed corner. A single axis has its middle instead."""
        dimensions = len(self._axes)
        mixed: Sequence[float] = [index % 2 for index in range(dimensions)] if dimensions > 1 else [0.5]
        return [self._optimiser.initial_region.centre.tolist(), [0] * dimensions, [1] * dimensions, mixed]

    def _region_after(self, trials: int) -> Region:
        """Return the last region that was fitted on at most this many trials. Do any refits that are due."""
        while (due := pacing.next_refit(self._refit_points[-1])) <= trials:
            self._regions.append(self._optimiser.refit(self._regions[-1], self._observations[:due]))
            self._refit_points.append(due)
        return self._regions[bisect_right(self._refit_points, trials) - 1]

    def _values_at(self, point: Sequence[float]) -> Values:
        positions = dict(zip(self._axes, point, strict=True))
        return {parameter.name: parameter.value_at(positions[parameter]) for parameter in self._parameters}
