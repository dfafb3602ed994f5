"""Jobs for tests, in a module that a worker can import."""

import time
from dataclasses import dataclass
from pathlib import Path

from arena.common.errors import HostError


class ParticularHostError(HostError):
    pass


@dataclass(frozen=True)
class Failing:
    """Adds a character to the tally at each attempt."""

    error: type
    tally: Path
    bots: tuple = ()

    def run(self):
        with self.tally.open("a") as tally:
            tally.write("x")
        raise self.error("on purpose")


@dataclass(frozen=True)
class Waiting:
    """Gives a file's text, once it is there."""

    path: Path
    bots: tuple = ()

    def run(self):
        for _ in range(6000):
            if self.path.exists():
                return self.path.read_text()
            time.sleep(0.01)
