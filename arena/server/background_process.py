"""The main function of each of the server's background processes. It reports in JSON lines, and ends with its input."""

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

from arena.common.errors import explained
from arena.common.progress import Listener, Progress
from arena.server.competition import Competition
from arena.server.final import close
from arena.server.job_worker import work
from arena.server.ladder import play_ladder
from arena.server.publisher import keep_publishing
from arena.server.startup import refuse_sandbox_off
from arena.server.supervisor import CLERK, FAILED, FINAL, LADDER, PUBLISHER
from arena.tournament.run import RunOptions

_GIVING_WAY = 10
"""To pages and checks, which someone is waiting for."""
_SECONDS_TO_STOP = 5.0
_SECONDS_BETWEEN_REPORTS = 0.5


def main(folder: str, role: str, options: str) -> None:
    reports = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever a game prints must not pass for a report.
    listener = _Reporter(reports)
    try:
        with _until_the_server_ends():
            _play_the_role(Competition(Path(folder)), role, RunOptions(**json.loads(options)), listener)
    except KeyboardInterrupt:
        pass
    except Exception as error:
        if os.environ.get("ARENA_DEBUG"):
            sys.excepthook(*sys.exc_info())
        listener(Progress(FAILED, message=str(explained(error))))
        sys.exit(1)


def _play_the_role(competition: Competition, role: str, how: RunOptions, listener: Listener) -> None:
    if role in (LADDER, PUBLISHER):
        os.nice(_GIVING_WAY)
    if role != PUBLISHER:
        refuse_sandbox_off(competition.league)  # The file may have been edited since the server started.
    if role == LADDER:
        play_ladder(competition, replace(how, watch=True), listener)
    elif role == FINAL:
        close(competition, how, listener)
    elif role == PUBLISHER:
        keep_publishing(competition)
    else:
        work(competition, int(role.removeprefix(CLERK)), listener)


@contextmanager
def _until_the_server_ends() -> Iterator[None]:
    """Its end is a KeyboardInterrupt, and only within this block, where that is expected."""
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=_end_with_the_server, daemon=True).start()
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _end_with_the_server() -> None:
    """The pipe closes however the server ends, even by SIGKILL."""
    os.read(0, 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    time.sleep(_SECONDS_TO_STOP)
    os._exit(1)


class _Reporter:
    def __init__(self, reports: TextIO) -> None:
        self._reports, self._stage, self._last = reports, "", 0.0

    def __call__(self, progress: Progress) -> None:
        is_news = progress.stage != self._stage or progress.stage == "note" or progress.done == progress.total
        if is_news or time.monotonic() - self._last > _SECONDS_BETWEEN_REPORTS:
            self._stage, self._last = progress.stage, time.monotonic()
            with suppress(BrokenPipeError):
                print(json.dumps(asdict(progress)), file=self._reports, flush=True)
