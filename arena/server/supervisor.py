"""Keeps the background processes going. Bots, builds and ratings run only there, so none can stall the server."""

import json
import subprocess
import threading
import time
from dataclasses import asdict, dataclass, field

from arena.common.errors import ArenaError
from arena.common.installation import helper_command
from arena.common.progress import Listener, Progress, note
from arena.common.system.capacity import available_cores
from arena.server.competition import CLOSING, OPEN, Competition
from arena.tournament.run import RunOptions

LADDER, FINAL, PUBLISHER, CLERK = "ladder", "final", "publisher", "clerk "
FAILED = "failed"
"""The stage of a process's last report."""

_SECONDS_BETWEEN_LOOKS = 0.2
_LONGEST_PAUSE = 30.0
_SECONDS_TO_RECOVER = 20.0
"""A process that has run for so long has got over its last failure."""
_SECONDS_TO_STOP = 8.0
_MOST_CLERKS = 4
_ONLY_IN_STAGE = {LADDER: OPEN, FINAL: CLOSING}


@dataclass
class Role:
    name: str
    progress: Progress | None = None
    failure: str = ""
    process: subprocess.Popen[str] | None = None
    _started: float = 0.0
    _not_before: float = 0.0
    _pause: float = 1.0
    _reader: threading.Thread | None = field(default=None, repr=False)

    def keep_going(self, command: list[str], listener: Listener) -> None:
        now = time.monotonic()
        if self.process is None:
            if now >= self._not_before:
                self._start(command, listener)
        elif (status := self.process.poll()) is None:
            if now - self._started > _SECONDS_TO_RECOVER:
                self.failure, self._pause = "", 1.0
        else:
            self._reap()
            if status == 0:
                self.failure = ""
                return
            is_explained = self.progress and self.progress.stage == FAILED
            cause = self.progress.message if self.progress and is_explained else f"It ended with status {status}."
            self._fail(cause, listener)

    def ask_to_stop(self) -> None:
        if self.process and self.process.stdin:
            self.process.stdin.close()

    def stop(self) -> None:
        if self.process:
            self.ask_to_stop()
            try:
                self.process.wait(_SECONDS_TO_STOP)
            except subprocess.TimeoutExpired:
                self.process.kill()
            self._reap()
        self.progress, self.failure, self._not_before, self._pause = None, "", 0.0, 1.0

    def _start(self, command: list[str], listener: Listener) -> None:
        try:
            # In a group of its own, so that Ctrl-C reaches only the server, which then stops it.
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, process_group=0
            )
        except OSError as error:
            self._fail(f"It could not be started: {error.strerror}.", listener)
            return
        self._started, self.progress = time.monotonic(), None
        self._reader = threading.Thread(target=self._read, args=(self.process, listener), daemon=True)
        self._reader.start()

    def _fail(self, cause: str, listener: Listener) -> None:
        if cause != self.failure:
            listener(note(f"The {self.name} has stopped, and will try again. {cause}"))
        self.failure, self.progress, self._not_before = cause, None, time.monotonic() + self._pause
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)

    def _read(self, process: subprocess.Popen[str], listener: Listener) -> None:
        assert process.stdout is not None
        with process.stdout as reports:
            for line in filter(lambda line: line.endswith("\n"), reports):
                progress = Progress(**json.loads(line))
                if progress.stage == "note":
                    listener(progress)
                else:
                    self.progress = progress

    def _reap(self) -> None:
        assert self.process is not None and self._reader is not None
        self.ask_to_stop()
        self.process.wait()
        self._reader.join(_SECONDS_TO_STOP)
        self.process = None


class Supervisor:
    def __init__(self, competition: Competition, how: RunOptions, listener: Listener) -> None:
        self._competition, self._how, self._listener = competition, how, listener
        clerks = min(max(2, available_cores() // 2), _MOST_CLERKS)
        names = [LADDER, FINAL, PUBLISHER, *(f"{CLERK}{number}" for number in range(1, clerks + 1))]
        self.roles = {name: Role(name) for name in names}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._supervise, daemon=True)

    def __enter__(self) -> "Supervisor":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        for role in self.roles.values():
            role.ask_to_stop()
        for role in self.roles.values():
            role.stop()

    def _supervise(self) -> None:
        stage = OPEN
        while not self._stopping.is_set():
            try:
                stage = self._competition.stage
            except ArenaError as error:
                self._listener(note(str(error)))
                self._stopping.wait(_LONGEST_PAUSE)
            for name, role in self.roles.items():
                if name not in _ONLY_IN_STAGE or _ONLY_IN_STAGE[name] == stage:
                    role.keep_going(self._command(name), self._listener)
                else:
                    role.stop()
            self._stopping.wait(_SECONDS_BETWEEN_LOOKS)

    def _command(self, role: str) -> list[str]:
        run_options = json.dumps(asdict(self._how))
        return helper_command("arena.server.background_process:main", self._competition.folder, role, run_options)
