"""Talk to a Dask scheduler, through the helper process in `client.py`."""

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
from arena.tournament.cluster.client import RemoteFailure

_STDERR = 2


class Call:
    """This function call is made when its pickle is loaded.

    The pickle holds the function's name and never its bytecode, which would crash another version of Python. It is not
    loaded until it reaches a worker, so the scheduler does not need arena installed.
    """

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self._function, self._arguments = function, arguments

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return self._function, self._arguments


class Scheduler:
    def __init__(self, address: str) -> None:
        self._start_client()
        # Pass on what the user's script has set with `dask.config.set`, such as its TLS files.
        settings = sys.modules["dask.config"].config if "dask.config" in sys.modules else {}
        try:
            self.dask_version: str = self._request("connect", address, {"distributed": settings.get("distributed", {})})
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Close the connection and kill the helper process. The scheduler then forgets this client's tasks."""
        self._connection.close()
        self._process.kill()
        self._process.wait()

    def threads(self) -> dict[str, int]:
        """Return the number of threads of each connected worker, by address."""
        threads: dict[str, int] = self._request("threads")
        return threads

    def names(self) -> dict[str, str]:
        """Return the name of each connected worker, by address."""
        names: dict[str, str] = self._request("names")
        return names

    def ask(self, addresses: list[str], call: Call) -> dict[str, Any]:
        """Make the call on each of these workers now. Return each one's answer or RemoteFailure, by address."""
        answers: dict[str, Any] = self._request("ask", addresses, pickle.dumps(call)) if addresses else {}
        return answers

    def submit(self, addresses: list[str], call: Call, priority: int) -> str:
        """Queue a call for any one of these workers, and return its key."""
        key: str = self._request("submit", addresses, pickle.dumps(call), priority)
        return key

    def next_finished(self, seconds: float) -> tuple[str, bytes | RemoteFailure] | None:
        """Return the key and the answer of a submitted call, or None if none finishes within `seconds`."""
        finished: tuple[str, bytes | RemoteFailure] | None = self._request("next_finished", seconds)
        return finished

    def release(self, key: str) -> None:
        """Tell the scheduler that a submitted call is not needed any more."""
        self._request("release", key)

    def _start_client(self) -> None:
        output = _STDERR if os.environ.get("ARENA_DEBUG") else subprocess.DEVNULL
        try:
            parent_end, child_end = socket.socketpair()
            with parent_end, child_end:
                command = helper_command("arena.tournament.cluster.client:serve", child_end.fileno())
                self._process = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, pass_fds=[child_end.fileno()]
                )
                for end in (parent_end, child_end):
                    end.setblocking(True)  # The user's script may have set a default timeout for sockets.
                self._connection = Connection(parent_end.detach())
        except OSError as error:
            raise HostError(f"This host could not start the Dask client: {error.strerror}. Free some memory.") from None

    def _request(self, method: str, *arguments: object) -> Any:
        try:
            self._connection.send((method, arguments))
            answer = self._connection.recv()
        except (EOFError, OSError):
            raise HostError(
                "The Dask client on this machine died. Run again to continue. ARENA_DEBUG=1 shows its errors."
            ) from None
        if isinstance(answer, ArenaError):
            raise answer
        return answer
