"""Run the main loop of a tournament, which joins a matchmaker, a pool and a store."""

import time
from collections.abc import Callable, Mapping, Sequence
from math import inf

from arena.common.progress import ProgressListener
from arena.league.bots.spec import BotSpec
from arena.league.schedule.tables import Table
from arena.referee.results import TableResult
from arena.results.ratings.cache import RatingSaver
from arena.results.store.reader import StoreReader
from arena.results.store.records import PlayedTable
from arena.results.store.writer import StoreWriter
from arena.tournament.deadline import RunDeadline
from arena.tournament.luck import LuckSetup
from arena.tournament.matchmakers.interface import Matchmaker
from arena.tournament.reuse_policy import ReusePolicy
from arena.tournament.workers.jobs import Conditions, PlayTable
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


def play_and_store(
    writer: StoreWriter,
    matchmaker: Matchmaker,
    pool: Pool,
    bots_by_version: Mapping[str, BotSpec],
    conditions: Conditions,
    luck: LuckSetup,
    listener: ProgressListener,
    deadline: RunDeadline,
) -> None:
    """Play the matchmaker's tables and store them, until it has finished or the time is up.

    `bots_by_version` may grow while the tables are played.
    """
    writer.add_luck_weights(luck.fitted)
    rating_saver = RatingSaver(writer, matchmaker.progress().done)
    reuse_policy = ReusePolicy(conditions, bots_by_version, listener)
    if conditions.reuse and conditions.reuse.ranked:
        reuse_policy.stop_sharing(StoreReader(writer.folder).versions_with_redeal())

    def job_for(table: Table) -> PlayTable:
        seated = [bots_by_version[version] for version in table.bots]
        weights = luck.weights(len(seated))
        return PlayTable(
            seated, table.first_game, table.lineups(), reuse_policy.conditions, weights, table.paired_deals
        )

    def store_tables(played: Sequence[PlayedTable]) -> None:
        writer.add_tables(played, luck.model)
        rating_saver.count_games(sum(played_table.games for played_table, _ in played))
        for played_table in played:
            reuse_policy.record_table(played_table)

    play_tables(matchmaker, pool, job_for, store_tables, listener, deadline)
    rating_saver.save()
