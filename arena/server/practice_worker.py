"""Answer the requests of practice games in a process of the lowest priority, so that they slow nothing else.

A request is one line: the saved game's file as JSON, a tab, and the request as JSON. A reply is one line too: its kind,
a tab, and JSON. The process keeps nothing of a game between two requests, and ends when its input is closed.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from arena.common.errors import HostError, as_arena_error
from arena.common.installation import helper_command
from arena.common.system.cpu_limit import CpuLimitExceeded, cpu_limit
from arena.server.errors import RequestRefusedError

if TYPE_CHECKING:
    from arena.league.setup import Setup

_ANSWERED, _REFUSED, _FAILED = b"answered", b"refused", b"failed"
_LOWEST_PRIORITY = 19
_MAX_CPU_SECONDS = 600
"""This leaves time to fit a model to a new board, and ends a game whose own code never returns."""


class PracticeWorker:
    """This is the server's side of one such process, which answers one request at a time."""

    def __init__(self, folder: Path) -> None:
        self._command = helper_command(f"{__name__}:main", folder)
        self._process: subprocess.Popen[bytes] | None = None
        self._queue = ThreadPoolExecutor(1, "practice worker")

    def start(self) -> subprocess.Popen[bytes]:
        """Start the process, unless it is running."""
        if self._process is None or self._process.poll() is not None:
            self._end_process()
            # The process gets its own group, so that Ctrl-C reaches only the server, which then stops it.
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0
            )
        return self._process

    def submit(self, file: Path, request: bytes) -> Future[bytes]:
        return self._queue.submit(self._exchange, b"%b\t%b\n" % (json.dumps(str(file)).encode(), request))

    def stop(self) -> None:
        self._queue.shutdown(wait=False, cancel_futures=True)
        if self._process:
            self._process.kill()  # A game is saved in one step, so none is left half written.
        self._queue.shutdown()
        self._end_process()

    def _exchange(self, line: bytes) -> bytes:
        process = self.start()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(line)
            process.stdin.flush()
        reply = process.stdout.readline()
        if not reply.endswith(b"\n"):
            self._end_process()
            raise HostError("The process that plays the practice games has ended. The next move starts a new one.")
        kind, _, body = reply.partition(b"\t")
        if kind == _ANSWERED:
            return body
        raise (RequestRefusedError if kind == _REFUSED else HostError)(json.loads(body))

    def _end_process(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()


def main(folder: str) -> None:
    os.nice(_LOWEST_PRIORITY)
    replies = os.dup(1)
    os.dup2(2, 1)  # What a game prints must not be mistaken for a reply.
    with suppress(BrokenPipeError), os.fdopen(replies, "wb") as output:
        for line in sys.stdin.buffer:
            file, _, request = line.partition(b"\t")
            output.write(b"%b\t%b\n" % _answer(Path(folder), Path(json.loads(file)), request))
            output.flush()


def _answer(folder: Path, file: Path, request: bytes) -> tuple[bytes, bytes]:
    # These imports wait for the first request, so that the process stays small if nobody plays.
    from arena.practice.requests import BadRequestError, parse_request
    from arena.practice.table import PracticeTable

    try:
        with cpu_limit(_MAX_CPU_SECONDS), closing(PracticeTable(_setup_of(folder), file)) as table:
            return _ANSWERED, table.answer(parse_request(request))
    except BadRequestError as error:
        return _REFUSED, json.dumps(str(error)).encode()
    except CpuLimitExceeded:
        return _FAILED, json.dumps(f"A practice game computed for {_MAX_CPU_SECONDS} s, and was stopped.").encode()
    except Exception as error:
        return _FAILED, json.dumps(str(as_arena_error(error))).encode()


@cache
def _setup_of(folder: Path) -> "Setup":
    from arena.results.store.reader import StoreReader
    from arena.tournament.stored_versions import stored_setup

    return stored_setup(StoreReader(folder))
