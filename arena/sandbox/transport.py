"""Define all that the referee knows of a running bot: the bytes to and from it, and the resources that it uses."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from arena.common.errors import HostError

LESS_MEMORY_ADVICE = "Keep less data, or free it between turns."

_SHELL_SIGNAL_BASE = 128


@dataclass(frozen=True)
class Usage:
    """A usage is one sample of a running bot."""

    cpu_seconds: float = 0.0
    """The bot's processes have used this much CPU time in total since it started."""
    awake: bool = False
    """A bot is awake if it is running or is waiting for a CPU."""
    has_output: bool = False
    """This is true if the bot has written something to stdout that has not been received yet."""
    hides_cpu: bool = False
    """This is true if the bot lets processes exit in a way that leaves no record of their CPU time."""


class Footprint(NamedTuple):
    """A footprint is the memory and the tasks that a paused bot holds."""

    memory: int
    """The memory is in bytes, and includes scratch files.

    It leaves out mapped files, because their pages are shared or can be read again.
    """
    tasks: int
    """The tasks are the bot's threads and processes."""


@dataclass(frozen=True)
class RunEnvironment:
    """A run environment says where a bot runs, which is needed to clean up its output and to explain its errors."""

    folder: str = ""
    scratch: str = ""
    confined: bool = False
    language: str = ""


class OverAllowanceError(Exception):
    """A command has passed one of its caps. The message completes the sentence "It ..."."""

    def __init__(self, message: str, advice: str, memory: bool = False) -> None:
        super().__init__(message)
        self.advice = advice
        self.memory = memory


def memory_limit_error(allowed_mb: int) -> OverAllowanceError:
    return OverAllowanceError(f"used more than {allowed_mb} MB of memory", LESS_MEMORY_ADVICE, memory=True)


def start_error(error: OSError) -> HostError:
    return HostError(f"This host could not start a bot: {error}. Free some memory, disk or processes.")


def fatal_signal(exit_status: int) -> int:
    """Return the signal that killed a process, or that a shell reports for its child.

    If no signal killed it, the result is a number that no signal has.
    """
    return -exit_status if exit_status < 0 else exit_status - _SHELL_SIGNAL_BASE


class Transport(Protocol):
    """A transport connects the referee to one running bot.

    Only `receive` waits for the bot. If the host fails, the methods raise HostError or OSError.
    """

    environment: RunEnvironment
    unsent: bytes
    """These bytes did not yet fit into the bot's input pipe. `receive` keeps sending them."""

    @property
    def peak_memory(self) -> int: ...

    def send(self, message: bytes) -> None:
        """Write to the bot's stdin, and resume the bot."""

    def yield_cpu(self, seconds: float) -> None:
        """Sleep for about this long so that the bot can use the core. This can wait more briefly than `receive`."""

    def end_input(self) -> None:
        """Close the bot's stdin."""

    def receive(self, seconds: float) -> tuple[bytes, bytes]:
        """Return the bot's new stdout and stderr as soon as either has data. Both are empty after at most `seconds`."""

    def pause(self) -> None:
        """Pause the bot until the next `send`."""

    def enter_idle(self) -> Footprint:
        """Prepare the paused bot to wait between tables, and return what it holds while it waits.

        Raise OverAllowanceError if it has passed a cap.
        """

    def leave_idle(self) -> None:
        """Undo `enter_idle`, before the bot's next table."""

    def cpu_seconds(self) -> float:
        """Return the bot's total CPU time. This is much cheaper than `inspect`.

        It may miss a process that was started after the last call of `inspect`.
        """

    def inspect(self) -> Usage:
        """Sample what the bot is using. Raise OverAllowanceError if it has passed a cap."""

    def exit_status(self) -> int | None:
        """Return the bot's return code as `subprocess` would give it, or None while the bot runs."""

    def close(self) -> None:
        """Kill the bot and every process that it started."""
