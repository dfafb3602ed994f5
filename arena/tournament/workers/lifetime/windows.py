"""Start and stop a worker on Windows.

The worker is in a job object that its pool holds, and each bot is in a job object that the worker holds. Closing a job
object kills its processes.
"""

import os
import subprocess
import sys
from typing import NoReturn

assert sys.platform == "win32"

from multiprocessing.connection import PipeConnection

from arena.common.system.windows.job import JobObject

_STDERR = 2


class WorkerProcess:
    """The pool controls a worker's process through this class. `unix.py` has the same interface."""

    def __init__(self, command: list[str], handle: int) -> None:
        os.set_handle_inheritable(handle, True)
        # Stdout goes to stderr, so that what a game prints is not mixed with the command's results.
        output = _STDERR if sys.__stderr__ else subprocess.DEVNULL
        self._job = JobObject()
        try:
            self._process = self._job.start(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]}),
            )
        except BaseException:
            self._job.close()
            raise

    def ask_to_stop(self) -> None:
        """Do nothing. A worker on Windows has nothing to clean up, so `reap` simply kills it."""

    def reap(self, deadline: float) -> None:
        self._job.close()
        self._process.wait()


def become_worker(handle: int) -> PipeConnection:
    return PipeConnection(handle)


def exit_worker() -> NoReturn:
    os._exit(0)
