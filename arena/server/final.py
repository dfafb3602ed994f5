"""Closes a competition: a fresh league of the chosen versions, its grades, its look for copies, and its pages."""

import shutil
import time
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path

import msgspec

from arena.classroom.grades import Gradebook, grade, write_matching
from arena.classroom.marks import Marker
from arena.classroom.similarity.api import similar
from arena.classroom.similarity.page import write_page
from arena.common.atomic import replacing_folder
from arena.common.errors import InputError
from arena.common.progress import Listener, Progress
from arena.league.bots.author import Author
from arena.league.bots.receipt import Receipt, Sender
from arena.league.bots.spec import BotSpec
from arena.league.grading import Grading
from arena.league.model import BY_SCORE, LADDER, ROUND_ROBIN, League
from arena.league.setup import Setup
from arena.report.aliases import Aliases
from arena.report.games import GamePublisher
from arena.report.public_data import publish_league
from arena.report.site.pages import write_site
from arena.results.ratings.standings import margin_of
from arena.results.store.folder import GRADES, MATCHING, OUTDATED
from arena.results.store.reader import StoreReader
from arena.results.store.records import RETIRED_BY_STAFF, StoredGame
from arena.server import final_results, jobs
from arena.server.accounts import account_numbered, accounts_in
from arena.server.competition import CLOSED, CLOSING, OPEN, Competition
from arena.server.deadlines import moment, set_on_server
from arena.server.final_results import Outcome, Place
from arena.server.ladder import listed_bots
from arena.server.membership import class_of, rows_by_account
from arena.server.overview import TeamEntry, concerns_about_the_class, concerns_about_the_retired, entries_in
from arena.server.public_names import public_names
from arena.server.refusals import Refused
from arena.server.upload_check import read_upload
from arena.server.uploads import PASSED, Upload
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.names import name_beside
from arena.tournament.api import play_league
from arena.tournament.deadline import Deadline
from arena.tournament.entrants import Entrants
from arena.tournament.run import RunOptions
from arena.tournament.stored_versions import revived

_SECONDS_BETWEEN_LOOKS = 0.25

PLATFORM = "arena"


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
    folder, entrants = competition.final_folder, _final_entrants(competition)
    play_league(entrants, folder, replace(how, update=True), listener, Deadline())
    with competition.database.transaction():
        if competition.stage != CLOSING or final_results.digest_of_terms(competition) != terms_digest:
            return  # It is started again, if it is still wanted.
        (folder / OUTDATED).unlink(missing_ok=True)
    store, entries = StoreReader(folder).snapshot(), entries_in(competition)
    aliases = public_names(competition, store.settings, store.bots())
    with replacing_folder(final_results.folder_of(competition), "serve", private=True) as draft:
        owners = {
            row: who
            for who, row in rows_by_account(accounts_in(competition.database), store.settings.roster or ()).items()
        }
        book = _write_grades(folder, owners, draft) if entrants.league.grading else None
        found = similar(folder, workers=how.workers, progress=listener)
        write_page(found, folder)
        places, top_table = _places_and_top_table(store, aliases)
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


def _final_entrants(competition: Competition) -> Entrants:
    """Return the chosen versions as a league's bots, each with a receipt that says who sent it and when."""
    league, additions = competition.league, set_on_server(competition)
    if "rank_by" not in league.places:
        league = replace(league, rank_by=BY_SCORE)  # As the class has seen it on the ladder.
    if league.format == LADDER:
        league = replace(league, format=ROUND_ROBIN, margin=None, games_per_bot=League.games_per_bot)
    league = replace(league, served=additions, grading=additions.applied_to(league.grading))
    listed, ladder = listed_bots(league, competition.folder), StoreReader(competition.folder).snapshot()
    bots, roster = list(listed.bots), class_of(competition)
    on_roster = rows_by_account(accounts_in(competition.database), roster.students)
    for entry in entries_in(competition):
        if upload := entry.for_the_final:
            bot = _finalist(competition, entry, upload, ladder, league.setup)
            # If its whole team has moved on, the roster's matching asks whose it is.
            people = entry.members or [account_numbered(competition.database, upload.account)]
            # An id that the roster now has under another name must not give the grade to that student.
            senders = tuple(Sender(each.name, each.student_id if each.id in on_roster else "") for each in people)
            bot = _with_receipt(bot, entry, upload, senders)
            name = name_beside(bot.name, {other.name for other in bots})
            bots.append(replace(bot, name=name, wanted_name=name))
    return Entrants(listed.league, bots, roster)


