"""A Dask scheduler, reached through the process in client.py."""

import os
import pickle
import socket
import subprocess
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from arena.common.errors import ArenaError, HostError
from arena.common.installation import helper_command
from arena.tournament.cluster.client import Failure

_STDERR = 2


class Call:
    """A call that is made when its pickle is loaded.

    The pickle holds the function's name, never its bytecode, which would crash another version of Python. It stays
    closed until it is on a worker, so the scheduler needs no arena.
    """

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self._function, self._arguments = function, arguments

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return self._function, self._arguments


class Scheduler:
    def __init__(self, address: str) -> None:
        self._start_client()
        # What a script has set with `dask.config.set`, such as its TLS files.
        settings = sys.modules["dask.config"].config if "dask.config" in sys.modules else {}
        try:
            self.dask_version: str = self._request("connect", address, {"distributed": settings.get("distributed", {})})
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """The scheduler forgets a client's tasks when its connection closes."""
        self._connection.close()
        self._process.kill()
        self._process.wait()

    def threads(self) -> dict[str, int]:
        """Of each connected worker, by address."""
        threads: dict[str, int] = self._request("threads")
        return threads

    def names(self) -> dict[str, str]:
        names: dict[str, str] = self._request("names")
        return names

    def ask(self, addresses: list[str], call: Call) -> dict[str, Any]:
        """Each worker's answer, or a Failure."""
        answers: dict[str, Any] = self._request("ask", addresses, pickle.dumps(call)) if addresses else {}
        return answers

    def submit(self, addresses: list[str], call: Call, priority: int) -> str:
        """Queue a call for any one of these workers, and return its key."""
        key: str = self._request("submit", addresses, pickle.dumps(call), priority)
        return key

    def next_finished(self, seconds: float) -> tuple[str, bytes | Failure] | None:
        """The key and the answer of a submitted call, if one ends in time."""
        finished: tuple[str, bytes | Failure] | None = self._request("next_finished", seconds)
        return finished

    def release(self, key: str) -> None:
        self._request("release", key)

    def _start_client(self) -> None:
        output = _STDERR if os.environ.get("ARENA_DEBUG") else subprocess.DEVNULL
        try:
            ours, theirs = socket.socketpair()
            with ours, theirs:
                command = helper_command("arena.tournament.cluster.client:serve", theirs.fileno())
                self._process = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, pass_fds=[theirs.fileno()]
                )
                for end in (ours, theirs):
                    end.setblocking(True)  # Whatever default timeout a script has given to sockets.
                self._connection = Connection(ours.detach())
        except OSError as error:
            raise HostError(f"This host could not start the Dask client: {error.strerror}. Free some memory.") from None

    def _request(self, method: str, *arguments: object) -> Any:
        try:
            self._connection.send((method, arguments))
            answer = self._connection.recv()
        except (EOFError, OSError):
            raise HostError(
                "The Dask client on this machine died. Run again to go on: ARENA_DEBUG=1 shows its errors."
            ) from None
        if isinstance(answer, ArenaError):
            raise answer
        return answer
