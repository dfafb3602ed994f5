"""Keep the queue of jobs for the job workers. The queue is a database table, so a restart loses nothing."""

import json
import time
from collections.abc import Collection
from dataclasses import dataclass
from http import HTTPStatus
from math import ceil

from arena.common.text import format_count
from arena.server.check_turns import Check, Slots, check_to_interrupt, check_to_start, waiting_in_order
from arena.server.database import Database
from arena.server.errors import RequestRefusedError

CHECK, CHOOSE, UPDATE_LADDER, UNRATED, EXPLAIN = "check", "choose", "update ladder", "unrated", "explain"
LADDER_UPDATES = (CHOOSE, UPDATE_LADDER)
"""These jobs do the same. A team's choices have their own kind only so that they can be counted."""
EXTRAS = (UNRATED, EXPLAIN)
"""No grade depends on these jobs. They have their own slots, so that they never delay a check."""
RESULTS_KEPT = 50
"""A team keeps the results of this many unrated games and this many reviews, so that it cannot fill the disk."""

_SECONDS_PER_HOUR = 3600
_COLUMNS = "id, kind, team, version, opponent, asked, done, attempts, failure"
# The column `clerk` holds the number of the job worker that has claimed a job.
_IS_READY = "NOT done AND clerk IS NULL AND not_before <= ?"
_CHECKS_QUERY = f"""
    SELECT id, team, CASE WHEN clerk IS NOT NULL THEN started END, attempts = 0,
           (SELECT max(started) FROM jobs WHERE team = job.team AND kind = '{CHECK}')
    FROM jobs AS job WHERE NOT done AND kind = '{CHECK}' AND (clerk IS NOT NULL OR not_before <= ?)
"""
_NEXT_EXTRA_QUERY = f"""
    SELECT id FROM jobs AS job WHERE {_IS_READY} AND kind IN {EXTRAS}
    ORDER BY (SELECT max(started) FROM jobs WHERE team = job.team AND kind IN {EXTRAS}), id LIMIT 1
"""
_MIN_RETRY_SECONDS, _MAX_RETRY_SECONDS = 3.0, 600.0


@dataclass(frozen=True)
class QueuedJob:
    id: int
    kind: str
    team: int
    version: str
    opponent: str
    asked: float
    """This is the time at which the job was requested."""
    done: bool
    attempts: int
    """This counts the attempts that were started, including any that ended the job worker's process."""
    failure: str | None
    """This says why the last attempt failed. Only the staff may see it."""


def add_job(database: Database, kind: str, team: int, version: str, opponent: str = "") -> int:
    statement = "INSERT INTO jobs (kind, team, version, opponent, asked) VALUES (?, ?, ?, ?, ?)"
    return database.execute(statement, kind, team, version, opponent, time.time())


def request_ladder_update(database: Database) -> None:
    add_job(database, UPDATE_LADDER, 0, "")


def require_within_rate(database: Database, kind: str, team: int, max_per_hour: int, noun: str) -> None:
    """Refuse if the team has already requested `max_per_hour` jobs of this kind in the last hour."""
    query = "SELECT asked FROM jobs WHERE team = ? AND kind = ? ORDER BY id DESC LIMIT 1 OFFSET ?"
    oldest = database.value(query, team, kind, max_per_hour - 1)
    if oldest is None:
        return
    wait = oldest + _SECONDS_PER_HOUR - time.time()
    if wait > 0:
        raise RequestRefusedError(
            f"The limit is {format_count(max_per_hour, noun)} an hour. "
            f"Try again in {format_count(ceil(wait / 60), 'minute')}.",
            HTTPStatus.TOO_MANY_REQUESTS,
            retry_after=wait,
        )


def waiting_jobs(database: Database) -> list[QueuedJob]:
    # The plus sign makes SQLite use the index of unfinished jobs, and not read every job in the order of the ids.
    return [QueuedJob(*row) for row in database.rows(f"SELECT {_COLUMNS} FROM jobs WHERE NOT done ORDER BY +id")]


def teams_ahead_of(database: Database, team: int) -> int:
    """Return how many other teams get a turn before this team's next check. It is 0 if that check has started."""
    checks = _read_checks(database)
    newest = max((check for check in checks if check.team == team), key=lambda check: check.job, default=None)
    if newest is None or newest.started is not None:
        return 0
    return list(dict.fromkeys(check.team for check in waiting_in_order(checks))).index(team)


def latest_jobs(database: Database, kind: str, versions: Collection[str], limit: int) -> list[QueuedJob]:
    """Return the newest jobs of one kind that are about any of these versions."""
    where = "kind = ? AND version IN (SELECT value FROM json_each(?))"
    query = f"SELECT {_COLUMNS} FROM jobs WHERE {where} ORDER BY +id DESC LIMIT ?"
    return [QueuedJob(*row) for row in database.rows(query, kind, json.dumps([*versions]), limit)]


