"""Works through the queue. Whatever one job does, the next is still done."""

import shutil
import tempfile
import time
from typing import NoReturn

from arena.common.errors import explained
from arena.common.progress import Listener, note
from arena.league.bots.cache import NEARLY_FULL, cache_folder
from arena.league.setup import Setup
from arena.server import jobs
from arena.server.competition import Competition
from arena.server.jobs import Job
from arena.server.reviews import make_review
from arena.server.unrated_games import play_unrated
from arena.server.upload_check import check_upload, give_up_on
from arena.server.uploads import PASSED, upload_of
from arena.server.version_choice import choose_stored, keep_the_newest, retire_stored
from arena.submissions.building.cache_cleanup import using_cache

_ATTEMPTS = 3
_SECONDS_BETWEEN_LOOKS = 0.1
_SECONDS_BEFORE_A_RETRY = 3.0


def work(competition: Competition, clerk: int, listener: Listener) -> NoReturn:
    setup = competition.league.setup.hiding(competition.folder)
    jobs.release_clerks_jobs(competition.database, clerk)
    while True:
        do_waiting_jobs(competition, clerk, setup, listener)
        time.sleep(_SECONDS_BETWEEN_LOOKS)


def do_waiting_jobs(competition: Competition, clerk: int, setup: Setup, listener: Listener) -> None:
    # The first clerk takes only jobs that change the ladder, so that games and reviews never delay all the checks.
    while job := jobs.claim(competition.database, clerk, changes_only=clerk == 1):
        if job.attempts > _ATTEMPTS:
            _give_up(competition, job, setup, listener)
        else:
            _attempt(competition, job, setup)


def _attempt(competition: Competition, job: Job, setup: Setup) -> None:
    try:
        with using_cache():
            result = _do(competition, job, setup)
    except Exception as error:  # The edge of a job: it is tried again, and its failure shown to the staff.
        failure = str(explained(error))
        jobs.put_back(competition.database, job, failure, _SECONDS_BEFORE_A_RETRY, _counts(competition, job))
    else:
        jobs.finish(competition.database, job, result)


def _do(competition: Competition, job: Job, setup: Setup) -> bytes | None:
    if job.kind == jobs.UNRATED:
        return play_unrated(competition, job, setup)
    if job.kind == jobs.EXPLAIN:
        return make_review(competition, job)
    upload = upload_of(competition.database, job.version)
    if job.kind == jobs.RETIRE:
        retire_stored(competition, upload)
    elif job.kind == jobs.MERGE:
        keep_the_newest(competition, upload.team)
    elif upload.state == PASSED and upload.version in competition.lineup.read().versions:
        choose_stored(competition, upload)
    else:
        check_upload(competition, upload, setup)
    return None


def _counts(competition: Competition, job: Job) -> bool:
    """An upload is never rejected for a full disk: it waits."""
    if job.kind not in jobs.CHANGES:
        return True
    places = (competition.folder, cache_folder(), tempfile.gettempdir())
    return all(shutil.disk_usage(place).free > NEARLY_FULL for place in places)


def _give_up(competition: Competition, job: Job, setup: Setup, listener: Listener) -> None:
    failure = job.failure or "It ended the process that worked on it."
    upload = upload_of(competition.database, job.version)
    with competition.database.transaction():
        if job.kind in (jobs.CHECK, jobs.CHOOSE) and upload.state != PASSED:
            give_up_on(competition, upload, setup)
        jobs.finish(competition.database, job, failure=failure)
    listener(note(f"Gave up on the {job.kind} of {job.version}. {failure}"))
