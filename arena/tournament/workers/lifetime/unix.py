"""A worker on Linux or macOS, which ends its bots when it is signalled."""

import os
import signal
import subprocess
import sys
import threading
import time
from multiprocessing.connection import Connection  # multiprocess's framing, without the cost of importing dill.
from typing import NoReturn

from arena.sandbox import libc
from arena.sandbox.child import Child
from arena.sandbox.clock import SYSTEM_CLOCK
from arena.tournament.workers.cores import keep_to_one_core

_PR_SET_PDEATHSIG = 1
_STDERR = 2
_SECONDS_BETWEEN_LOOKS = 0.5


class WorkerProcess:
    def __init__(self, command: list[str], descriptor: int) -> None:
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # Until the worker ignores it.
        try:
            # Whatever a game prints must not end up among the results.
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=_STDERR, pass_fds=[descriptor])
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def reap(self, deadline: float) -> None:
        while self._process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.002)
        self._process.kill()
        self._process.wait()


def become_worker(descriptor: int) -> Connection:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, leave)
    signal.signal(signal.SIGCONT, _note_resumption)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # A thread inherits this mask, so that every signal wakes the main thread, where its handler runs.
    signal.pthread_sigmask(signal.SIG_SETMASK, signal.valid_signals())
    if sys.platform == "linux":
        keep_to_one_core()
        libc.prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    else:
        signal.signal(signal.SIGHUP, leave if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN else signal.SIG_IGN)
        threading.Thread(target=_follow_parent, args=[os.getppid()], daemon=True).start()
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    return Connection(descriptor)


def leave(*_: object) -> NoReturn:
    """End the bots and exit here and now. An exception might land in a finaliser, which would print and ignore it."""
    signal.signal(signal.SIGTERM, lambda *_: None)  # With SIG_IGN, Python prints an error for a signal on its way.
    try:
        for child in Child.running.copy():
            child.signal(signal.SIGKILL)  # All first, so that none is left if this worker is killed meanwhile.
        for child in Child.running.copy():
            child.close()
    finally:
        os._exit(0)


def _follow_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    os.kill(os.getpid(), signal.SIGTERM)


def _note_resumption(*_: object) -> None:
    SYSTEM_CLOCK.resumed = SYSTEM_CLOCK.now()
