"""Limit the failed sign-ins from each network address."""

import threading
import time
from collections import deque
from http import HTTPStatus
from math import ceil

from arena.common.text import format_count
from arena.server.errors import RequestRefusedError

MAX_FAILURES = 10
WINDOW_SECONDS = 60
"""The wait is short, because a whole class may share one address."""


class SignInLimiter:
    """A sign-in limiter counts failures in memory, so that a stranger's request never writes to the disk."""

    def __init__(self) -> None:
        self._failures: deque[tuple[float, str]] = deque(maxlen=10_000)
        self._lock = threading.Lock()

    def require_attempt_left(self, address: str) -> None:
        with self._lock:
            now = time.monotonic()
            while self._failures and self._failures[0][0] <= now - WINDOW_SECONDS:
                self._failures.popleft()
            failure_times = [failed_at for failed_at, failed_address in self._failures if failed_address == address]
        if len(failure_times) >= MAX_FAILURES:
            wait = failure_times[-MAX_FAILURES] + WINDOW_SECONDS - now
            raise RequestRefusedError(
                f"Too many sign-ins have failed from your address. Try again in {format_count(ceil(wait), 'second')}.",
                HTTPStatus.TOO_MANY_REQUESTS,
                retry_after=wait,
            )

    def record_failure(self, address: str) -> None:
        with self._lock:
            self._failures.append((time.monotonic(), address))
