"""How each player has played so far in this game. A hand is worth more to one who plays it well."""

from dataclasses import dataclass

import numpy as np

from arena.games.bouffon.luck.arrays import Flags, Floats, Integers
from arena.games.bouffon.luck.hands import Hands
from arena.games.bouffon.luck.history import DREW, PASSED, Choices, History

HASTES = slice(0, 2)
"""Among the habits: haste when the board rewards racing, and when it rewards stalling."""

_DOUBT = 1.5
"""A habit counts as if so many choices had shown nothing."""


@dataclass(frozen=True)
class Habits:
    before_round: Floats
    """By round, player and habit, from -1 to 1."""
    running_haste: Integers
    """By choice and player: hasty choices less slow ones, before that choice."""


def read_habits(history: History, urges: Floats) -> Habits:
    rounds, choices = history.rounds, history.choices
    seats, hands = rounds.tokens.shape[1], Hands(choices.hand)
    going_out = choices.size == hands.size[hands.rows]
    out_before = np.concatenate([[0], going_out.cumsum()])
    taken = out_before[:-1] - out_before[rounds.first_choice[choices.round]]
    racing = urges[choices.round, taken, choices.player] >= 0
    haste, manners = _signs(choices, hands, going_out)
    slots, first_round = choices.round * seats + choices.player, np.searchsorted(rounds.game, rounds.game)

    def earlier_in_game(values: Integers) -> Floats:
        by_round = np.bincount(slots, values, rounds.tokens.size).reshape(-1, seats)
        before = by_round.cumsum(axis=0) - by_round
        return np.asarray(before - before[first_round])

    signs = [haste * racing, haste * ~racing, *(manner * racing for manner in manners)]
    habits = [earlier_in_game(sign) / (earlier_in_game(np.abs(sign)) + _DOUBT) for sign in signs]
    by_player = np.zeros((len(haste) + 1, seats), np.int64)
    by_player[np.arange(1, len(by_player)), choices.player] = haste
    return Habits(np.stack(habits, axis=-1), by_player.cumsum(axis=0))


def _signs(choices: Choices, hands: Hands, going_out: Flags) -> tuple[Integers, list[Integers]]:
    """What each choice shows of haste, and of each manner of play: 1, -1, or 0 if it shows nothing."""
    rows, value, size = hands.rows, choices.value, choices.size
    sets, has_jokers, is_lowest = hands.sets[rows], hands.jokers[rows] > 0, value == hands.lowest[rows]
    plain, held, largest_set = size - choices.jokers, hands.counts[rows, value.clip(1)], hands.plain.max(axis=1)[rows]
    leads = (choices.top_size == 0) & ~going_out
    answers = (choices.top_size > 0) & (size > 0) & ~going_out
    after_draw = choices.after_draw > 0

    wastes = leads & ((plain < held) | ((plain == 0) & (value < hands.highest[rows])) | (sets <= 1) & (size == 1))
    holds_back = (value == PASSED) & (hands.best[rows, choices.top_size] > choices.top_value)
    hurries = leads & ((plain > 1) | has_jokers) | after_draw & (size > 0)
    haste = np.where(wastes | holds_back, -1, hurries)
    return haste, [
        _sign(leads & (sets > 2), is_lowest),
        _sign(leads & (sets > 2), value == hands.highest[rows]),
        _sign(leads & (sets == 2), is_lowest),
        _sign(leads & (largest_set > 1) & (sets > 1), plain == largest_set),
        _sign(leads & has_jokers, choices.jokers > 0),
        _sign(answers & has_jokers & (hands.best_without_jokers[rows, size] > choices.top_value), choices.jokers > 0),
        _sign(answers & (size == 1) & (sets > 2), value == hands.highest[rows]),
        _sign(answers & (sets == 2), value == hands.highest[rows]),
        _sign((size == 0) & ~after_draw, value == DREW),
    ]


def _sign(telling: Flags, shown: Flags) -> Integers:
    return np.asarray(telling * (2 * shown - 1))
