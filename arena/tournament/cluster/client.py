"""The process that holds the Dask client. Every call into Dask is here.

Dask rewires `logging` when it is imported, and logs, warns and prints from its own threads, even after it is closed.
In a process of its own, none of that reaches the user's terminal or script.
"""

import os
import pickle
import signal
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, NoReturn

from arena.common.errors import OUT_OF_MEMORY, ArenaError, HostError, InputError

_SECONDS_TO_CONNECT = 10
_SECONDS_TO_FETCH = 30


class Failure(NamedTuple):
    """What Dask gave in place of a worker's answer."""

    text: str
    may_pass: bool = False
    lacks_module: bool = False


class DaskClient:
    """Its methods are the requests that `Scheduler` can make.

    A call is a pickle that runs when it is loaded, so Dask carries only bytes and the name of `pickle.loads`.
    """

    def __init__(self) -> None:
        self._futures: dict[str, Any] = {}
        self._finished: SimpleQueue[Any] = SimpleQueue()

    def connect(self, address: str, settings: dict[str, Any]) -> str:
        """Returns this machine's version of Dask."""
        try:
            import dask.config
            import distributed
        except ImportError:
            raise InputError("--cluster needs Dask. Install arena with its extra: pip install '.[cluster]'.") from None
        dask.config.update(dask.config.config, settings)
        self._address, version = address, str(distributed.__version__)
        try:
            self._client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False, name="arena")
        except (ValueError, TypeError) as error:
            raise InputError(
                f"Cannot use the address '{address}': {error}. Write tcp://HOST:PORT, or tls://HOST:PORT with Dask's "
                f"TLS settings, for a scheduler that has Dask {version}."
            ) from None
        except (OSError, RuntimeError) as error:
            raise HostError(
                f"Cannot reach a Dask scheduler at {address}: {error}. Start it, or check the address."
            ) from None
        return version

    def threads(self) -> dict[str, int]:
        with self._blaming_scheduler():
            return dict(self._client.nthreads())

    def names(self) -> dict[str, str]:
        with self._blaming_scheduler():
            identity = self._client.sync(self._client.scheduler.identity)  # `scheduler_info` lists only a few.
        return {address: str(worker["name"]) for address, worker in identity["workers"].items()}

    def ask(self, addresses: list[str], call: bytes) -> dict[str, object]:
        with self._blaming_scheduler():
            answers = self._client.run(pickle.loads, call, workers=addresses, on_error="return")
        return {
            address: _as_failure(answer) if isinstance(answer, Exception) else answer
            for address, answer in answers.items()
        }

    def submit(self, addresses: list[str], call: bytes, priority: int) -> str:
        key = f"arena-{uuid.uuid4().hex}"
        with self._blaming_scheduler():
            future = self._client.submit(pickle.loads, call, key=key, workers=addresses, priority=priority)
            future.add_done_callback(self._finished.put)
        self._futures[key] = future
        return key

    def next_finished(self, seconds: float) -> tuple[str, bytes | Failure] | None:
        try:
            future = self._finished.get(timeout=seconds)
        except Empty:
            return None
        if future.key not in self._futures:
            return None
        try:
            answer = future.result(timeout=_SECONDS_TO_FETCH)
        except Exception as error:  # Whatever the worker raised, or Dask's word for losing it.
            answer = _as_failure(error)
        self.release(future.key)
        return future.key, answer

    def release(self, key: str) -> None:
        future = self._futures.pop(key)
        with self._blaming_scheduler():
            future.release()

    @contextmanager
    def _blaming_scheduler(self) -> Iterator[None]:
        """For a call into Dask alone."""
        try:
            yield
        except MemoryError:
            raise HostError(OUT_OF_MEMORY) from None
        except Exception as error:  # Dask has no one exception for a scheduler that has gone.
            raise HostError(f"Lost the Dask scheduler at {self._address} ({error}). Run again to go on.") from None


def _as_failure(error: Exception) -> Failure:
    text = str(error) or type(error).__name__
    return Failure(text, may_pass=isinstance(error, OSError), lacks_module=isinstance(error, ImportError))


def serve(descriptor: str) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        _answer_requests(Connection(int(descriptor)))
    except (EOFError, ConnectionError):
        os._exit(0)  # At once: Dask's own shutdown would wait for a scheduler that may be gone.


def _answer_requests(connection: Connection) -> NoReturn:
    client = DaskClient()
    while True:
        method, arguments = connection.recv()
        try:
            answer = getattr(client, method)(*arguments)
        except ArenaError as error:
            answer = error
        connection.send(answer)
