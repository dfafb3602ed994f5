"""Take jobs from the server's queue and do them. A job that fails does not stop the next one."""

import signal
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from typing import NoReturn

from arena.common.errors import as_arena_error
from arena.common.progress import ProgressListener, progress_note
from arena.league.setup import Setup
from arena.server import jobs
from arena.server.check_turns import SECONDS_BEFORE_GIVING_WAY, Slots
from arena.server.competition import CLOSED, Competition
from arena.server.database import Database
from arena.server.jobs import QueuedJob
from arena.server.reviews import make_review
from arena.server.unrated_games import play_unrated
from arena.server.upload_check import CheckDelayedError, store_verdict, try_upload
from arena.server.uploads import CHECKING, get_upload, record_delay
from arena.server.version_choice import update_ladder
from arena.submissions.building.cache_cleanup import using_cache

_MAX_ATTEMPTS_OF_AN_EXTRA = 3
"""All other jobs are tried until they succeed, because a grade may depend on them."""
_POLL_INTERVAL_SECONDS = 0.1
_SECONDS_BETWEEN_LOOKS_AT_THE_QUEUE = 0.5
_REASON_FOR_STUDENTS = "The server has a problem of its own, which the staff can see."
"""An unexpected error may name the host's files, so students get this sentence in its place."""


class _GaveWay(BaseException):
    """This interrupts a check. It is no Exception, so that no code inside the check mistakes it for a failure."""


def run_job_worker(competition: Competition, worker_number: int, listener: ProgressListener) -> NoReturn:
    setup = competition.league.setup.with_private_file(competition.folder)
    for job in jobs.jobs_of_worker(competition.database, worker_number):
        _record_failure(competition.database, job, "The process that worked on it ended.", listener)
    while True:
        do_waiting_jobs(competition, worker_number, setup, listener, gives_way=True)
        time.sleep(_POLL_INTERVAL_SECONDS)


def do_waiting_jobs(
    competition: Competition, worker_number: int, setup: Setup, listener: ProgressListener, gives_way: bool = False
) -> None:
    """Do jobs until none may start. `gives_way` lets other uploads interrupt a check, and needs the main thread."""
    database = competition.database
    slots = Slots.of_this_host()
    # A delayed check rests while the competition is closed, so that nothing changes behind the grades.
    while job := jobs.claim(database, worker_number, slots, with_checks=competition.stage != CLOSED):
        try:
            with using_cache():
                result = _run_job(competition, job, setup, slots if gives_way else None)
        except _GaveWay:
            jobs.release(database, job)
        except CheckDelayedError as delay:
            _record_failure(database, job, str(delay), listener, reason_for_students=str(delay))
        except Exception as error:  # After any error the job is tried again, and the staff see the failure.
            _record_failure(database, job, str(as_arena_error(error)), listener)
        else:
            jobs.finish(database, job, result)


def _run_job(competition: Competition, job: QueuedJob, setup: Setup, slots: Slots | None) -> bytes | None:
    """Do a job, and return its encoded result if it has one."""
    if job.kind == jobs.UNRATED:
        return play_unrated(competition, job, setup)
    if job.kind == jobs.EXPLAIN:
        return make_review(competition, job)
    # The upload may have its verdict already, if the server was killed just before the job was marked as done.
    if job.kind == jobs.CHECK and (upload := get_upload(competition.database, job.version)).state == CHECKING:
        with _giving_way(competition, job, slots) if slots else nullcontext():
            observations = try_upload(competition, upload, setup)
        store_verdict(competition, upload, observations, setup)
    update_ladder(competition)
    return None


@contextmanager
def _giving_way(competition: Competition, job: QueuedJob, slots: Slots) -> Iterator[None]:
    """Raise _GaveWay inside this block if another upload needs the place of this check."""

    def look_at_the_queue(*_: object) -> None:
        # The interrupted code may be using the usual connection.
        with closing(Database(competition.database.path)) as database:
            if jobs.must_give_way(database, job, slots):
                raise _GaveWay
        signal.setitimer(signal.ITIMER_REAL, _SECONDS_BETWEEN_LOOKS_AT_THE_QUEUE)

    previous_handler = signal.signal(signal.SIGALRM, look_at_the_queue)
    signal.setitimer(signal.ITIMER_REAL, SECONDS_BEFORE_GIVING_WAY)
    try:
        yield
    finally:
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler)


def _record_failure(
    database: Database,
    job: QueuedJob,
    failure: str,
    listener: ProgressListener,
    reason_for_students: str = _REASON_FOR_STUDENTS,
) -> None:
    if job.kind in jobs.EXTRAS and job.attempts >= _MAX_ATTEMPTS_OF_AN_EXTRA:
        jobs.finish(database, job, failure=failure)
        listener(progress_note(f"Gave up on the {job.kind} of {job.version}. {failure}"))
        return
    with database.transaction():
        if job.kind == jobs.CHECK:
            record_delay(database, job.version, reason_for_students)
        jobs.retry_later(database, job, failure)
