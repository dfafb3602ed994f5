"""Provide a pool of Dask workers, with the same interface as the local pool."""

import pickle
import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from typing import Any, NamedTuple, Self

from arena.common.errors import ArenaError, HostError
from arena.league.setup import Setup
from arena.tournament.cluster import remote
from arena.tournament.cluster.client import RemoteFailure
from arena.tournament.cluster.fleet import Fleet
from arena.tournament.cluster.scheduler import Call, Scheduler
from arena.tournament.workers.admission_job import Admit
from arena.tournament.workers.pool import MAX_ATTEMPTS, Job, Result, Task, seconds_until

JOBS_PER_THREAD = 3
"""This many submitted jobs are enough that no worker waits for the client, and few enough not to load the scheduler."""
MAX_WAIT_FOR_WORKER_SECONDS = 300

_REFRESH_INTERVAL_SECONDS = 1.0


class _SentTask(NamedTuple):
    task: Task[Any]
    workers: list[str]


class ClusterPool:
    def __init__(self, address: str, setup: Setup, warn: Callable[[str], object]) -> None:
        self._warn = warn
        self._scheduler = Scheduler(address)
        self._fleet = Fleet(self._scheduler, setup, warn)
        self._last_refresh = -_REFRESH_INTERVAL_SECONDS
        self._queue: deque[Task[Any]] = deque()
        self._sent: dict[str, _SentTask] = {}
        self._sent_count = 0
        self._waiting_for_worker_since: float | None = None
        self._keys_to_release: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with closing(self._scheduler), suppress(ArenaError):
            if error_type is None:  # After an error, the scheduler may be lost or a request may be half sent.
                self._scheduler.ask(list(self._fleet.threads), Call(remote.close_idle_pools))

    @property
    def capacity(self) -> int:
        return JOBS_PER_THREAD * max(1, sum(self._fleet.threads.values()))

    @property
    def long_task_slots(self) -> int:
        """Return one less than the number of threads. A cluster cannot pause a table, so it keeps a thread free."""
        return max(1, sum(self._fleet.threads.values()) - 1)

    @property
    def pausable_tasks(self) -> int:
        return 0

    def share_time(self) -> None:
        pass

    def submit(self, job: Job[Result]) -> Task[Result]:
        task = Task(job)
        self._queue.append(task)
        return task

    def wait(self, tasks: Collection[Task[Result]], until: float | None = None) -> Task[Result] | None:
        while not (done := next((task for task in tasks if task.done), None)):
            self._refresh()
            self._send_queued()
            seconds_left = seconds_until(until)
            timeout = _REFRESH_INTERVAL_SECONDS
            if seconds_left is not None:
                timeout = min(seconds_left, timeout)
            if finished := self._scheduler.next_finished(timeout):
                self._collect(*finished)
            elif seconds_left == 0:
                return None
        return done

    def cancel(self, tasks: Collection[Task[Result]]) -> None:
        """Forget these tasks. The scheduler is told only at the next refresh.

        A request now could fail, because Ctrl-C may have interrupted the previous one or the scheduler may be lost.
        """
        self._queue = deque(task for task in self._queue if task not in tasks)
        self._keys_to_release += [key for key, sent in self._sent.items() if sent.task in tasks]
        self._sent = {key: sent for key, sent in self._sent.items() if sent.task not in tasks}

    def _refresh(self) -> None:
        if time.monotonic() - self._last_refresh >= _REFRESH_INTERVAL_SECONDS:
            self._fleet.refresh()
            self._last_refresh = time.monotonic()
            # Dask moves a lost worker's task to another of those allowed, but would wait for ever if none is left.
            for key, sent in list(self._sent.items()):
                if self._fleet.threads.keys().isdisjoint(sent.workers):
                    self._queue.appendleft(self._sent.pop(key).task)
                    self._keys_to_release.append(key)
        while self._keys_to_release:
            self._scheduler.release(self._keys_to_release.pop())

    def _send_queued(self) -> None:
        while self._queue:
            workers = self._workers_for(self._queue[0].job)
            if not workers:
                break
            task = self._queue.popleft()
            self._waiting_for_worker_since = None
            self._sent_count += 1
            call = Call(remote.execute, pickle.dumps(task.job))
            key = self._scheduler.submit(workers, call, priority=-self._sent_count)
            self._sent[key] = _SentTask(task, workers)

    def _workers_for(self, job: Job[Any]) -> list[str]:
        """Return the workers that can run this job, or an empty list while a suitable worker may still join.

        Raise HostError if none is expected, or if none has joined in time.
        """
        fleet = self._fleet
        if workers := fleet.workers_able_to_play(job.bots):
            return workers
        fleet.refresh()
        if workers := fleet.workers_able_to_play(job.bots):
            return workers
        if fleet.threads and isinstance(job, Admit):
            return list(fleet.threads)  # Any of them will report the missing toolchain.
        all_unsuitable = bool(fleet.threads or fleet.refused) and not fleet.has_lost_workers
        waiting_since = self._waiting_for_worker_since
        if all_unsuitable or (waiting_since and time.monotonic() - waiting_since > MAX_WAIT_FOR_WORKER_SECONDS):
            names = ", ".join(bot.name for bot in job.bots) or "this league"
            reasons = "".join(f"\n  {address}: {reason}" for address, reason in fleet.refused.items())
            raise HostError(f"No worker of the cluster can play {names}. Add one that can, and run again.{reasons}")
        if self._waiting_for_worker_since is None:
            self._warn(f"Waiting up to {MAX_WAIT_FOR_WORKER_SECONDS // 60} minutes for a worker to join.")
            self._waiting_for_worker_since = time.monotonic()
        return []

    def _collect(self, key: str, answer: bytes | RemoteFailure) -> None:
        task = self._sent.pop(key).task
        task.record_attempt(self._to_host_error(answer) if isinstance(answer, RemoteFailure) else pickle.loads(answer))
        if not task.done:
            self._queue.appendleft(task)

    def _to_host_error(self, failure: RemoteFailure) -> HostError:
        self._fleet.refresh()  # If the cause is a lost scheduler, this raises an error that says so.
        return HostError(
            f"The cluster failed {MAX_ATTEMPTS} times on the same work: {failure.text}. Check that the scheduler and "
            f"the workers have Dask {self._scheduler.dask_version}, as this machine does, and run again to continue."
        )
