"""A small neural network, and how it learns.

It learns in floating point, and is then fixed to whole numbers. Their sums are exact in any order, so the same game
gets the same luck from every processor and every build of NumPy.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import cos, pi, sqrt

import msgspec
import numpy as np

from arena.games.bouffon.luck.arrays import UNIT, Floats, Inputs

_WEIGHT_UNIT = 512
_STORED_AS = "<i2"
_AT_ONCE = 512
"""So many rows stay in the processor's cache from layer to layer."""


@dataclass(frozen=True)
class Network:
    layers: Sequence[Floats]
    """Each has a row for each input, and a last one for the biases."""

    def outputs(self, inputs: Inputs) -> Floats:
        return self.outputs_of_variants(inputs[:, None], inputs[:, :0])[:, 0]

    def outputs_of_variants(self, varying: Inputs, shared: Inputs) -> Floats:
        """By row and variant. The inputs of each are `varying[row, variant]`, followed by `shared[row]`."""
        step = max(1, _AT_ONCE // varying.shape[1])
        parts = [self._pass(varying[at : at + step], shared[at : at + step]) for at in range(0, len(varying), step)]
        return np.concatenate(parts, dtype=np.float64) / UNIT

    def _pass(self, varying: Inputs, shared: Inputs) -> Floats:
        first, (rows, variants, width) = self.layers[0], varying.shape
        sums: Floats = (varying.reshape(-1, width).astype(np.float32) @ first[:width]).reshape(rows, variants, -1)
        sums += first[-1] * UNIT
        if shared.size:
            sums += (shared.astype(np.float32) @ first[width:-1])[:, None]
        sums = sums.reshape(rows * variants, -1)
        for layer in self.layers[1:]:
            sums = np.rint(np.maximum(sums, 0, out=sums), out=sums) @ layer[:-1]
            sums += layer[-1] * UNIT
        return np.asarray(sums.reshape(rows, variants, -1))


def encode_networks(networks: Mapping[int, Network]) -> bytes:
    plain = {
        key: [(layer.shape[1], (layer * _WEIGHT_UNIT).astype(_STORED_AS).tobytes()) for layer in network.layers]
        for key, network in networks.items()
    }
    return zlib.compress(msgspec.msgpack.encode(plain))


def decode_networks(data: bytes) -> dict[int, Network]:
    def layer(width: int, flat: bytes) -> Floats:
        return np.frombuffer(flat, _STORED_AS).reshape(-1, width).astype(np.float32) / np.float32(_WEIGHT_UNIT)

    plain = msgspec.msgpack.decode(zlib.decompress(data), type=dict[int, list[tuple[int, bytes]]])
    return {key: Network([layer(*stored) for stored in layers]) for key, layers in plain.items()}


class Learner:
    """Adam, for a set number of steps, at a rate that rises briefly and then falls to nothing."""

    def __init__(self, widths: Sequence[int], steps: int, rate: float, decay: float, rng: np.random.RandomState):
        self._layers = [
            np.vstack([rng.normal(0, sqrt(1 / inputs), (inputs, outputs)), np.zeros(outputs)]).astype(np.float32)
            for inputs, outputs in pairwise(widths)
        ]
        self._drifts = [np.zeros_like(layer) for layer in self._layers]
        self._squares = [np.zeros_like(layer) for layer in self._layers]
        self._steps, self._rate, self._decay, self._step = steps, rate, decay, 0
        self._seen: list[Floats] = []

    def outputs(self, inputs: Inputs) -> Floats:
        values: Floats = inputs * np.float32(1 / UNIT)
        self._seen = []
        for layer in self._layers:
            self._seen.append(np.maximum(values, 0, out=values) if self._seen else values)
            values = values @ layer[:-1]
            values += layer[-1]
        return values

    def learn(self, errors: Floats) -> None:
        """`errors` is the slope of the loss in each of the latest outputs."""
        self._step += 1
        share = self._step / self._steps
        rate = self._rate * min(1.0, 50 * share) * (1 + cos(pi * share)) / 2
        errors = errors.astype(np.float32) / len(errors)
        for depth in reversed(range(len(self._layers))):
            slope = np.vstack([self._seen[depth].T @ errors, errors.sum(axis=0)])
            if depth:
                errors = errors @ self._layers[depth][:-1].T
                errors *= self._seen[depth] > 0
            self._move(depth, slope, rate)

    def network(self) -> Network:
        return Network([np.rint(layer * _WEIGHT_UNIT) / _WEIGHT_UNIT for layer in self._layers])

    def _move(self, depth: int, slope: Floats, rate: float) -> None:
        layer, drift, squares = self._layers[depth], self._drifts[depth], self._squares[depth]
        slope += 1e-12  # The running means of a dead unit would sink to subnormal numbers, which are very slow.
        drift += (slope - drift) * max(0.1, 1 / self._step)
        squares += (slope * slope - squares) * max(0.002, 1 / self._step)
        layer -= rate * (drift / (np.sqrt(squares) + 1e-8) + self._decay * layer)
