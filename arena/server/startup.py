"""Gets a competition ready to serve. Whatever is wrong with the league or the host is said here, at once."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from arena.common.errors import HostError, InputError
from arena.common.progress import Listener, ignore, note
from arena.league.model import League
from arena.results.store.folder import Busy, is_served, locked, set_aside, store_path
from arena.results.store.reader import StoreReader
from arena.results.store.writer import StoreWriter
from arena.server import editions, jobs
from arena.server.accounts import accounts_in, add_staff
from arena.server.competition import Competition, read_terms
from arena.server.final import reopen
from arena.server.ladder import as_a_ladder, listed_bots
from arena.server.publisher import publish_edition
from arena.server.tokens import new_link
from arena.submissions.building.cache_cleanup import using_cache
from arena.tournament.api import default_folder
from arena.tournament.entrants import check_benchmarks
from arena.tournament.ladder_run import ensure_ladder
from arena.tournament.luck import prepare_luck
from arena.tournament.pools import open_pool
from arena.tournament.resume import resume
from arena.tournament.run import RunOptions
from arena.tournament.workers.jobs import ProbeHost
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_one

FIRST_STAFF = "Teacher"

_SECONDS_FOR_A_LOCK = 10


@contextmanager
def opened(league_file: Path, out: Path | None, how: RunOptions, listener: Listener) -> Iterator[Competition]:
    """It is this server's alone until the block ends."""
    league = read_terms(league_file).league
    _require_sandbox(league)
    with open_pool(how.workers, how.cluster, league.setup, listener):
        pass
    if league.seed is not None:
        listener(note("The league's `seed` is not used: a live competition draws its own secrets."))
    competition = Competition(default_folder(league) if out is None else out)
    _refuse_another_leagues_folder(competition.folder, how.fresh)
    with using_cache():
        listed = listed_bots(league, competition.folder)
    check_benchmarks(listed)
    entrants = as_a_ladder(listed)
    with _alone_in(competition):
        # The ladder of a server that was killed may take a moment to end.
        with locked(competition.folder, _SECONDS_FOR_A_LOCK):
            resumed = resume(competition.folder, entrants, how.fresh, update=True)
            competition.database.create()
            ensure_ladder(competition.folder, entrants.settings(resumed.past.secret, ()), how.fresh, listener)
        competition.database.set_fact("league file", os.path.abspath(league_file))
        jobs.release_all_jobs(competition.database)
        if how.fresh:
            _start_again(competition)
        # While it is open, SQLite keeps its side files. On a full disk, no reader could make them again.
        with closing(StoreWriter(competition.folder)) as writer:
            _note_luck(writer, league)
            _publish_first(competition, listener)
            yield competition


def _refuse_another_leagues_folder(folder: Path, fresh: bool) -> None:
    if store_path(folder).exists() and not (
        fresh or is_served(folder) or StoreReader(folder).settings.format == "ladder"
    ):
        raise InputError(
            f"{folder} holds the results of `arena run`, and a live competition needs a folder of its own. "
            "Name one with --out."
        )


def first_link(competition: Competition) -> str | None:
    """For as long as none of the staff has signed in."""
    with competition.database.transaction():
        staff = [account for account in accounts_in(competition.database) if account.is_staff]
        if any(account.signed_in for account in staff):
            return None
        return new_link(competition, staff[0] if staff else add_staff(competition.database, FIRST_STAFF))


def refuse_sandbox_off(league: League) -> None:
    if not league.setup.sandbox:
        raise InputError(
            f"{league.where('sandbox')}A server runs whatever it is sent, so it takes no uploads without the sandbox. "
            "Remove `sandbox: off`."
        )


def _require_sandbox(league: League) -> None:
    refuse_sandbox_off(league)
    with LocalPool(1) as pool:
        support = run_one(pool, ProbeHost())
    if support.isolation is None:
        raise HostError(
            f"A server takes no uploads without the sandbox, and bots cannot be isolated here: {support.obstacle}.\n"
            f"{support.way_to_a_sandbox}"
        )


@contextmanager
def _alone_in(competition: Competition) -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(locked(competition.own_folder))
        except Busy:
            raise InputError(
                f"Another server is using {competition.folder}. Stop it, or choose another folder with --out."
            ) from None
        yield


def _start_again(competition: Competition) -> None:
    if store_path(competition.final_folder).exists():
        set_aside(competition.final_folder)
    reopen(competition)
    editions.thaw(competition)


def _note_luck(writer: StoreWriter, league: League) -> None:
    """Every replay says whether luck is measured, and the first is made before the ladder has found that out."""
    left_in = prepare_luck(league.setup, (), (), ignore).left_in
    if StoreReader(writer.folder).settings.luck_left_in != left_in:
        with writer.amending() as ladder:
            ladder.settings = replace(ladder.settings, luck_left_in=left_in)


def _publish_first(competition: Competition, listener: Listener) -> None:
    """So that the first request finds pages, and none that the league's `anonymous` now forbids."""
    try:
        publish_edition(competition, StoreReader(competition.folder).snapshot())
    except HostError as error:
        if not editions.numbers_in(competition):
            raise
        listener(note(str(error)))
