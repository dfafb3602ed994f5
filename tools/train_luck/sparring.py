"""Games between made-up players of every kind, so that the model does not come to suit one bot."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from random import Random
from types import SimpleNamespace
from typing import Any

from arena.games.bouffon.actions import Action
from arena.games.bouffon.bots import greedy, heuristic
from arena.games.bouffon.bots.tactics import race_order, stall_order
from arena.games.bouffon.rules import JOKER, Rules
from arena.games.bouffon.state import BouffonState

Racing = Callable[[BouffonState, tuple[int, ...], Sequence[Action]], Action]

_should_race = lru_cache(maxsize=64)(heuristic.should_race)


def play(rules: Rules, seats: int, seed: int) -> list[dict[str, Any]]:
    """One game's events. The players look at the state itself, because building their views takes as long again."""
    rng = Random(seed)
    players = [_Player(rng) for _ in range(seats)]
    state = BouffonState(rules, seats, b"sparring:%d" % seed)
    state.deal()
    while state.player is not None:
        legal = state.legal()
        state.apply(legal[0] if len(legal) == 1 else players[state.player].choose(state, legal))
    return state.events


class _Player:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._race = rng.choices([_as_greedy, _as_heuristic, _made_up(rng)], [22, 30, 48])[0]
        self._slips = rng.choices([0.0, 0.3 * rng.random(), 1.0], [84, 10, 6])[0]
        self._stalls = rng.random() < (0.8 if self._race is _as_heuristic else 0.2)
        self._misjudges = rng.choices([0.0, 0.15], [75, 25])[0]
        self._misjudged_round, self._round = False, 0

    def choose(self, state: BouffonState, legal: Sequence[Action]) -> Action:
        if self._slips and self._rng.random() < self._slips:
            return self._rng.choice(legal)
        if state.moves is not None:
            return max(legal, key=lambda swap: state.tokens[swap.target])
        hand = state.hands[state.player]
        if self._stalls:
            if state.round != self._round:
                self._misjudged_round, self._round = self._rng.random() < self._misjudges, state.round
            if (
                _should_race(state.rules, tuple(state.tokens), state.player, len(state.finished))
                == self._misjudged_round
            ):
                return stall_order(hand, legal)[0]
        return self._race(state, hand, legal)


def _as_greedy(state: BouffonState, hand: tuple[int, ...], legal: Sequence[Action]) -> Action:
    return greedy.choose(SimpleNamespace(phase="cards", hand=hand, top=state.top), legal)


def _as_heuristic(state: BouffonState, hand: tuple[int, ...], legal: Sequence[Action]) -> Action:
    threat = min([len(state.hands[rival]) for rival in state.to_act], default=0)
    return race_order(hand, legal, threat, state.rules.values)[0]


def _made_up(rng: Random) -> Racing:
    """It weighs a play's traits. Weights of very different sizes make it follow rules in order, as many bots do."""

    def weight(typical: float, usual: float, contrary: float) -> float:
        return rng.choices([1, -1, 0], [usual, contrary, 1 - usual - contrary])[0] * typical * rng.lognormvariate(0, 1)

    for_size, for_whole_set, for_jokers = weight(3, 0.8, 0.02), weight(4, 0.55, 0), weight(-5, 0.6, 0.03)
    for_height, for_closing_high, for_going_out = weight(-1, 0.8, 0.2), weight(5, 0.4, 0), weight(100, 0.8, 0)
    draws_below = rng.choices([0, 4, 7, 100], [45, 5, 10, 40])[0]

    def race(state: BouffonState, hand: tuple[int, ...], legal: Sequence[Action]) -> Action:
        if not legal[0].size:
            return legal[-1] if len(hand) < draws_below else legal[0]
        height = (for_height + for_closing_high * (len(set(hand) - {JOKER}) <= 2)) / state.rules.values

        def appeal(play: Action) -> float:
            whole_set = 0 < play.size - play.jokers == hand.count(play.value)
            shape = for_size * play.size + for_whole_set * whole_set + for_jokers * play.jokers
            return shape + height * play.value + for_going_out * (play.size == len(hand))

        return max((action for action in legal if action.size), key=appeal)

    return race
