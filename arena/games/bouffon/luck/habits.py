"""Summarise how each player has played so far in a game, because a hand is worth more to one who plays it well.

A habit is a number from -1 to 1. The first habits are haste, which is how much the player hurries to go out. The others
are styles of play, such as leading the lowest set.
"""

from dataclasses import dataclass

import numpy as np

from arena.games.bouffon.learning.arrays import Flags, Floats, Integers
from arena.games.bouffon.luck.hands import Hands
from arena.games.bouffon.luck.history import DREW, PASSED, Choices, History
from arena.games.bouffon.luck.wishes import BOTH_FAVOUR_RACING, BOTH_FAVOUR_STALLING, MOTIVES, Wishes

HASTES = slice(0, MOTIVES)
"""There is a haste for each motive."""

_PRIOR_CHOICES = 1.5
"""Each habit starts as if this many neutral choices had been seen, so that a few choices do not make it extreme."""
_STALLING_STYLES = 4
"""The first few styles are also counted while the player should stall."""


@dataclass(frozen=True)
class Habits:
    before_round: Floats
    """These are the habits at the start of each round, by round, player and habit."""
    running_haste: Integers
    """This is the number of hasty choices minus slow ones before each choice, by choice and player."""


def read_habits(history: History, wishes: Wishes) -> Habits:
    rounds = history.rounds
    choices = history.choices
    seats = rounds.tokens.shape[1]
    hands = Hands(choices.hand)
    going_out = choices.size == hands.size[hands.rows]
    out_before = np.concatenate([[0], going_out.cumsum()])
    macarons_taken = out_before[:-1] - out_before[rounds.first_choice[choices.round]]
    motives = wishes.motives[choices.round, macarons_taken, choices.player]
    haste, styles = _choice_signs(choices, hands, going_out)
    cells = choices.round * seats + choices.player
    first_round = np.searchsorted(rounds.game, rounds.game)

    def sum_earlier_rounds(by_round: Floats | Integers) -> Floats:
        """Return, by round and player, the sum over the earlier rounds of the same game."""
        before = by_round.cumsum(axis=0) - by_round
        return np.asarray(before - before[first_round])

    def habit(signs: Integers) -> Floats:
        total, count = (np.bincount(cells, part, rounds.tokens.size).reshape(-1, seats) for part in (signs, abs(signs)))
        return sum_earlier_rounds(total) / (sum_earlier_rounds(count) + _PRIOR_CHOICES)

    habits = [
        *(habit(haste * (motives == motive)) for motive in range(MOTIVES)),
        *(habit(style * (motives == BOTH_FAVOUR_RACING)) for style in styles),
        *(habit(style * (motives == BOTH_FAVOUR_STALLING)) for style in styles[:_STALLING_STYLES]),
    ]
    by_player = np.zeros((len(haste) + 1, seats), np.int64)
    by_player[np.arange(1, len(by_player)), choices.player] = haste
    return Habits(np.stack(habits, axis=-1), by_player.cumsum(axis=0))


def _choice_signs(choices: Choices, hands: Hands, going_out: Flags) -> tuple[Integers, list[Integers]]:
    """Return what each choice shows about haste, and about each style of play: 1, -1, or 0 if it shows nothing."""
    rows = hands.rows
    value = choices.value
    size = choices.size
    sets = hands.sets[rows]
    has_jokers = hands.jokers[rows] > 0
    is_lowest = value == hands.lowest[rows]
    plain = size - choices.jokers
    held = hands.counts[rows, value.clip(1)]
    largest_set = hands.plain.max(axis=1)[rows]
    leads = (choices.top_size == 0) & ~going_out
    answers = (choices.top_size > 0) & (size > 0) & ~going_out
    after_draw = choices.after_draw > 0

    splits_set = plain < held
    plays_jokers_low = (plain == 0) & (value < hands.highest[rows])
    delays_last_set = (sets <= 1) & (size == 1)
    wastes = leads & (splits_set | plays_jokers_low | delays_last_set)
    holds_back = (value == PASSED) & (hands.best[rows, choices.top_size] > choices.top_value)
    hurries = (leads & ((plain > 1) | has_jokers)) | (after_draw & (size > 0))
    haste = np.where(wastes | holds_back, -1, hurries)
    return haste, [
        _sign(leads & (sets > 2), is_lowest),
        _sign(leads & (sets > 2), value == hands.highest[rows]),
        _sign(leads & has_jokers, choices.jokers > 0),
        _sign((size == 0) & ~after_draw, value == DREW),
        _sign(leads & (sets == 2), is_lowest),
        _sign(leads & (largest_set > 1) & (sets > 1), plain == largest_set),
        _sign(answers & has_jokers & (hands.best_without_jokers[rows, size] > choices.top_value), choices.jokers > 0),
        _sign(answers & (size == 1) & (sets > 2), value == hands.highest[rows]),
        _sign(answers & (sets == 2), value == hands.highest[rows]),
    ]


def _sign(is_relevant: Flags, shows_style: Flags) -> Integers:
    """Return 1 where a relevant choice shows the style, -1 where it does not, and 0 for the other choices."""
    return np.asarray(is_relevant * (2 * shows_style - 1))
