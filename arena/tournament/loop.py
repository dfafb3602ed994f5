"""Run the main loop of a tournament, which joins a matchmaker, a pool and a store."""

import time
from collections.abc import Callable, Sequence
from math import inf

from arena.common.progress import ProgressListener
from arena.league.schedule.tables import Table
from arena.referee.results import TableResult
from arena.results.store.records import PlayedTable
from arena.tournament.deadline import RunDeadline
from arena.tournament.matchmakers.interface import Matchmaker
from arena.tournament.workers.pool import Job, Pool, Task

_POLL_INTERVAL_SECONDS = 0.25
"""The matchmaker is asked this often even if no table ends, because a ladder may have a new version."""


def play_tables(
    matchmaker: Matchmaker,
    pool: Pool,
    job_for: Callable[[Table], Job[TableResult]],
    store: Callable[[Sequence[PlayedTable]], object],
    listener: ProgressListener,
    deadline: RunDeadline,
) -> None:
    """Play the matchmaker's tables on the pool, and pass those that count to `store`.

    Stop when the matchmaker has finished or the time is up. A table that is still being played then is dropped whole.
    """
    if matchmaker.finished:
        return
    running: dict[Task[TableResult], Table] = {}
    until = deadline.with_grace or inf
    listener(matchmaker.progress())
    try:
        while not matchmaker.finished:
            in_time = time.monotonic() < until
            while in_time and len(running) < pool.capacity + pool.pausable_tasks:
                table = matchmaker.next_table()
                if not table:
                    break
                running[pool.submit(job_for(table))] = table
            if not running:
                return
            task = pool.wait(running, min(until, time.monotonic() + _POLL_INTERVAL_SECONDS))
            if task is None:
                if time.monotonic() >= until:
                    return
                continue
            counted_tables = matchmaker.accept(PlayedTable(running.pop(task), task.result()))
            if counted_tables:
                store(counted_tables)
                until = deadline.at or inf  # The grace period ends once something has been stored.
                listener(matchmaker.progress())
    finally:
        pool.cancel(running)
