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
from arena.tournament.workers.pausing import PAUSE, PAUSED, RESUME
from arena.tournament.workers.pool import MAX_ATTEMPTS, Job, Result, Task, seconds_until

_STOP_TIMEOUT_SECONDS = 2.0

_LONG_TASK_SECONDS = 5.0
"""A pool that shares its time may pause a table that has been under way for this long."""
_SHARING_CYCLE_SECONDS = 6.0
_LONG_TASKS_TURN_SECONDS = 2.0
"""For this part of each cycle, the long tasks come first. So a queue that is never empty does not starve them."""
_SHARING_CHECK_SECONDS = 0.25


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
        self.is_asked_to_pause = False
        self._started_at = 0.0

    @property
    def has_long_task(self) -> bool:
        return self.task is not None and time.monotonic() - self._started_at > _LONG_TASK_SECONDS

    def start_task(self, task: Task[Any]) -> None:
        self.task, self._started_at = task, time.monotonic()
        self.send(pickle.dumps(task.job))

    def send(self, message: bytes) -> None:
        self.is_asked_to_pause = message == PAUSE
        with suppress(ConnectionError):  # A dead worker is noticed when its answer is read.
            self.connection.send_bytes(message)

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
        self.size = self.long_task_slots = workers or available_cores()
        self._workers_on_host = workers_on_host or self.size
        # One extra task waits in the queue, so that a worker can continue while the caller stores its result.
        self.capacity = self.size + 1
        self._workers: list[_Worker] = []
        self._queue: deque[Task[Any]] = deque()
        self._paused: deque[_Worker] = deque()
        """A paused worker keeps its table and its bots' processes, and another worker is started in its place."""
        self._max_paused = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the workers, and with them every bot. A later job starts new workers."""
        self._stop_workers(self._workers[:])
        remove_abandoned_scratch()

    @property
    def pausable_tasks(self) -> int:
        return min(self._max_paused, sum(worker.has_long_task for worker in self._workers))

    def share_time(self) -> None:
        self._max_paused = 2 * self.size + 4  # Each one holds memory.

    def submit(self, job: Job[Result]) -> Task[Result]:
        task = Task(job)
        self._queue.append(task)
        self._assign_tasks()
        return task

    def wait(self, tasks: Collection[Task[Result]], until: float | None = None) -> Task[Result] | None:
        while not (done := next((task for task in tasks if task.done), None)):
            self._assign_tasks()
            busy = {worker.connection: worker for worker in self._active_workers()}
            timeout = seconds_until(until)
            if self._max_paused and (timeout is None or timeout > _SHARING_CHECK_SECONDS):
                timeout = _SHARING_CHECK_SECONDS
            ready = wait(list(busy), timeout)
            if not ready and seconds_until(until) == 0:
                return None
            for connection in ready:
                self._collect(busy[connection])
        self._assign_tasks()
        return done

    def cancel(self, tasks: Collection[Task[Result]]) -> None:
        self._queue = deque(task for task in self._queue if task not in tasks)
        self._stop_workers([worker for worker in self._workers if worker.task in tasks])

    def _active_workers(self) -> list[_Worker]:
        return [worker for worker in self._workers if worker.task and worker not in self._paused]

    def _assign_tasks(self) -> None:
        is_queues_turn = time.monotonic() % _SHARING_CYCLE_SECONDS >= _LONG_TASKS_TURN_SECONDS
        for _ in range(self.size - len(self._active_workers())):
            if self._queue and (is_queues_turn or not self._paused):
                self._idle_worker().start_task(self._queue.popleft())
            elif self._paused:
                self._paused.popleft().send(RESUME)
        if self._max_paused and is_queues_turn:
            self._ask_long_tasks_to_pause()

    def _idle_worker(self) -> _Worker:
        for worker in reversed(self._workers):
            if worker.task is None:
                return worker
        self._workers.append(_Worker(self._workers_on_host))
        return self._workers[-1]

    def _ask_long_tasks_to_pause(self) -> None:
        """Ask for one pause for each task in the queue, counting the requests that are not yet answered."""
        long_running = [worker for worker in self._active_workers() if worker.has_long_task]
        long_running.sort(key=lambda worker: not worker.is_asked_to_pause)
        for worker in long_running[: min(len(self._queue), self._max_paused - len(self._paused))]:
            if not worker.is_asked_to_pause:
                worker.send(PAUSE)

    def _collect(self, worker: _Worker) -> None:
        """Read a worker's answer. If the task may be tried again, put it at the front of the queue."""
        task = worker.task
        assert task is not None
        try:
            answer = worker.connection.recv_bytes()
            if answer == PAUSED:
                self._paused.append(worker)
                return
            outcome = pickle.loads(answer)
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
            if worker in self._paused:
                self._paused.remove(worker)
            worker.stop()
        deadline = time.monotonic() + _STOP_TIMEOUT_SECONDS
        for worker in workers:
            worker.process.reap(deadline)
