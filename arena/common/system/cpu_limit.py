"""Stop code in this process that computes for too long."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class CpuLimitExceeded(BaseException):
    """This signals that the CPU time is used up. It is not an Exception, because the limited code might catch that."""


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Raise CpuLimitExceeded inside the block when the process has used this much more CPU time.

    It uses a signal, because nothing else can stop a regular expression. Windows has no such signal, and so no limit.
    """
    if sys.platform == "win32":
        yield
        return

    def stop(*_: object) -> None:
        raise CpuLimitExceeded

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
