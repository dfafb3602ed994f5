"""Find the maximum of a noisy score, in a cube where each parameter runs from 0 to 1.

Candidates are drawn from a normal distribution, which is called the region. A quadratic is fitted to the scores in and
near it, and the region moves towards `first region * exp(quadratic / temperature)`. The temperature follows the noise
that is left. The region therefore narrows only as fast as games can tell its parts apart, and a parameter that has no
effect stays near its start.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from arena.results.ratings.outcomes import Floats

_INITIAL_SPREAD = 0.3
_MAX_PULL_DISTANCE = 0.1
"""The pull back to the start stops growing at this distance, so that a gentle slope can still lead far from it."""
_TEMPERATURE_IN_STANDARD_ERRORS = 3.0
"""The temperature is this many standard errors of the mean score near the region."""
_REFIT_STEP = 0.5
"""One refit narrows the region by this share of the way to its target."""
_MAX_MOVE = 1.0
"""One refit moves the centre by at most this many of the region's own standard deviations."""
_MAX_DIMENSIONS_WITH_CROSS_TERMS = 16
_RIDGE_IN_GAMES = 24.0
"""The ridge penalty keeps each term of the quadratic near 0 until the scores show otherwise."""
# The estimate of the noise starts from this variance, which counts as much as so many trials.
_PRIOR_VARIANCE = 0.1
_PRIOR_TRIALS = 4
_COORDINATE_SWEEPS = 20


class Observation(NamedTuple):
    """An observation is the mean score of some games at one point of the cube."""

    point: Sequence[float]
    score: float
    games: int
    group: int
    """Scores are compared only within a group, which has the same opponent and the same table size."""


@dataclass(frozen=True)
class Region:
    """A region is the normal distribution that candidates are drawn from."""

    centre: Floats
    precision: Floats
    """The precision is the inverse of the covariance matrix."""


class _QuadraticFit(NamedTuple):
    """A quadratic fit describes the score around the region's centre."""

    slope: Floats
    curvature: Floats
    """The curvature is positive in the directions in which the score falls away from the centre."""
    standard_error: float


class Optimiser:
    """The optimiser has no state: the same observations and random numbers give the same regions and points."""

    def __init__(self, start: Sequence[float], min_spread: Sequence[float]) -> None:
        """`min_spread` is the smallest standard deviation on each axis.

        It keeps the neighbours of a whole number in the search.
        """
        self.initial_region = Region(np.array(start), np.eye(len(start)) / _INITIAL_SPREAD**2)
        self._min_variance = np.diag(np.square(min_spread))

    def draw(self, region: Region, rng: Random) -> list[float]:
        """Return a random point of the region, inside the cube."""
        # Only `Random.random` is promised to stay the same in every Python.
        normal = [NormalDist().inv_cdf(rng.random() or 0.5) for _ in region.centre]
        point = region.centre + np.linalg.cholesky(self._covariance(region)) @ normal
        # A point outside the cube is reflected at the cube's walls.
        return [abs((float(coordinate) + 1) % 2 - 1) for coordinate in point]

    def refit(self, region: Region, observations: Sequence[Observation]) -> Region:
        """Return the next region, moved and narrowed towards the best scores in the observations."""
        cholesky_factor = np.linalg.cholesky(self._covariance(region))
        whiten = np.linalg.inv(cholesky_factor)
        offsets = (np.array([observation.point for observation in observations]) - region.centre) @ whiten.T
        fit = _fit_quadratic(offsets, observations)
        temperature = _TEMPERATURE_IN_STANDARD_ERRORS * fit.standard_error
        target_precision = self.initial_region.precision + whiten.T @ fit.curvature @ whiten / temperature
        precision = (1 - _REFIT_STEP) * region.precision + _REFIT_STEP * target_precision
        towards_start = (self.initial_region.centre - region.centre).clip(-_MAX_PULL_DISTANCE, _MAX_PULL_DISTANCE)
        pull = whiten.T @ fit.slope / temperature + self.initial_region.precision @ towards_start
        move = _best_move(_REFIT_STEP * pull, precision, region.centre)
        length = float(np.linalg.norm(whiten @ move))
        return Region(region.centre + move / max(1.0, length / _MAX_MOVE), precision)

    def _covariance(self, region: Region) -> Floats:
        return np.asarray(np.linalg.inv(region.precision) + self._min_variance)


def _fit_quadratic(offsets: Floats, observations: Sequence[Observation]) -> _QuadraticFit:
    """Fit a quadratic to the scores, by weighted least squares with a ridge penalty.

    `offsets` are the points relative to the region's centre, in standard deviations. Far points have less weight.
    """
    dimensions = offsets.shape[1]
    scores, games, groups = np.array(
        [(observation.score, observation.games, observation.group) for observation in observations]
    ).T
    excess = np.maximum(0, np.square(offsets).sum(1) - dimensions)
    nearness = np.exp(-(excess - excess.min()) / (2 * np.sqrt(dimensions)))
    weights = games * nearness
    rows, columns = (
        np.triu_indices(dimensions) if dimensions <= _MAX_DIMENSIONS_WITH_CROSS_TERMS else np.diag_indices(dimensions)
    )
    group_terms = groups[:, None] == np.unique(groups)  # Each group has its own constant term.
    terms = np.hstack([offsets, offsets[:, rows] * offsets[:, columns], group_terms])
    ridge = np.concatenate(
        [
            np.full(dimensions, _RIDGE_IN_GAMES),
            np.full(len(rows), _RIDGE_IN_GAMES * dimensions),
            np.full(group_terms.shape[1], 1e-6),
        ]
    )
    coefficients = np.linalg.solve((terms.T * weights) @ terms + np.diag(ridge), terms.T @ (weights * scores))
    squared_error = weights @ np.square(scores - terms @ coefficients)
    variance = (squared_error + _PRIOR_VARIANCE * _PRIOR_TRIALS) / (nearness.sum() + _PRIOR_TRIALS)
    upper = np.zeros((dimensions, dimensions))
    upper[rows, columns] = coefficients[dimensions : dimensions + len(rows)]
    eigenvalues, eigenvectors = np.linalg.eigh(-(upper + upper.T))
    # Directions in which the score curves upwards count as flat, so that the quadratic is concave.
    curvature = (eigenvectors * np.maximum(eigenvalues, 0)) @ eigenvectors.T
    return _QuadraticFit(coefficients[:dimensions], curvature, float(np.sqrt(variance / weights.sum())))


def _best_move(pull: Floats, precision: Floats, centre: Floats) -> Floats:
    """Return the move from `centre` to the maximum of a concave quadratic in the cube, by coordinate ascent."""
    move = (centre + np.linalg.solve(precision, pull)).clip(0, 1) - centre
    for _ in range(_COORDINATE_SWEEPS):
        for axis, coordinate in enumerate(centre):
            step = (pull[axis] - precision[axis] @ move) / precision[axis, axis]
            move[axis] = min(1 - coordinate, max(-coordinate, move[axis] + step))
    return np.asarray(move)
