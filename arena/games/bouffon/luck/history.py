"""Convert the events of many games at one table size into arrays of their rounds, choices and draws.

Hands and piles are packed into single integers, as `hands.pack` does.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from arena.games.bouffon.learning.arrays import Integers
from arena.games.bouffon.luck.hands import PACKED_CARDS, pack
from arena.games.bouffon.rules import JOKER, Rules

# These stand in for the value of a choice that is not a play.
PASSED = -1
DREW = -2


@dataclass(frozen=True)
class Rounds:
    """Each array has one row for each round."""

    game: Integers
    number: Integers
    first_choice: Integers
    tokens: Integers
    order: Integers
    hands: Integers
    """These are the hands as they were dealt."""
    macarons: Integers
    """This is each player's macaron, counted from 0. If the events stop before it, it is the number of players."""


@dataclass(frozen=True)
class Choices:
    """Each array has one item for each play, pass or draw."""

    round: Integers
    player: Integers
    hand: Integers
    value: Integers
    """This is the value of the play, or PASSED or DREW."""
    size: Integers
    jokers: Integers
    top_value: Integers
    top_size: Integers
    after_draw: Integers


@dataclass(frozen=True)
class Draws:
    """Each array has one row for each draw, and describes the table just before the card is drawn."""

    choice: Integers
    card: Integers
    pile: Integers
    top_player: Integers
    closer: Integers
    """The trick ends when the turn would come back to this player."""
    hands: Integers


@dataclass(frozen=True)
class History:
    rounds: Rounds
    choices: Choices
    draws: Draws


def read_history(games: Iterable[Sequence[dict[str, Any]]], seats: int, rules: Rules) -> History:
    """Return the history of these games. A game's events may stop at any point."""
    reader = _Reader(seats, rules)
    for game, events in enumerate(games):
        reader.read(game, events)
    rounds = _to_array(reader.rounds, 3 + 3 * seats)
    draws = _to_array(reader.draws, 5 + seats)
    tokens, order, hands = np.hsplit(rounds[:, 3:], 3)
    return History(
        Rounds(
            game=rounds[:, 0],
            number=rounds[:, 1],
            first_choice=rounds[:, 2],
            tokens=tokens,
            order=order,
            hands=hands,
            macarons=_to_array(reader.macarons, seats),
        ),
        Choices(*_to_array(reader.choices, _CHOICE_WIDTH).T),
        Draws(
            choice=draws[:, 0],
            card=draws[:, 1],
            pile=draws[:, 2],
            top_player=draws[:, 3],
            closer=draws[:, 4],
            hands=draws[:, 5:],
        ),
    )


_CHOICE_WIDTH = 9


def _to_array(flat: list[int], width: int) -> Integers:
    return np.fromiter(flat, np.int64, len(flat)).reshape(-1, width)


class _Reader:
    """The reader collects the rows of each array, one after another, in a flat list."""

    def __init__(self, seats: int, rules: Rules) -> None:
        self._seats = seats
        self._deck = pack(rules.deck)
        self._reshuffles = rules.returned_cards == "shuffled"
        self._one_lap = rules.trick == "one_lap"
        self.rounds: list[int] = []
        self.macarons: list[int] = []
        self.choices: list[int] = []
        self.draws: list[int] = []

    def read(self, game: int, events: Sequence[dict[str, Any]]) -> None:
        seats = self._seats
        choices = self.choices
        macarons = self.macarons
        hands: list[int] = []
        row = pile = trick = top_value = top_size = top_player = closer = drawn = 0
        for event in events:
            kind = event["type"]
            if kind == "play":
                player = event["player"]
                cards = event["cards"]
                value = event["value"]
                size = len(cards)
                jokers = cards.count(JOKER)
                choices += row, player, hands[player], value, size, jokers, top_value, top_size, drawn
                played = jokers * PACKED_CARDS[JOKER] + (size - jokers) * PACKED_CARDS[value]
                hands[player] -= played
                trick += played
                if not (top_size and self._one_lap):
                    closer = player
                top_value = value
                top_size = size
                top_player = player
                drawn = 0
            elif kind == "pass":
                player = event["player"]
                choices += row, player, hands[player], PASSED, 0, 0, top_value, top_size, drawn
                drawn = 0
            elif kind == "draw":
                player = event["player"]
                card = event["card"]
                if pile:  # Once the shuffled cards are gone, those put under them come in a known order.
                    self.draws += len(choices) // _CHOICE_WIDTH, card, pile, top_player, closer, *hands
                    pile -= PACKED_CARDS[card]
                choices += row, player, hands[player], DREW, 0, 0, top_value, top_size, drawn
                hands[player] += PACKED_CARDS[card]
                drawn = 1
            elif kind == "trick_won":
                if self._reshuffles:
                    pile += trick
                trick = top_value = top_size = 0
            elif kind == "deal":
                hands = [*map(pack, event["hands"])]
                row = len(macarons) // seats
                self.rounds += game, event["round"], len(choices) // _CHOICE_WIDTH
                self.rounds += *event["tokens"], *event["order"], *hands
                macarons += [seats] * seats
                pile = self._deck - sum(hands)
                trick = top_value = top_size = 0
            elif kind == "out":
                macarons[row * seats + event["player"]] = event["macaron"] - 1
            elif kind == "round_end":
                macarons[row * seats :] = map(event["finished"].index, range(seats))
