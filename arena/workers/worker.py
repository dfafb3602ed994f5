"""The main loop of a worker process."""

import gc
import pickle
import signal
import sys
from contextlib import nullcontext, suppress
from multiprocessing.connection import Connection  # multiprocess's framing, without the cost of importing dill.

from arena.errors import ArenaError
from arena.sandbox import libc
from arena.workers.cores import claim_core

_PR_SET_PDEATHSIG = 1


def serve(descriptor: int) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Unwinds, which kills the bots and removes their scratch.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    if sys.platform == "linux":
        libc.prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    gc.freeze()
    gc.set_threshold(50_000)  # A game makes thousands of short-lived objects, and no cycles.
    connection = Connection(descriptor)
    with claim_core() or nullcontext(), suppress(EOFError, ConnectionError):
        while True:
            job = pickle.loads(connection.recv_bytes())
            try:
                outcome = job.run()
            except ArenaError as error:
                outcome = error
            connection.send_bytes(pickle.dumps(outcome))
