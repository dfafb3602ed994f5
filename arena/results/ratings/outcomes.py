"""Hold a league's rated games as arrays, for statistics that have to be fast."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Block:
    """A block holds the rated games of one table size, with a row for each game and a column for each player."""

    ids: Integers
    tables: Integers
    bots: Integers
    places: Integers
    forfeits: Flags
    luck: Floats
    luck_measured: Flags
    """This says for each game whether its luck was measured. If it was not, the luck is 0."""

    @property
    def seats(self) -> int:
        return int(self.bots.shape[1])

    @property
    def results(self) -> Floats:
        """Return the share of its opponents that each player finished ahead of. A tie counts as half."""
        margins = sum(np.sign(self.places[:, [seat]] - self.places) for seat in range(self.seats))
        return np.asarray((1 + margins / (self.seats - 1)) / 2)

    def only_games(self, kept: Flags) -> "Block":
        return Block(*(getattr(self, column.name)[kept] for column in fields(self)))

    @cached_property
    def seat_weights(self) -> Floats:
        """Return each player's weight, which is 1 divided by the number of seats that its bot has in the game."""
        seats_of_its_bot = np.zeros(self.bots.shape)
        for seat in range(self.seats):
            seats_of_its_bot += self.bots == self.bots[:, [seat]]
        return 1 / seats_of_its_bot


@dataclass(frozen=True)
class Outcomes:
    """Outcomes hold all the rated games of a league, in one block for each table size."""

    names: Sequence[str]
    """The arrays identify each bot by its index in this list."""
    blocks: Sequence[Block]
    faults: dict[str, Counter[str]]
    unrated: Counter[str]
    """This counts, for each bot, the games that every player forfeited."""

    @property
    def games(self) -> int:
        return sum(len(block.ids) for block in self.blocks)

    @property
    def games_without_luck(self) -> int:
        """Return the number of games whose luck has not been measured."""
        return sum(int((~block.luck_measured).sum()) for block in self.blocks)

    def with_luck_left_in(self) -> "Outcomes":
        """Return a copy in which all luck is 0, so that none is subtracted from the results."""
        return replace(self, blocks=[replace(block, luck=np.zeros_like(block.luck)) for block in self.blocks])

    def without_groups(self, groups: Container[tuple[int, ...]]) -> "Outcomes":
        """Return a copy without the games of these groups. A group is the sorted indexes of a table's bots."""
        blocks = [
            block.only_games(np.array([tuple(bots) not in groups for bots in np.sort(block.bots).tolist()]))
            for block in self.blocks
        ]
        return replace(self, blocks=[block for block in blocks if len(block.ids)])

    def pairwise_totals(self) -> tuple[Floats, Floats]:
        """Return two matrices, indexed by bot and opponent: the games that they shared, and those that the bot led.

        A bot leads if it finishes ahead of the opponent. A tie counts as half.
        """
        bot_count = len(self.names)
        shared, ahead = np.zeros(bot_count * bot_count), np.zeros(bot_count * bot_count)
        for block in self.blocks:
            for seat in range(block.seats):
                cells = (block.bots[:, [seat]] * bot_count + block.bots).ravel()
                weights = (block.seat_weights[:, [seat]] * block.seat_weights).ravel()
                scores = (np.sign(block.places - block.places[:, [seat]]).ravel() + 1) / 2
                shared += np.bincount(cells, weights, bot_count * bot_count)
                ahead += np.bincount(cells, weights * scores, bot_count * bot_count)
        off_diagonal = 1 - np.eye(bot_count)
        return shared.round().reshape(bot_count, bot_count) * off_diagonal, ahead.reshape(
            bot_count, bot_count
        ) * off_diagonal


def outer_sums(bots: Integers, values: Floats, bot_count: int) -> Floats:
    """Return the sum over all rows of the outer product of a row's values, as a matrix indexed by pairs of bots."""
    sums = np.zeros(bot_count * bot_count)
    for seat in range(bots.shape[1]):
        sums += np.bincount(
            (bots[:, [seat]] * bot_count + bots).ravel(), (values[:, [seat]] * values).ravel(), bot_count * bot_count
        )
    return sums.reshape(bot_count, bot_count)