def _finalist(competition: Competition, entry: TeamEntry, upload: Upload, ladder: StoreReader, setup: Setup) -> BotSpec:
    bot = read_upload(competition, upload, setup)
    if entry.is_retired:
        bot = replace(bot, problem=RETIRED_BY_STAFF, blame="unclear")
    elif upload.state == PASSED and (stored := ladder.find_bot(upload.version)):
        # As it was built for the ladder, with the same packages.
        program = revived(ladder, stored, setup).program
        bot = replace(bot, program=program, problem=None, has_files=True, worked_before=True)
    return bot


def _with_receipt(bot: BotSpec, entry: TeamEntry, upload: Upload, senders: tuple[Sender, ...]) -> BotSpec:
    receipt = Receipt(
        PLATFORM,
        senders,
        moment(upload.arrived),
        notes=_notes(entry, upload),
        extended_to=entry.team.extended_to,
        extension_reason=entry.team.extension_reason,
    )
    label = entry.team.on_roster if entry.members and entry.team.on_roster else senders[0].name or entry.team.name
    return replace(bot, receipt=receipt, author=Author(entry.team.name, label))


def _notes(entry: TeamEntry, upload: Upload) -> tuple[str, ...]:
    if upload == entry.uploads[-1]:
        return ()
    which = f"Upload {entry.uploads.index(upload) + 1} of {len(entry.uploads)} counts."
    if entry.unfairly_rejected:
        return (f"{which} The last was rejected, perhaps through the server's fault.",)
    return (which,)


def _places_and_top_table(store: StoreReader, aliases: Aliases) -> tuple[list[Place], StoredGame | None]:
    """Return what the reveal shows: the students' places, as their grades have them, and the game to watch."""
    grading = store.settings.grading or Grading()
    students = [bot for bot in store.playing() if bot.is_graded_under(grading)]
    if store.settings.grading is None:  # Then the league's own `bots` are nobody's work.
        students = [bot for bot in students if bot.receipt]
    marker = Marker(store, grading, students)
    rows, places, ranks = {row["bot"]: row for row in marker.standings.rows()}, [], {}
    for bot in students:
        rank, row = marker.marks(bot.name).rank, rows[bot.name]
        if marker.standings.by != BY_SCORE:
            figure = f"rating {row['rating']:.1f}"
        else:
            figure = "no score" if row["score"] is None else f"{row['score']:.1%} ±{100 * margin_of(row):.1f}"
        places.append(Place(rank.rank, rank.best, rank.worst, aliases.name(bot.name), figure))
        ranks[bot.version] = rank.rank
    order = {row["version"]: row["rank"] for row in rows.values()}
    top_table = _top_table(store, min(ranks, key=ranks.__getitem__), order) if ranks else None
    return sorted(places, key=lambda place: (place.rank, place.name)), top_table


def _top_table(store: StoreReader, winner: str, order: dict[str, int]) -> StoredGame | None:
    """The winner among the best that it met, in a game that was played out and, if there is one, that it won."""

    def merit(game: StoredGame) -> tuple[bool, float, bool]:
        others = [order[version] for version in game.versions if version != winner]
        return bool(game.faults), sum(others) / len(others), game.places[game.versions.index(winner)] != 1

    return min(store.games_of(store.bot(winner)), key=merit, default=None)
