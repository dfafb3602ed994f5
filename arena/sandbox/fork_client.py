"""Asks the fork server for confined processes, and starts that server when it is first needed.

A fork costs in proportion to the size of the process that makes it, and a sandbox takes two. The server is a bare
interpreter with one thread, and its copies hold no seed. Its children are made ours, so that we can wait for them.
"""

import errno
import marshal
import os
import signal
import socket
import subprocess
from functools import cache
from typing import NamedTuple

from arena.common.installation import helper_command
from arena.sandbox import fork_server, pipe_sizes
from arena.sandbox.command import CannotExecute, Command

_HOST_IS_SHORT = (errno.ENOMEM, errno.EAGAIN, errno.EMFILE, errno.ENFILE)


class Forked(NamedTuple):
    child: int
    """The process to wait for: the keeper, if there is one."""
    group: int
    exit_report: int | None
    """A pipe on which the keeper writes the bot's return code."""


def start_confined(command: Command, scratch: str, streams: tuple[int, ...], tripwire: tuple[int, ...]) -> Forked:
    assert command.isolation is not None
    report_in, report_out = os.pipe()
    exit_in, exit_out = os.pipe()
    pipe_sizes.resize([exit_in], pipe_sizes.SMALLEST)
    try:
        with open(report_in, "rb", buffering=0) as reports:
            child = _ask_server(fork_server.pack(command, scratch), [*streams, *tripwire], [report_out, exit_out])
            group, _, failure = reports.read().partition(b"\n")
        if failure or not group:
            if child:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
            if failure.startswith(fork_server.EXEC_FAILED):
                raise exec_failure(command, int(failure.removeprefix(fork_server.EXEC_FAILED)))
            raise OSError(f"cannot set up the sandbox ({failure.decode() or 'not permitted'})")
        os.set_blocking(exit_in, False)
        return Forked(child, int(group), os.dup(exit_in) if command.isolation.namespaces else None)
    finally:
        os.close(exit_in)


def exec_failure(command: Command, code: int) -> Exception:
    """Whose failure it is when exec gives this error."""
    if code in _HOST_IS_SHORT:
        return OSError(code, os.strerror(code))
    return CannotExecute(command.argv[0], os.strerror(code))


def server_pid() -> int | None:
    return _server()[1].pid if _server.cache_info().currsize else None


def _ask_server(request: object, lent: list[int], given: list[int]) -> int:
    """The new process's id, or 0 if the server could not fork."""
    data = marshal.dumps(request)  # type: ignore[arg-type]
    try:
        server, _ = _server()
        socket.send_fds(server, [len(data).to_bytes(fork_server.NUMBER_SIZE)], lent + given)
        server.sendall(data)
        if answer := server.recv(fork_server.NUMBER_SIZE):
            return int.from_bytes(answer)
        raise OSError("the sandbox's launcher has died")
    except BaseException:
        _server.cache_clear()
        raise
    finally:
        for descriptor in given:
            os.close(descriptor)


@cache
def _server() -> tuple[socket.socket, "subprocess.Popen[bytes]"]:
    """It exits when our end of the socket closes."""
    ours, theirs = socket.socketpair()
    with theirs:
        command = helper_command("arena.sandbox.fork_server:serve", options=["-S", "-X", "utf8"])
        return ours, subprocess.Popen(command, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, start_new_session=True)
