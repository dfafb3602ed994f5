"""What a new process does to itself between fork and exec, one named step for each restriction."""

import os
import resource
import signal
import struct
from collections.abc import Sequence

from arena.sandbox import bpf, landlock, libc, seccomp
from arena.sandbox.command import Command, Isolation

_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION = 0x20080522
_OPEN_FILES = 256
_SPARE_TASKS = 2048
_IGNORED_SIGNALS = (signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ)
_DEVICES = ("/dev/zero", "/dev/urandom", "/dev/random")


def confine(command: Command, isolation: Isolation, scratch_paths: Sequence[str]) -> None:
    _limit_resources(command, isolation)
    os.chdir(command.folder)
    libc.prctl(_PR_SET_NO_NEW_PRIVS, 1)
    _limit_files(command, isolation, scratch_paths)
    _drop_capabilities()
    _limit_system_calls(command, isolation)
    _restore_signals()


def task_backstop(command: Command) -> int:
    """The kernel's cap on threads and processes. It is above the allowance, so that the referee can name the cause."""
    return 2 * command.allowance.threads


def _limit_resources(command: Command, isolation: Isolation) -> None:
    allowance = command.allowance
    # Only a backstop: at a tight limit, malloc returns NULL and the bot looks crashed. Thread stacks count towards it.
    _lower(resource.RLIMIT_DATA, (2 * allowance.memory_mb + 8 * allowance.threads) << 20)
    _lower(resource.RLIMIT_FSIZE, allowance.scratch_mb << 20)
    _lower(resource.RLIMIT_NOFILE, 4 * _OPEN_FILES if command.writes_folder else _OPEN_FILES)
    _lower(resource.RLIMIT_CORE, 1)  # Unlike 0, this also keeps a crash from the host's crash reporter.
    # Outside a user namespace, this limit counts all of the user's tasks.
    _lower(resource.RLIMIT_NPROC, task_backstop(command) if isolation.namespaces else _tasks_on_host() + _SPARE_TASKS)


def _lower(limit: int, value: int) -> None:
    ceiling = resource.getrlimit(limit)[1]
    if ceiling != resource.RLIM_INFINITY:
        value = min(value, ceiling)
    resource.setrlimit(limit, (value, value))


def _tasks_on_host() -> int:
    with open("/proc/loadavg", "rb") as load:
        return int(load.read().split()[3].split(b"/")[1])


def _limit_files(command: Command, isolation: Isolation, scratch_paths: Sequence[str]) -> None:
    own_processes = "/proc" if isolation.namespaces else "/proc/self"
    landlock.restrict(
        isolation.landlock_abi,
        readable=[command.folder, own_processes, *_DEVICES, *command.readable],
        writable=["/dev/null", *scratch_paths] + [command.folder] * command.writes_folder,
    )


def _drop_capabilities() -> None:
    """For good: with no new privileges, not even root's exec brings them back."""
    libc.syscall("capset", struct.pack("II", _CAPABILITY_VERSION, 0), bytes(24))


def _limit_system_calls(command: Command, isolation: Isolation) -> None:
    if not isolation.scopes_signals:
        bpf.install(seccomp.own_signals_filter(os.getpid()))
    bpf.install(seccomp.bot_filter(isolation.namespaces, command.writes_folder))


def _restore_signals() -> None:
    """Python and the workers ignore these, and exec would pass that on."""
    for number in _IGNORED_SIGNALS:
        libc.call("signal", number, None)
    libc.block_signals(libc.NO_SIGNALS)
