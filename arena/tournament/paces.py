"""Keep track of how long each version of a ladder takes to move."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log2

import numpy as np

from arena.league.schedule.tables import Table
from arena.results.ratings.outcomes import Floats
from arena.results.store.records import PlayedTable

_QUICK_MOVE_SECONDS = 0.005
_QUICK_GAME_SECONDS = 0.01
"""All versions whose moves are quick count as taking this long. So the host's load does not change their games."""
_MOVES_PER_GAME = 60
"""A player makes about this many moves in a typical game."""
_SLOW_ROTATION_SECONDS = 4.0


class Paces:
    """This estimates the time that games will take, from the moves so far. A version with no moves counts as quick."""

    def __init__(self) -> None:
        self._moves = Counter[str]()
        self._seconds: dict[str, float] = defaultdict(float)

    def __contains__(self, version: str) -> bool:
        return version in self._moves

    def add(self, version: str, moves: int, seconds: float) -> None:
        self._moves[version] += moves
        self._seconds[version] += seconds

    def add_table(self, played: PlayedTable) -> None:
        for version, timing in zip(played.table.bots, played.result.timings, strict=True):
            self.add(version, timing.moves, timing.seconds)

    def seconds_per_game(self, versions: Sequence[str]) -> Floats:
        return np.array([*map(self._seconds_per_game, versions)])

    def is_slow(self, table: Table) -> bool:
        """Return whether one rotation of the table is expected to take long."""
        return len(table.bots) * sum(map(self._seconds_per_game, table.bots)) > _SLOW_ROTATION_SECONDS

    def _seconds_per_game(self, version: str) -> float:
        mean_move = self._seconds[version] / max(1, self._moves[version])
        if mean_move < _QUICK_MOVE_SECONDS:
            return _QUICK_GAME_SECONDS
        return 2.0 ** round(log2(mean_move * _MOVES_PER_GAME))  # Rounded, so that similar bots count as equal.
