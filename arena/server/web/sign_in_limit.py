"""Counts each address's failed sign-ins."""

import threading
import time
from collections import deque
from http import HTTPStatus
from math import ceil

from arena.common.text import count
from arena.server.refusals import Refused

MOST_FAILURES, SECONDS = 10, 60
"""The wait is short, because a whole class may share one address."""


class Attempts:
    """In memory, so that a stranger's request never writes to the disk."""

    def __init__(self) -> None:
        self._failures: deque[tuple[float, str]] = deque(maxlen=10_000)
        self._lock = threading.Lock()

    def require_one_left(self, address: str) -> None:
        with self._lock:
            now = time.monotonic()
            while self._failures and self._failures[0][0] <= now - SECONDS:
                self._failures.popleft()
            own = [when for when, who in self._failures if who == address]
        if len(own) >= MOST_FAILURES:
            wait = own[-MOST_FAILURES] + SECONDS - now
            raise Refused(
                f"Too many sign-ins have failed from your address. Try again in {count(ceil(wait), 'second')}.",
                HTTPStatus.TOO_MANY_REQUESTS,
                retry_after=wait,
            )

    def note_failure(self, address: str) -> None:
        with self._lock:
            self._failures.append((time.monotonic(), address))
