"""Run and train a small neural network.

The network is trained in floating point, and its weights are then rounded to fixed point. Sums of such numbers are
exact in any order, so the same inputs give the same outputs on every processor and with every build of NumPy.
"""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import cos, pi, sqrt

import msgspec
import numpy as np

from arena.games.bouffon.learning.arrays import INPUT_SCALE, Floats, Inputs

_WEIGHT_SCALE = 512
_STORED_DTYPE = "<i2"
_ROWS_PER_BATCH = 512
"""This many rows stay in the processor's cache from one layer to the next."""


@dataclass(frozen=True)
class Network:
    layers: Sequence[Floats]
    """Each layer has a row for each of its inputs, and a last row for the biases."""

    def outputs(self, inputs: Inputs) -> Floats:
        return self.outputs_of_variants(inputs[:, None], inputs[:, :0])[:, 0]

    def outputs_of_variants(self, varying: Inputs, shared: Inputs) -> Floats:
        """Return the outputs by row and variant, for the inputs `varying[row, variant]` followed by `shared[row]`."""
        step = max(1, _ROWS_PER_BATCH // varying.shape[1])
        parts = []
        for start in range(0, len(varying), step):
            parts.append(self._forward(varying[start : start + step], shared[start : start + step]))
        return np.concatenate(parts, dtype=np.float64) / INPUT_SCALE

    def _forward(self, varying: Inputs, shared: Inputs) -> Floats:
        first = self.layers[0]
        rows, variants, width = varying.shape
        sums: Floats = (varying.reshape(-1, width).astype(np.float32) @ first[:width]).reshape(rows, variants, -1)
        sums += first[-1] * INPUT_SCALE
        if shared.size:
            sums += (shared.astype(np.float32) @ first[width:-1])[:, None]
        sums = sums.reshape(rows * variants, -1)
        for layer in self.layers[1:]:
            sums = np.rint(np.maximum(sums, 0, out=sums), out=sums) @ layer[:-1]
            sums += layer[-1] * INPUT_SCALE
        return np.asarray(sums.reshape(rows, variants, -1))


def encode_networks(networks: Mapping[int, Network]) -> bytes:
    encoded = {
        key: [(layer.shape[1], (layer * _WEIGHT_SCALE).astype(_STORED_DTYPE).tobytes()) for layer in network.layers]
        for key, network in networks.items()
    }
    return zlib.compress(msgspec.msgpack.encode(encoded))


def decode_networks(data: bytes) -> dict[int, Network]:
    def decode_layer(width: int, flat: bytes) -> Floats:
        return np.frombuffer(flat, _STORED_DTYPE).reshape(-1, width).astype(np.float32) / np.float32(_WEIGHT_SCALE)

    encoded = msgspec.msgpack.decode(zlib.decompress(data), type=dict[int, list[tuple[int, bytes]]])
    return {key: Network([decode_layer(*stored) for stored in layers]) for key, layers in encoded.items()}


class Adam:
    """This is the Adam optimiser for one layer."""

    def __init__(self, layer: Floats) -> None:
        self.steps = 0
        self.first_moment = np.zeros_like(layer)
        self.second_moment = np.zeros_like(layer)

    def direction(self, gradient: Floats) -> Floats:
        """Return the direction in which the loss rises, with about the same scale for every weight."""
        self.steps += 1
        self.first_moment += (gradient - self.first_moment) * max(0.1, 1 / self.steps)
        self.second_moment += (gradient * gradient - self.second_moment) * max(0.002, 1 / self.steps)
        return np.asarray(self.first_moment / (np.sqrt(self.second_moment) + 1e-8))


class NetworkTrainer:
    """A trainer changes the weights by backpropagation. Its rate rises briefly, and then falls to zero."""

    def __init__(
        self,
        widths: Sequence[int],
        rate: float,
        decay: float,
        rng: np.random.RandomState,
        optimiser: Callable[[Floats], Adam] = Adam,
    ) -> None:
        self._layers = [
            np.vstack([rng.normal(0, sqrt(1 / inputs), (inputs, outputs)), np.zeros(outputs)]).astype(np.float32)
            for inputs, outputs in pairwise(widths)
        ]
        self._optimisers = [optimiser(layer) for layer in self._layers]
        self._rate = rate
        self._decay = decay
        self._layer_inputs: list[Floats] = []

    def outputs(self, inputs: Inputs) -> Floats:
        """Return the outputs, and keep each layer's inputs for the next call to `learn`."""
        values: Floats = inputs * np.float32(1 / INPUT_SCALE)
        self._layer_inputs = []
        for layer in self._layers:
            self._layer_inputs.append(np.maximum(values, 0, out=values) if self._layer_inputs else values)
            values = values @ layer[:-1]
            values += layer[-1]
        return values

    def learn(self, errors: Floats, progress: float) -> None:
        """Take one step.

        `errors` is the gradient of the loss with respect to each of the latest outputs. `progress` is the share of the
        training that is done.
        """
        rate = self._rate * min(1.0, 50 * progress) * (1 + cos(pi * progress)) / 2
        errors = errors.astype(np.float32) / len(errors)
        for depth in reversed(range(len(self._layers))):
            layer = self._layers[depth]
            gradient = np.vstack([self._layer_inputs[depth].T @ errors, errors.sum(axis=0)])
            gradient += 1e-12  # The running means of a dead unit would sink to subnormal numbers, which are very slow.
            if depth:
                errors = errors @ layer[:-1].T
                errors *= self._layer_inputs[depth] > 0
            layer -= rate * (self._optimisers[depth].direction(gradient) + self._decay * layer)

    def unrounded_network(self) -> Network:
        """Return a network that shares the weights, and so changes as they are trained."""
        return Network(self._layers)

    def network(self) -> Network:
        """Return the trained network, with its weights rounded to fixed point."""
        return Network([np.rint(layer * _WEIGHT_SCALE) / _WEIGHT_SCALE for layer in self._layers])
