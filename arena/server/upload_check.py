"""Tries an upload as `arena check` does, and puts it on the ladder if it passes."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.common.progress import ignore
from arena.league.bots import cache
from arena.league.bots.author import Author
from arena.league.bots.spec import UNKNOWN_LANGUAGE, BotSpec, Entry, Program, Recipe
from arena.league.platforms.platform import Submission
from arena.league.setup import Setup
from arena.server.accounts import Team, team_numbered
from arena.server.competition import Competition
from arena.server.uploads import Upload, file_of, mark_as_passed, record_check
from arena.server.version_choice import put_in_play
from arena.submissions.items import OnDisk, Sent
from arena.submissions.snapshot import Reading, read_bot
from arena.tournament.storage import stored_bot, writing_to
from arena.tournament.workers.jobs import Refusal
from arena.workbench.check import check_result, observe
from arena.workbench.check_job import Observations

_GAVE_UP = "The server could not check this upload, which may be no fault of yours. Send it again, or tell the staff."


def check_upload(competition: Competition, upload: Upload, setup: Setup) -> None:
    """It may be done twice, if the server was killed in between. Call it while using the cache."""
    if upload.version in competition.lineup.read().entered:
        # It has already taken the other version's place, so a second check must not reject it.
        mark_as_passed(competition.database, upload)
        return
    bot = read_upload(competition, upload, setup)
    earlier = [old.program for old in competition.lineup.read().versions.values() if old.program]
    [seen] = observe([bot], setup, 1, trusted=False, listener=ignore, earlier=earlier)
    _record(competition, upload, seen, setup, 0 if seen.failure else cache.pack_path(bot.program.source).stat().st_size)
    if not seen.failure:
        with writing_to(competition.folder, [seen.bot]) as writer, writer.amending() as ladder:
            put_in_play(competition, ladder, upload, replace(stored_bot(seen.bot, None), submitted=True))
        mark_as_passed(competition.database, upload)


def give_up_on(competition: Competition, upload: Upload, setup: Setup) -> None:
    bot = _unread(upload, team_numbered(competition.database, upload.team))
    _record(competition, upload, Observations(bot, Refusal("build", _GAVE_UP, "unclear")), setup, 0)


def read_upload(competition: Competition, upload: Upload, setup: Setup) -> BotSpec:
    """Always as one bot, of one team: neither its file's name nor anything in it says whose it is."""
    unread = _unread(upload, team_numbered(competition.database, upload.team))
    with TemporaryDirectory(prefix="arena-upload-") as folder:
        (path := Path(folder, upload.file_name)).write_bytes(file_of(competition.database, upload))
        sent = Submission[Sent](unread.name, path, {upload.file_name: OnDisk(path)})
        return read_bot(unread, Entry(str(path), name=unread.name), sent, (), Reading(setup.dependencies))


def _unread(upload: Upload, team: Team) -> BotSpec:
    return BotSpec(
        name=team.name,
        program=Program(Recipe(UNKNOWN_LANGUAGE)),
        author=Author(team.name, team.name),
        version=upload.version,
        wanted_name=team.name,
        named_by="league",
        origin=f"uploads/team-{team.id}/{upload.file_name}",
        by_glob=True,  # So a toolchain that the host lacks rejects this bot, and stops nothing else.
    )


def _record(competition: Competition, upload: Upload, seen: Observations, setup: Setup, unpacked: int) -> None:
    check = replace(check_result(seen, setup), executable=None)
    record_check(competition.database, upload, check, seen.failure.blame if seen.failure else None, unpacked)
