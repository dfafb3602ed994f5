"""Closes a competition: a fresh league of the chosen versions, its grades, its look for copies, and its pages."""

import shutil
import time
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path

import msgspec

from arena.classroom.grades import Gradebook, grade, write_matching
from arena.classroom.similarity.api import similar
from arena.classroom.similarity.page import write_page
from arena.common.errors import InputError
from arena.common.progress import Listener, Progress
from arena.report.aliases import Aliases
from arena.report.games import GamePublisher
from arena.report.output import replacing
from arena.report.public_data import publish_league
from arena.report.site.pages import write_site
from arena.results.store.folder import GRADES, MATCHING, OUTDATED
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.server import final_results, jobs
from arena.server.accounts import accounts_in
from arena.server.competition import CLOSED, CLOSING, OPEN, Competition
from arena.server.final_results import Outcome
from arena.server.finalists import final_entrants
from arena.server.membership import rows_by_account
from arena.server.overview import concerns_about_the_class, concerns_about_the_retired, entries_in
from arena.server.podium import places_and_top_table
from arena.server.public_names import public_names
from arena.server.refusals import Refused
from arena.submissions.building.cache_cleanup import using_cache
from arena.tournament.deadline import Deadline
from arena.tournament.league_run import RunOptions, play_league

_SECONDS_BETWEEN_LOOKS = 0.25


def ask_to_close(competition: Competition) -> None:
    """Also to grade a closed one again: only what has changed is played."""
    database = competition.database
    with database.transaction():
        if not database.value("SELECT 1 FROM uploads"):
            raise Refused("Nobody has sent a bot, so there is nothing to play.", HTTPStatus.CONFLICT)
        database.set_fact("stage", CLOSING)
        final_results.release_grades(competition, False)


def reopen(competition: Competition) -> None:
    with competition.database.transaction():
        competition.outdate_final("Uploads were allowed again")
        competition.database.set_fact("stage", OPEN)
        final_results.hide_all(competition)


@using_cache()
def close(competition: Competition, how: RunOptions, listener: Listener) -> None:
    """It may be cut off at any point, and then goes on from the games that it has."""
    while waiting := [job for job in jobs.waiting_jobs(competition.database) if job.kind in jobs.CHANGES]:
        listener(Progress("checking", 0, len(waiting)))
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    if competition.trouble_with_terms:
        raise InputError(competition.trouble_with_terms)
    terms_digest = final_results.digest_of_terms(competition)
    folder, entrants = competition.final_folder, final_entrants(competition)
    play_league(entrants, folder, replace(how, update=True), listener, Deadline())
    with competition.database.transaction():
        if competition.stage != CLOSING or final_results.digest_of_terms(competition) != terms_digest:
            return  # It is started again, if it is still wanted.
        (folder / OUTDATED).unlink(missing_ok=True)
    store, entries = StoreReader(folder).snapshot(), entries_in(competition)
    aliases = public_names(competition, store.settings, store.bots())
    with replacing(final_results.folder_of(competition), private=True, command="serve") as draft:
        owners = {
            row: who
            for who, row in rows_by_account(accounts_in(competition.database), store.settings.roster or ()).items()
        }
        book = _write_grades(folder, owners, draft) if entrants.league.grading else None
        found = similar(folder, workers=how.workers, progress=listener)
        write_page(found, folder)
        places, top_table = places_and_top_table(store, aliases)
        _write_site(store, aliases, top_table, draft / final_results.SITE, listener)
        result = Outcome(
            places=places,
            top_table=aliases.game(top_table.id) if top_table else None,
            grades=book.rows if book else [],
            problems=[
                *concerns_about_the_class(competition, entries),
                *concerns_about_the_retired(entries),
                *(book.problems if book else ()),
            ],
            changes=book.changes if book else [],
            flagged=len(found.flags),
            accounts=[*map(owners.get, range(len(book.rows)))] if book else [],
            grades_digest=final_results.digest_of_grades(competition),
            terms_digest=terms_digest,
        )
        (draft / final_results.CONTENTS).write_bytes(msgspec.json.encode(result))
    with competition.database.transaction():
        if competition.stage == CLOSING:
            competition.database.set_fact("stage", CLOSED)


def _write_grades(folder: Path, owners: dict[int, int], draft: Path) -> Gradebook:
    """What `arena grades` writes, and a copy of each student's page under their account's number."""
    book = grade(folder)
    book.write(folder / GRADES)
    write_matching(book, folder / MATCHING)
    pages = book.write_feedback().pages
    (draft / final_results.FEEDBACK).mkdir()
    for row, account in owners.items():
        shutil.copyfile(pages[row], draft / final_results.FEEDBACK / f"{account}.html")
    return book


def _write_site(
    store: StoreReader, aliases: Aliases, top_table: StoredGame | None, folder: Path, listener: Listener
) -> None:
    league, wanted = publish_league(store, aliases, 0, listener)
    if top_table:
        wanted = list(dict.fromkeys([top_table.id, *wanted]))
    folder.mkdir()
    write_site(league, map(GamePublisher(store, aliases).game, wanted), folder, served=True)
