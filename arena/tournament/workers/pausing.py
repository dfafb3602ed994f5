"""Let a pool pause a worker's table between two moves, so that other work can go first.

No bot's clock runs between moves, and every bot is stopped then. So a pause changes nothing in the games.
"""

import time
from collections.abc import Sequence
from multiprocessing.connection import Connection

from arena.common.types import Json
from arena.referee.process_seat import ProcessSeat

# The pool and the worker send these messages on the connection that carries the jobs and their results.
PAUSE, PAUSED, RESUME = b"pause", b"paused", b"resume"

_SECONDS_BETWEEN_CHECKS = 0.1


class _PauseRequests:
    def __init__(self) -> None:
        self.connection: Connection | None = None
        """This is the worker's connection to its pool. It is None outside a worker."""
        self._next_check = 0.0

    def obey(self) -> None:
        """If the pool has asked for a pause, wait until it says to resume."""
        if self.connection is None or (now := time.monotonic()) < self._next_check:
            return
        self._next_check = now + _SECONDS_BETWEEN_CHECKS
        if self.connection.poll():
            self.connection.recv_bytes()
            self.connection.send_bytes(PAUSED)
            self.connection.recv_bytes()


PAUSE_REQUESTS = _PauseRequests()


class PausingSeat(ProcessSeat):
    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        PAUSE_REQUESTS.obey()
        return super().turn(view, events, legal)
