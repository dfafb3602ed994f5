"""A league's rated games as arrays, for statistics that have to be quick."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Block:
    """The rated games of one table size: a row for each game, and a column for each player."""

    ids: Integers
    tables: Integers
    bots: Integers
    places: Integers
    forfeits: Flags
    luck: Floats
    measured: Flags
    """By game. Where luck was not measured, it is 0."""

    @property
    def seats(self) -> int:
        return int(self.bots.shape[1])

    @property
    def results(self) -> Floats:
        """The share of its opponents that each player finished ahead of, a tie counting half."""
        margins = sum(np.sign(self.places[:, [seat]] - self.places) for seat in range(self.seats))
        return np.asarray((1 + margins / (self.seats - 1)) / 2)

    @cached_property
    def shares(self) -> Floats:
        """What each player is of its bot's part in the game: 1, unless the bot has several seats."""
        seats_of_its_bot = np.zeros(self.bots.shape)
        for seat in range(self.seats):
            seats_of_its_bot += self.bots == self.bots[:, [seat]]
        return 1 / seats_of_its_bot


@dataclass(frozen=True)
class Outcomes:
    names: Sequence[str]
    """The bots, which the arrays give by index."""
    blocks: Sequence[Block]
    faults: dict[str, Counter[str]]
    unrated: Counter[str]
    """By bot: games that every player forfeited."""

    @property
    def games(self) -> int:
        return sum(len(block.ids) for block in self.blocks)

    @property
    def games_without_luck(self) -> int:
        return sum(int((~block.measured).sum()) for block in self.blocks)

    def with_luck_left_in(self) -> "Outcomes":
        return replace(self, blocks=[replace(block, luck=np.zeros_like(block.luck)) for block in self.blocks])

    def pairings(self) -> tuple[Floats, Floats]:
        """For each row's bot and column's: the games that they shared, and those it finished ahead, a tie as half."""
        size = len(self.names)
        shared, ahead = np.zeros(size * size), np.zeros(size * size)
        for block in self.blocks:
            for seat in range(block.seats):
                cells = (block.bots[:, [seat]] * size + block.bots).ravel()
                weights = (block.shares[:, [seat]] * block.shares).ravel()
                scores = (np.sign(block.places - block.places[:, [seat]]).ravel() + 1) / 2
                shared += np.bincount(cells, weights, size * size)
                ahead += np.bincount(cells, weights * scores, size * size)
        others = 1 - np.eye(size)
        return shared.round().reshape(size, size) * others, ahead.reshape(size, size) * others


def outer_sums(bots: Integers, values: Floats, size: int) -> Floats:
    """The sum over rows of the outer product of each row's values, placed by bot."""
    sums = np.zeros(size * size)
    for seat in range(bots.shape[1]):
        sums += np.bincount((bots[:, [seat]] * size + bots).ravel(), (values[:, [seat]] * values).ravel(), size * size)
    return sums.reshape(size, size)
