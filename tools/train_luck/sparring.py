"""Play games between many kinds of invented players, so that the luck model does not fit only one bot."""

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

RaceStrategy = Callable[[BouffonState, tuple[int, ...], Sequence[Action]], Action]
"""A race strategy chooses an action for a player who wants to get rid of their cards quickly."""

_should_race = lru_cache(maxsize=64)(heuristic.should_race)


def play(rules: Rules, seats: int, seed: int) -> list[dict[str, Any]]:
    """Play one game, and return its events.

    The players read the state directly, because building their views would double the time.
    """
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
        self._race = rng.choices([_race_like_greedy, _race_like_heuristic, _random_race_strategy(rng)], [22, 30, 48])[0]
        self._random_move_rate = rng.choices([0.0, 0.3 * rng.random(), 1.0], [84, 10, 6])[0]
        self._may_stall = rng.random() < (0.8 if self._race is _race_like_heuristic else 0.2)
        self._misjudge_rate = rng.choices([0.0, 0.15], [75, 25])[0]
        self._misjudged_round = False
        self._round = 0

    def choose(self, state: BouffonState, legal: Sequence[Action]) -> Action:
        if self._random_move_rate and self._rng.random() < self._random_move_rate:
            return self._rng.choice(legal)
        if state.moves is not None:
            return max(legal, key=lambda swap: state.tokens[swap.target])
        hand = state.hands[state.player]
        if self._may_stall:
            if state.round != self._round:
                self._round = state.round
                self._misjudged_round = self._rng.random() < self._misjudge_rate
            wants_to_race = _should_race(state.rules, tuple(state.tokens), state.player, len(state.finished))
            if self._misjudged_round:
                wants_to_race = not wants_to_race
            if not wants_to_race:
                return stall_order(hand, legal)[0]
        return self._race(state, hand, legal)


def _race_like_greedy(state: BouffonState, hand: tuple[int, ...], legal: Sequence[Action]) -> Action:
    return greedy.choose(SimpleNamespace(phase="cards", hand=hand, top=state.top), legal)


def _race_like_heuristic(state: BouffonState, hand: tuple[int, ...], legal: Sequence[Action]) -> Action:
    threat = min([len(state.hands[opponent]) for opponent in state.to_act], default=0)
    return race_order(hand, legal, threat, state.rules.values)[0]


def _random_race_strategy(rng: Random) -> RaceStrategy:
    """Return a strategy that scores each play with random weights.

    The weights differ greatly in size, so the strategy acts like a list of rules in order, as many bots do.
    """

    def weight(typical: float, chance_of_usual_sign: float, chance_of_other_sign: float) -> float:
        chance_of_zero = 1 - chance_of_usual_sign - chance_of_other_sign
        [sign] = rng.choices([1, -1, 0], [chance_of_usual_sign, chance_of_other_sign, chance_of_zero])
        return sign * typical * rng.lognormvariate(0, 1)

    size_weight = weight(3, 0.8, 0.02)
    whole_set_weight = weight(4, 0.55, 0)
    joker_weight = weight(-5, 0.6, 0.03)
    value_weight = weight(-1, 0.8, 0.2)
    endgame_value_weight = weight(5, 0.4, 0)
    going_out_weight = weight(100, 0.8, 0)
    draws_below = rng.choices([0, 4, 7, 100], [45, 5, 10, 40])[0]

    def race(state: BouffonState, hand: tuple[int, ...], legal: Sequence[Action]) -> Action:
        if not legal[0].size:
            return legal[-1] if len(hand) < draws_below else legal[0]
        is_endgame = len(set(hand) - {JOKER}) <= 2
        weight_per_value = (value_weight + endgame_value_weight * is_endgame) / state.rules.values

        def score(play: Action) -> float:
            whole_set = 0 < play.size - play.jokers == hand.count(play.value)
            shape = size_weight * play.size + whole_set_weight * whole_set + joker_weight * play.jokers
            return shape + weight_per_value * play.value + going_out_weight * (play.size == len(hand))

        return max((action for action in legal if action.size), key=score)

    return race
