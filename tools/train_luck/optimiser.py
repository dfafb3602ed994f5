"""Provide an optimiser that learns more from each example than Adam does, which matters because games are costly.

The method is SOAP, by Vyas and others (2024). It runs Adam along the principal axes of a layer's gradients.
"""

import numpy as np

from arena.games.bouffon.learning.arrays import Floats
from arena.games.bouffon.learning.network import Adam

_STEPS_PER_SAMPLE = 2
_STEPS_PER_NEW_AXES = 40


class RotatedAdam(Adam):
    def __init__(self, layer: Floats) -> None:
        super().__init__(layer)
        self._covariances = [np.zeros((size, size), layer.dtype) for size in layer.shape]
        self._axes: list[Floats] = []

    def direction(self, gradient: Floats) -> Floats:
        if self.steps % _STEPS_PER_SAMPLE == 0:
            for covariance, sample in zip(self._covariances, (gradient, gradient.T), strict=True):
                covariance += (sample @ sample.T - covariance) * 0.02
        if self.steps % _STEPS_PER_NEW_AXES == 0:
            self._axes = [np.linalg.eigh(covariance)[1] for covariance in self._covariances]
        self.steps += 1
        rows, columns = self._axes
        rotated = rows.T @ gradient @ columns
        self.first_moment += (gradient - self.first_moment) * max(0.07, 1 / self.steps)
        self.second_moment += (rotated * rotated - self.second_moment) * max(0.02, 1 / self.steps)
        scaled = rows.T @ self.first_moment @ columns / (np.sqrt(self.second_moment) + 1e-7)
        return np.asarray(rows @ scaled.clip(-3, 3) @ columns.T)
