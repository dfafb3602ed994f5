"""Run the helper process that holds the Dask client. Every call into Dask is in this module.

Dask reconfigures `logging` when it is imported. It also logs, warns and prints from its own threads, even after it is
closed. In a process of its own, none of that reaches the user's terminal or script.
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

from arena.common.errors import OUT_OF_MEMORY_MESSAGE, ArenaError, HostError, InputError
from arena.common.extras import extra_advice

_CONNECT_TIMEOUT_SECONDS = 10
_RESULT_TIMEOUT_SECONDS = 30


class RemoteFailure(NamedTuple):
    """A remote failure describes the exception that Dask returned in place of a worker's answer."""

    text: str
    may_be_temporary: bool = False
    is_import_error: bool = False


class DaskClient:
    """The methods of this class are the requests that `Scheduler` sends by name. That class documents them.

    A call is a pickle that runs when it is loaded, so Dask carries only bytes and the name of `pickle.loads`.
    """

    def __init__(self) -> None:
        self._futures: dict[str, Any] = {}
        self._finished: SimpleQueue[Any] = SimpleQueue()

    def connect(self, address: str, settings: dict[str, Any]) -> str:
        """Connect to the scheduler, and return this machine's version of Dask."""
        try:
            import dask.config
            import distributed
        except ImportError:
            raise InputError(f"--cluster needs Dask. {extra_advice('cluster')}") from None
        dask.config.update(dask.config.config, settings)
        self._address = address
        version = str(distributed.__version__)
        try:
            self._client = distributed.Client(
                address, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False, name="arena"
            )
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
        with self._reporting_lost_scheduler():
            return dict(self._client.nthreads())

    def names(self) -> dict[str, str]:
        with self._reporting_lost_scheduler():
            identity = self._client.sync(self._client.scheduler.identity)  # `scheduler_info` omits some workers.
        return {address: str(worker["name"]) for address, worker in identity["workers"].items()}

    def ask(self, addresses: list[str], call: bytes) -> dict[str, object]:
        with self._reporting_lost_scheduler():
            answers = self._client.run(pickle.loads, call, workers=addresses, on_error="return")
        return {
            address: _as_failure(answer) if isinstance(answer, Exception) else answer
            for address, answer in answers.items()
        }

    def submit(self, addresses: list[str], call: bytes, priority: int) -> str:
        key = f"arena-{uuid.uuid4().hex}"
        with self._reporting_lost_scheduler():
            future = self._client.submit(pickle.loads, call, key=key, workers=addresses, priority=priority)
            future.add_done_callback(self._finished.put)
        self._futures[key] = future
        return key

    def next_finished(self, seconds: float) -> tuple[str, bytes | RemoteFailure] | None:
        try:
            future = self._finished.get(timeout=seconds)
        except Empty:
            return None
        if future.key not in self._futures:
            return None
        try:
            answer = future.result(timeout=_RESULT_TIMEOUT_SECONDS)
        except Exception as error:  # This is whatever the worker raised, or Dask's error for a lost worker.
            answer = _as_failure(error)
        self.release(future.key)
        return future.key, answer

    def release(self, key: str) -> None:
        future = self._futures.pop(key)
        with self._reporting_lost_scheduler():
            future.release()

    @contextmanager
    def _reporting_lost_scheduler(self) -> Iterator[None]:
        """Turn any exception into a HostError. Wrap only calls into Dask in this, or it would hide arena's own bugs."""
        try:
            yield
        except MemoryError:
            raise HostError(OUT_OF_MEMORY_MESSAGE) from None
        except Exception as error:  # Dask has no single exception type for a lost scheduler.
            raise HostError(f"Lost the Dask scheduler at {self._address} ({error}). Run again to continue.") from None


def _as_failure(error: Exception) -> RemoteFailure:
    text = str(error) or type(error).__name__
    return RemoteFailure(
        text, may_be_temporary=isinstance(error, OSError), is_import_error=isinstance(error, ImportError)
    )


def serve(descriptor: str) -> NoReturn:
    """Answer requests on the socket with this descriptor, until the other end closes it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        _answer_requests(Connection(int(descriptor)))
    except (EOFError, ConnectionError):
        os._exit(0)  # Exit at once, because Dask's own shutdown would wait for a scheduler that may be gone.


def _answer_requests(connection: Connection) -> NoReturn:
    client = DaskClient()
    while True:
        method, arguments = connection.recv()
        try:
            answer = getattr(client, method)(*arguments)
        except ArenaError as error:
            answer = error
        connection.send(answer)
