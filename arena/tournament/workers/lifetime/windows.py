"""A worker on Windows. It is in a job that its pool holds, and each bot is in a job that the worker holds."""

import os
import subprocess
import sys
from typing import NoReturn

assert sys.platform == "win32"

from multiprocessing.connection import PipeConnection

from arena.common.system.windows.job import Job

_STDERR = 2


class WorkerProcess:
    def __init__(self, command: list[str], handle: int) -> None:
        os.set_handle_inheritable(handle, True)
        output = _STDERR if sys.__stderr__ else subprocess.DEVNULL  # What a game prints must not be among the results.
        self._job = Job()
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
        """It has nothing to tidy, so `reap` just ends it."""

    def reap(self, deadline: float) -> None:
        self._job.close()
        self._process.wait()


def become_worker(handle: int) -> PipeConnection:
    return PipeConnection(handle)


def leave() -> NoReturn:
    os._exit(0)
