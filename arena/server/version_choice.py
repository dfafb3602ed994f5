"""Change which of a team's versions plays, and make the ladder follow.

The server's database says which version plays. A job then updates the ladder, so that no request waits for its lock.
"""

import time
from collections.abc import Collection, Mapping
from dataclasses import replace
from http import HTTPStatus

from arena.league.bots.author import Author
from arena.results.store.amendment import Amendment
from arena.results.store.records import StoredBot
from arena.results.store.writer import amend_ladder
from arena.server import jobs
from arena.server.accounts import Account
from arena.server.class_state import ClassState, load_class, prefer_version
from arena.server.competition import CLOSED, Competition
from arena.server.database import Database
from arena.server.deadlines import require_in_time, require_open
from arena.server.entries import entries_by_graded_upload, entries_without_lateness, get_team_entry
from arena.server.errors import RequestRefusedError
from arena.server.uploads import CHECKING, PASSED, REJECTED, Upload, get_upload
from arena.submissions.bot_names import unique_name
from arena.tournament.storage import with_refusal


def choose_version(competition: Competition, requester: Account, team: int, version: str) -> None:
    """Make this the version that plays for a team.

    A rejected upload has to be checked again first, and only the staff may request that.
    """
    database = competition.database
    with database.transaction():
        require_open(competition)
        entry = get_team_entry(competition, team)
        upload = get_upload(database, version)
        if not entry.holds(upload):
            raise RequestRefusedError(
                "That version belongs to another team now, so it cannot play for this one.", HTTPStatus.CONFLICT
            )
        if upload.state == CHECKING:
            raise RequestRefusedError("That version is still being checked.", HTTPStatus.CONFLICT)
        if upload == entry.chosen and not entry.pending:
            return
        if not requester.is_staff:
            if upload.state == REJECTED:
                raise RequestRefusedError("That version was rejected, so it cannot play.", HTTPStatus.CONFLICT)
            if upload.barred:
                raise RequestRefusedError(
                    "The staff have retired that version. Ask them, or send another.", HTTPStatus.FORBIDDEN
                )
            require_in_time(competition, entry.members, time.time())
            jobs.require_within_rate(database, jobs.CHOOSE, team, competition.league.server.uploads_per_hour, "change")
        database.execute("UPDATE uploads SET barred = 0 WHERE version = ?", version)
        prefer_version(database, team, version)
        if upload.state == REJECTED:
            _check_again(database, team, upload)
        jobs.add_job(database, jobs.CHOOSE, team, version)


def retire_version(competition: Competition, upload: Upload) -> None:
    with competition.database.transaction():
        require_open(competition)
        competition.database.execute("UPDATE uploads SET barred = 1 WHERE version = ?", upload.version)
        jobs.request_ladder_update(competition.database)


def update_ladder(competition: Competition) -> None:
    """Put each team's chosen version on the ladder under the team's name, and take the other uploads off it."""
    if competition.stage == CLOSED:
        return
    database = competition.database
    # Another job worker may store a verdict meanwhile, so this goes on until the ladder agrees with the newest state.
    while True:
        stored = competition.ladder_versions.read()
        state = load_class(database)
        if not _ladder_changes(state, stored.versions, stored.entered):
            break
        with amend_ladder(competition.folder) as ladder:
            _apply_to_ladder(load_class(database), ladder)
    # A ladder that was started again with --fresh holds only the versions that were playing then.
    stored_versions = competition.ladder_versions.read().versions
    for entry in entries_without_lateness(state):
        if entry.chosen and entry.chosen.version not in stored_versions:
            _check_again(database, entry.team.id, entry.chosen)


def add_passed_version(competition: Competition, ladder: Amendment, bot: StoredBot) -> None:
    """Store a version that has just passed its check, and let it play if it is its team's choice."""
    if bot.version not in (entered_bot.version for entered_bot in ladder.entered):
        ladder.withdraw(bot)
    if competition.stage != CLOSED:
        state = load_class(competition.database)
        passed = replace(state.uploads[bot.version], state=PASSED)
        _apply_to_ladder(replace(state, uploads={**state.uploads, bot.version: passed}), ladder)


def _apply_to_ladder(state: ClassState, ladder: Amendment) -> None:
    for bot, plays in _ladder_changes(state, ladder.versions, {bot.version for bot in ladder.entered}):
        if plays:
            ladder.enter(bot)
        else:
            ladder.withdraw(bot)


def _check_again(database: Database, team: int, upload: Upload) -> None:
    with database.transaction():
        if get_upload(database, upload.version).state != CHECKING:
            statement = "UPDATE uploads SET state = ?, reason = NULL, blame = NULL WHERE version = ?"
            database.execute(statement, CHECKING, upload.version)
            jobs.add_job(database, jobs.CHECK, team, upload.version)


def _ladder_changes(
    state: ClassState, stored: Mapping[str, StoredBot], entered: Collection[str]
) -> list[tuple[StoredBot, bool]]:
    """Return each version that has to change on the ladder, and whether it is to play."""
    entries = [entry for entry in entries_without_lateness(state) if entry.members]
    playing = {
        upload.version: sharing[0].team.name
        for upload, sharing in entries_by_graded_upload(entries).items()
        if sharing[0].chosen
    }
    team_names = {upload.version: entry.team.name for entry in entries for upload in entry.uploads} | playing
    outdated = []
    taken_names = set()
    for version, bot in stored.items():
        is_entered = version in entered
        has_old_name = version in team_names and (bot.author is None or bot.author.name != team_names[version])
        if has_old_name or (version in state.uploads and is_entered != (version in playing)):
            outdated.append(bot)
        elif is_entered:
            taken_names.add(bot.name)
    changes = []
    for bot in outdated:
        plays = bot.version in playing
        if name := team_names.get(bot.version):
            bot = replace(bot, name=unique_name(name, taken_names) if plays else name, author=Author(name, name))
        if plays:
            taken_names.add(bot.name)
            if bot.version not in entered:  # A version that was benched earlier gets another try.
                bot = with_refusal(bot, None)
        changes.append((bot, plays))
    return changes


def rename_clashing_versions(competition: Competition, listed_names: set[str]) -> None:
    """Rename each team's version that has the name of one of the league file's bots.

    The team's version is renamed even if it was there first, because the ladder stops if two bots have one name.
    """
    if not any(
        bot.submitted and bot.name in listed_names for bot in competition.ladder_versions.read().entered.values()
    ):
        return
    with amend_ladder(competition.folder) as ladder:
        for bot in ladder.entered:
            if bot.submitted and bot.name in listed_names:
                taken = listed_names | {other.name for other in ladder.entered}
                ladder.enter(replace(bot, name=unique_name(bot.name, taken)))