def get_job(database: Database, job_id: int) -> QueuedJob | None:
    return next((QueuedJob(*row) for row in database.rows(f"SELECT {_COLUMNS} FROM jobs WHERE id = ?", job_id)), None)


def read_result(database: Database, job: QueuedJob) -> bytes | None:
    result: bytes | None = database.value("SELECT result FROM jobs WHERE id = ?", job.id)
    return result


def max_running_jobs(slots: Slots) -> int:
    """Return how many jobs can run at once: the checks, the extras, and one update of the ladder."""
    return slots.in_all + _slots_for_extras(slots) + 1


def count_running(database: Database, kinds: Collection[str] = (CHECK, *LADDER_UPDATES, *EXTRAS)) -> int:
    return sum(kind in kinds for (kind,) in database.rows("SELECT kind FROM jobs WHERE NOT done AND clerk IS NOT NULL"))


def claim(database: Database, worker_number: int, slots: Slots, with_checks: bool = True) -> QueuedJob | None:
    """Assign the next job to this job worker and return it, or return None if no job may start now."""
    if _next_job(database, slots, with_checks) is None:
        return None  # Looking first avoids taking the write lock when there is nothing to do.
    with database.transaction():
        job_id = _next_job(database, slots, with_checks)
        statement = "UPDATE jobs SET clerk = ?, attempts = attempts + 1, started = ? WHERE id = ?"
        database.execute(statement, worker_number, time.time(), job_id)
        return None if job_id is None else get_job(database, job_id)


def must_give_way(database: Database, job: QueuedJob, slots: Slots) -> bool:
    check = check_to_interrupt(_read_checks(database), slots, time.time())
    return check is not None and check.job == job.id


def _next_job(database: Database, slots: Slots, with_checks: bool) -> int | None:
    now = time.time()
    job_id: int | None = None
    if not count_running(database, LADDER_UPDATES):
        job_id = database.value(f"SELECT id FROM jobs WHERE {_IS_READY} AND kind IN {LADDER_UPDATES}", now)
    if job_id is None and with_checks and (check := check_to_start(_read_checks(database), slots, now)):
        job_id = check.job
    if job_id is None and count_running(database, EXTRAS) < _slots_for_extras(slots):
        job_id = database.value(_NEXT_EXTRA_QUERY, now)
    return job_id


def _slots_for_extras(slots: Slots) -> int:
    return slots.for_quick_checks - 1


def _read_checks(database: Database) -> list[Check]:
    """Return the checks that are running or are ready to start."""
    return [Check(*row) for row in database.rows(_CHECKS_QUERY, time.time())]


def finish(database: Database, job: QueuedJob, result: bytes | None = None, failure: str | None = None) -> None:
    old_results = (
        "SELECT id FROM jobs WHERE team = ? AND kind = ? AND result IS NOT NULL ORDER BY id DESC LIMIT -1 OFFSET ?"
    )
    with database.transaction():
        database.execute("UPDATE jobs SET done = 1, result = ?, failure = ? WHERE id = ?", result, failure, job.id)
        database.execute(f"UPDATE jobs SET result = NULL WHERE id IN ({old_results})", job.team, job.kind, RESULTS_KEPT)


def retry_later(database: Database, job: QueuedJob, failure: str) -> None:
    """Return a failed job to the queue. The longer it has waited already, the later it is tried again."""
    now = time.time()
    delay = min(max((now - job.asked) / 4, _MIN_RETRY_SECONDS), _MAX_RETRY_SECONDS)
    statement = "UPDATE jobs SET clerk = NULL, failure = ?, not_before = ? WHERE id = ?"
    database.execute(statement, failure, now + delay, job.id)


def retry_checks_now(database: Database) -> None:
    """Give each delayed check a new try at once, such as after the staff have repaired the host."""
    database.execute("UPDATE jobs SET failure = NULL, not_before = 0 WHERE NOT done AND kind = ?", CHECK)


def release(database: Database, job: QueuedJob) -> None:
    """Return a job to the queue, although it has not failed."""
    database.execute("UPDATE jobs SET clerk = NULL WHERE id = ?", job.id)


def jobs_of_worker(database: Database, worker_number: int) -> list[QueuedJob]:
    query = f"SELECT {_COLUMNS} FROM jobs WHERE NOT done AND clerk = ?"
    return [QueuedJob(*row) for row in database.rows(query, worker_number)]


def release_all_jobs(database: Database) -> None:
    """Return all claimed jobs to the queue when the server starts.

    Their attempts do not count, because it is not a job's fault that the server was stopped.
    """
    database.execute("UPDATE jobs SET clerk = NULL, attempts = attempts - 1 WHERE NOT done AND clerk IS NOT NULL")
