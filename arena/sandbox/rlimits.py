"""Set the kernel's resource limits for a bot or a build.

Every limit is set explicitly, so that none is inherited from the shell that started arena.
"""

import resource
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import NamedTuple

from arena.sandbox.command import Allowance, Command, Isolation

STACK_MB = 64

_UNLIMITED = resource.RLIM_INFINITY
_MAX_OPEN_FILES = 256
_SPARE_TASKS = 2048
_RLIMIT_LOCKS = 10


class Shortfall(NamedTuple):
    """A shortfall is a hard limit on arena's own process that is lower than the limit that a bot should get."""

    resource_name: str
    ulimit_flag: str
    kill_signal: int | None
    """The kernel sends this signal to a process that passes the limit. It is None if no signal is sent."""

    def __str__(self) -> str:
        return (
            f"Arena was started under a hard limit on {self.resource_name} (`ulimit -H {self.ulimit_flag}`) that is "
            "too low for a bot, and it cannot raise that limit. Start it from a shell without that limit."
        )


def apply(command: Command, isolation: Isolation) -> None:
    """Set every resource limit of the calling process to what this command is allowed."""
    allowance = command.allowance
    # Outside a user namespace, RLIMIT_NPROC counts all of the user's threads and processes.
    max_tasks = kernel_task_limit(command) if isolation.namespaces else _count_host_tasks() + _SPARE_TASKS
    limits = {
        resource.RLIMIT_DATA: _kernel_data_limit(allowance),
        resource.RLIMIT_FSIZE: allowance.scratch_mb << 20,
        resource.RLIMIT_NOFILE: 4 * _MAX_OPEN_FILES if command.writes_folder else _MAX_OPEN_FILES,
        resource.RLIMIT_NPROC: max_tasks,
        resource.RLIMIT_CORE: 1,  # Unlike 0, this also stops the host's crash reporter from getting the core dump.
        resource.RLIMIT_SIGPENDING: 4096,
        resource.RLIMIT_MEMLOCK: 64 << 10,
    }
    limits |= dict.fromkeys((resource.RLIMIT_MSGQUEUE, resource.RLIMIT_NICE, resource.RLIMIT_RTPRIO), 0)
    # The referee enforces the time and memory limits itself, so that it can name the cause of a fault.
    limits |= dict.fromkeys(
        (resource.RLIMIT_CPU, resource.RLIMIT_RTTIME, resource.RLIMIT_AS, resource.RLIMIT_RSS, _RLIMIT_LOCKS),
        _UNLIMITED,
    )
    for limit, value in limits.items():
        _set_limit(limit, value, value)
    _set_limit(resource.RLIMIT_STACK, STACK_MB << 20, _UNLIMITED)  # A bot may ask for more, which counts as its memory.


def kernel_task_limit(command: Command) -> int:
    """Return the kernel's limit on the command's threads and processes.

    It is higher than the allowance, so that the referee notices an excess first and can name the cause.
    """
    return 2 * command.allowance.threads


@contextmanager
def bot_stack_limit() -> Iterator[None]:
    """Temporarily give this process a bot's stack limit, so that an unconfined child process inherits it."""
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    with suppress(ValueError, OSError):  # macOS may refuse any change.
        _set_limit(resource.RLIMIT_STACK, STACK_MB << 20, hard)
    try:
        yield
    finally:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_STACK, (soft, hard))


@cache
def find_shortfalls(allowance: Allowance) -> list[Shortfall]:
    """Try to raise each hard limit that is too low for this allowance, and return the limits that stay too low.

    Only a privileged process can raise a hard limit, and trying is the way to find out whether this one can.
    """
    required_limits = [
        (resource.RLIMIT_STACK, STACK_MB << 20, Shortfall("stack size", "-s", signal.SIGSEGV)),
        (resource.RLIMIT_FSIZE, allowance.scratch_mb << 20, Shortfall("file size", "-f", signal.SIGXFSZ)),
        (resource.RLIMIT_CPU, _UNLIMITED, Shortfall("CPU time", "-t", signal.SIGKILL)),
        (resource.RLIMIT_DATA, _kernel_data_limit(allowance), Shortfall("data size", "-d", None)),
        (resource.RLIMIT_AS, _UNLIMITED, Shortfall("address space", "-v", None)),
        (resource.RLIMIT_NOFILE, _MAX_OPEN_FILES, Shortfall("open files", "-n", None)),
    ]
    shortfalls = []
    for limit, needed, shortfall in required_limits:
        soft, hard = resource.getrlimit(limit)
        if _lowest_limit(hard, needed) != needed:
            try:
                resource.setrlimit(limit, (soft, needed))
            except (ValueError, OSError):
                shortfalls.append(shortfall)
    return shortfalls


def _kernel_data_limit(allowance: Allowance) -> int:
    # The limit is generous, because at a tight one malloc returns NULL and the bot seems to have crashed.
    # Each thread's whole stack counts towards it, whether it is used or not.
    return (2 * allowance.memory_mb + STACK_MB * allowance.threads) << 20


def _set_limit(limit: int, soft: int, hard: int) -> None:
    """Set a limit. If the kernel refuses, go only as high as the current hard limit."""
    try:
        resource.setrlimit(limit, (soft, hard))
    except (ValueError, OSError):
        ceiling = resource.getrlimit(limit)[1]
        resource.setrlimit(limit, (_lowest_limit(soft, ceiling), _lowest_limit(hard, ceiling)))


def _lowest_limit(*values: int) -> int:
    return min((value for value in values if value != _UNLIMITED), default=_UNLIMITED)


def _count_host_tasks() -> int:
    with open("/proc/loadavg", "rb") as load:
        return int(load.read().split()[3].split(b"/")[1])
