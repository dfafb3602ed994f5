"""Make the kernel kill a bot's process group when the process that launched it dies, even by SIGKILL.

The *tripwire* is a pipe, and only the launching process holds its two ends. When either end closes, the kernel sends
SIGKILL to the owner of the other end, which is the bot's group.
"""

import fcntl
import os
import signal
import sys
from collections.abc import Iterable

from arena.sandbox import pipe_sizes


def create() -> tuple[int, ...]:
    """Return the two ends of a new tripwire. Only Linux supports it, so return an empty tuple on other systems."""
    ends = os.pipe() if sys.platform == "linux" else ()
    pipe_sizes.resize(ends[:1], pipe_sizes.MIN_BYTES)
    return ends


def arm(ends: Iterable[int], group: int) -> None:
    """Make the kernel send SIGKILL to `group` when either end closes."""
    for end in ends:
        fcntl.fcntl(end, fcntl.F_SETOWN, -group)
        fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)
