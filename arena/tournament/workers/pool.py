"""What every pool does: it takes jobs, and gives their results as they come."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Generic, Protocol, TypeVar

from arena.common.errors import ArenaError, HostError
from arena.league.bots.spec import BotSpec

Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)

ATTEMPTS = 5


class Job(Protocol[Result_co]):
    @property
    def bots(self) -> Sequence[BotSpec]: ...

    def run(self) -> Result_co: ...


@dataclass(eq=False)
class Task(Generic[Result]):
    """A job that a pool has taken."""

    job: Job[Result]
    done: bool = False
    failures: int = 0
    _outcome: Result | ArenaError | None = None

    def settle(self, outcome: Result | ArenaError) -> None:
        """Take what one attempt gave. After a plain HostError it is not done, until it has had all its attempts."""
        self._outcome = outcome
        if type(outcome) is HostError:
            self.failures += 1
        self.done = type(outcome) is not HostError or self.failures >= ATTEMPTS

    def result(self) -> Result:
        assert self.done
        if isinstance(self._outcome, ArenaError):
            raise self._outcome
        return self._outcome  # type: ignore[return-value]


class Pool(Protocol):
    """Several callers in one thread may share it: each waits for its own tasks, and cancels only those."""

    @property
    def capacity(self) -> int:
        """How many tasks keep all its workers busy. More just wait."""

    def submit(self, job: Job[Result]) -> Task[Result]: ...

    def wait(self, tasks: Collection[Task[Result]], until: float | None = None) -> Task[Result] | None:
        """One of these that is done, or nothing if `time.monotonic()` reaches `until` first."""

    def cancel(self, tasks: Collection[Task[Result]]) -> None: ...


class InlinePool:
    """Does the work in this process, for bots that are callables and for commands that talk while bots play."""

    capacity = 1

    def submit(self, job: Job[Result]) -> Task[Result]:
        return Task(job)

    def wait(self, tasks: Collection[Task[Result]], until: float | None = None) -> Task[Result]:
        task = next(iter(tasks))
        task.settle(task.job.run())
        return task

    def cancel(self, tasks: Collection[Task[Result]]) -> None:
        pass


class OutOfTime(Exception):
    pass


def run_all(pool: Pool, jobs: Iterable[Job[Result]], until: float | None = None) -> Iterator[tuple[int, Result]]:
    """Each job's position and result, as they finish. Raises OutOfTime."""
    waiting = enumerate(jobs)
    running: dict[Task[Result], int] = {}
    try:
        while True:
            for position, job in islice(waiting, max(0, pool.capacity - len(running))):
                running[pool.submit(job)] = position
            if not running:
                return
            if (task := pool.wait(running, until)) is None:
                raise OutOfTime
            yield running.pop(task), task.result()
    finally:
        pool.cancel(running)


def run_one(pool: Pool, job: Job[Result]) -> Result:
    [(_, result)] = run_all(pool, [job])
    return result


def seconds_until(until: float | None) -> float | None:
    return None if until is None else max(0.0, until - time.monotonic())
