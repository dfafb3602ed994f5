"""Request and make changes to which of a team's versions plays.

Only the ladder's store records which version plays.
"""

import time
from dataclasses import replace
from http import HTTPStatus

from arena.results.store.amendment import Amendment
from arena.results.store.records import StoredBot
from arena.results.store.writer import amend_ladder
from arena.server import jobs
from arena.server.accounts import Account, get_team
from arena.server.competition import Competition
from arena.server.deadlines import require_in_time, require_open
from arena.server.errors import RequestRefusedError
from arena.server.uploads import CHECKING, PASSED, PLAYING, REJECTED, Upload, list_uploads
from arena.submissions.names import unique_name
from arena.tournament.storage import with_refusal


def request_choice(competition: Competition, requester: Account, upload: Upload) -> None:
    """Queue a job that makes this upload the version that plays.

    A rejected upload has to be checked again first, and only the staff may request that.
    """
    database = competition.database
    with database.transaction():
        require_open(competition)
        if upload.state == CHECKING:
            raise RequestRefusedError("That version is still being checked.", HTTPStatus.CONFLICT)
        if upload.status(competition.lineup.read()) == PLAYING and not jobs.waiting_jobs(database, upload.team):
            return
        if not requester.is_staff:
            if upload.state == REJECTED:
                raise RequestRefusedError("That version was rejected, so it cannot play.", HTTPStatus.CONFLICT)
            if upload.barred:
                raise RequestRefusedError(
                    "The staff have retired that version. Ask them, or send another.", HTTPStatus.FORBIDDEN
                )
            require_in_time(competition, get_team(database, upload.team), time.time())
            max_per_hour = competition.league.server.uploads_per_hour
            jobs.require_within_rate(database, jobs.CHOOSE, upload.team, max_per_hour, "change")
        state = PASSED if upload.state == PASSED else CHECKING
        database.execute("UPDATE uploads SET barred = 0, state = ? WHERE version = ?", state, upload.version)
        jobs.add_job(database, jobs.CHOOSE, upload.team, upload.version)


def request_retirement(competition: Competition, upload: Upload) -> None:
    with competition.database.transaction():
        require_open(competition)
        competition.database.execute("UPDATE uploads SET barred = 1 WHERE version = ?", upload.version)
        jobs.add_job(competition.database, jobs.RETIRE, upload.team, upload.version)


def put_in_play(competition: Competition, ladder: Amendment, upload: Upload, bot: StoredBot) -> None:
    """Enter a version on the ladder under the team's name, and withdraw the team's other version."""
    team_versions = {team_upload.version for team_upload in list_uploads(competition.database, upload.team)}
    for entered_bot in ladder.entered:
        if entered_bot.version in team_versions:
            ladder.withdraw(entered_bot)
    team_name = get_team(competition.database, upload.team).name
    ladder.enter(
        replace(
            with_refusal(bot, None), name=unique_name(team_name, {entered_bot.name for entered_bot in ladder.entered})
        )
    )


def choose_stored(competition: Competition, upload: Upload) -> None:
    """Make a version that the ladder's store already holds the one that plays for its team."""
    with amend_ladder(competition.folder) as ladder:
        if upload.version not in (bot.version for bot in ladder.playing):
            put_in_play(competition, ladder, upload, ladder.versions[upload.version])


def retire_stored(competition: Competition, upload: Upload) -> None:
    with amend_ladder(competition.folder) as ladder:
        if upload.version in ladder.versions:
            ladder.withdraw(ladder.versions[upload.version])


def keep_newest_version(competition: Competition, team: int) -> None:
    """Keep only the team's newest version on the ladder. This is needed after two teams were merged."""
    with amend_ladder(competition.folder) as ladder:
        entered = {bot.version for bot in ladder.entered}
        if entered_uploads := [
            upload for upload in list_uploads(competition.database, team) if upload.version in entered
        ]:
            put_in_play(competition, ladder, entered_uploads[-1], ladder.versions[entered_uploads[-1].version])


def rename_clashing_versions(competition: Competition, listed_names: set[str]) -> None:
    """Rename each team's version that has the name of one of the league file's bots.

    The team's version is renamed even if it was there first, because the ladder stops if two bots have one name.
    """
    if not any(bot.submitted and bot.name in listed_names for bot in competition.lineup.read().entered.values()):
        return
    with amend_ladder(competition.folder) as ladder:
        for bot in ladder.entered:
            if bot.submitted and bot.name in listed_names:
                taken = listed_names | {other.name for other in ladder.entered}
                ladder.enter(replace(bot, name=unique_name(bot.name, taken)))
