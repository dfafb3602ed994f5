"""Implement the luck model of Le Bouffon du Roi, and decide which rules it suits and when a board needs fitting."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from arena.games.bouffon.learning.network import Network, decode_networks, encode_networks
from arena.games.bouffon.learning.track import Track, has_default_board
from arena.games.bouffon.luck.board_network import fit_board_network
from arena.games.bouffon.luck.forecasts import ForecastStep, forecast_game
from arena.games.bouffon.luck.hands import MAX_COPIES, VALUES
from arena.games.bouffon.luck.history import read_history
from arena.games.bouffon.luck.meter import LuckMeter
from arena.games.bouffon.rules import Rules
from arena.games.interface import Coach, LuckModel

CARD_WEIGHTS = Path(__file__).with_name("cards.weights")
RACE_WEIGHTS = Path(__file__).with_name("race.weights")
"""These are the weights of the board networks for the default board."""

_MAX_HAND_SIZE = 7
_EVENTS_PER_BATCH = 50_000
_FITTING_STEPS = {2: 2000, 3: 900, 4: 900, 5: 400, 6: 400, 7: 400, 8: 400}
"""Fitting takes this many steps, by table size, for a board as long as the default one.

A small table gets more steps, because more of its luck can be measured.
"""

_DEFAULT_RULES = Rules()
_THREADS = ThreadpoolController()
"""NumPy is limited to one thread. On arrays this small, a second thread mostly waits, and takes a core from a bot."""


class BouffonLuck(LuckModel):
    version = 1

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._track = Track(rules)
        self.obstacle = _find_obstacle(rules)

    def fitting_steps(self, seats: int) -> int:
        rules = self._rules
        if has_default_board(rules):
            return 0
        return _FITTING_STEPS[seats] * min(rules.star + 4, _DEFAULT_RULES.star) // _DEFAULT_RULES.star

    def fit(self, seats: int, on_step: Callable[[], object]) -> bytes:
        with _THREADS.limit(limits=1):
            return encode_networks({seats: fit_board_network(self._track, seats, self.fitting_steps(seats), on_step)})

    def measure(self, games: Sequence[Sequence[dict[str, Any]]], seats: int, weights: bytes, seed: int) -> Any:
        meter = self._meter(seats, weights)
        luck = np.zeros((len(games), seats))
        rng = np.random.RandomState(seed)
        longest_game = max([1, *map(len, games)])
        batch_size = max(1, _EVENTS_PER_BATCH // longest_game)
        for first in range(0, len(games), batch_size):
            history = read_history(games[first : first + batch_size], seats, self._rules)
            if len(history.rounds.game):
                with _THREADS.limit(limits=1):
                    deal_luck, draw_luck = meter.luck_by_round(history, rng)
                np.add.at(luck, first + history.rounds.game, deal_luck + draw_luck)
        return luck.tolist()

    def forecasts(self, events: Sequence[dict[str, Any]], seats: int, weights: bytes) -> list[ForecastStep]:
        with _THREADS.limit(limits=1):
            return forecast_game(self._meter(seats, weights), events, seats)

    def coach(self, seats: int, weights: bytes) -> Coach:
        from arena.games.bouffon.luck.coach import BouffonCoach  # Playing a table does not need this module.

        return BouffonCoach(self._rules, self._track, _board_network(seats, weights))

    def _meter(self, seats: int, weights: bytes) -> LuckMeter:
        return LuckMeter(self._rules, self._track, _load_networks(CARD_WEIGHTS), _board_network(seats, weights))


def _board_network(seats: int, weights: bytes) -> Network:
    """Return the board network from fitted weights, or the one for the default board if the weights are empty."""
    networks = _decode_cached(weights) if weights else _load_networks(RACE_WEIGHTS)
    return networks[seats]


def _find_obstacle(rules: Rules) -> str:
    """Return the reason why the model does not suit these rules, or an empty string if it does."""
    if rules.values != VALUES:
        return f"the model knows a deck of {VALUES} values, and this one has {rules.values}"
    if rules.joker_top != VALUES:
        return f"the model knows jokers that stand for any value, and these stop at {rules.joker_top}"
    if max(rules.copies, rules.jokers) > MAX_COPIES:
        return f"the model knows decks with at most {MAX_COPIES} cards of a kind"
    if rules.hand_size > _MAX_HAND_SIZE:
        return f"the model knows hands of up to {_MAX_HAND_SIZE} cards, and these have {rules.hand_size}"
    return ""


@cache
def _load_networks(path: Path) -> dict[int, Network]:
    return decode_networks(path.read_bytes())


_decode_cached = lru_cache(maxsize=8)(decode_networks)
