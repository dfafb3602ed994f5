"""Forks and execs a confined process. The caller must have no other Python thread at work.

With namespaces, the launcher's child is a keeper, which is process 1 there and forks the bot. The bot is not process 1
itself, because that process ignores its own fatal signals. Both report to the launcher over pipes.
"""

import os
import select
import signal
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

from arena.sandbox import libc, namespaces, seccomp
from arena.sandbox.command import CannotExecute, Command, Isolation
from arena.sandbox.confine import confine, task_backstop
from arena.sandbox.tripwire import Tripwire

_REAP_EVERY_MS = 250
_EXEC_FAILED, _SETUP_FAILED = b"exec ", b"setup "
_HIGHEST_DESCRIPTOR = 2**31 - 1


@dataclass(frozen=True)
class Spawned:
    child: int
    """The process for the launcher to wait for: the keeper, if there is one."""
    group: int
    exit_report: int | None
    """A pipe on which the keeper writes the bot's return code."""


@dataclass(frozen=True)
class _Start:
    command: Command
    isolation: Isolation
    scratch: str
    streams: tuple[int, int, int]
    tripwire: Tripwire
    report: int
    """Takes the bot's process id and any failure. It closes at exec."""


def spawn(command: Command, scratch: str, streams: tuple[int, int, int], tripwire: Tripwire) -> Spawned:
    isolation = command.isolation
    assert isolation is not None
    seccomp.bot_filter(isolation.namespaces, command.writes_folder)  # Assembled once here, not in every child.
    report_in, report_out = os.pipe()
    exit_in, exit_out = os.pipe()
    start = _Start(command, isolation, scratch, streams, tripwire, report_out)
    mask = libc.mask_signals(libc.ALL_SIGNALS)  # No handler of ours may run in a child.
    try:
        child = namespaces.fork_into_new() if isolation.namespaces else libc.fork()
        if child == 0:
            _run_child(start, exit_out)
    except OSError:
        os.close(report_in)
        os.close(exit_in)
        raise
    finally:
        os.close(report_out)
        os.close(exit_out)
        libc.mask_signals(mask)
    with open(report_in, "rb") as reports:
        group, _, failure = reports.read().partition(b"\n")
    if group and not failure:
        if isolation.namespaces:
            os.set_blocking(exit_in, False)
            return Spawned(child, int(group), exit_in)
        os.close(exit_in)
        return Spawned(child, int(group), None)
    os.close(exit_in)
    os.waitpid(child, 0)
    if failure.startswith(_EXEC_FAILED):
        raise CannotExecute(failure.removeprefix(_EXEC_FAILED).decode())
    raise OSError(f"cannot set up the sandbox ({failure.removeprefix(_SETUP_FAILED).decode() or 'not permitted'})")


def _run_child(start: _Start, exit_report: int) -> NoReturn:
    try:
        if start.isolation.namespaces:
            namespaces.cap_roots_processes(task_backstop(start.command))
            if bot := libc.fork():
                _keep(bot, exit_report)
        _become_bot(start)
    except BaseException as error:
        os.write(start.report, b"\n" + _SETUP_FAILED + str(error).encode(errors="replace"))
    finally:
        os._exit(127)


def _become_bot(start: _Start) -> None:
    command, scratch = start.command, start.scratch
    os.setsid()
    start.tripwire.arm(os.getpid())
    os.write(start.report, os.readlink(b"/proc/self"))  # The id that the launcher knows it by.
    writable = [scratch, *(namespaces.mount_private_files(command, scratch) if start.isolation.namespaces else ())]
    for number, stream in enumerate(start.streams):
        os.dup2(stream, number)
    _close_all_but(start.report, first=3)
    confine(command, start.isolation, writable)
    try:
        os.execvpe(command.argv[0], command.argv, {**command.env, "HOME": scratch, "TMPDIR": scratch})
    except OSError as error:
        os.write(start.report, b"\n" + _EXEC_FAILED + str(error.strerror).encode())


def _keep(bot: int, exit_report: int) -> NoReturn:
    """Reap orphans, report the bot's end, and exit, which kills all in the namespace, once the launcher lets go."""
    _close_all_but(exit_report, first=0)
    ended = os.pidfd_open(bot)
    watch = select.poll()  # Not waitpid, which would wake this process at every pause of the bot.
    watch.register(ended, select.POLLIN)
    watch.register(exit_report, 0)
    while all(descriptor != exit_report for descriptor, _ in watch.poll(_REAP_EVERY_MS)):
        while (dead := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)) and dead.si_pid != bot:
            os.waitpid(dead.si_pid, 0)
        if dead:
            # The bot stays unreaped, so that no other process gets its group's id while the launcher still signals it.
            with suppress(ProcessLookupError):
                os.killpg(bot, signal.SIGKILL)
            os.write(exit_report, b"%d" % (dead.si_status if dead.si_code == os.CLD_EXITED else -dead.si_status))
            watch.unregister(ended)
            watch.poll()
            break
    os._exit(0)


def _close_all_but(kept: int, first: int) -> None:
    os.closerange(first, kept)
    os.closerange(kept + 1, min(_HIGHEST_DESCRIPTOR, os.sysconf("SC_OPEN_MAX")))
