"""Implement the luck model of Le Bouffon du Roi, and decide which rules it suits and when a board needs fitting."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from threadpoolctl import ThreadpoolController

from arena.games.bouffon.learning.board_table import (
    GuessedTable,
    decode_tables,
    default_tables,
    encode_tables,
    fit_board_table,
    table_fitting_steps,
)
from arena.games.bouffon.learning.limits import MAX_TABLE_STAR, find_deck_obstacle
from arena.games.bouffon.learning.network import Network, decode_networks, encode_networks
from arena.games.bouffon.learning.track import Track, board_key, has_default_board, track_from_key
from arena.games.bouffon.luck.board_network import BoardModel
from arena.games.bouffon.luck.forecasts import ForecastStep, forecast_game
from arena.games.bouffon.luck.hands import MAX_COPIES
from arena.games.bouffon.luck.history import read_history
from arena.games.bouffon.luck.meter import LuckMeter
from arena.games.bouffon.luck.races import fit_board_network
from arena.games.bouffon.rules import Rules
from arena.games.interface import Coach, LuckModel

CARD_WEIGHTS = Path(__file__).with_name("cards.weights")
BOARD_WEIGHTS = Path(__file__).with_name("board.weights")
"""These are the weights of the board networks for the default board."""

_MAX_HAND_SIZE = 7
_EVENTS_PER_BATCH = 50_000
_FITTING_STEPS = {2: 2000, 3: 900, 4: 900, 5: 400, 6: 400, 7: 400, 8: 400}
"""Fitting the board network takes this many steps, by table size, for a board as long as the default one.

A small table gets more steps, because more of its luck can be measured.
"""

_DEFAULT_RULES = Rules()
_THREADS = ThreadpoolController()
"""NumPy is limited to one thread. On arrays this small, a second thread mostly waits, and takes a core from a bot."""


class _BoardWeights(msgspec.Struct):
    """These are the weights for another board, at one table size."""

    board_key: str
    tables: bytes
    networks: bytes


class BouffonLuck(LuckModel):
    version = 3

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._track = Track(rules)
        self.obstacle = _find_obstacle(rules)

    def fitting_steps(self, seats: int) -> int:
        return 0 if has_default_board(self._rules) else self._table_steps() + self._network_steps(seats)

    def fit(self, seats: int, on_step: Callable[[], object]) -> bytes:
        """Fit the same board table as the expert has, and then a board network on top of it."""
        with _THREADS.limit(limits=1):
            tables = {}
            if steps := self._table_steps():
                tables[seats] = fit_board_table(self._track, seats, steps, on_step)
            table = tables.get(seats) or GuessedTable(self._track)
            network = fit_board_network(table, seats, self._network_steps(seats), on_step)
        fitted = _BoardWeights(board_key(self._rules), encode_tables(tables), encode_networks({seats: network}))
        return msgspec.msgpack.encode(fitted)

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
        from arena.games.bouffon.luck.coaching.coach import BouffonCoach  # Playing a table does not need it.

        return BouffonCoach(self._rules, _board_model(seats, weights))

    def _meter(self, seats: int, weights: bytes) -> LuckMeter:
        return LuckMeter(self._rules, _load_networks(CARD_WEIGHTS), _board_model(seats, weights))

    def _table_steps(self) -> int:
        return table_fitting_steps(self._rules.star) if self._rules.star <= MAX_TABLE_STAR else 0

    def _network_steps(self, seats: int) -> int:
        return _FITTING_STEPS[seats] * min(self._rules.star + 4, _DEFAULT_RULES.star) // _DEFAULT_RULES.star


@lru_cache(maxsize=8)
def _board_model(seats: int, weights: bytes) -> BoardModel:
    """Return the board model from fitted weights, or the one for the default board if the weights are empty."""
    if not weights:
        return BoardModel(default_tables()[seats], _load_networks(BOARD_WEIGHTS)[seats])
    fitted = msgspec.msgpack.decode(weights, type=_BoardWeights)
    track = track_from_key(fitted.board_key)
    table = decode_tables(fitted.tables, track).get(seats) or GuessedTable(track)
    return BoardModel(table, decode_networks(fitted.networks)[seats])


def _find_obstacle(rules: Rules) -> str:
    """Return the reason why the model does not suit these rules, or an empty string if it does."""
    if obstacle := find_deck_obstacle(rules, "the model"):
        return obstacle
    if max(rules.copies, rules.jokers) > MAX_COPIES:
        return f"the model knows decks with at most {MAX_COPIES} cards of a kind"
    if rules.hand_size > _MAX_HAND_SIZE:
        return f"the model knows hands of up to {_MAX_HAND_SIZE} cards, and these have {rules.hand_size}"
    return ""


@cache
def _load_networks(path: Path) -> dict[int, Network]:
    return decode_networks(path.read_bytes())
