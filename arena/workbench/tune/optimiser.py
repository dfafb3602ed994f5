"""Finds the top of a noisy score, in a cube where each parameter runs from 0 to 1.

Candidates are drawn from a normal distribution, the region. A quadratic is fitted to the scores in and near it, and the
region moves towards `first region * exp(quadratic / temperature)`. The temperature follows the noise that is left, so
the region narrows only as fast as games can tell its parts apart, and a parameter of no effect stays near its start.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from arena.results.ratings.outcomes import Floats

_FIRST_SPREAD = 0.3
_REACH_OF_START = 0.1
"""Beyond this distance its pull grows no more, so that a gentle slope can still lead far from it."""
_TEMPERATURE = 3.0
"""In standard errors of the mean score nearby."""
_STEP = 0.5
"""The share of the way that one refit goes, in narrowing."""
_LONGEST_MOVE = 1.0
"""In the region's own standard deviations."""
_MOST_WITH_CROSS_TERMS = 16
_RIDGE = 24.0
"""In games: what holds a term at 0 until the scores say otherwise."""
_GUESSED_VARIANCE, _TRIALS_OF_GUESS = 0.1, 4
_SWEEPS = 20


class Observation(NamedTuple):
    point: Sequence[float]
    score: float
    games: int
    group: int
    """Scores are compared only within one: the same opponent, at the same table size."""


@dataclass(frozen=True)
class Region:
    centre: Floats
    precision: Floats
    """The inverse of its covariance."""


class _Fit(NamedTuple):
    """About the region's centre."""

    slope: Floats
    curvature: Floats
    """Positive where the score falls away."""
    standard_error: float


class Optimiser:
    """It has no state: the same observations and the same chance give the same regions and points."""

    def __init__(self, start: Sequence[float], least_spread: Sequence[float]) -> None:
        """`least_spread` keeps the neighbours of a whole number in play."""
        self.first = Region(np.array(start), np.eye(len(start)) / _FIRST_SPREAD**2)
        self._least_variance = np.diag(np.square(least_spread))

    def draw(self, region: Region, rng: Random) -> list[float]:
        # Only `Random.random` is promised to stay the same in every Python.
        normal = [NormalDist().inv_cdf(rng.random() or 0.5) for _ in region.centre]
        point = region.centre + np.linalg.cholesky(self._covariance(region)) @ normal
        return [abs((float(coordinate) + 1) % 2 - 1) for coordinate in point]  # Reflected at the cube's walls.

    def refit(self, region: Region, observations: Sequence[Observation]) -> Region:
        root = np.linalg.cholesky(self._covariance(region))
        whiten = np.linalg.inv(root)
        offsets = (np.array([each.point for each in observations]) - region.centre) @ whiten.T
        fit = _fit_quadratic(offsets, observations)
        temperature = _TEMPERATURE * fit.standard_error
        wanted = self.first.precision + whiten.T @ fit.curvature @ whiten / temperature
        precision = (1 - _STEP) * region.precision + _STEP * wanted
        homeward = (self.first.centre - region.centre).clip(-_REACH_OF_START, _REACH_OF_START)
        pull = whiten.T @ fit.slope / temperature + self.first.precision @ homeward
        move = _best_move(_STEP * pull, precision, region.centre)
        length = float(np.linalg.norm(whiten @ move))
        return Region(region.centre + move / max(1.0, length / _LONGEST_MOVE), precision)

    def _covariance(self, region: Region) -> Floats:
        return np.asarray(np.linalg.inv(region.precision) + self._least_variance)


def _fit_quadratic(offsets: Floats, observations: Sequence[Observation]) -> _Fit:
    """By weighted least squares. `offsets` are in standard deviations, and far points count less."""
    size = offsets.shape[1]
    scores, games, groups = np.array([(each.score, each.games, each.group) for each in observations]).T
    excess = np.maximum(0, np.square(offsets).sum(1) - size)
    nearness = np.exp(-(excess - excess.min()) / (2 * np.sqrt(size)))
    weights = games * nearness
    rows, columns = np.triu_indices(size) if size <= _MOST_WITH_CROSS_TERMS else np.diag_indices(size)
    levels = groups[:, None] == np.unique(groups)
    terms = np.hstack([offsets, offsets[:, rows] * offsets[:, columns], levels])
    ridge = np.concatenate([np.full(size, _RIDGE), np.full(len(rows), _RIDGE * size), np.full(levels.shape[1], 1e-6)])
    coefficients = np.linalg.solve((terms.T * weights) @ terms + np.diag(ridge), terms.T @ (weights * scores))
    squares = weights @ np.square(scores - terms @ coefficients)
    variance = (squares + _GUESSED_VARIANCE * _TRIALS_OF_GUESS) / (nearness.sum() + _TRIALS_OF_GUESS)
    upper = np.zeros((size, size))
    upper[rows, columns] = coefficients[size : size + len(rows)]
    bends, directions = np.linalg.eigh(-(upper + upper.T))
    curvature = (directions * np.maximum(bends, 0)) @ directions.T
    return _Fit(coefficients[:size], curvature, float(np.sqrt(variance / weights.sum())))


def _best_move(pull: Floats, precision: Floats, centre: Floats) -> Floats:
    """The top of a concave quadratic within the cube, found one coordinate at a time."""
    move = (centre + np.linalg.solve(precision, pull)).clip(0, 1) - centre
    for _ in range(_SWEEPS):
        for axis, at in enumerate(centre):
            step = (pull[axis] - precision[axis] @ move) / precision[axis, axis]
            move[axis] = min(1 - at, max(-at, move[axis] + step))
    return np.asarray(move)
