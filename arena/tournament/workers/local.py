"""Run jobs on supervised worker processes on this host.

A `multiprocess.Pool` is not used, because it hangs for ever when one of its workers is killed.
"""

import pickle
import time
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from typing import Any, Self

import multiprocess
from multiprocess.connection import wait

from arena.common.errors import HostError, InputError
from arena.common.installation import helper_command
from arena.common.system.capacity import MAX_WORKERS, available_cores
from arena.sandbox.scratch import remove_abandoned_scratch
from arena.tournament.workers.lifetime import WorkerProcess
from arena.tournament.workers.pool import MAX_ATTEMPTS, Job, Result, Task, seconds_until

_STOP_TIMEOUT_SECONDS = 2.0


class _Worker:
    def __init__(self, workers_on_host: int) -> None:
        try:
            self.connection, worker_end = multiprocess.Pipe()
            with worker_end:
                # In UTF-8 mode a bot's file names can be written, whatever the host's locale.
                command = helper_command(
                    "arena.tournament.workers.worker:serve",
                    worker_end.fileno(),
                    workers_on_host,
                    options=["-X", "utf8"],
                )
                self.process = WorkerProcess(command, worker_end.fileno())
        except OSError as error:
            raise HostError(f"This host could not start a worker: {error.strerror}. Lower --workers.") from None
        self.task: Task[Any] | None = None

    def start_task(self, task: Task[Any]) -> None:
        self.task = task
        with suppress(ConnectionError):  # A dead worker is noticed when its answer is read.
            self.connection.send_bytes(pickle.dumps(task.job))

    def stop(self) -> None:
        self.connection.close()
        self.process.ask_to_stop()


class LocalPool:
    def __init__(self, workers: int | None = None, workers_on_host: int | None = None) -> None:
        """Create a pool of `workers` processes, or one for each core. They are started when they are needed.

        `workers_on_host` also counts the workers of other pools, which share the host's budget for paused bots.
        """
        if workers is not None and not (isinstance(workers, int) and 1 <= workers <= MAX_WORKERS):
            raise InputError(f"workers is {workers!r}. Give a whole number from 1 to {MAX_WORKERS}.")
        self.size = workers or available_cores()
        self._workers_on_host = workers_on_host or self.size
        # One extra task waits in the queue, so that a worker can continue while the caller stores its result.
        self.capacity = self.size + 1
        self._workers: list[_Worker] = []
        self._queue: deque[Task[Any]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the workers, and with them every bot. A later job starts new workers."""
        self._stop_workers(self._workers[:])
        remove_abandoned_scratch()

    def submit(self, job: Job[Result]) -> Task[Result]:
        task = Task(job)
        self._queue.append(task)
        self._assign_tasks()
        return task

    def wait(self, tasks: Collection[Task[Result]], until: float | None = None) -> Task[Result] | None:
        while not (done := next((task for task in tasks if task.done), None)):
            self._assign_tasks()
            busy = {worker.connection: worker for worker in self._workers if worker.task}
            ready = wait(list(busy), seconds_until(until))
            if not ready:
                return None
            for connection in ready:
                self._collect(busy[connection])
        self._assign_tasks()
        return done

    def cancel(self, tasks: Collection[Task[Result]]) -> None:
        self._queue = deque(task for task in self._queue if task not in tasks)
        self._stop_workers([worker for worker in self._workers if worker.task in tasks])

    def _assign_tasks(self) -> None:
        idle = [worker for worker in self._workers if worker.task is None]
        while self._queue and (idle or len(self._workers) < self.size):
            if not idle:
                idle.append(_Worker(self._workers_on_host))
                self._workers += idle
            idle.pop().start_task(self._queue.popleft())

    def _collect(self, worker: _Worker) -> None:
        """Read a worker's answer. If the task may be tried again, put it at the front of the queue."""
        task = worker.task
        assert task is not None
        try:
            outcome = pickle.loads(worker.connection.recv_bytes())
        except (EOFError, OSError):
            self._stop_workers([worker])
            outcome = HostError(
                f"Workers died {MAX_ATTEMPTS} times on the same work. Check the host's free memory, then run again."
            )
        worker.task = None
        task.record_attempt(outcome)
        if not task.done:
            self._queue.appendleft(task)

    def _stop_workers(self, workers: list[_Worker]) -> None:
        for worker in workers:
            self._workers.remove(worker)
            worker.stop()
        deadline = time.monotonic() + _STOP_TIMEOUT_SECONDS
        for worker in workers:
            worker.process.reap(deadline)
