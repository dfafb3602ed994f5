"""Which of a team's versions plays: asking for a change, and making it. The ladder's store is the only record."""

import time
from dataclasses import replace
from http import HTTPStatus

from arena.results.store.amendment import Amendment
from arena.results.store.records import StoredBot
from arena.results.store.writer import amending
from arena.server import jobs
from arena.server.accounts import Account, team_numbered
from arena.server.competition import Competition
from arena.server.deadlines import require_in_time, require_open
from arena.server.refusals import Refused
from arena.server.uploads import CHECKING, PASSED, PLAYING, REJECTED, Upload, uploads_in
from arena.submissions.names import name_beside
from arena.tournament.storage import with_refusal


def ask_to_choose(competition: Competition, who: Account, upload: Upload) -> None:
    """A rejected upload can only be checked again, which is for staff."""
    database = competition.database
    with database.transaction():
        require_open(competition)
        if upload.state == CHECKING:
            raise Refused("That version is still being checked.", HTTPStatus.CONFLICT)
        if upload.status(competition.lineup.read()) == PLAYING and not jobs.waiting_jobs(database, upload.team):
            return
        if not who.is_staff:
            if upload.state == REJECTED:
                raise Refused("That version was rejected, so it cannot play.", HTTPStatus.CONFLICT)
            if upload.barred:
                raise Refused("The staff have retired that version. Ask them, or send another.", HTTPStatus.FORBIDDEN)
            require_in_time(competition, team_numbered(database, upload.team), time.time())
            most = competition.league.server.uploads_per_hour
            jobs.require_within_rate(database, jobs.CHOOSE, upload.team, most, "change")
        state = PASSED if upload.state == PASSED else CHECKING
        database.change("UPDATE uploads SET barred = 0, state = ? WHERE version = ?", state, upload.version)
        jobs.add_job(database, jobs.CHOOSE, upload.team, upload.version)


def ask_to_retire(competition: Competition, upload: Upload) -> None:
    with competition.database.transaction():
        require_open(competition)
        competition.database.change("UPDATE uploads SET barred = 1 WHERE version = ?", upload.version)
        jobs.add_job(competition.database, jobs.RETIRE, upload.team, upload.version)


def put_in_play(competition: Competition, ladder: Amendment, upload: Upload, bot: StoredBot) -> None:
    """In place of the team's other version, and under the team's name."""
    own = {each.version for each in uploads_in(competition.database, upload.team)}
    for old in ladder.entered:
        if old.version in own:
            ladder.withdraw(old)
    wanted = team_numbered(competition.database, upload.team).name
    ladder.enter(replace(with_refusal(bot, None), name=name_beside(wanted, {old.name for old in ladder.entered})))


def choose_stored(competition: Competition, upload: Upload) -> None:
    with amending(competition.folder) as ladder:
        if upload.version not in (bot.version for bot in ladder.playing):
            put_in_play(competition, ladder, upload, ladder.versions[upload.version])


def retire_stored(competition: Competition, upload: Upload) -> None:
    with amending(competition.folder) as ladder:
        if upload.version in ladder.versions:
            ladder.withdraw(ladder.versions[upload.version])


def keep_the_newest(competition: Competition, team: int) -> None:
    """After two teams have become one."""
    with amending(competition.folder) as ladder:
        entered = {bot.version for bot in ladder.entered}
        if own := [upload for upload in uploads_in(competition.database, team) if upload.version in entered]:
            put_in_play(competition, ladder, own[-1], ladder.versions[own[-1].version])


def make_way_for(competition: Competition, benchmarks: set[str]) -> None:
    """A team's version that was there first gives up its name, since the ladder stops at two of one name."""
    if not any(bot.submitted and bot.name in benchmarks for bot in competition.lineup.read().entered.values()):
        return
    with amending(competition.folder) as ladder:
        for bot in ladder.entered:
            if bot.submitted and bot.name in benchmarks:
                taken = benchmarks | {other.name for other in ladder.entered}
                ladder.enter(replace(bot, name=name_beside(bot.name, taken)))
