"""Which values each trial gets, and which are best: a function of the seed and of the trials before."""

from bisect import bisect_right
from collections.abc import Sequence
from random import Random

from arena.workbench.tune import pacing
from arena.workbench.tune.journal import Trial
from arena.workbench.tune.optimiser import Observation, Optimiser, Region
from arena.workbench.tune.parameters import Parameter, Values

OPENING = 4
"""The first trials: the starting values, then corners of the ranges. They share their deals, and their opponent."""

_LEAST_SPREAD = 0.35
"""Of a whole number, in steps: about one trial in seven then tries a neighbour."""


class Course:
    def __init__(self, parameters: Sequence[Parameter], groups: int, seed: int, trials: Sequence[Trial]) -> None:
        """The trials take turns among so many groups."""
        self._parameters, self._groups, self._seed = parameters, groups, seed
        self._axes = sorted(parameters, key=lambda parameter: parameter.name)
        self._optimiser = Optimiser(
            [axis.position_of(axis.start) for axis in self._axes], [_LEAST_SPREAD * axis.step for axis in self._axes]
        )
        self._observations: list[Observation] = []
        self._refits, self._regions = [0], [self._optimiser.first]
        for trial in trials:
            self.add(trial)

    def group_of(self, number: int) -> int:
        return 0 if number < OPENING else (number - OPENING + 1) % self._groups

    def add(self, trial: Trial) -> None:
        point = [axis.position_of(trial.values[axis.name]) for axis in self._axes]
        group = self.group_of(len(self._observations))
        self._observations.append(Observation(point, trial.score, trial.games, group))

    def values_for(self, number: int) -> Values | None:
        """Nothing, until the trials that they rest on have been added."""
        if number < OPENING:
            odd_ones_high = [index % 2 for index in range(len(self._axes))]
            corners = [[0] * len(self._axes), [1] * len(self._axes), odd_ones_high if len(self._axes) > 1 else [0.5]]
            return self._values_at([self._optimiser.first.centre.tolist(), *corners][number])
        if (known := pacing.known_before(number)) > len(self._observations):
            return None
        return self._values_at(self._optimiser.draw(self._region_after(known), Random(f"{self._seed}:{number}")))

    def current(self) -> Values:
        """As of the last refit."""
        return self._values_at(self._region_after(len(self._observations)).centre.tolist())

    def best(self) -> Values:
        """The centre of the region, and not the trial that scored most, which was mostly lucky."""
        region = self._region_after(len(self._observations))
        if len(self._observations) > max(self._refits[-1], OPENING):
            region = self._optimiser.refit(region, self._observations)
        return self._values_at(region.centre.tolist())

    def _region_after(self, trials: int) -> Region:
        while (due := pacing.next_refit(self._refits[-1])) <= trials:
            self._regions.append(self._optimiser.refit(self._regions[-1], self._observations[:due]))
            self._refits.append(due)
        return self._regions[bisect_right(self._refits, trials) - 1]

    def _values_at(self, point: Sequence[float]) -> Values:
        positions = dict(zip(self._axes, point, strict=True))
        return {parameter.name: parameter.value_at(positions[parameter]) for parameter in self._parameters}
