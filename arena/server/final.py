"""Close a competition: play a new league of the chosen versions, grade it, look for copies, and write its pages."""

import time
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path

import msgspec

from arena.classroom.api import grade
from arena.classroom.marks import MarkCalculator
from arena.classroom.similarity.stored import compare_and_store
from arena.common.atomic import replacing_folder
from arena.common.errors import InputError
from arena.common.progress import Progress, ProgressListener
from arena.league.grading import Grading
from arena.league.model import BY_SCORE
from arena.report.aliases import Aliases
from arena.report.games import GamePublisher
from arena.report.public_data import publish_league
from arena.report.site.pages import write_site
from arena.results.ratings.standings import format_margin
from arena.results.store.folder import OUTDATED_FILE
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.server import final_grades, final_results, jobs
from arena.server.competition import CLOSED, CLOSING, OPEN, Competition
from arena.server.entries import list_team_entries
from arena.server.errors import RequestRefusedError
from arena.server.final_entrants import final_entrants
from arena.server.final_results import FinalOutcome, FinalPlace
from arena.server.overview import class_warnings
from arena.server.public_names import public_names
from arena.submissions.building.cache_cleanup import using_cache
from arena.tournament.api import play_league
from arena.tournament.deadline import RunDeadline
from arena.tournament.run import RunOptions

_POLL_INTERVAL_SECONDS = 0.25


def request_close(competition: Competition) -> None:
    """Set the stage to closing, so that a background process plays the final.

    This also grades a closed competition again. Then only what has changed is played.
    """
    database = competition.database
    final_grades.record_shown_grades(competition)
    with database.transaction():
        if not database.value("SELECT 1 FROM uploads"):
            raise RequestRefusedError("Nobody has sent a bot, so there is nothing to play.", HTTPStatus.CONFLICT)
        database.set_fact("stage", CLOSING)
        jobs.retry_checks_now(database)
        final_results.release_grades(competition, False)


def reopen(competition: Competition) -> None:
    final_grades.record_shown_grades(competition)
    with competition.database.transaction():
        competition.mark_final_outdated("Uploads were allowed again")
        competition.database.set_fact("stage", OPEN)
        final_results.hide_all(competition)
        jobs.request_ladder_update(competition.database)


@using_cache()
def run_final(competition: Competition, options: RunOptions, listener: ProgressListener) -> None:
    """Play the final, write its results, and set the stage to closed.

    This may be interrupted at any point. The next call continues from the games that are stored.
    """
    while waiting := _checks_to_wait_for(competition):
        listener(Progress("checking", 0, waiting))
        time.sleep(_POLL_INTERVAL_SECONDS)
    if competition.config_error:
        raise InputError(competition.config_error)
    inputs_digest = final_results.digest_of_grading_inputs(competition)
    folder = competition.final_folder
    entrants = final_entrants(competition)
    play_league(entrants, folder, replace(options, update=True), listener, RunDeadline())
    with competition.database.transaction():
        if competition.stage != CLOSING or final_results.digest_of_grading_inputs(competition) != inputs_digest:
            return  # The supervisor starts the final again if the competition is still closing.
        (folder / OUTDATED_FILE).unlink(missing_ok=True)
    store = StoreReader(folder).snapshot()
    entries = list_team_entries(competition)
    aliases = public_names(competition, store.settings, store.bots())
    with (
        final_grades.locking_outcome(competition),
        replacing_folder(final_results.folder_of(competition), "serve", private=True) as draft,
    ):
        similarity = compare_and_store(store, options.workers, listener)
        places, top_table = _places_and_top_table(store, aliases)
        _write_site(store, aliases, top_table, draft / final_results.SITE_FOLDER, listener)
        outcome = FinalOutcome(
            places=places,
            top_table=aliases.game(top_table.id) if top_table else None,
            grades=[],
            problems=class_warnings(competition, entries),
            changes=[],
            flagged=len(similarity.flags),
            accounts=[],
            grades_digest=final_results.digest_of_grades(competition),
            terms_digest=inputs_digest,
        )
        if entrants.league.grading:
            outcome = final_grades.write_grades(competition, grade(folder), outcome, draft)
        (draft / final_results.DATA_FILE).write_bytes(msgspec.json.encode(outcome))
    with competition.database.transaction():
        if competition.stage == CLOSING:
            competition.database.set_fact("stage", CLOSED)


def _checks_to_wait_for(competition: Competition) -> int:
    """Return how many checks could still change a grade, and have not failed since the competition was closed."""
    pending = {upload.version for entry in list_team_entries(competition) for upload in entry.pending}
    checks = [job for job in jobs.waiting_jobs(competition.database) if job.kind == jobs.CHECK]
    return sum(job.version in pending and job.failure is None for job in checks)


def _write_site(
    store: StoreReader, aliases: Aliases, top_table: StoredGame | None, folder: Path, listener: ProgressListener
) -> None:
    league, game_ids = publish_league(store, aliases, 0, listener)
    if top_table:
        game_ids = list(dict.fromkeys([top_table.id, *game_ids]))
    folder.mkdir()
    write_site(league, map(GamePublisher(store, aliases).game, game_ids), folder, served=True)


def _places_and_top_table(store: StoreReader, aliases: Aliases) -> tuple[list[FinalPlace], StoredGame | None]:
    """Return what the reveal shows: the students' places, as their grades have them, and the game to watch."""
    grading = store.settings.grading or Grading()
    students = [bot for bot in store.playing() if bot.is_graded_under(grading)]
    if store.settings.grading is None:  # Without grading, the bots that the league file lists are no student's work.
        students = [bot for bot in students if bot.receipt]
    marker = MarkCalculator(store, grading, students, store.settings.rank_by)
    rows = {row["bot"]: row for row in marker.standings.rows()}
    places = []
    student_ranks = {}
    for bot in students:
        rank = marker.marks(bot.name).rank
        row = rows[bot.name]
        if marker.standings.by != BY_SCORE:
            figure = f"rating {row['rating']:.1f}"
        else:
            figure = "no score" if row["score"] is None else f"{row['score']:.1%} ±{format_margin(row)}"
        places.append(FinalPlace(rank.rank, rank.best, rank.worst, aliases.name(bot.name), figure))
        student_ranks[bot.version] = rank.rank
    overall_ranks = {row["version"]: row["rank"] for row in rows.values()}
    top_table = (
        _top_table(store, min(student_ranks, key=student_ranks.__getitem__), overall_ranks) if student_ranks else None
    )
    return sorted(places, key=lambda place: (place.rank, place.name)), top_table


def _top_table(store: StoreReader, winner: str, overall_ranks: dict[str, int]) -> StoredGame | None:
    """Return the winner's game against the best opponents that it met.

    A game without forfeits is preferred above all. Among games with equally good opponents, a win is preferred.
    """

    def sort_key(game: StoredGame) -> tuple[bool, float, bool]:
        opponent_ranks = [overall_ranks[version] for version in game.versions if version != winner]
        return (
            bool(game.faults),
            sum(opponent_ranks) / len(opponent_ranks),
            game.places[game.versions.index(winner)] != 1,
        )

    return min(store.games_of(store.bot(winner)), key=sort_key, default=None)
