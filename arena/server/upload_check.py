"""Check an upload as `arena check` does, and put it on the ladder if it passes."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.common.progress import ignore_progress
from arena.league.bots import cache
from arena.league.bots.author import Author
from arena.league.bots.spec import UNKNOWN_LANGUAGE, BotSpec, Entry, Program, Recipe
from arena.league.platforms.platform import PlatformSubmission
from arena.league.setup import Setup
from arena.server.accounts import Team, get_team
from arena.server.competition import Competition
from arena.server.uploads import Upload, mark_as_passed, read_uploaded_file, record_check
from arena.server.version_choice import put_in_play
from arena.submissions.items import DiskItem, SubmittedItem
from arena.submissions.snapshot import ReadOptions, read_bot
from arena.tournament.storage import open_writer, to_stored_bot
from arena.tournament.workers.jobs import Refusal
from arena.workbench.check import make_check_result, run_checks
from arena.workbench.check_job import CheckObservations

_GAVE_UP_MESSAGE = (
    "The server could not check this upload, which may be no fault of yours. Send it again, or tell the staff."
)


def check_upload(competition: Competition, upload: Upload, setup: Setup) -> None:
    """Check an upload, store the result, and put the upload on the ladder if it passes.

    This may run twice for one upload, if the server was killed during the first run. Call it inside `using_cache`.
    """
    if upload.version in competition.lineup.read().entered:
        # The upload has already replaced the team's other version, so a second check must not reject it.
        mark_as_passed(competition.database, upload)
        return
    bot = read_upload(competition, upload, setup)
    earlier_programs = [old.program for old in competition.lineup.read().versions.values() if old.program]
    [observations] = run_checks(
        [bot], setup, 1, trusted=False, listener=ignore_progress, earlier_programs=earlier_programs
    )
    unpacked_size = 0 if observations.failure else cache.pack_path(bot.program.source).stat().st_size
    _record_observations(competition, upload, observations, setup, unpacked_size)
    if not observations.failure:
        with open_writer(competition.folder, [observations.bot]) as writer, writer.amend_ladder() as ladder:
            put_in_play(competition, ladder, upload, replace(to_stored_bot(observations.bot, None), submitted=True))
        mark_as_passed(competition.database, upload)


def reject_unchecked(competition: Competition, upload: Upload, setup: Setup) -> None:
    """Reject an upload that the server could not check, without blaming the bot."""
    bot = _placeholder_bot(upload, get_team(competition.database, upload.team))
    _record_observations(
        competition, upload, CheckObservations(bot, Refusal("build", _GAVE_UP_MESSAGE, "unclear")), setup, 0
    )


def read_upload(competition: Competition, upload: Upload, setup: Setup) -> BotSpec:
    """Read an upload as exactly one bot of the team that sent it.

    Neither the file's name nor its contents can change whose bot it is.
    """
    placeholder = _placeholder_bot(upload, get_team(competition.database, upload.team))
    with TemporaryDirectory(prefix="arena-upload-") as folder:
        path = Path(folder, upload.file_name)
        path.write_bytes(read_uploaded_file(competition.database, upload))
        submission = PlatformSubmission[SubmittedItem](placeholder.name, path, {upload.file_name: DiskItem(path)})
        return read_bot(
            placeholder, Entry(str(path), name=placeholder.name), submission, (), ReadOptions(setup.dependencies)
        )


def _placeholder_bot(upload: Upload, team: Team) -> BotSpec:
    """Return a bot with the team's name and the upload's version, but with no program yet."""
    return BotSpec(
        name=team.name,
        program=Program(Recipe(UNKNOWN_LANGUAGE)),
        author=Author(team.name, team.name),
        version=upload.version,
        wanted_name=team.name,
        named_by="league",
        origin=f"uploads/team-{team.id}/{upload.file_name}",
        by_glob=True,  # If the host lacks the toolchain, this rejects only this bot and stops nothing else.
    )


def _record_observations(
    competition: Competition, upload: Upload, observations: CheckObservations, setup: Setup, unpacked_size: int
) -> None:
    check = replace(make_check_result(observations, setup), executable=None)
    record_check(
        competition.database, upload, check, observations.failure.blame if observations.failure else None, unpacked_size
    )
