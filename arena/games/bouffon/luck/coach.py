"""Estimate what a choice cost a player.

The round is played to its end after the choice and after the alternative, and the board network values both results.
"""

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from arena.common.types import Json
from arena.games.bouffon.bots.heuristic import should_race, square_after_effect
from arena.games.bouffon.bots.search import play_to_the_next_deal
from arena.games.bouffon.learning.arrays import Floats
from arena.games.bouffon.learning.network import Network
from arena.games.bouffon.learning.track import BoardStates, Track
from arena.games.bouffon.luck.board_network import expected_results
from arena.games.bouffon.pile import Pile
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.state import BouffonState
from arena.games.interface import Coach

_HEURISTIC_HASTES = (0.8, -0.3)
"""These are about the haste habits of the heuristic bot, when the board rewards racing and when it rewards stalling."""


class BouffonCoach(Coach):
    adviser = "heuristic"

    def __init__(self, rules: Rules, track: Track, board_network: Network) -> None:
        self._rules = rules
        self._track = track
        self._board_network = board_network

    def costs(self, choices: Sequence[tuple[Any, Json, Json]], samples: int, seed: int, hidden: bool) -> list[float]:
        rng = Random(seed)
        rows = []
        players = []
        for state, played_action, other_action in choices:
            for _ in range(samples):
                table = _reshuffled(state, rng, hands_too=not hidden)
                for action in (played_action, other_action):  # Both are tried with the same cards.
                    rows.append(_board_after(table.copy(), action))
                    players.append(state.player)
        if not rows:
            return []
        columns = [np.array(column) for column in zip(*rows, strict=True)]
        boards = BoardStates(*columns)
        hastes: Floats = np.broadcast_to(_HEURISTIC_HASTES, (*boards.tokens.shape, 2))
        results = expected_results(self._board_network, self._track, boards, hastes)[np.arange(len(rows)), players]
        played, other = results.reshape(len(choices), samples, 2).mean(axis=1).T
        return list((other - played).tolist())

    def position_kind(self, view: Json) -> str:
        if view["phase"] == "board":
            return "on a swap square"
        rules = self._rules
        tokens = view["tokens"]
        you = view["you"]
        macarons_taken = len(view["finished"])
        if not should_race(rules, tokens, you, macarons_taken):
            return "a later macaron leads further"
        if max(tokens) + len(tokens) > rules.star:
            return "the star is within reach"
        landings = range(tokens[you] + 1, tokens[you] + len(tokens) - macarons_taken + 1)
        if any(square_after_effect(rules, landing) != landing or self._is_swap_square(landing) for landing in landings):
            return "a square ahead rewards haste"
        return "plain squares ahead"

    def difference_kind(self, view: Json, played: Any, other: Any) -> str:
        if played.type == "swap":
            gain = view["tokens"][played.target] - view["tokens"][other.target]
            if gain == 0:
                return "swaps for an equal square"
            return "swaps for a worse square" if gain < 0 else "swaps for a better square"
        if played.type != other.type:
            verbs = {"play": "plays", "pass": "passes", "draw": "draws"}
            return f"{verbs[played.type]} instead of a {other.type}"
        if played.jokers != other.jokers:
            return "spends more jokers" if played.jokers > other.jokers else "spends fewer jokers"
        if played.size != other.size:
            return "plays more cards" if played.size > other.size else "plays fewer cards"
        return "plays higher" if played.value > other.value else "plays lower"

    def _is_swap_square(self, number: int) -> bool:
        return number in self._rules.squares and self._rules.squares[number].effect == "swap"


def _reshuffled(state: BouffonState, rng: Random, hands_too: bool) -> BouffonState:
    """Return a copy of the state with a reshuffled pile. With `hands_too`, also redeal the other players' hands."""
    table = state.copy()
    cards = list(state.pile.shuffled)
    if hands_too:
        others = [player for player in range(len(state.hands)) if player != state.player]
        for player in others:
            cards += state.hands[player]
        for player in others:
            table.hands[player] = tuple(sorted(cards.pop(int(rng.random() * len(cards))) for _ in state.hands[player]))
    table.pile = Pile(rng.randbytes(16), state.round, cards, state.pile.bottom)
    return table


class _BoardRow(NamedTuple):
    """This is one game's row of `BoardStates`, with the same fields in the same order."""

    tokens: list[int]
    positions: list[int]
    rounds: int
    over: bool
    precedence: list[int]


def _board_after(state: BouffonState, action: Any) -> _BoardRow:
    """Play the action and the rest of the round, and return the board that results."""
    this_round = state.round
    players = range(len(state.tokens))
    play_to_the_next_deal(state, action)
    over = state.player is None
    precedence = [-place for place in state.places()] if over else [0 for _ in players]
    positions = [state.order.index(player) for player in players]
    return _BoardRow(state.tokens, positions, this_round, over, precedence)
