"""A pool of Dask workers, with the same interface as the local one."""

import pickle
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Any, Self

from arena.cluster import remote
from arena.cluster.fleet import Fleet
from arena.errors import ArenaError, HostError, InputError
from arena.league.model import League
from arena.workers.jobs import Admit, Job, Result
from arena.workers.pool import ATTEMPTS

JOBS_A_THREAD = 3
"""The window: enough submitted that no worker waits for the client, and few enough to keep the scheduler light."""
SECONDS_FOR_A_WORKER = 300

_SECONDS_TO_CONNECT = 10
_SECONDS_TO_FETCH = 30
_REFRESH_EVERY = 1.0


@dataclass
class _Task:
    position: int
    job: Job[Any]
    workers: list[str] = field(default_factory=list)
    failures: int = 0


class ClusterPool:
    def __init__(self, address: str, league: League, warn: Callable[[str], object]) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--cluster needs Dask. Install arena with its extra: pip install '.[cluster]'.") from None
        self._address, self._warn = address, warn
        try:
            self._client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False, name="arena")
        except (ValueError, TypeError) as error:
            raise InputError(
                f"Cannot use the address '{address}': {error}. Write tcp://HOST:PORT, or tls://HOST:PORT with Dask's "
                "TLS settings."
            ) from None
        except (OSError, RuntimeError) as error:
            raise HostError(
                f"Cannot reach a Dask scheduler at {address}: {error}. Start it, or check the address."
            ) from None
        self._fleet = Fleet(self._client, league, warn)
        self._refreshed = -_REFRESH_EVERY
        self._finished: SimpleQueue[Any] = SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._client.close(timeout=_SECONDS_TO_CONNECT)

    def map(self, jobs: Iterable[Job[Result]]) -> Iterator[tuple[int, Result]]:
        fresh = (_Task(position, job) for position, job in enumerate(jobs))
        again: deque[_Task] = deque()
        running: dict[Any, _Task] = {}
        while True:
            try:
                self._refresh(running, again)
                window = JOBS_A_THREAD * max(1, sum(self._fleet.threads.values()))
                while len(running) < window and (task := again.popleft() if again else next(fresh, None)):
                    running[self._submit(task)] = task
            except ArenaError:
                raise
            except Exception as error:  # Dask has no one exception for a scheduler that has gone.
                raise HostError(f"Lost the Dask scheduler at {self._address} ({error}). Run again to go on.") from error
            if not running:
                return
            try:
                future = self._finished.get(timeout=_REFRESH_EVERY)
            except Empty:
                continue
            if task := running.pop(future, None):
                if (outcome := self._fetch(future, task)) is None:
                    again.append(task)
                else:
                    yield task.position, outcome[0]

    def _refresh(self, running: dict[Any, _Task], again: deque[_Task]) -> None:
        if time.monotonic() - self._refreshed < _REFRESH_EVERY:
            return
        self._fleet.refresh()
        self._refreshed = time.monotonic()
        # Dask moves a lost worker's task to another of those allowed, but would wait for ever if none is left.
        for future, task in list(running.items()):
            if self._fleet.threads.keys().isdisjoint(task.workers):
                again.append(running.pop(future))
                future.release()

    def _submit(self, task: _Task) -> Any:
        task.workers = self._workers_for(task.job)
        job, key = pickle.dumps(task.job), f"arena-{uuid.uuid4().hex}"
        future = self._client.submit(remote.execute, job, key=key, workers=task.workers, priority=-task.position)
        future.add_done_callback(self._finished.put)
        return future

    def _workers_for(self, job: Job[Any]) -> list[str]:
        fleet, since = self._fleet, None
        while not (able := fleet.able_to_play(job.bots)):
            fleet.refresh()
            if able := fleet.able_to_play(job.bots):
                break
            if fleet.threads and isinstance(job, Admit):
                return list(fleet.threads)  # Any of them will report the missing toolchain.
            hopeless = bool(fleet.threads or fleet.refused) and not fleet.has_lost_workers
            if hopeless or (since and time.monotonic() - since > SECONDS_FOR_A_WORKER):
                names = ", ".join(bot.name for bot in job.bots) or "this league"
                reasons = "".join(f"\n  {address}: {why}" for address, why in fleet.refused.items())
                raise HostError(f"No worker of the cluster can play {names}. Add one that can, and run again.{reasons}")
            if since is None:
                self._warn(f"Waiting up to {SECONDS_FOR_A_WORKER // 60} minutes for a worker to join.")
                since = time.monotonic()
            time.sleep(_REFRESH_EVERY)
        return able

    def _fetch(self, future: Any, task: _Task) -> tuple[Any] | None:
        """The job's result, or None if it has to be run again."""
        try:
            outcome = pickle.loads(future.result(timeout=_SECONDS_TO_FETCH))
        except Exception as error:
            outcome = HostError(f"The cluster failed {ATTEMPTS} times on the same work: {error}. Run again to go on.")
        finally:
            future.release()
        if not isinstance(outcome, ArenaError):
            return (outcome,)
        task.failures += 1
        if type(outcome) is not HostError or task.failures >= ATTEMPTS:
            raise outcome
        return None
