"""Limit how often something may happen, for each account or address."""

import threading
import time
from collections import deque
from http import HTTPStatus
from math import ceil

from arena.common.text import format_count
from arena.server.errors import RequestRefusedError

_MAX_RECORDS = 10_000


class RateLimit:
    """A rate limit counts in memory, so that a stranger's request never writes to the disk."""

    def __init__(self, limit: int, window_seconds: float, refusal: str) -> None:
        self._limit, self._window_seconds, self._refusal = limit, window_seconds, refusal
        self._records: deque[tuple[float, object]] = deque(maxlen=_MAX_RECORDS)
        self._lock = threading.Lock()

    def count(self, sender: object) -> None:
        """Count one more time for this sender, or refuse it if the sender has reached the limit."""
        with self._lock:
            now = time.monotonic()
            while self._records and self._records[0][0] <= now - self._window_seconds:
                self._records.popleft()
            times = [recorded_at for recorded_at, recorded_sender in self._records if recorded_sender == sender]
            if len(times) < self._limit:
                self._records.append((now, sender))
                return
        wait = times[0] + self._window_seconds - now
        wait_in_words = format_count(ceil(wait / 60), "minute") if wait > 60 else format_count(ceil(wait), "second")
        raise RequestRefusedError(
            f"{self._refusal} Try again in {wait_in_words}.", HTTPStatus.TOO_MANY_REQUESTS, retry_after=wait
        )
