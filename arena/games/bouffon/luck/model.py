"""The luck model behind the game's hook: which rules it suits, and when a board needs fitting."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from arena.games.bouffon.luck.forecasting import Step, forecast_game
from arena.games.bouffon.luck.hands import MOST_COPIES, VALUES
from arena.games.bouffon.luck.history import read_history
from arena.games.bouffon.luck.measuring import Gauge
from arena.games.bouffon.luck.network import Network, decode_networks, encode_networks
from arena.games.bouffon.luck.race import fit_race
from arena.games.bouffon.luck.track import Track
from arena.games.bouffon.rules import Rules
from arena.games.interface import Coach, LuckModel

CARD_WEIGHTS = Path(__file__).with_name("cards.weights")
RACE_WEIGHTS = Path(__file__).with_name("race.weights")
"""For the usual board."""

_LARGEST_HAND = 7
_EVENTS_AT_ONCE = 50_000
_FITTING_STEPS = {2: 2000, 3: 900, 4: 900, 5: 400, 6: 400, 7: 400, 8: 400}
"""By table size, for a board as long as the usual one. At a small table more of the luck can be measured."""

_USUAL = Rules()
_THREADS = ThreadpoolController()
"""On arrays this small, a second thread mostly spins, and takes a core from a bot."""


class BouffonLuck(LuckModel):
    version = 1

    def __init__(self, rules: Rules) -> None:
        self._rules, self._track = rules, Track(rules)
        self.obstacle = _obstacle(rules)

    def fitting_steps(self, seats: int) -> int:
        rules = self._rules
        if rules.to_wire()["board"] == _USUAL.to_wire()["board"] and rules.max_rounds >= _USUAL.max_rounds:
            return 0
        return _FITTING_STEPS[seats] * min(rules.star + 4, _USUAL.star) // _USUAL.star

    def fit(self, seats: int, on_step: Callable[[], object]) -> bytes:
        with _THREADS.limit(limits=1):
            return encode_networks({seats: fit_race(self._track, seats, self.fitting_steps(seats), on_step)})

    def measure(self, games: Sequence[Sequence[dict[str, Any]]], seats: int, weights: bytes, seed: int) -> Any:
        gauge = self._gauge(seats, weights)
        luck, rng = np.zeros((len(games), seats)), np.random.RandomState(seed)
        step = max(1, _EVENTS_AT_ONCE // max([1, *map(len, games)]))
        for first in range(0, len(games), step):
            history = read_history(games[first : first + step], seats, self._rules)
            if len(history.rounds.game):
                with _THREADS.limit(limits=1):
                    of_deals, of_draws = gauge.luck_by_round(history, rng)
                np.add.at(luck, first + history.rounds.game, of_deals + of_draws)
        return luck.tolist()

    def forecasts(self, events: Sequence[dict[str, Any]], seats: int, weights: bytes) -> list[Step]:
        with _THREADS.limit(limits=1):
            return forecast_game(self._gauge(seats, weights), events, seats)

    def coach(self, seats: int, weights: bytes) -> Coach:
        from arena.games.bouffon.luck.coaching import BouffonCoach  # A table needs none of it.

        return BouffonCoach(self._rules, self._track, _race(seats, weights))

    def _gauge(self, seats: int, weights: bytes) -> Gauge:
        return Gauge(self._rules, self._track, _shipped(CARD_WEIGHTS), _race(seats, weights))


def _race(seats: int, weights: bytes) -> Network:
    return (_decoded(weights) if weights else _shipped(RACE_WEIGHTS))[seats]


def _obstacle(rules: Rules) -> str:
    if rules.values != VALUES:
        return f"the model knows a deck of {VALUES} values, and this one has {rules.values}"
    if rules.joker_top != VALUES:
        return f"the model knows jokers that stand for any value, and these stop at {rules.joker_top}"
    if max(rules.copies, rules.jokers) > MOST_COPIES:
        return f"the model knows decks with at most {MOST_COPIES} cards of a kind"
    if rules.hand_size > _LARGEST_HAND:
        return f"the model knows hands of up to {_LARGEST_HAND} cards, and these have {rules.hand_size}"
    return ""


@cache
def _shipped(path: Path) -> dict[int, Network]:
    return decode_networks(path.read_bytes())


_decoded = lru_cache(maxsize=8)(decode_networks)
