"""Keep the queue of jobs for the job workers. The queue is a database table, so a restart loses nothing."""

import time
from dataclasses import dataclass
from http import HTTPStatus
from math import ceil

from arena.common.text import format_count
from arena.server.database import Database
from arena.server.errors import RequestRefusedError

CHECK, CHOOSE, RETIRE, MERGE, UNRATED, EXPLAIN = "check", "choose", "retire", "merge", "unrated", "explain"
LADDER_CHANGES = (CHECK, CHOOSE, RETIRE, MERGE)
"""These jobs decide which version plays, so each team's are done one at a time, in the order of their requests."""
RESULTS_KEPT = 50
"""A team keeps the results of this many unrated games and this many reviews, so that it cannot fill the disk."""

_SECONDS_PER_HOUR = 3600
_COLUMNS = "id, kind, team, version, opponent, asked, done, attempts, failure"
_IS_A_CHANGE = f"kind IN {LADDER_CHANGES}"
# The column `clerk` holds the number of the job worker that has claimed a job. Changes to the ladder go before other
# jobs, and among the changes, checks go last.
_NEXT_JOB_QUERY = f"""
    SELECT id FROM jobs AS job
    WHERE NOT done AND clerk IS NULL AND not_before <= ? AND ({_IS_A_CHANGE} OR ?) AND NOT EXISTS (
        SELECT 1 FROM jobs
        WHERE NOT done AND team = job.team AND id < job.id AND ({_IS_A_CHANGE}) = (job.{_IS_A_CHANGE})
    )
    ORDER BY NOT {_IS_A_CHANGE}, kind = '{CHECK}', id LIMIT 1
"""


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


def waiting_jobs(database: Database, team: int | None = None) -> list[QueuedJob]:
    query = f"SELECT {_COLUMNS} FROM jobs WHERE NOT done AND team = coalesce(?, team) ORDER BY id"
    return [QueuedJob(*row) for row in database.rows(query, team)]


def checks_ahead_of(database: Database, team_jobs: list[QueuedJob]) -> int:
    """Return how many unfinished checks were requested before the last check in `team_jobs`."""
    last = max((job.id for job in team_jobs if job.kind == CHECK), default=0)
    return int(database.value("SELECT count(*) FROM jobs WHERE NOT done AND kind = ? AND id < ?", CHECK, last))


def latest_jobs(database: Database, team: int, kind: str, limit: int, version: str | None = None) -> list[QueuedJob]:
    where = "team = ? AND kind = ? AND version = coalesce(?, version)"
    query = f"SELECT {_COLUMNS} FROM jobs WHERE {where} ORDER BY id DESC LIMIT ?"
    return [QueuedJob(*row) for row in database.rows(query, team, kind, version, limit)]


def get_job(database: Database, job_id: int) -> QueuedJob | None:
    return next((QueuedJob(*row) for row in database.rows(f"SELECT {_COLUMNS} FROM jobs WHERE id = ?", job_id)), None)


def read_result(database: Database, job: QueuedJob) -> bytes | None:
    result: bytes | None = database.value("SELECT result FROM jobs WHERE id = ?", job.id)
    return result


def claim(database: Database, worker_number: int, changes_only: bool) -> QueuedJob | None:
    """Assign the next job to this job worker and return it, or return None if no job is ready."""
    if database.value(_NEXT_JOB_QUERY, time.time(), not changes_only) is None:
        return None  # Looking first avoids taking the write lock when there is nothing to do.
    with database.transaction():
        job_id = database.value(_NEXT_JOB_QUERY, time.time(), not changes_only)
        database.execute("UPDATE jobs SET clerk = ?, attempts = attempts + 1 WHERE id = ?", worker_number, job_id)
        return get_job(database, job_id)


def finish(database: Database, job: QueuedJob, result: bytes | None = None, failure: str | None = None) -> None:
    old_results = (
        "SELECT id FROM jobs WHERE team = ? AND kind = ? AND result IS NOT NULL ORDER BY id DESC LIMIT -1 OFFSET ?"
    )
    with database.transaction():
        database.execute("UPDATE jobs SET done = 1, result = ?, failure = ? WHERE id = ?", result, failure, job.id)
        database.execute(f"UPDATE jobs SET result = NULL WHERE id IN ({old_results})", job.team, job.kind, RESULTS_KEPT)


def retry_later(
    database: Database, job: QueuedJob, failure: str, delay_seconds: float, counts_as_attempt: bool
) -> None:
    """Return a failed job to the queue, to be tried again after a delay."""
    statement = "UPDATE jobs SET clerk = NULL, failure = ?, not_before = ?, attempts = attempts - ? WHERE id = ?"
    database.execute(statement, failure, time.time() + delay_seconds, not counts_as_attempt, job.id)


def release_jobs_of_worker(database: Database, worker_number: int) -> None:
    """Return to the queue the jobs that this job worker held when its process died."""
    database.execute("UPDATE jobs SET clerk = NULL WHERE NOT done AND clerk = ?", worker_number)


def release_all_jobs(database: Database) -> None:
    """Return all claimed jobs to the queue when the server starts.

    Their attempts do not count, because it is not a job's fault that the server was stopped.
    """
    database.execute("UPDATE jobs SET clerk = NULL, attempts = attempts - 1 WHERE NOT done AND clerk IS NOT NULL")
