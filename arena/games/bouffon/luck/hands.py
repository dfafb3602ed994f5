"""Pack sets of cards into single integers, and compute the features of a hand.

A packed set has a few bits for the count of each card, so adding two packed sets joins their cards.
"""

from collections.abc import Iterable

import numpy as np

from arena.games.bouffon.learning.arrays import INPUT_SCALE, Flags, Inputs, Integers, as_inputs, at_least
from arena.games.bouffon.learning.limits import VALUES
from arena.games.bouffon.rules import JOKER, MAX_PLAY

_BITS_PER_CARD = 5
MAX_COPIES = 2**_BITS_PER_CARD - 1

PACKED_CARDS = [1 << _BITS_PER_CARD * card for card in range(VALUES + 1)]


def pack(cards: Iterable[int]) -> int:
    packed = 0
    for card in cards:
        packed += PACKED_CARDS[card]
    return packed


def unpack_counts(packed: Integers) -> Integers:
    """Unpack sets of cards into a new last axis, which has the count of each card."""
    return np.asarray((packed[..., None] >> _BITS_PER_CARD * np.arange(VALUES + 1)) & MAX_COPIES)


class Hands:
    """This holds the features of many packed hands, most of which are repeats.

    The arrays have one row for each distinct hand, and `rows` gives the row of each hand that was passed in.
    """

    def __init__(self, packed: Integers) -> None:
        distinct, rows = np.unique(packed, return_inverse=True)
        self.rows = rows.reshape(packed.shape)
        self.counts = unpack_counts(distinct)
        self.jokers = self.counts[:, JOKER]
        self.plain = self.counts[:, 1:]
        """These are the counts of the cards that are not jokers."""
        self.size = self.counts.sum(axis=1)
        self.sets = (self.plain > 0).sum(axis=1)
        self.lowest = 1 + (self.plain > 0).argmax(axis=1)
        self.highest = _highest_value(self.plain > 0)
        sizes = np.arange(MAX_PLAY + 1)[:, None]
        self.best = _highest_value((self.plain + self.jokers[:, None])[:, None] >= sizes)
        """For each size of play, this is the highest value that the hand can play at that size, or 0."""
        self.best_without_jokers = _highest_value(self.plain[:, None] >= sizes)

    def inputs(self, top_size: Integers, top_value: Integers) -> Inputs:
        """Return the network inputs of each hand, against the play that it has to beat. A size of 0 means a lead."""
        rows = self.rows
        all_rows = np.arange(len(self.counts))
        one_play = (self.sets <= 1) & (self.size <= MAX_PLAY)
        hand_features = as_inputs(
            self.plain / 2,
            self.plain >= 1,
            self.plain >= 2,
            at_least(self.highest, 2, VALUES),
            at_least(self.lowest, 2, VALUES),
            at_least(self.best[:, 2], 2, VALUES),
            at_least(self.jokers, 1, 3),
            at_least(self.size, 2, 8),
            at_least(self.sets, 1, 6),
            at_least(self.counts[all_rows, self.lowest], 2, 3),
            np.stack([self.counts[all_rows, self.highest] > 1, one_play, self.best[:, 3] / VALUES], axis=1),
        )
        beats = (self.best[rows, top_size] > top_value) & (top_size > 0)
        without_jokers = beats & (self.best_without_jokers[rows, top_size] > top_value)
        against_top = np.stack([beats, without_jokers, beats & (self.size[rows] == top_size)], axis=-1)
        return np.concatenate([hand_features[rows], against_top * np.int8(INPUT_SCALE)], axis=-1)


def _highest_value(held: Flags) -> Integers:
    return np.asarray((held * np.arange(1, VALUES + 1, dtype=np.int8)).max(axis=-1), dtype=np.int64)
