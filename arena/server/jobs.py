"""The queue of work for the clerks. It is a table, so a restart loses nothing."""

import time
from dataclasses import dataclass
from http import HTTPStatus
from math import ceil

from arena.common.text import count
from arena.server.database import Database
from arena.server.refusals import Refused

CHECK, CHOOSE, RETIRE, MERGE, UNRATED, EXPLAIN = "check", "choose", "retire", "merge", "unrated", "explain"
CHANGES = (CHECK, CHOOSE, RETIRE, MERGE)
"""These decide which version plays, so a team's are done one at a time, in the order that they were asked for."""
RESULTS_KEPT = 50
"""Of a team's unrated games, and of its reviews, so that asking for more and more cannot fill the disk."""

_HOUR = 3600
_COLUMNS = "id, kind, team, version, opponent, asked, done, attempts, failure"
_IS_A_CHANGE = f"kind IN {CHANGES}"
_NEXT = f"""
    SELECT id FROM jobs AS job
    WHERE NOT done AND clerk IS NULL AND not_before <= ? AND ({_IS_A_CHANGE} OR ?) AND NOT EXISTS (
        SELECT 1 FROM jobs
        WHERE NOT done AND team = job.team AND id < job.id AND ({_IS_A_CHANGE}) = (job.{_IS_A_CHANGE})
    )
    ORDER BY NOT {_IS_A_CHANGE}, kind = '{CHECK}', id LIMIT 1
"""


@dataclass(frozen=True)
class Job:
    id: int
    kind: str
    team: int
    version: str
    opponent: str
    asked: float
    done: bool
    attempts: int
    """Those that were begun. One that ended its clerk is among them."""
    failure: str | None
    """Of the last attempt, for staff."""


def add_job(database: Database, kind: str, team: int, version: str, opponent: str = "") -> int:
    statement = "INSERT INTO jobs (kind, team, version, opponent, asked) VALUES (?, ?, ?, ?, ?)"
    return database.change(statement, kind, team, version, opponent, time.time())


def require_within_rate(database: Database, kind: str, team: int, most: int, noun: str) -> None:
    query = "SELECT asked FROM jobs WHERE team = ? AND kind = ? ORDER BY id DESC LIMIT 1 OFFSET ?"
    oldest = database.value(query, team, kind, most - 1)
    if oldest is not None and (wait := oldest + _HOUR - time.time()) > 0:
        raise Refused(
            f"The limit is {count(most, noun)} an hour. Try again in {count(ceil(wait / 60), 'minute')}.",
            HTTPStatus.TOO_MANY_REQUESTS,
            retry_after=wait,
        )


def waiting_jobs(database: Database, team: int | None = None) -> list[Job]:
    query = f"SELECT {_COLUMNS} FROM jobs WHERE NOT done AND team = coalesce(?, team) ORDER BY id"
    return [Job(*row) for row in database.rows(query, team)]


def checks_ahead_of(database: Database, own: list[Job]) -> int:
    """Other uploads that came before the last of these."""
    last = max((job.id for job in own if job.kind == CHECK), default=0)
    return int(database.value("SELECT count(*) FROM jobs WHERE NOT done AND kind = ? AND id < ?", CHECK, last))


def latest_jobs(database: Database, team: int, kind: str, most: int, version: str | None = None) -> list[Job]:
    where = "team = ? AND kind = ? AND version = coalesce(?, version)"
    query = f"SELECT {_COLUMNS} FROM jobs WHERE {where} ORDER BY id DESC LIMIT ?"
    return [Job(*row) for row in database.rows(query, team, kind, version, most)]


def job_numbered(database: Database, number: int) -> Job | None:
    return next((Job(*row) for row in database.rows(f"SELECT {_COLUMNS} FROM jobs WHERE id = ?", number)), None)


def result_of(database: Database, job: Job) -> bytes | None:
    result: bytes | None = database.value("SELECT result FROM jobs WHERE id = ?", job.id)
    return result


def claim(database: Database, clerk: int, changes_only: bool) -> Job | None:
    if database.value(_NEXT, time.time(), not changes_only) is None:
        return None  # Without taking the lock.
    with database.transaction():
        number = database.value(_NEXT, time.time(), not changes_only)
        database.change("UPDATE jobs SET clerk = ?, attempts = attempts + 1 WHERE id = ?", clerk, number)
        return job_numbered(database, number)


def finish(database: Database, job: Job, result: bytes | None = None, failure: str | None = None) -> None:
    old = "SELECT id FROM jobs WHERE team = ? AND kind = ? AND result IS NOT NULL ORDER BY id DESC LIMIT -1 OFFSET ?"
    with database.transaction():
        database.change("UPDATE jobs SET done = 1, result = ?, failure = ? WHERE id = ?", result, failure, job.id)
        database.change(f"UPDATE jobs SET result = NULL WHERE id IN ({old})", job.team, job.kind, RESULTS_KEPT)


def put_back(database: Database, job: Job, failure: str, seconds: float, counts: bool) -> None:
    statement = "UPDATE jobs SET clerk = NULL, failure = ?, not_before = ?, attempts = attempts - ? WHERE id = ?"
    database.change(statement, failure, time.time() + seconds, not counts, job.id)


def release_clerks_jobs(database: Database, clerk: int) -> None:
    """Those that it had when it died."""
    database.change("UPDATE jobs SET clerk = NULL WHERE NOT done AND clerk = ?", clerk)


def release_all_jobs(database: Database) -> None:
    """When the server starts. It was stopped, which no job is to blame for."""
    database.change("UPDATE jobs SET clerk = NULL, attempts = attempts - 1 WHERE NOT done AND clerk IS NOT NULL")
