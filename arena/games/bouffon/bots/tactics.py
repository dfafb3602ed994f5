"""Rank card plays for either goal: racing to go out, or stalling so that a later macaron reaches a better square."""

from collections.abc import Sequence

from arena.games.bouffon.actions import Action
from arena.games.bouffon.rules import JOKER

# These weights were learnt in play against the greedy bot, and then rounded. Only their ratios matter. A play's height
# is its value as a share of the highest value.
SET_LEFT = -5
JOKER_SPENT = -6
CARD_SHED = 2
ONE_SET_LEFT = 4
BLOCKING = 5
HEIGHT = -4
HEIGHT_WHEN_CLOSING = 14
HEIGHT_OF_JOKERS = 7

# A stalling player stops drawing at this many cards, so that two such players cannot make a round endless.
FULL_HAND = 7


def race_order(hand: Sequence[int], legal: Sequence[Action], threat: int, highest: int) -> list[Action]:
    """Return the actions, with the best for going out first.

    `threat` is the size of the smallest hand that has yet to act in this trick, or 0 if there is none. `highest` is the
    highest value in the deck.
    """
    sets = len(set(hand) - {JOKER})

    def priority(action: Action) -> tuple[int, float]:
        if action.type != "play":
            return 0, action.type == "draw"
        height = action.value / highest
        if action.size == len(hand):
            return 2, height
        sets_left = sets - (0 < action.size - action.jokers == hand.count(action.value))
        score = SET_LEFT * sets_left + JOKER_SPENT * action.jokers + CARD_SHED * action.size + HEIGHT * height
        if sets_left <= 1:
            score += ONE_SET_LEFT
        if threat and sets_left <= 1:  # Winning this trick gives the lead, from which the last set goes out.
            score += HEIGHT_WHEN_CLOSING * height
        if threat and action.jokers == action.size:
            score += HEIGHT_OF_JOKERS * height
        if threat == 1:
            score += BLOCKING * (1 if action.size > 1 else height)
        return 1, score

    return sorted(legal, key=priority, reverse=True)


def stall_order(hand: Sequence[int], legal: Sequence[Action]) -> list[Action]:
    """Return the actions, with the slowest first: those that keep cards and give the lead away."""

    def speed(action: Action) -> tuple[int, int, int]:
        if action.type == "draw":
            return (-1 if len(hand) < FULL_HAND else 0), 1, 0
        return action.size, -action.jokers, action.value

    return sorted(legal, key=speed)
