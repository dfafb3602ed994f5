"""Define jobs for tests, in a module that a worker can import."""

import time
from dataclasses import dataclass
from pathlib import Path

from arena.common.errors import HostError


class ParticularHostError(HostError):
    pass


@dataclass(frozen=True)
class FailingJob:
    """This job always raises `error`. It adds one character to `attempts_file` at each attempt."""

    error: type
    attempts_file: Path
    bots: tuple = ()

    def run(self):
        with self.attempts_file.open("a") as file:
            file.write("x")
        raise self.error("on purpose")


@dataclass(frozen=True)
class WaitForFileJob:
    """This job waits until a file exists, and returns its text."""

    path: Path
    bots: tuple = ()

    def run(self):
        for _ in range(6000):
            if self.path.exists():
                return self.path.read_text()
            time.sleep(0.01)
