"""Closes a competition: a fresh league of the chosen versions, its grades, its look for copies, and its pages."""

import shutil
import time
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path

import msgspec

from arena.building.pruning import using_cache
from arena.classroom.grades import Gradebook, grade, write_matching
from arena.engine.deadline import Deadline
from arena.errors import InputError
from arena.progress import Listener, Progress
from arena.report.aliases import Aliases
from arena.report.games import GamePublisher
from arena.report.output import replacing
from arena.report.publishing import publish_league
from arena.runner.league_run import RunOptions, play_league
from arena.serving import jobs, outcome
from arena.serving.accounts import accounts_in
from arena.serving.competition import CLOSED, CLOSING, OPEN, Competition
from arena.serving.finalists import final_entrants
from arena.serving.membership import rows_by_account
from arena.serving.names import public_names
from arena.serving.outcome import Outcome
from arena.serving.overview import concerns_about_the_class, concerns_about_the_retired, entries_in
from arena.serving.podium import places_and_top_table
from arena.serving.refusals import Refused
from arena.similarity.finding import similar
from arena.similarity.page import write_page
from arena.site.pages import write_site
from arena.store.folder import GRADES, MATCHING, OUTDATED
from arena.store.reader import StoreReader
from arena.store.records import StoredGame

_SECONDS_BETWEEN_LOOKS = 0.25


def ask_to_close(competition: Competition) -> None:
    """Also to grade a closed one again: only what has changed is played."""
    database = competition.database
    with database.transaction():
        if not database.value("SELECT 1 FROM uploads"):
            raise Refused("Nobody has sent a bot, so there is nothing to play.", HTTPStatus.CONFLICT)
        database.set_fact("stage", CLOSING)
        outcome.release_grades(competition, False)


def reopen(competition: Competition) -> None:
    with competition.database.transaction():
        competition.outdate_final("Uploads were allowed again")
        competition.database.set_fact("stage", OPEN)
        outcome.hide_all(competition)


@using_cache()
def close(competition: Competition, how: RunOptions, listener: Listener) -> None:
    """It may be cut off at any point, and then goes on from the games that it has."""
    while waiting := [job for job in jobs.waiting_jobs(competition.database) if job.kind in jobs.CHANGES]:
        listener(Progress("checking", 0, len(waiting)))
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    if competition.trouble_with_terms:
        raise InputError(competition.trouble_with_terms)
    terms_digest = outcome.digest_of_terms(competition)
    folder, entrants = competition.final_folder, final_entrants(competition)
    play_league(entrants, folder, replace(how, update=True), listener, Deadline())
    with competition.database.transaction():
        if competition.stage != CLOSING or outcome.digest_of_terms(competition) != terms_digest:
            return  # It is started again, if it is still wanted.
        (folder / OUTDATED).unlink(missing_ok=True)
    store, entries = StoreReader(folder).snapshot(), entries_in(competition)
    aliases = public_names(competition, store.settings, store.bots())
    with replacing(outcome.folder_of(competition), private=True, command="serve") as draft:
        owners = {
            row: who
            for who, row in rows_by_account(accounts_in(competition.database), store.settings.roster or ()).items()
        }
        book = _write_grades(folder, owners, draft) if entrants.league.grading else None
        found = similar(folder, workers=how.workers, progress=listener)
        write_page(found, folder)
        places, top_table = places_and_top_table(store, aliases)
        _write_site(store, aliases, top_table, draft / outcome.SITE, listener)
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
            grades_digest=outcome.digest_of_grades(competition),
            terms_digest=terms_digest,
        )
        (draft / outcome.CONTENTS).write_bytes(msgspec.json.encode(result))
    with competition.database.transaction():
        if competition.stage == CLOSING:
            competition.database.set_fact("stage", CLOSED)


def _write_grades(folder: Path, owners: dict[int, int], draft: Path) -> Gradebook:
    """What `arena grades` writes, and a copy of each student's page under their account's number."""
    book = grade(folder)
    book.write(folder / GRADES)
    write_matching(book, folder / MATCHING)
    pages = book.write_feedback().pages
    (draft / outcome.FEEDBACK).mkdir()
    for row, account in owners.items():
        shutil.copyfile(pages[row], draft / outcome.FEEDBACK / f"{account}.html")
    return book


def _write_site(
    store: StoreReader, aliases: Aliases, top_table: StoredGame | None, folder: Path, listener: Listener
) -> None:
    league, wanted = publish_league(store, aliases, 0, listener)
    if top_table:
        wanted = list(dict.fromkeys([top_table.id, *wanted]))
    folder.mkdir()
    write_site(league, map(GamePublisher(store, aliases).game, wanted), folder, served=True)
