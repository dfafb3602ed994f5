"""Take jobs from the server's queue and do them. A job that fails does not stop the next one."""

import shutil
import tempfile
import time
from typing import NoReturn

from arena.common.errors import as_arena_error
from arena.common.progress import ProgressListener, progress_note
from arena.league.bots.cache import MIN_FREE_BYTES, cache_folder
from arena.league.setup import Setup
from arena.server import jobs
from arena.server.competition import Competition
from arena.server.jobs import QueuedJob
from arena.server.reviews import make_review
from arena.server.unrated_games import play_unrated
from arena.server.upload_check import check_upload, reject_unchecked
from arena.server.uploads import PASSED, get_upload
from arena.server.version_choice import choose_stored, keep_newest_version, retire_stored
from arena.submissions.building.cache_cleanup import using_cache

_MAX_ATTEMPTS = 3
_POLL_INTERVAL_SECONDS = 0.1
_RETRY_DELAY_SECONDS = 3.0


def run_job_worker(competition: Competition, worker_number: int, listener: ProgressListener) -> NoReturn:
    setup = competition.league.setup.with_private_file(competition.folder)
    jobs.release_jobs_of_worker(competition.database, worker_number)
    while True:
        do_waiting_jobs(competition, worker_number, setup, listener)
        time.sleep(_POLL_INTERVAL_SECONDS)


def do_waiting_jobs(competition: Competition, worker_number: int, setup: Setup, listener: ProgressListener) -> None:
    # The first job worker takes only jobs that change the ladder, so that games and reviews never delay all the checks.
    while job := jobs.claim(competition.database, worker_number, changes_only=worker_number == 1):
        if job.attempts > _MAX_ATTEMPTS:
            _give_up(competition, job, setup, listener)
        else:
            _attempt_job(competition, job, setup)


def _attempt_job(competition: Competition, job: QueuedJob, setup: Setup) -> None:
    try:
        with using_cache():
            result = _run_job(competition, job, setup)
    except Exception as error:  # After any error the job is tried again, and the staff see the failure.
        failure = str(as_arena_error(error))
        jobs.retry_later(competition.database, job, failure, _RETRY_DELAY_SECONDS, _failure_counts(competition, job))
    else:
        jobs.finish(competition.database, job, result)


def _run_job(competition: Competition, job: QueuedJob, setup: Setup) -> bytes | None:
    """Do a job, and return its encoded result if it has one."""
    if job.kind == jobs.UNRATED:
        return play_unrated(competition, job, setup)
    if job.kind == jobs.EXPLAIN:
        return make_review(competition, job)
    upload = get_upload(competition.database, job.version)
    if job.kind == jobs.RETIRE:
        retire_stored(competition, upload)
    elif job.kind == jobs.MERGE:
        keep_newest_version(competition, upload.team)
    elif upload.state == PASSED and upload.version in competition.lineup.read().versions:
        choose_stored(competition, upload)
    else:
        check_upload(competition, upload, setup)
    return None


def _failure_counts(competition: Competition, job: QueuedJob) -> bool:
    """Return whether a failure of this job counts as one of its attempts.

    It does not count for a change to the ladder while a disk is nearly full. So an upload waits for space, and is not
    rejected.
    """
    if job.kind not in jobs.LADDER_CHANGES:
        return True
    folders = (competition.folder, cache_folder(), tempfile.gettempdir())
    return all(shutil.disk_usage(folder).free > MIN_FREE_BYTES for folder in folders)


def _give_up(competition: Competition, job: QueuedJob, setup: Setup, listener: ProgressListener) -> None:
    failure = job.failure or "It ended the process that worked on it."
    upload = get_upload(competition.database, job.version)
    with competition.database.transaction():
        if job.kind in (jobs.CHECK, jobs.CHOOSE) and upload.state != PASSED:
            reject_unchecked(competition, upload, setup)
        jobs.finish(competition.database, job, failure=failure)
    listener(progress_note(f"Gave up on the {job.kind} of {job.version}. {failure}"))
