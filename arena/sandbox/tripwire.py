"""Has the kernel kill a process group when the process that launched it dies, even by SIGKILL.

The wire is a pipe whose ends only that process holds. When either closes, the other signals its owner: the bot's group.
"""

import fcntl
import os
import signal
import sys
from collections.abc import Iterable

from arena.sandbox import pipe_sizes


def make() -> tuple[int, ...]:
    ends = os.pipe() if sys.platform == "linux" else ()
    pipe_sizes.resize(ends[:1], pipe_sizes.SMALLEST)
    return ends


def arm(ends: Iterable[int], group: int) -> None:
    for end in ends:
        fcntl.fcntl(end, fcntl.F_SETOWN, -group)
        fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)
