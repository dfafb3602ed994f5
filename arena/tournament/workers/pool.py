"""Define the interface of a pool, which takes jobs and returns their results as they finish."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Generic, Protocol, TypeVar

from arena.common.errors import ArenaError, HostError
from arena.league.bots.spec import BotSpec

Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)

MAX_ATTEMPTS = 5
"""A job that fails with a plain HostError is tried this many times in all."""


class Job(Protocol[Result_co]):
    """A job is a piece of work that can be sent to a worker."""

    @property
    def bots(self) -> Sequence[BotSpec]:
        """Return the bots that the job runs. A cluster sends the job only to a worker that can run them."""

    def run(self) -> Result_co: ...


@dataclass(eq=False)
class Task(Generic[Result]):
    """A task is a job that has been submitted to a pool, with its outcome."""

    job: Job[Result]
    done: bool = False
    failures: int = 0
    _outcome: Result | ArenaError | None = None

    def record_attempt(self, outcome: Result | ArenaError) -> None:
        """Record the result or the error of one attempt.

        After a plain HostError the task is not done until it has had all its attempts. A subclass of HostError is not
        retried.
        """
        self._outcome = outcome
        if type(outcome) is HostError:
            self.failures += 1
        self.done = type(outcome) is not HostError or self.failures >= MAX_ATTEMPTS

    def result(self) -> Result:
        """Return the job's result, or raise its error."""
        assert self.done
        if isinstance(self._outcome, ArenaError):
            raise self._outcome
        return self._outcome  # type: ignore[return-value]


class Pool(Protocol):
    """A pool runs jobs. Several callers in one thread may share it: each waits for and cancels only its own tasks."""

    @property
    def capacity(self) -> int:
        """Return the number of tasks that keeps all the workers busy. Any more only wait in a queue."""

    @property
    def long_task_slots(self) -> int:
        """Return how many long tasks may be under way, such that a short one still does not wait for them."""

    @property
    def pausable_tasks(self) -> int:
        """Return how many of the tasks under way would make room for others. They do not use up the capacity."""

    def share_time(self) -> None:
        """From now on, let long tables make room for the tasks in the queue, if this pool can pause a table."""

    def submit(self, job: Job[Result]) -> Task[Result]: ...

    def wait(self, tasks: Collection[Task[Result]], until: float | None = None) -> Task[Result] | None:
        """Return one of these tasks that is done, or None if `time.monotonic()` reaches `until` first."""

    def cancel(self, tasks: Collection[Task[Result]]) -> None: ...


class InlinePool:
    """This pool runs jobs in the calling process.

    It is for bots that are Python callables, and for commands that talk to the user while bots play.
    """

    capacity = long_task_slots = 1
    pausable_tasks = 0

    def share_time(self) -> None:
        pass

    def submit(self, job: Job[Result]) -> Task[Result]:
        return Task(job)

    def wait(self, tasks: Collection[Task[Result]], until: float | None = None) -> Task[Result]:
        task = next(iter(tasks))
        task.record_attempt(task.job.run())
        return task

    def cancel(self, tasks: Collection[Task[Result]]) -> None:
        pass


class OutOfTimeError(Exception):
    """The run's deadline passed before the work was finished."""


def run_all(pool: Pool, jobs: Iterable[Job[Result]], until: float | None = None) -> Iterator[tuple[int, Result]]:
    """Run the jobs, and yield each one's index and result as it finishes. Raise OutOfTimeError at the time `until`."""
    unsubmitted = enumerate(jobs)
    running: dict[Task[Result], int] = {}
    try:
        while True:
            free_slots = max(0, pool.capacity - len(running))
            for position, job in islice(unsubmitted, free_slots):
                running[pool.submit(job)] = position
            if not running:
                return
            if (task := pool.wait(running, until)) is None:
                raise OutOfTimeError
            yield running.pop(task), task.result()
    finally:
        pool.cancel(running)


def run_one(pool: Pool, job: Job[Result]) -> Result:
    [(_, result)] = run_all(pool, [job])
    return result


def seconds_until(until: float | None) -> float | None:
    return None if until is None else max(0.0, until - time.monotonic())
