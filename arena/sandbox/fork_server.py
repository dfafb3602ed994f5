"""Run the fork server: a small process that forks and execs confined processes on request.

This module imports little, because a small process is quick to fork. The client is in `fork_client.py`.

With namespaces, the first fork makes a *keeper*, which is process 1 of the new namespace and forks the bot. The bot is
not process 1 itself, because that process ignores its own fatal signals. Both report to the client over pipes.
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
"""A failure report starts with this prefix if exec failed. The error number follows it."""
INTEGER_BYTES = 8
"""A request's length and a process id are each sent over the socket in this many bytes."""

_MAX_DESCRIPTORS = 7
"""A request carries the three standard streams, both ends of the tripwire and the two report pipes."""
_CLONE_PARENT = 0x8000
_REAP_INTERVAL_MS = 250
_HIGHEST_DESCRIPTOR = 2**31 - 1


class _StartRequest(NamedTuple):
    command: Command
    isolation: Isolation
    scratch: str
    streams: list[int]
    tripwire: list[int]
    start_report: int
    """The child writes the bot's process id and any failure to this pipe. It is closed at exec."""


def pack_request(command: Command, scratch: str) -> tuple[Any, ...]:
    """Return the command's fields and the scratch folder as plain types, which `marshal` can serialize."""
    plain_fields = {
        "env": dict(command.env),
        "allowance": tuple(command.allowance),
        "isolation": tuple(command.isolation or ()),
    }
    return command._asdict() | plain_fields, scratch


def serve() -> None:
    """Answer each request on the socket at stdin with the id of a new process, until the client closes the socket."""
    libc.block_signals(libc.ALL_SIGNALS)  # Each keeper inherits this, so a bot cannot signal its keeper.
    _reset_umask_and_signals()
    with socket.socket(fileno=0) as client, suppress(ConnectionError):
        while True:
            size, descriptors, _, _ = socket.recv_fds(client, INTEGER_BYTES, _MAX_DESCRIPTORS)
            request = client.recv(int.from_bytes(size), socket.MSG_WAITALL) if size else b""
            if not request:
                return
            fields, scratch = marshal.loads(request)
            child = _fork(fields, scratch, descriptors)
            for descriptor in descriptors:
                os.close(descriptor)
            client.send(child.to_bytes(INTEGER_BYTES))


def _reset_umask_and_signals() -> None:
    """Reset the umask and all ignored signals, which a bot would otherwise inherit through exec.

    Python ignores some signals itself, and `nohup` or `&` in a shell add others.
    """
    os.umask(0o022)
    for number in signal.valid_signals():
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)


def _fork(fields: dict[str, Any], scratch: str, descriptors: list[int]) -> int:
    """Fork a child for the request, and return its process id. Return 0 if the fork failed."""
    isolation = Isolation(*fields["isolation"])
    fields.update(allowance=Allowance(*fields["allowance"]), isolation=isolation)
    command = Command(**fields)
    seccomp.bot_filter(isolation.namespaces, command.writes_folder)  # Fill the cache, which every child inherits.
    streams, tripwire_ends = descriptors[:3], descriptors[3:-2]
    start_report, exit_report = descriptors[-2:]
    os.set_inheritable(start_report, False)
    request = _StartRequest(command, isolation, scratch, streams, tripwire_ends, start_report)
    try:
        child = namespaces.fork_into_new_namespaces(_CLONE_PARENT) if isolation.namespaces else libc.fork(_CLONE_PARENT)
    except OSError as error:
        _report_failure(request, str(error.strerror).encode())
        return 0
    if child == 0:
        _run_child(request, exit_report)
    return child


def _report_failure(request: _StartRequest, message: bytes) -> None:
    os.write(request.start_report, b"\n" + message)


def _run_child(request: _StartRequest, exit_report: int) -> NoReturn:
    try:
        if request.isolation.namespaces:
            namespaces.limit_root_processes(rlimits.kernel_task_limit(request.command))
            if bot_pid := libc.fork():
                _run_keeper(bot_pid, exit_report)
        _exec_bot(request)
    except BaseException as error:
        _report_failure(request, str(error).encode(errors="replace"))
    finally:
        os._exit(127)


def _exec_bot(request: _StartRequest) -> None:
    command, scratch = request.command, request.scratch
    os.setsid()
    tripwire.arm(request.tripwire, os.getpid())
    os.write(request.start_report, os.readlink(b"/proc/self"))  # This is the id outside the new namespace.
    writable = [scratch]
    if request.isolation.namespaces:
        writable += namespaces.mount_private_files(command, scratch)
    for number, stream in enumerate(request.streams):
        os.dup2(stream, number)
    _close_descriptors_except(request.start_report, first=3)
    confine(command, request.isolation, writable)
    try:
        os.execvpe(command.argv[0], command.argv, {**command.env, "HOME": scratch, "TMPDIR": scratch})
    except OSError as error:
        _report_failure(request, EXEC_FAILED + b"%d" % (error.errno or 0))


def _run_keeper(bot_pid: int, exit_report: int) -> NoReturn:
    """Reap orphans, and write the bot's return code to `exit_report` when the bot exits.

    The keeper exits when the client closes its end of that pipe. The kernel then kills every process in the namespace.
    """
    _close_descriptors_except(exit_report, first=0)
    # A Python that was built against old headers, such as conda's, has no `os.pidfd_open`.
    bot_pidfd = libc.syscall("pidfd_open", bot_pid, 0)
    poller = select.poll()  # A blocking waitpid would wake this process each time that the bot is paused.
    poller.register(bot_pidfd, select.POLLIN)
    poller.register(exit_report, 0)
    while all(descriptor != exit_report for descriptor, _ in poller.poll(_REAP_INTERVAL_MS)):
        while True:
            exited = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            if not exited or exited.si_pid == bot_pid:
                break
            os.waitpid(exited.si_pid, 0)
        if exited:
            # The bot stays unreaped, so that no other process gets its group's id while the client still signals it.
            with suppress(ProcessLookupError):
                os.killpg(bot_pid, signal.SIGKILL)
            returncode = exited.si_status if exited.si_code == os.CLD_EXITED else -exited.si_status
            os.write(exit_report, b"%d" % returncode)
            poller.unregister(bot_pidfd)
            poller.poll()
            break
    os._exit(0)


def _close_descriptors_except(kept: int, first: int) -> None:
    os.closerange(first, kept)
    os.closerange(kept + 1, min(_HIGHEST_DESCRIPTOR, os.sysconf("SC_OPEN_MAX")))
