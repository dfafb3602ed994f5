"""The small process that forks and execs confined processes. It imports little, to stay quick to fork.

With namespaces, the first fork is a keeper, which is process 1 there and forks the bot. The bot is not process 1
itself, because that process ignores its own fatal signals. Both report to the client over pipes.
"""

import marshal
import os
import select
import signal
import socket
import warnings  # noqa: F401 - execvpe imports it, which a confined process may be unable to.
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from arena.sandbox import libc, namespaces, rlimits, seccomp, tripwire
from arena.sandbox.command import Allowance, Command, Isolation
from arena.sandbox.confine import confine

EXEC_FAILED = b"exec "
NUMBER_SIZE = 8

_DESCRIPTORS = 7
_CLONE_PARENT = 0x8000
_REAP_EVERY_MS = 250
_HIGHEST_DESCRIPTOR = 2**31 - 1


class _Start(NamedTuple):
    command: Command
    isolation: Isolation
    scratch: str
    streams: list[int]
    tripwire: list[int]
    report: int
    """Takes the bot's process id and any failure. It closes at exec."""


def pack(command: Command, scratch: str) -> tuple[Any, ...]:
    """A request in types that `marshal` takes."""
    plain = {
        "env": dict(command.env),
        "allowance": tuple(command.allowance),
        "isolation": tuple(command.isolation or ()),
    }
    return command._asdict() | plain, scratch


def serve() -> None:
    libc.block_signals(libc.ALL_SIGNALS)  # So that no bot can signal its keeper.
    _forget_the_shell()
    with socket.socket(fileno=0) as client, suppress(ConnectionError):
        while True:
            size, descriptors, _, _ = socket.recv_fds(client, NUMBER_SIZE, _DESCRIPTORS)
            request = client.recv(int.from_bytes(size), socket.MSG_WAITALL) if size else b""
            if not request:
                return
            fields, scratch = marshal.loads(request)
            child = _fork(fields, scratch, descriptors)
            for descriptor in descriptors:
                os.close(descriptor)
            client.send(child.to_bytes(NUMBER_SIZE))


def _forget_the_shell() -> None:
    """Exec would pass these on. Python ignores some signals itself, and `nohup` or `&` add others."""
    os.umask(0o022)
    for number in signal.valid_signals():
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)


def _fork(fields: dict[str, Any], scratch: str, descriptors: list[int]) -> int:
    isolation = Isolation(*fields["isolation"])
    fields.update(allowance=Allowance(*fields["allowance"]), isolation=isolation)
    command = Command(**fields)
    seccomp.bot_filter(isolation.namespaces, command.writes_folder)  # Assembled once here, not in every child.
    *passed, report, exit_report = descriptors
    os.set_inheritable(report, False)
    start = _Start(command, isolation, scratch, passed[:3], passed[3:], report)
    try:
        child = namespaces.fork_into_new(_CLONE_PARENT) if isolation.namespaces else libc.fork(_CLONE_PARENT)
    except OSError as error:
        _report_failure(start, str(error.strerror).encode())
        return 0
    if child == 0:
        _run_child(start, exit_report)
    return child


def _report_failure(start: _Start, message: bytes) -> None:
    os.write(start.report, b"\n" + message)


def _run_child(start: _Start, exit_report: int) -> NoReturn:
    try:
        if start.isolation.namespaces:
            namespaces.cap_roots_processes(rlimits.task_backstop(start.command))
            if bot := libc.fork():
                _keep(bot, exit_report)
        _become_bot(start)
    except BaseException as error:
        _report_failure(start, str(error).encode(errors="replace"))
    finally:
        os._exit(127)


def _become_bot(start: _Start) -> None:
    command, scratch = start.command, start.scratch
    os.setsid()
    tripwire.arm(start.tripwire, os.getpid())
    os.write(start.report, os.readlink(b"/proc/self"))  # The id that the client knows it by.
    writable = [scratch, *(namespaces.mount_private_files(command, scratch) if start.isolation.namespaces else ())]
    for number, stream in enumerate(start.streams):
        os.dup2(stream, number)
    _close_all_but(start.report, first=3)
    confine(command, start.isolation, writable)
    try:
        os.execvpe(command.argv[0], command.argv, {**command.env, "HOME": scratch, "TMPDIR": scratch})
    except OSError as error:
        _report_failure(start, EXEC_FAILED + b"%d" % (error.errno or 0))


def _keep(bot: int, exit_report: int) -> NoReturn:
    """Reap orphans, report the bot's end, and exit, which kills all in the namespace, once the client lets go."""
    _close_all_but(exit_report, first=0)
    ended = libc.syscall("pidfd_open", bot, 0)  # A Python built against old headers, as conda's is, has no wrapper.
    watch = select.poll()  # Not waitpid, which would wake this process at every pause of the bot.
    watch.register(ended, select.POLLIN)
    watch.register(exit_report, 0)
    while all(descriptor != exit_report for descriptor, _ in watch.poll(_REAP_EVERY_MS)):
        while (dead := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)) and dead.si_pid != bot:
            os.waitpid(dead.si_pid, 0)
        if dead:
            # The bot stays unreaped, so that no other process gets its group's id while the client still signals it.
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
