"""Check an upload as `arena check` does. A failure of the host gives no verdict, so it never rejects an upload."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.common.errors import HostError
from arena.common.progress import ignore_progress
from arena.league.bots import cache
from arena.league.bots.author import Author
from arena.league.bots.spec import UNKNOWN_LANGUAGE, BotSpec, Entry, Program, Recipe
from arena.league.platforms.platform import PlatformSubmission
from arena.league.setup import Setup
from arena.server.accounts import Team, teams_by_id
from arena.server.class_state import teams_holding
from arena.server.competition import Competition
from arena.server.uploads import Upload, read_uploaded_file, record_check
from arena.server.version_choice import add_passed_version
from arena.submissions.dependencies.errors import RUN_AGAIN_HINT, IndexDownError
from arena.submissions.items import DiskItem, SubmittedItem
from arena.submissions.snapshot import ReadOptions, read_bot
from arena.tournament.storage import open_writer, to_stored_bot
from arena.workbench.check import make_check_result, run_checks
from arena.workbench.check_job import CheckObservations


class CheckDelayedError(HostError):
    """The host or its index of packages kept an upload from being checked. The upload's team may read the message."""


def try_upload(competition: Competition, upload: Upload, setup: Setup) -> CheckObservations:
    """Build an upload and try it in a few games. This stores nothing. Call it inside `using_cache`."""
    database = competition.database
    team = teams_by_id(database)[teams_holding(database, upload.version)[0]]
    bot = read_upload(competition, upload, team, setup)
    try:
        [observations] = run_checks(
            [bot], setup, 1, trusted=False, listener=ignore_progress, earlier_programs=ladder_programs(competition)
        )
    except IndexDownError as error:
        raise CheckDelayedError(str(error)) from None
    failure = observations.failure
    index_may_be_at_fault = RUN_AGAIN_HINT in (observations.bot.problem or "")
    if failure and (failure.blame == "host" or index_may_be_at_fault):
        raise CheckDelayedError(failure.detail.replace(RUN_AGAIN_HINT, "").strip())
    return observations


def store_verdict(competition: Competition, upload: Upload, observations: CheckObservations, setup: Setup) -> None:
    """Store the result of a check. A version that passed is first added to the ladder's store."""
    bot, failure = observations.bot, observations.failure
    if not failure:
        with open_writer(competition.folder, [bot]) as writer, writer.amend_ladder() as ladder:
            add_passed_version(competition, ladder, replace(to_stored_bot(bot, None), submitted=True))
    check = replace(make_check_result(observations, setup), executable=None)
    unpacked_size = 0 if failure else cache.pack_path(bot.program.source).stat().st_size
    record_check(competition.database, upload, check, failure.blame if failure else None, unpacked_size)


def ladder_programs(competition: Competition) -> list[Program]:
    """Return the programs of the ladder's versions. A new bot gets the same versions of the league's packages."""
    return [bot.program for bot in competition.ladder_versions.read().versions.values() if bot.program]


def read_upload(competition: Competition, upload: Upload, team: Team, setup: Setup) -> BotSpec:
    """Read an upload as exactly one bot of this team.

    Neither the file's name nor its contents can change whose bot it is.
    """
    placeholder = placeholder_bot(upload, team)
    with TemporaryDirectory(prefix="arena-upload-") as folder:
        path = Path(folder, upload.file_name)
        path.write_bytes(read_uploaded_file(competition.database, upload))
        submission = PlatformSubmission[SubmittedItem](placeholder.name, path, {upload.file_name: DiskItem(path)})
        return read_bot(
            placeholder, Entry(str(path), name=placeholder.name), submission, (), ReadOptions(setup.dependencies)
        )


def placeholder_bot(upload: Upload, team: Team) -> BotSpec:
    """Return a bot with the team's name and the upload's version, but with no program yet."""
    return BotSpec(
        name=team.name,
        program=Program(Recipe(UNKNOWN_LANGUAGE)),
        author=Author(team.name, team.name),
        version=upload.version,
        wanted_name=team.name,
        named_by="league",
        origin=f"uploads/team-{upload.sent_for}/{upload.file_name}",
        by_glob=True,  # If the host lacks the toolchain, this leaves out only this bot and stops nothing else.
    )
