"""Run one of the server's background processes: the ladder, the final, the publisher or a job worker.

The process reports its progress to the server as lines of JSON. It ends when its standard input is closed.
"""

import json
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TextIO

from arena.common.errors import as_arena_error
from arena.common.progress import Progress, ProgressListener
from arena.server.competition import Competition
from arena.server.final import run_final
from arena.server.job_worker import run_job_worker
from arena.server.ladder import play_ladder
from arena.server.publisher import keep_publishing
from arena.server.startup import refuse_sandbox_off
from arena.server.supervisor import FAILED, FINAL, JOB_WORKER_PREFIX, LADDER, PUBLISHER
from arena.tournament.run import RunOptions

_NICE_INCREMENT = 10
"""The ladder and the publisher get a lower priority, because people are waiting for pages and checks."""
_SECONDS_TO_STOP = 5.0
_SECONDS_BETWEEN_REPORTS = 0.5


def main(folder: str, role: str, options_json: str) -> None:
    reports = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What a game prints must not be mistaken for a report.
    listener = _ProgressReporter(reports)
    try:
        with _interrupted_when_server_ends():
            _run_role(Competition(Path(folder)), role, RunOptions(**json.loads(options_json)), listener)
    except KeyboardInterrupt:
        pass
    except Exception as error:
        if os.environ.get("ARENA_DEBUG"):
            sys.excepthook(*sys.exc_info())
        listener(Progress(FAILED, message=str(as_arena_error(error))))
        sys.exit(1)


def _run_role(competition: Competition, role: str, options: RunOptions, listener: ProgressListener) -> None:
    if role in (LADDER, PUBLISHER):
        os.nice(_NICE_INCREMENT)
    if role != PUBLISHER:
        refuse_sandbox_off(competition.league)  # The file may have been edited since the server started.
    if role == LADDER:
        play_ladder(competition, replace(options, watch=True), listener)
    elif role == FINAL:
        run_final(competition, options, listener)
    elif role == PUBLISHER:
        keep_publishing(competition)
    else:
        run_job_worker(competition, int(role.removeprefix(JOB_WORKER_PREFIX)), listener)


@contextmanager
def _interrupted_when_server_ends() -> Iterator[None]:
    """Raise KeyboardInterrupt inside this block when the server ends.

    After the block the signal is ignored, because no code there expects it.
    """
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=_exit_when_server_ends, daemon=True).start()
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _exit_when_server_ends() -> None:
    """Wait until the server ends, and then stop this process.

    Standard input is a pipe from the server. It closes however the server ends, even by SIGKILL.
    """
    os.read(0, 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    time.sleep(_SECONDS_TO_STOP)
    os._exit(1)


class _ProgressReporter:
    """A progress reporter writes progress to the server, and skips updates that come too often."""

    def __init__(self, reports: TextIO) -> None:
        self._reports = reports
        self._stage = ""
        self._reported_at = 0.0

    def __call__(self, progress: Progress) -> None:
        is_important = progress.stage != self._stage or progress.stage == "note" or progress.done == progress.total
        if is_important or time.monotonic() - self._reported_at > _SECONDS_BETWEEN_REPORTS:
            self._stage = progress.stage
            self._reported_at = time.monotonic()
            with suppress(BrokenPipeError):
                print(json.dumps(asdict(progress)), file=self._reports, flush=True)
