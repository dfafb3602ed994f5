"""Stops code in this process that computes for too long."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class TooSlow(BaseException):
    """No Exception, which that code might catch."""


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """A signal is the one thing that stops a regular expression. Windows has none to send, and so no limit."""
    if sys.platform == "win32":
        yield
        return

    def stop(*_: object) -> None:
        raise TooSlow

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
