"""A pool of Dask workers, with the same interface as the local one."""

import pickle
import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from typing import Any, NamedTuple, Self

from arena.common.errors import ArenaError, HostError
from arena.league.setup import Setup
from arena.tournament.cluster import remote
from arena.tournament.cluster.client import Failure
from arena.tournament.cluster.fleet import Fleet
from arena.tournament.cluster.scheduler import Call, Scheduler
from arena.tournament.workers.admission_job import Admit
from arena.tournament.workers.pool import ATTEMPTS, Job, Result, Task, seconds_until

JOBS_A_THREAD = 3
"""The window: enough submitted that no worker waits for the client, and few enough to keep the scheduler light."""
SECONDS_FOR_A_WORKER = 300

_REFRESH_EVERY = 1.0


class _Sent(NamedTuple):
    task: Task[Any]
    workers: list[str]


class ClusterPool:
    def __init__(self, address: str, setup: Setup, warn: Callable[[str], object]) -> None:
        self._warn = warn
        self._scheduler = Scheduler(address)
        self._fleet = Fleet(self._scheduler, setup, warn)
        self._refreshed = -_REFRESH_EVERY
        self._queue: deque[Task[Any]] = deque()
        self._sent: dict[str, _Sent] = {}
        self._sent_in_all = 0
        self._stuck_since: float | None = None
        self._abandoned: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with closing(self._scheduler), suppress(ArenaError):
            if failure is None:  # Otherwise the scheduler may be lost, or a request cut short.
                self._scheduler.ask(list(self._fleet.threads), Call(remote.end_waiting_bots))

    @property
    def capacity(self) -> int:
        return JOBS_A_THREAD * max(1, sum(self._fleet.threads.values()))

    def submit(self, job: Job[Result]) -> Task[Result]:
        self._queue.append(task := Task(job))
        return task

    def wait(self, tasks: Collection[Task[Result]], until: float | None = None) -> Task[Result] | None:
        while not (done := next((task for task in tasks if task.done), None)):
            self._refresh()
            self._send_queued()
            left = seconds_until(until)
            if finished := self._scheduler.next_finished(_REFRESH_EVERY if left is None else min(left, _REFRESH_EVERY)):
                self._collect(*finished)
            elif left == 0:
                return None
        return done

    def cancel(self, tasks: Collection[Task[Result]]) -> None:
        """It asks nothing of the scheduler yet: Ctrl-C may have cut a request short, or the scheduler may be lost."""
        self._queue = deque(task for task in self._queue if task not in tasks)
        self._abandoned += [key for key, sent in self._sent.items() if sent.task in tasks]
        self._sent = {key: sent for key, sent in self._sent.items() if sent.task not in tasks}

    def _refresh(self) -> None:
        if time.monotonic() - self._refreshed >= _REFRESH_EVERY:
            self._fleet.refresh()
            self._refreshed = time.monotonic()
            # Dask moves a lost worker's task to another of those allowed, but would wait for ever if none is left.
            for key, sent in list(self._sent.items()):
                if self._fleet.threads.keys().isdisjoint(sent.workers):
                    self._queue.appendleft(self._sent.pop(key).task)
                    self._abandoned.append(key)
        while self._abandoned:
            self._scheduler.release(self._abandoned.pop())

    def _send_queued(self) -> None:
        while self._queue and (workers := self._workers_for(self._queue[0].job)):
            task, self._stuck_since = self._queue.popleft(), None
            self._sent_in_all += 1
            call = Call(remote.execute, pickle.dumps(task.job))
            self._sent[self._scheduler.submit(workers, call, priority=-self._sent_in_all)] = _Sent(task, workers)

    def _workers_for(self, job: Job[Any]) -> list[str]:
        """None, while there is hope that one will join."""
        fleet = self._fleet
        if able := fleet.able_to_play(job.bots):
            return able
        fleet.refresh()
        if able := fleet.able_to_play(job.bots):
            return able
        if fleet.threads and isinstance(job, Admit):
            return list(fleet.threads)  # Any of them will report the missing toolchain.
        hopeless = bool(fleet.threads or fleet.refused) and not fleet.has_lost_workers
        if hopeless or (self._stuck_since and time.monotonic() - self._stuck_since > SECONDS_FOR_A_WORKER):
            names = ", ".join(bot.name for bot in job.bots) or "this league"
            reasons = "".join(f"\n  {address}: {why}" for address, why in fleet.refused.items())
            raise HostError(f"No worker of the cluster can play {names}. Add one that can, and run again.{reasons}")
        if self._stuck_since is None:
            self._warn(f"Waiting up to {SECONDS_FOR_A_WORKER // 60} minutes for a worker to join.")
            self._stuck_since = time.monotonic()
        return []

    def _collect(self, key: str, answer: bytes | Failure) -> None:
        task = self._sent.pop(key).task
        task.settle(self._failure(answer) if isinstance(answer, Failure) else pickle.loads(answer))
        if not task.done:
            self._queue.appendleft(task)

    def _failure(self, failure: Failure) -> HostError:
        self._fleet.refresh()  # If the cause is a lost scheduler, this says so.
        return HostError(
            f"The cluster failed {ATTEMPTS} times on the same work: {failure.text}. Check that the scheduler and the "
            f"workers have Dask {self._scheduler.dask_version}, as this machine does, and run again to go on."
        )
