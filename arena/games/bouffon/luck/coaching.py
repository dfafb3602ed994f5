"""Prices a choice: the round is played out after it and after the alternative, and the board network values both."""

from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np

from arena.common.types import Json
from arena.games.bouffon.bots.heuristic import after_effect, should_race
from arena.games.bouffon.bots.search import play_to_the_next_deal
from arena.games.bouffon.luck.arrays import Floats
from arena.games.bouffon.luck.network import Network
from arena.games.bouffon.luck.race import results_expected
from arena.games.bouffon.luck.track import Standing, Track
from arena.games.bouffon.pile import Pile
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.state import BouffonState
from arena.games.interface import Coach

_HASTES = (0.8, -0.3)
"""About those that the heuristic shows, when the board rewards racing and when it rewards stalling."""


class BouffonCoach(Coach):
    adviser = "heuristic"

    def __init__(self, rules: Rules, track: Track, race: Network) -> None:
        self._rules, self._track, self._race = rules, track, race

    def costs(self, choices: Sequence[tuple[Any, Json, Json]], samples: int, seed: int, hidden: bool) -> list[float]:
        rng, ends, players = Random(seed), [], []
        for state, *actions in choices:
            for _ in range(samples):
                table = _reshuffled(state, rng, hands_too=not hidden)
                for action in actions:  # Both meet the same cards.
                    ends.append(_standing_after(table.copy(), action))
                    players.append(state.player)
        if not ends:
            return []
        standing = Standing(*map(np.array, zip(*ends, strict=True)))
        hastes: Floats = np.broadcast_to(_HASTES, (*standing.tokens.shape, 2))
        results = results_expected(self._race, self._track, standing, hastes)[np.arange(len(ends)), players]
        played, other = results.reshape(len(choices), samples, 2).mean(axis=1).T
        return list((other - played).tolist())

    def position_kind(self, view: Json) -> str:
        if view["phase"] == "board":
            return "on a swap square"
        rules, tokens, you, taken = self._rules, view["tokens"], view["you"], len(view["finished"])
        if not should_race(rules, tokens, you, taken):
            return "a later macaron leads further"
        if max(tokens) + len(tokens) > rules.star:
            return "the star is within reach"
        landings = range(tokens[you] + 1, tokens[you] + len(tokens) - taken + 1)
        if any(after_effect(rules, landing) != landing or self._is_a_swap(landing) for landing in landings):
            return "a square ahead rewards haste"
        return "plain squares ahead"

    def difference_kind(self, view: Json, played: Any, other: Any) -> str:
        if played.type == "swap":
            gain = view["tokens"][played.target] - view["tokens"][other.target]
            return f"swaps for {'a worse' if gain < 0 else 'a better' if gain else 'an equal'} square"
        if played.type != other.type:
            verbs = {"play": "plays", "pass": "passes", "draw": "draws"}
            return f"{verbs[played.type]} instead of a {other.type}"
        if played.jokers != other.jokers:
            return "spends more jokers" if played.jokers > other.jokers else "spends fewer jokers"
        if played.size != other.size:
            return "plays more cards" if played.size > other.size else "plays fewer cards"
        return "plays higher" if played.value > other.value else "plays lower"

    def _is_a_swap(self, number: int) -> bool:
        return number in self._rules.squares and self._rules.squares[number].effect == "swap"


def _reshuffled(state: BouffonState, rng: Random, hands_too: bool) -> BouffonState:
    """With other cards to come, and perhaps other cards in the hands that the deciding player cannot see."""
    table, cards = state.copy(), list(state.pile.shuffled)
    others = [player for player in range(len(state.hands)) if player != state.player] if hands_too else []
    cards += [card for player in others for card in state.hands[player]]
    for player in others:
        table.hands[player] = tuple(sorted(cards.pop(int(rng.random() * len(cards))) for _ in state.hands[player]))
    table.pile = Pile(rng.randbytes(16), state.round, cards, state.pile.bottom)
    return table


def _standing_after(state: BouffonState, action: Any) -> tuple[list[int], list[int], int, bool, list[int]]:
    """A row of `Standing`."""
    this_round, players = state.round, range(len(state.tokens))
    play_to_the_next_deal(state, action)
    over = state.player is None
    precedence = [-place for place in state.places()] if over else [0 for _ in players]
    return state.tokens, [*map(state.order.index, players)], this_round, over, precedence
