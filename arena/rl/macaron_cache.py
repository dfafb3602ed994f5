"""Keep the macaron values of simulated games, which change only when a round starts or a player goes out."""

from collections.abc import Iterator

import numpy as np

from arena.games.bouffon.learning.arrays import Floats, Integers, take_by_row
from arena.games.bouffon.learning.board_table import BoardTable
from arena.games.bouffon.learning.macaron_values import macaron_values
from arena.rl.records import Records

_KEY_FIELDS = ("round", "tokens", "order", "macarons")


class MacaronCache:
    def __init__(self, table: BoardTable, games: Records) -> None:
        self._table = table
        self._games = games
        self._seats = seats = int(games["players"][0])
        self._keys = np.zeros_like(self._keys_of(np.arange(len(games))))
        self._values = np.zeros((len(games), seats, seats, seats))

    def by_holders(self, rows: Integers) -> Iterator[tuple[Integers, Floats]]:
        """Split these games by their number of holders. Yield the indexes into `rows` of each group, and its values."""
        keys = self._keys_of(rows)
        has_changed = (keys != self._keys[rows]).any(axis=1)
        self._keys[rows] = keys
        holder_counts = self._seats - self._games["finished_count"][rows]
        for holders in np.unique(holder_counts).tolist():
            group = np.flatnonzero(holder_counts == holders)
            values = self._values[:, :holders, :holders, :holders]
            changed = rows[group[has_changed[group]]]
            if len(changed):
                values[changed] = self._compute(changed, holders)
            yield group, values[rows[group]]

    def _keys_of(self, rows: Integers) -> Integers:
        return np.column_stack([self._games[name][rows] for name in _KEY_FIELDS])

    def _compute(self, rows: Integers, holders: int) -> Floats:
        games = self._games[rows]
        order = games["order"][:, : self._seats].astype(np.int64)
        is_holder = take_by_row(games["macarons"], order) == 0
        return macaron_values(
            self._table,
            games["tokens"][:, : self._seats].astype(np.int64),
            games["round"],
            games["finished"][:, : self._seats - holders],
            order[is_holder].reshape(-1, holders),
        )
