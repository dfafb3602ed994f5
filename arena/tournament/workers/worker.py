"""Run the main loop of a worker process."""

import gc
import os
import pickle
import sys
import traceback
from contextlib import suppress
from typing import NoReturn

from arena.common.errors import ArenaError, wrap_unexpected_error
from arena.tournament.workers.idle_processes import IDLE_PROCESSES
from arena.tournament.workers.lifetime import become_worker, exit_worker
from arena.tournament.workers.pausing import PAUSE, PAUSE_REQUESTS

_MAX_IDLE_SECONDS = 5.0
"""A worker kills its paused bots after this long without work, because the run may be over.

This matters on a cluster, where a worker outlives a client that was killed.
"""


def serve(descriptor: str, workers_on_host: str) -> NoReturn:
    """Run the jobs that arrive on the connection with this descriptor, until the pool closes it."""
    connection = become_worker(int(descriptor))
    PAUSE_REQUESTS.connection = connection
    gc.freeze()
    gc.set_threshold(50_000)  # A game makes thousands of short-lived objects, and no cycles.
    IDLE_PROCESSES.workers = int(workers_on_host)
    with suppress(EOFError, OSError):  # These mean that the pool has closed the connection.
        while True:
            if not (IDLE_PROCESSES.is_empty or connection.poll(_MAX_IDLE_SECONDS)):
                IDLE_PROCESSES.clear()
            message = connection.recv_bytes()
            if message != PAUSE:  # The last job may have ended before it saw such a request.
                connection.send_bytes(run_pickled_job(message))
    exit_worker()


def run_pickled_job(job: bytes) -> bytes:
    """Run a pickled job, and return its pickled result or error."""
    try:
        outcome = pickle.loads(job).run()
        sys.stdout.flush()
        return pickle.dumps(outcome)
    except Exception as error:
        # The paused bots may hold what the host ran out of, or may have played a table that will not be stored.
        IDLE_PROCESSES.clear()
        if isinstance(error, ArenaError):
            return pickle.dumps(error)
        if os.environ.get("ARENA_DEBUG"):
            traceback.print_exc()
        return pickle.dumps(wrap_unexpected_error(error))
