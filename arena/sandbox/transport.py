"""All that the referee knows of a running bot: bytes to and from it, and what it uses."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from arena.common.errors import HostError

LESS_MEMORY = "Keep less data, or free it between turns."

_SHELL_SIGNAL_BASE = 128


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float = 0.0
    """All that its processes have used since it started."""
    awake: bool = False
    """Whether it has or wants the CPU."""
    has_output: bool = False
    """Whether it has written something on stdout that was not yet received."""
    hides_cpu: bool = False
    """Whether it lets processes end in a way that leaves no record of their CPU time."""


class Footprint(NamedTuple):
    """What a paused bot keeps from the host."""

    memory: int
    """Bytes, with its scratch files and without the files that it has mapped, which are shared or can be read again."""
    tasks: int
    """Its threads and processes."""


@dataclass(frozen=True)
class Surroundings:
    """Where a bot runs, for wording what it printed."""

    folder: str = ""
    scratch: str = ""
    confined: bool = False


class OverAllowance(Exception):
    """A command has passed one of its caps. The message completes "It ..."."""

    def __init__(self, message: str, advice: str, memory: bool = False) -> None:
        super().__init__(message)
        self.advice = advice
        self.memory = memory


def too_much_memory(allowed_mb: int) -> OverAllowance:
    return OverAllowance(f"used more than {allowed_mb} MB of memory", LESS_MEMORY, memory=True)


def cannot_start(error: OSError) -> HostError:
    return HostError(f"This host could not start a bot: {error}. Free some memory, disk or processes.")


def fatal_signal(exit_status: int) -> int:
    """The signal that ended a process, or that a shell reports for its child. Otherwise, no signal's number."""
    return -exit_status if exit_status < 0 else exit_status - _SHELL_SIGNAL_BASE


class Transport(Protocol):
    """Only `receive` waits for the bot. A failing host raises HostError or OSError."""

    surroundings: Surroundings
    unsent: bytes
    """What the bot has not yet had room for. `receive` goes on sending it."""

    @property
    def peak_memory(self) -> int: ...

    def send(self, message: bytes) -> None:
        """Write to its input, and let it run."""

    def give_way(self, seconds: float) -> None:
        """Let it have the core for about that long, which may be less than `receive` can wait."""

    def end_input(self) -> None: ...

    def receive(self, seconds: float) -> tuple[bytes, bytes]:
        """Its stdout and stderr, as soon as either has something, or empty after at most that long."""

    def pause(self) -> None:
        """Stop it until the next `send`."""

    def set_aside(self) -> Footprint:
        """For a pause between tables. Raises OverAllowance."""

    def take_up(self) -> None:
        """After `set_aside`."""

    def cpu_seconds(self) -> float:
        """As in `Usage`, but far cheaper than a look: it may miss a process that is newer than the last look."""

    def inspect(self) -> Usage:
        """Take a look at it. Raises OverAllowance."""

    def exit_status(self) -> int | None:
        """As subprocess gives it, or None while it runs."""

    def close(self) -> None:
        """End it, and all that it started."""
