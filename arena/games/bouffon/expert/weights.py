"""Load the expert's card networks and board tables, and fit the tables for another board.

The weights are loaded when this module is imported, which is before a bot's first move is timed.
"""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import msgspec

from arena.common.errors import InputError
from arena.games.bouffon.expert.suitability import find_obstacle
from arena.games.bouffon.learning.board_table import (
    BoardTable,
    decode_tables,
    default_tables,
    encode_tables,
    fit_board_table,
    table_fitting_steps,
)
from arena.games.bouffon.learning.network import Network, decode_networks
from arena.games.bouffon.learning.track import Track, board_key, has_default_board, track_from_key
from arena.games.bouffon.rules import MAX_PLAYERS, Rules
from arena.games.interface import BotFitter

CARD_WEIGHTS = Path(__file__).with_name("cards.weights")

CARD_NETWORKS = {
    holders: Network([network.layers[0], *(layer.astype(float) for layer in network.layers[1:])])
    for holders, network in decode_networks(CARD_WEIGHTS.read_bytes()).items()
}
"""The weights are multiples of 1/512, so their sums and products are exact on every processor.

That takes 32 bits in the first layer, and 64 bits after it.
"""

_DEFAULT_TABLES = default_tables()
_TABLE_SIZES = range(2, MAX_PLAYERS + 1)


class TableFitter(BotFitter):
    """This fits the board tables for every table size. The expert gets them when its process starts."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.key = board_key(rules)
        self.steps = 0 if has_default_board(rules) else len(_TABLE_SIZES) * table_fitting_steps(rules.star)

    def fit(self, on_step: Callable[[], object]) -> bytes:
        track = Track(self._rules)
        steps = table_fitting_steps(track.star)
        tables = {seats: fit_board_table(track, seats, steps, on_step) for seats in _TABLE_SIZES}
        return msgspec.msgpack.encode([self.key, encode_tables(tables)])


def decode_fitted(fitted: bytes) -> dict[int, BoardTable]:
    key, tables = msgspec.msgpack.decode(fitted)
    return decode_tables(tables, track_from_key(key))


@lru_cache(maxsize=64)
def board_table(rules: Rules, seats: int) -> BoardTable:
    """Return the table for the default board, or fit one now. Only games in the caller's own process need to fit."""
    if obstacle := find_obstacle(rules):
        raise InputError(f"The expert does not suit these rules: {obstacle}.")
    return _DEFAULT_TABLES[seats] if has_default_board(rules) else _fitted_table(board_key(rules), seats)


@lru_cache(maxsize=64)
def _fitted_table(key: str, seats: int) -> BoardTable:
    track = track_from_key(key)
    return fit_board_table(track, seats, table_fitting_steps(track.star), lambda: None)
