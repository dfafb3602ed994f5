"""Prepare a competition for serving, and report any problem with the league or the host at once."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from arena.common.errors import HostError, InputError
from arena.common.progress import ProgressListener, ignore_progress, progress_note
from arena.league.model import League
from arena.results.store.folder import (
    FolderBusyError,
    is_competition_folder,
    lock_folder,
    move_to_previous_folder,
    store_path,
)
from arena.results.store.reader import StoreReader
from arena.results.store.writer import StoreWriter
from arena.server import editions, jobs
from arena.server.accounts import add_staff, list_accounts
from arena.server.competition import PRIVATE_BY_DEFAULT, Competition, read_config
from arena.server.final import reopen
from arena.server.ladder import as_ladder, listed_bots
from arena.server.publisher import publish_edition
from arena.server.tokens import new_link
from arena.server.version_choice import update_ladder
from arena.submissions.building.cache_cleanup import using_cache
from arena.tournament.api import default_folder
from arena.tournament.entrants import check_grading
from arena.tournament.ladder_run import ensure_ladder
from arena.tournament.luck import prepare_luck
from arena.tournament.pool_choice import open_pool
from arena.tournament.resume import resume
from arena.tournament.run import RunOptions
from arena.tournament.workers.jobs import ProbeHost
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_one

FIRST_STAFF_NAME = "Teacher"

_LOCK_TIMEOUT_SECONDS = 10


@contextmanager
def open_for_serving(
    league_file: Path, out: Path | None, options: RunOptions, listener: ProgressListener
) -> Iterator[Competition]:
    """Check the league and the host, prepare the competition's folder, and yield the competition.

    No other server can use the folder until the block ends.
    """
    league = read_config(league_file).league
    _require_sandbox(league)
    with open_pool(options.workers, options.cluster, league.setup, listener):
        pass
    if league.seed is not None:
        listener(progress_note("The league's `seed` is not used: a live competition draws its own secrets."))
    competition = Competition(default_folder(league) if out is None else out)
    _refuse_another_leagues_folder(competition.folder, options.fresh)
    with using_cache():
        listed = listed_bots(league, competition.folder)
    check_grading(listed)
    entrants = as_ladder(listed)
    with _server_lock(competition):
        # The ladder of a server that was killed may take a moment to end.
        with lock_folder(competition.folder, _LOCK_TIMEOUT_SECONDS):
            resumed = resume(competition.folder, entrants, options.fresh, update=True)
            competition.database.create()
            if competition.database.fact("league file") is None:
                competition.database.set_fact(PRIVATE_BY_DEFAULT, True)
            anonymous = competition.with_anonymous_resolved(league).anonymous
            entrants = as_ladder(replace(listed, league=replace(listed.league, anonymous=anonymous)))
            ensure_ladder(
                competition.folder, entrants.settings(resumed.previous_run.secret, ()), options.fresh, listener
            )
        competition.database.set_fact("league file", os.path.abspath(league_file))
        jobs.release_all_jobs(competition.database)
        if options.fresh:
            _reset_competition(competition)
        # SQLite keeps its side files while this writer is open. On a full disk, no reader could create them again.
        with closing(StoreWriter(competition.folder)) as writer:
            _record_luck_setting(writer, league)
            _catch_up_at_startup(competition, listener)
            _publish_at_startup(competition, listener)
            yield competition


def _refuse_another_leagues_folder(folder: Path, fresh: bool) -> None:
    if store_path(folder).exists() and not (
        fresh or is_competition_folder(folder) or StoreReader(folder).settings.format == "ladder"
    ):
        raise InputError(
            f"{folder} holds the results of `arena run`, and a live competition needs a folder of its own. "
            "Name one with --out."
        )


def first_link(competition: Competition) -> str | None:
    """Return a new sign-in link for the first staff account, or None once any of the staff has signed in.

    The account is created if there is no staff account yet.
    """
    with competition.database.transaction():
        staff = [account for account in list_accounts(competition.database) if account.is_staff]
        if any(account.signed_in for account in staff):
            return None
        return new_link(competition, staff[0] if staff else add_staff(competition.database, FIRST_STAFF_NAME))


def refuse_sandbox_off(league: League) -> None:
    if not league.setup.sandbox:
        raise InputError(
            f"{league.location_of('sandbox')}A server runs other people's code, so it needs the sandbox. Remove "
            "`sandbox: off`."
        )


def _require_sandbox(league: League) -> None:
    refuse_sandbox_off(league)
    with LocalPool(1) as pool:
        support = run_one(pool, ProbeHost())
    if support.isolation is None:
        raise HostError(
            f"A server needs the sandbox, and bots cannot be isolated here: {support.obstacle}.\n{support.setup_advice}"
        )


@contextmanager
def _server_lock(competition: Competition) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(lock_folder(competition.server_folder))
        except FolderBusyError:
            raise InputError(
                f"Another server is using {competition.folder}. Stop it, or choose another folder with --out."
            ) from None
        yield


def _reset_competition(competition: Competition) -> None:
    reopen(competition)
    if store_path(competition.final_folder).exists():
        move_to_previous_folder(competition.final_folder)
    editions.thaw(competition)


def _record_luck_setting(writer: StoreWriter, league: League) -> None:
    """Record in the store whether luck is measured.

    Every replay says whether it is, and the first replay is made before the ladder has found that out.
    """
    left_in = prepare_luck(league.setup, (), (), ignore_progress).left_in
    if StoreReader(writer.folder).settings.luck_left_in != left_in:
        with writer.amend_ladder() as ladder:
            ladder.settings = replace(ladder.settings, luck_left_in=left_in)


def _catch_up_at_startup(competition: Competition, listener: ProgressListener) -> None:
    """Try the delayed checks again, because a restart often follows a repair, and make the ladder follow the teams."""
    try:
        jobs.retry_checks_now(competition.database)
        update_ladder(competition)
    except HostError as error:  # The server starts even on a full disk, so that its pages can still be read.
        listener(progress_note(str(error)))


def _publish_at_startup(competition: Competition, listener: ProgressListener) -> None:
    """Publish the pages before the server answers any request.

    The first request then finds pages, and they follow the league's current `anonymous` setting.
    """
    try:
        publish_edition(competition, StoreReader(competition.folder).snapshot())
    except HostError as error:
        if not editions.edition_numbers(competition):
            raise
        listener(progress_note(str(error)))
