"""Encode views and actions as fixed-size arrays, for learning. docs/reference/encoding.md gives the layout.

The training environment and a bot in a league both call these functions, so a policy sees the same numbers in both.
Players are listed clockwise from the observer and padded to eight, so one policy can sit anywhere at any table.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arena.games.bouffon.actions import DRAW, PASS, SWAPS, Action, play_action
from arena.games.bouffon.memory import HandMemory, read_memory
from arena.games.bouffon.rules import MAX_PLAY, MAX_PLAYERS, MAX_VALUES, PLAIN_EFFECTS, SHORTCUTS, Rules
from arena.games.bouffon.view import View

EFFECTS = PLAIN_EFFECTS + SHORTCUTS
PLAY_SHAPES = [(size, jokers) for size in range(1, MAX_PLAY + 1) for jokers in range(size + 1)]
PASS_NUMBER = 0
DRAW_NUMBER = 1
FIRST_PLAY = 1 + MAX_PLAYERS  # The pass, the draw and a swap with each of seven others come first.
PLAYS_BY_NUMBER = np.array(
    [(0, 0, 0)] * FIRST_PLAY + [(value, *shape) for value in range(1, MAX_VALUES + 1) for shape in PLAY_SHAPES]
)
"""Each row has an action's value, size and number of jokers. They are 0 if the action is not a play."""
FEATURES_PER_SEAT = 8
_TABLE_FEATURES = 3
MEMORY_PER_SEAT = 6


def observation_size(rules: Rules, memory: bool = False) -> int:
    cards = 2 * (rules.values + 1) + MAX_PLAY + rules.values
    return cards + _TABLE_FEATURES + MAX_PLAYERS * (FEATURES_PER_SEAT + len(EFFECTS) + memory * MEMORY_PER_SEAT)


def action_count(rules: Rules) -> int:
    return FIRST_PLAY + rules.values * len(PLAY_SHAPES)


def observation(view: View, memory: bool = False) -> NDArray[np.float32]:
    """Return the view as an array of numbers from 0 to 1. `memory` appends what passes and draws have shown."""
    rules = view.rules
    top = view.top
    numbers = [
        *_card_shares(view.hand, rules),
        *_card_shares(view.trick.cards if view.trick else [], rules),
        *_one_hot(top.size - 1 if top else None, MAX_PLAY),
        *_one_hot(top.value - 1 if top else None, rules.values),
        view.drawn,
        view.phase == "board",
        view.pile / len(rules.deck),
    ]
    for player in _clockwise(view):
        numbers += _seat_features(view, player)
    numbers += [0] * (FEATURES_PER_SEAT * (MAX_PLAYERS - len(view.order)))
    for steps in range(1, MAX_PLAYERS + 1):
        square = rules.squares.get(view.tokens[view.you] + steps)
        numbers += _one_hot(EFFECTS.index(square.effect) if square else None, len(EFFECTS))
    if memory:
        hands = read_memory(view)
        for player in _clockwise(view):
            numbers += _memory_features(hands[player], rules)
        numbers += [0] * (MEMORY_PER_SEAT * (MAX_PLAYERS - len(view.order)))
    return np.array(numbers, dtype=np.float32)


def action_mask(view: View, legal: Sequence[Action]) -> NDArray[np.int8]:
    """Return an array that has 1 at the number of each legal action, and 0 elsewhere."""
    mask = np.zeros(action_count(view.rules), dtype=np.int8)
    for action in legal:
        mask[action_number(view, action)] = 1
    return mask


def action_at(view: View, number: int | np.integer) -> Action:
    """Return the action that has this number in the mask."""
    number = number.__index__()
    if not 0 <= number < action_count(view.rules) or len(view.order) < number < FIRST_PLAY:
        raise ValueError(f"No action has the number {number} at this table. Choose one where the mask is 1.")
    if number >= FIRST_PLAY:
        return play_action(*PLAYS_BY_NUMBER[number].tolist())
    return (PASS, DRAW)[number] if number < 2 else SWAPS[_clockwise(view)[number - 1]]


def action_number(view: View, action: Action) -> int:
    if action.size:
        return FIRST_PLAY + (action.value - 1) * len(PLAY_SHAPES) + PLAY_SHAPES.index((action.size, action.jokers))
    if action.type == "swap":
        return 1 + _clockwise(view).index(action.target)
    return DRAW_NUMBER if action is DRAW else PASS_NUMBER


def _clockwise(view: View) -> list[int]:
    """Return the players in clockwise order, starting with the observer."""
    position = view.order.index(view.you)
    return view.order[position:] + view.order[:position]


def _seat_features(view: View, player: int) -> list[float]:
    players = len(view.order)
    return [
        1,
        min(1, view.hand_sizes[player] / (2 * view.rules.hand_size)),
        view.order.index(player) / (players - 1),
        (view.finished.index(player) + 1) / players if player in view.finished else 0,
        min(1, view.tokens[player] / (view.rules.star + 1)),
        view.top is not None and view.top.player == player,
        view.trick is not None and player in view.trick.to_act,
        view.moves is not None and player in view.moves.to_move,
    ]


def _memory_features(hand: HandMemory, rules: Rules) -> list[float]:
    ceilings = hand.ceilings
    if not ceilings:
        return [0] * MEMORY_PER_SEAT
    return [
        ceilings[-1] / rules.values,
        ceilings[-2] / rules.values if len(ceilings) > 1 else 0,
        ceilings[0] / rules.values,
        hand.unbeaten_pair / rules.values,
        min(1, hand.draws_since_pair / rules.hand_size),
        min(1, hand.draws / rules.hand_size),
    ]


def _card_shares(cards: Sequence[int], rules: Rules) -> list[float]:
    """Return, for the joker and then for each value, the share of the deck's copies that are among these cards."""
    counts = [0] * (rules.values + 1)
    for card in cards:
        counts[card] += 1
    return [counts[0] / max(1, rules.jokers), *(count / rules.copies for count in counts[1:])]


def _one_hot(index: int | None, size: int) -> list[float]:
    numbers = [0.0] * size
    if index is not None:
        numbers[index] = 1
    return numbers
