"""The main loop of a worker process."""

import gc
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection  # multiprocess's framing, without the cost of importing dill.
from typing import NoReturn

from arena.errors import ArenaError, unforeseen
from arena.sandbox import libc
from arena.sandbox.child import Child
from arena.sandbox.clock import SYSTEM_CLOCK
from arena.workers.cores import keep_to_one_core
from arena.workers.waiting import ROOM

_PR_SET_PDEATHSIG = 1
_IDLE_SECONDS = 5.0
"""With no work for so long, the run may be over: a worker of a cluster outlives a client that was killed."""


def serve(descriptor: str, workers_on_host: str) -> NoReturn:
    _prepare()
    ROOM.workers = int(workers_on_host)
    connection = Connection(int(descriptor))
    with suppress(EOFError, OSError):  # The pool has let go.
        while True:
            if not (ROOM.is_empty or connection.poll(_IDLE_SECONDS)):
                ROOM.clear()
            connection.send_bytes(_answer(connection.recv_bytes()))
    _leave()


def _prepare() -> None:
    signal.signal(signal.SIGTERM, _leave)
    signal.signal(signal.SIGCONT, _note_resumption)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # The thread inherits this mask, so that every signal wakes the main thread, where its handler runs.
    signal.pthread_sigmask(signal.SIG_SETMASK, signal.valid_signals())
    keep_to_one_core()
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    if sys.platform == "linux":
        libc.prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    gc.freeze()
    gc.set_threshold(50_000)  # A game makes thousands of short-lived objects, and no cycles.


def _answer(job: bytes) -> bytes:
    try:
        outcome = pickle.loads(job).run()
        sys.stdout.flush()
        return pickle.dumps(outcome)
    except Exception as error:
        ROOM.clear()  # They may hold what the host ran short of, or have played a table that will not be stored.
        if isinstance(error, ArenaError):
            return pickle.dumps(error)
        if os.environ.get("ARENA_DEBUG"):
            traceback.print_exc()
        return pickle.dumps(unforeseen(error))


def _note_resumption(*_: object) -> None:
    SYSTEM_CLOCK.resumed = SYSTEM_CLOCK.now()


def _leave(*_: object) -> NoReturn:
    """End the bots and exit here and now. An exception might land in a finaliser, which would print and ignore it."""
    signal.signal(signal.SIGTERM, lambda *_: None)  # With SIG_IGN, Python prints an error for a signal on its way.
    try:
        for child in Child.running.copy():
            child.signal(signal.SIGKILL)  # All first, so that none is left if this worker is killed meanwhile.
        for child in Child.running.copy():
            child.close()
    finally:
        os._exit(0)
