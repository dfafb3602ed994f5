"""The main loop of a worker process."""

import gc
import os
import pickle
import signal
import sys
import traceback
from contextlib import nullcontext
from multiprocessing.connection import Connection  # multiprocess's framing, without the cost of importing dill.
from typing import NoReturn

from arena.errors import ArenaError
from arena.sandbox import libc
from arena.workers.cores import claim_core

_PR_SET_PDEATHSIG = 1


def serve(descriptor: int) -> NoReturn:
    try:
        _prepare()
        _answer_jobs(Connection(descriptor))
    except (EOFError, ConnectionError, SystemExit):
        pass
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)  # At once: a SIGTERM during Python's own shutdown would print a complaint.


def _prepare() -> None:
    signal.signal(signal.SIGTERM, _unwind)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    if sys.platform == "linux":
        libc.prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    gc.freeze()
    gc.set_threshold(50_000)  # A game makes thousands of short-lived objects, and no cycles.


def _unwind(*_: object) -> NoReturn:
    """Unwinding kills the bots and removes their scratch folders. A second signal must not cut that short."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit()


def _answer_jobs(connection: Connection) -> NoReturn:
    with claim_core() or nullcontext():
        while True:
            job = pickle.loads(connection.recv_bytes())
            try:
                outcome = job.run()
            except ArenaError as error:
                outcome = error
            sys.stdout.flush()
            connection.send_bytes(pickle.dumps(outcome))
