"""Start and stop a worker on Linux or macOS. The worker kills its bots when it is told to stop."""

import os
import signal
import subprocess
import sys
import threading
import time
from multiprocessing.connection import Connection  # multiprocess's framing, without the cost of importing dill.
from typing import NoReturn

from arena.sandbox import libc
from arena.sandbox.child_process import ChildProcess
from arena.sandbox.clock import SYSTEM_CLOCK
from arena.tournament.workers.cores import pin_to_one_core

_PR_SET_PDEATHSIG = 1
_STDERR = 2
_PARENT_CHECK_INTERVAL_SECONDS = 0.5


class WorkerProcess:
    """The pool controls a worker's process through this class. `windows.py` has the same interface."""

    def __init__(self, command: list[str], descriptor: int) -> None:
        # The worker inherits this mask, which protects it from Ctrl-C until it has started to ignore that signal.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            # Stdout goes to stderr, so that what a game prints is not mixed with the command's results.
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=_STDERR, pass_fds=[descriptor])
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def reap(self, deadline: float) -> None:
        """Wait for the worker to exit, and kill it if it is still running at `deadline`."""
        while self._process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.002)
        self._process.kill()
        self._process.wait()


def become_worker(descriptor: int) -> Connection:
    """Set up the calling process as a worker, and return its connection to the pool."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, exit_worker)
    signal.signal(signal.SIGCONT, _record_resume_time)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # A thread inherits this mask, so that every signal wakes the main thread, where its handler runs.
    signal.pthread_sigmask(signal.SIG_SETMASK, signal.valid_signals())
    if sys.platform == "linux":
        pin_to_one_core()
        libc.prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    else:
        hangup_is_ignored = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        signal.signal(signal.SIGHUP, signal.SIG_IGN if hangup_is_ignored else exit_worker)
        threading.Thread(target=_exit_when_parent_dies, args=[os.getppid()], daemon=True).start()
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    return Connection(descriptor)


def exit_worker(*_: object) -> NoReturn:
    """Kill the bots and exit at once. This is also a signal handler.

    It does not raise an exception, because that could happen inside a finaliser, which would print it and ignore it.
    """
    signal.signal(signal.SIGTERM, lambda *_: None)  # With SIG_IGN, Python prints an error for a pending signal.
    try:
        # All bots are killed before any cleanup, so that none is left if this worker is killed during it.
        for child in ChildProcess.running.copy():
            child.signal(signal.SIGKILL)
        for child in ChildProcess.running.copy():
            child.close()
    finally:
        os._exit(0)


def _exit_when_parent_dies(parent_pid: int) -> None:
    while os.getppid() == parent_pid:
        time.sleep(_PARENT_CHECK_INTERVAL_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)


def _record_resume_time(*_: object) -> None:
    SYSTEM_CLOCK.resumed_at = SYSTEM_CLOCK.now()
