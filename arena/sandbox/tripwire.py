"""Has the kernel kill a process group when the process that launched it dies, even by SIGKILL."""

import fcntl
import os
import signal
import sys


class Tripwire:
    """A pipe whose ends only the launcher holds. When either closes, the other signals its owner: the bot's group."""

    def __init__(self) -> None:
        self._ends = os.pipe() if sys.platform == "linux" else ()

    def arm(self, group: int) -> None:
        for end in self._ends:
            fcntl.fcntl(end, fcntl.F_SETOWN, -group)
            fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)

    def close(self) -> None:
        for end in self._ends:
            os.close(end)
