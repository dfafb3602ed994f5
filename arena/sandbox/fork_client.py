"""Ask the fork server for confined processes, and start that server when it is first needed.

The cost of a fork grows with the size of the process that makes it, and a sandbox takes two forks. So they are made by
the server, which is a bare interpreter with one thread. Its copies also do not hold the league's secret seed. The new
processes become children of this process, and not of the server, so that this process can wait for them.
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
from arena.sandbox.command import CannotExecuteError, Command

_OUT_OF_RESOURCES_ERRORS = (errno.ENOMEM, errno.EAGAIN, errno.EMFILE, errno.ENFILE)


class ConfinedProcess(NamedTuple):
    """A confined process is a bot or a build that the fork server has started.

    With namespaces, it runs under a *keeper*: a parent that is process 1 of the namespace.
    """

    child: int
    """This is the id of the process to wait for, which is the keeper if there is one."""
    group: int
    exit_report: int | None
    """The keeper writes the bot's return code to this pipe. It is None if there is no keeper."""


def start_confined(
    command: Command, scratch: str, streams: tuple[int, ...], tripwire: tuple[int, ...]
) -> ConfinedProcess:
    assert command.isolation is not None
    start_report_read, start_report_write = os.pipe()
    exit_report_read, exit_report_write = os.pipe()
    pipe_sizes.resize([exit_report_read], pipe_sizes.MIN_BYTES)
    try:
        with open(start_report_read, "rb", buffering=0) as start_report:
            request = fork_server.pack_request(command, scratch)
            child = _send_request(request, [*streams, *tripwire], [start_report_write, exit_report_write])
            group, _, failure = start_report.read().partition(b"\n")
        if failure or not group:
            if child:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
            if failure.startswith(fork_server.EXEC_FAILED):
                raise exec_failure(command, int(failure.removeprefix(fork_server.EXEC_FAILED)))
            raise OSError(f"cannot set up the sandbox ({failure.decode() or 'not permitted'})")
        os.set_blocking(exit_report_read, False)
        exit_report = os.dup(exit_report_read) if command.isolation.namespaces else None
        return ConfinedProcess(child, int(group), exit_report)
    finally:
        os.close(exit_report_read)


def exec_failure(command: Command, error_number: int) -> Exception:
    """Return the exception for a failed exec: OSError if the host is to blame, and CannotExecuteError if the bot is."""
    if error_number in _OUT_OF_RESOURCES_ERRORS:
        return OSError(error_number, os.strerror(error_number))
    return CannotExecuteError(command.argv[0], os.strerror(error_number))


def server_pid() -> int | None:
    """Return the fork server's process id, or None if it has not been started."""
    return _server()[1].pid if _server.cache_info().currsize else None


def _send_request(request: object, shared_descriptors: list[int], descriptors_to_close: list[int]) -> int:
    """Send a request with both lists of descriptors. Return the new process's id, or 0 if the server could not fork."""
    data = marshal.dumps(request)  # type: ignore[arg-type]
    try:
        server, _ = _server()
        socket.send_fds(
            server, [len(data).to_bytes(fork_server.INTEGER_BYTES)], shared_descriptors + descriptors_to_close
        )
        server.sendall(data)
        if answer := server.recv(fork_server.INTEGER_BYTES):
            return int.from_bytes(answer)
        raise OSError("the sandbox's launcher has died")
    except BaseException:
        _server.cache_clear()
        raise
    finally:
        for descriptor in descriptors_to_close:
            os.close(descriptor)


@cache
def _server() -> tuple[socket.socket, "subprocess.Popen[bytes]"]:
    """Start the fork server once, and return the socket to it and its process. It exits when that socket is closed."""
    client_socket, server_socket = socket.socketpair()
    with server_socket:
        command = helper_command("arena.sandbox.fork_server:serve", options=["-S", "-X", "utf8"])
        return client_socket, subprocess.Popen(
            command, stdin=server_socket.fileno(), stdout=subprocess.DEVNULL, start_new_session=True
        )
