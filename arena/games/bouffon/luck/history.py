"""The events of many games at one table size, as arrays: their rounds, their players' choices and their draws."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from arena.games.bouffon.luck.arrays import Integers
from arena.games.bouffon.luck.hands import PACKED_CARDS, pack
from arena.games.bouffon.rules import JOKER, Rules

PASSED, DREW = -1, -2


@dataclass(frozen=True)
class Rounds:
    game: Integers
    number: Integers
    first_choice: Integers
    tokens: Integers
    order: Integers
    hands: Integers
    """As they were dealt."""
    macarons: Integers
    """By player, from 0. One that the events do not reach is the number of players."""


@dataclass(frozen=True)
class Choices:
    round: Integers
    player: Integers
    hand: Integers
    value: Integers
    """Of the play, or PASSED or DREW."""
    size: Integers
    jokers: Integers
    top_value: Integers
    top_size: Integers
    after_draw: Integers


@dataclass(frozen=True)
class Draws:
    """The table as the card is about to come."""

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
    """The events may stop anywhere."""
    reader = _Reader(seats, rules)
    for game, events in enumerate(games):
        reader.read(game, events)
    rounds, draws = _grid(reader.rounds, 3 + 3 * seats), _grid(reader.draws, 5 + seats)
    tokens, order, hands = np.hsplit(rounds[:, 3:], 3)
    return History(
        Rounds(rounds[:, 0], rounds[:, 1], rounds[:, 2], tokens, order, hands, _grid(reader.macarons, seats)),
        Choices(*_grid(reader.choices, _CHOICE_WIDTH).T),
        Draws(draws[:, 0], draws[:, 1], draws[:, 2], draws[:, 3], draws[:, 4], draws[:, 5:]),
    )


_CHOICE_WIDTH = 9


def _grid(flat: list[int], width: int) -> Integers:
    return np.fromiter(flat, np.int64, len(flat)).reshape(-1, width)


class _Reader:
    """Each list is the rows of a grid, end to end."""

    def __init__(self, seats: int, rules: Rules) -> None:
        self._seats, self._deck = seats, pack(rules.deck)
        self._reshuffles, self._one_lap = rules.returned_cards == "shuffled", rules.trick == "one_lap"
        self.rounds: list[int] = []
        self.macarons: list[int] = []
        self.choices: list[int] = []
        self.draws: list[int] = []

    def read(self, game: int, events: Sequence[dict[str, Any]]) -> None:
        seats, choices, macarons = self._seats, self.choices, self.macarons
        hands: list[int] = []
        row = pile = trick = top_value = top_size = top_player = closer = drawn = 0
        for event in events:
            kind = event["type"]
            if kind == "play":
                player, cards, value = event["player"], event["cards"], event["value"]
                size, jokers = len(cards), cards.count(JOKER)
                choices += row, player, hands[player], value, size, jokers, top_value, top_size, drawn
                played = jokers * PACKED_CARDS[JOKER] + (size - jokers) * PACKED_CARDS[value]
                hands[player] -= played
                trick += played
                if not (top_size and self._one_lap):
                    closer = player
                top_value, top_size, top_player, drawn = value, size, player, 0
            elif kind == "pass":
                player = event["player"]
                choices += row, player, hands[player], PASSED, 0, 0, top_value, top_size, drawn
                drawn = 0
            elif kind == "draw":
                player, card = event["player"], event["card"]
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
                hands, row = [*map(pack, event["hands"])], len(macarons) // seats
                self.rounds += game, event["round"], len(choices) // _CHOICE_WIDTH
                self.rounds += *event["tokens"], *event["order"], *hands
                macarons += [seats] * seats
                pile, trick, top_value, top_size = self._deck - sum(hands), 0, 0, 0
            elif kind == "out":
                macarons[row * seats + event["player"]] = event["macaron"] - 1
            elif kind == "round_end":
                macarons[row * seats :] = map(event["finished"].index, range(seats))
