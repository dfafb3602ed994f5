"""Sets of cards as single numbers, which add up as the cards do, and what matters about a hand."""

from collections.abc import Iterable

import numpy as np

from arena.games.bouffon.luck.arrays import UNIT, Flags, Inputs, Integers, as_inputs, at_least
from arena.games.bouffon.rules import JOKER, MAX_PLAY

VALUES = 10
_BITS = 5
MOST_COPIES = 2**_BITS - 1

PACKED_CARDS = [1 << _BITS * card for card in range(VALUES + 1)]


def pack(cards: Iterable[int]) -> int:
    packed = 0
    for card in cards:
        packed += PACKED_CARDS[card]
    return packed


def counts_in(packed: Integers) -> Integers:
    """A new last axis, by card."""
    return np.asarray((packed[..., None] >> _BITS * np.arange(VALUES + 1)) & MOST_COPIES)


class Hands:
    """Many hands, of which most repeat. The arrays have a row for each distinct one, and `rows` says which."""

    def __init__(self, packed: Integers) -> None:
        distinct, rows = np.unique(packed, return_inverse=True)
        self.rows = rows.reshape(packed.shape)
        self.counts = counts_in(distinct)
        self.jokers, self.plain = self.counts[:, JOKER], self.counts[:, 1:]
        self.size, self.sets = self.counts.sum(axis=1), (self.plain > 0).sum(axis=1)
        self.lowest, self.highest = 1 + (self.plain > 0).argmax(axis=1), _highest(self.plain > 0)
        sizes = np.arange(MAX_PLAY + 1)[:, None]
        self.best = _highest((self.plain + self.jokers[:, None])[:, None] >= sizes)
        """By size of play: the highest value that the hand can give it, or 0."""
        self.best_without_jokers = _highest(self.plain[:, None] >= sizes)

    def inputs(self, top_size: Integers, top_value: Integers) -> Inputs:
        """For each of the packed hands, against the play that it has to beat. A size of 0 is a lead."""
        rows, each = self.rows, np.arange(len(self.counts))
        one_play = (self.sets <= 1) & (self.size <= MAX_PLAY)
        alone = as_inputs(
            self.plain / 2,
            self.plain >= 1,
            self.plain >= 2,
            at_least(self.highest, 2, VALUES),
            at_least(self.lowest, 2, VALUES),
            at_least(self.best[:, 2], 2, VALUES),
            at_least(self.jokers, 1, 3),
            at_least(self.size, 2, 8),
            at_least(self.sets, 1, 6),
            at_least(self.counts[each, self.lowest], 2, 3),
            np.stack([self.counts[each, self.highest] > 1, one_play, self.best[:, 3] / VALUES], axis=1),
        )
        beats = (self.best[rows, top_size] > top_value) & (top_size > 0)
        without_jokers = beats & (self.best_without_jokers[rows, top_size] > top_value)
        against_top = np.stack([beats, without_jokers, beats & (self.size[rows] == top_size)], axis=-1)
        return np.concatenate([alone[rows], against_top * np.int8(UNIT)], axis=-1)


def _highest(held: Flags) -> Integers:
    return np.asarray((held * np.arange(1, VALUES + 1, dtype=np.int8)).max(axis=-1), dtype=np.int64)
