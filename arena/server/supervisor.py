"""Start the server's background processes, and restart those that fail.

Checks, the ladder and the final run in these processes, so they cannot stall the server.
"""

import json
import subprocess
import threading
import time
from dataclasses import asdict, dataclass, field

from arena.common.errors import ArenaError
from arena.common.installation import helper_command
from arena.common.progress import Progress, ProgressListener, progress_note
from arena.server import jobs
from arena.server.check_turns import Slots
from arena.server.competition import CLOSING, OPEN, Competition
from arena.server.practice_games import PracticeGames
from arena.tournament.run import RunOptions

LADDER = "ladder"
FINAL = "final"
PUBLISHER = "publisher"
JOB_WORKER_PREFIX = "job worker "
"""These are the roles of the processes. A job worker's role is the prefix and its number, and the staff see it."""
FAILED = "failed"
"""A process that fails uses this stage in its last progress report."""

_POLL_INTERVAL_SECONDS = 0.2
_MAX_RETRY_DELAY_SECONDS = 30.0
_SECONDS_TO_RECOVER = 20.0
"""A process that has run for this long has recovered from its last failure."""
_SECONDS_TO_STOP = 8.0
_MIN_JOB_WORKERS = 2
_ONLY_IN_STAGE = {LADDER: OPEN, FINAL: CLOSING}
"""These roles run only in one stage of the competition. The others always run."""


@dataclass
class SupervisedProcess:
    """A supervised process fills one role, and is restarted after a growing delay when it fails."""

    name: str
    progress: Progress | None = None
    failure: str = ""
    process: subprocess.Popen[str] | None = None
    _started_at: float = 0.0
    _not_before: float = 0.0
    _retry_delay: float = 1.0
    _reader: threading.Thread | None = field(default=None, repr=False)

    def keep_running(self, command: list[str], listener: ProgressListener) -> None:
        now = time.monotonic()
        if self.process is None:
            if now >= self._not_before:
                self._start(command, listener)
        elif (status := self.process.poll()) is None:
            if now - self._started_at > _SECONDS_TO_RECOVER:
                self.failure = ""
                self._retry_delay = 1.0
        else:
            self._reap()
            if status == 0:
                self.failure = ""
                return
            if self.progress and self.progress.stage == FAILED:
                cause = self.progress.message
            else:
                cause = f"It ended with status {status}."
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
        self.progress = None
        self.failure = ""
        self._not_before = 0.0
        self._retry_delay = 1.0

    def _start(self, command: list[str], listener: ProgressListener) -> None:
        try:
            # The process gets its own group, so that Ctrl-C reaches only the server, which then stops it.
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, process_group=0
            )
        except OSError as error:
            self._fail(f"It could not be started: {error.strerror}.", listener)
            return
        self._started_at = time.monotonic()
        self.progress = None
        self._reader = threading.Thread(target=self._read_reports, args=(self.process, listener), daemon=True)
        self._reader.start()

    def _fail(self, cause: str, listener: ProgressListener) -> None:
        if cause != self.failure:
            listener(progress_note(f"The {self.name} has stopped, and will try again. {cause}"))
        self.failure = cause
        self.progress = None
        self._not_before = time.monotonic() + self._retry_delay
        self._retry_delay = min(2 * self._retry_delay, _MAX_RETRY_DELAY_SECONDS)

    def _read_reports(self, process: subprocess.Popen[str], listener: ProgressListener) -> None:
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
    def __init__(self, competition: Competition, options: RunOptions, listener: ProgressListener) -> None:
        self._competition = competition
        self._options = options
        self._listener = listener
        self._max_job_workers = jobs.max_running_jobs(Slots.of_this_host())
        self.processes = {name: SupervisedProcess(name) for name in (LADDER, FINAL, PUBLISHER)}
        self.practice = PracticeGames(competition)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._supervise, daemon=True)

    def __enter__(self) -> "Supervisor":
        self.practice.start()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        self.practice.stop()
        for process in self.processes.values():
            process.ask_to_stop()
        for process in self.processes.values():
            process.stop()

    def _supervise(self) -> None:
        stage = OPEN
        while not self._stopping.is_set():
            try:
                stage = self._competition.stage
                self._add_job_workers()
            except ArenaError as error:
                self._listener(progress_note(str(error)))
                self._stopping.wait(_MAX_RETRY_DELAY_SECONDS)
            for name, process in self.processes.items():
                if name not in _ONLY_IN_STAGE or _ONLY_IN_STAGE[name] == stage:
                    process.keep_running(self._command(name), self._listener)
                else:
                    process.stop()
            self._stopping.wait(_POLL_INTERVAL_SECONDS)

    def _add_job_workers(self) -> None:
        """Keep one job worker more than there are running jobs, so that the next job can start at once."""
        wanted = max(_MIN_JOB_WORKERS, jobs.count_running(self._competition.database) + 1)
        names = [f"{JOB_WORKER_PREFIX}{number + 1}" for number in range(min(wanted, self._max_job_workers))]
        if missing := {name: SupervisedProcess(name) for name in names if name not in self.processes}:
            self.processes = self.processes | missing  # A request may be reading the old dictionary.

    def _command(self, role: str) -> list[str]:
        run_options = json.dumps(asdict(self._options))
        return helper_command("arena.server.background_process:main", self._competition.folder, role, run_options)
