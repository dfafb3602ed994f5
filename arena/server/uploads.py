"""What students send. Each upload is a version, and is on the disk before it is acknowledged."""

import hashlib
import secrets
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import PurePath

import msgspec

from arena.common.errors import InputError
from arena.common.limits import show_size
from arena.common.text import one_line
from arena.league.bots.spec import Blame
from arena.league.platforms.platform import plain_file_name
from arena.results.store.lineup import Lineup
from arena.server import jobs
from arena.server.accounts import Account, team_numbered
from arena.server.competition import Competition
from arena.server.database import Database
from arena.server.deadlines import require_in_time
from arena.server.refusals import Refused
from arena.submissions.names import tidy_name
from arena.workbench.check import CheckResult

CHECKING, PASSED, PLAYING, REJECTED, RETIRED = "checking", "passed", "playing", "rejected", "retired"

_LONGEST_FILE_NAME = 120


@dataclass(frozen=True)
class Upload:
    number: int
    version: str
    team: int
    account: int
    file_name: str
    label: str
    """What its author calls it, if anything."""
    arrived: float
    size: int
    """As it came or unpacked, whichever is more."""
    state: str
    """Of its check: CHECKING, PASSED or REJECTED."""
    fault: str | None
    reason: str | None
    blame: Blame | None
    barred: bool
    """The staff retired it, and only they can bring it back."""

    def status(self, lineup: Lineup) -> str:
        """Read the lineup after the upload: a version is entered before it is marked as passed."""
        if self.state != PASSED:
            return self.state
        if entered := lineup.entered.get(self.version):
            return REJECTED if entered.excluded else PLAYING
        return RETIRED

    def why_rejected(self, lineup: Lineup) -> str | None:
        """By its check, or because the ladder has benched it."""
        if self.state == REJECTED:
            return self.reason
        entered = lineup.entered.get(self.version)
        return entered.excluded if entered else None


def take_upload(
    competition: Competition, sender: Account, file_name: str, data: bytes, arrived: float, label: str = ""
) -> Upload:
    if sender.team is None:
        raise Refused("The staff do not upload. List your bots under `staff` in the league file.", HTTPStatus.FORBIDDEN)
    database, rules = competition.database, competition.league.server
    if not data:
        raise Refused("The file is empty. Save your bot, and send it again.")
    if len(data) > rules.upload_size:
        raise too_large(rules.upload_size)
    version, digest = f"v{secrets.token_hex(6)}", hashlib.sha256(data).hexdigest()
    with database.transaction():
        require_in_time(competition, team_numbered(database, sender.team), arrived)
        jobs.require_within_rate(database, jobs.CHECK, sender.team, rules.uploads_per_hour, "upload")
        kept = database.value("SELECT total(size) FROM uploads WHERE team = ?", sender.team)
        if kept + len(data) > rules.uploads_in_all:
            raise Refused(
                f"Your uploads would pass the {show_size(rules.uploads_in_all)} that a team may keep. Send a smaller "
                "one, or ask your teacher to raise `uploads_in_all`.",
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            )
        label = tidy_name(label) if label.strip() else ""
        values = version, sender.team, sender.id, _harmless(file_name), label, arrived, len(data), CHECKING
        database.change(
            "INSERT INTO uploads (version, team, account, file_name, label, arrived, size, state) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *values,
        )
        database.change("INSERT INTO files VALUES (?, ?, ?)", version, digest, data)
        jobs.add_job(database, jobs.CHECK, sender.team, version)
        return upload_of(database, version)


def too_large(most: int) -> Refused:
    return Refused(
        f"An upload may be at most {show_size(most)}. Send only the bot's own files, without builds or libraries.",
        HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    )


def uploads_in(database: Database, team: int | None = None) -> list[Upload]:
    """Oldest first."""
    if team is None:
        return [Upload(*row) for row in database.rows("SELECT * FROM uploads ORDER BY number")]
    return [Upload(*row) for row in database.rows("SELECT * FROM uploads WHERE team = ? ORDER BY number", team)]


def upload_of(database: Database, version: str) -> Upload:
    for row in database.rows("SELECT * FROM uploads WHERE version = ?", version):
        return Upload(*row)
    raise no_such_version()


def no_such_version() -> Refused:
    """Also for another team's, so that the answer tells nothing."""
    return Refused("You have no version of that id.", HTTPStatus.NOT_FOUND)


def file_of(database: Database, upload: Upload) -> bytes:
    for digest, data in database.rows("SELECT sha256, data FROM files WHERE version = ?", upload.version):
        if hashlib.sha256(data).hexdigest() == digest:
            return bytes(data)
    raise InputError(f"The upload {upload.version} is damaged in {database.path}. Restore a backup.")


def check_of(database: Database, upload: Upload) -> CheckResult | None:
    result = database.value("SELECT result FROM checks WHERE version = ?", upload.version)
    return None if result is None or upload.state == CHECKING else msgspec.json.decode(result, type=CheckResult)


def record_check(database: Database, upload: Upload, check: CheckResult, blame: Blame | None, size: int) -> None:
    """One that passed keeps its state until it is on the ladder, and then gets `mark_as_passed`."""
    state = upload.state if check.passed else REJECTED
    with database.transaction():
        database.change("REPLACE INTO checks VALUES (?, ?)", upload.version, msgspec.json.encode(check))
        database.change(
            "UPDATE uploads SET state = ?, fault = ?, reason = ?, blame = ?, size = max(size, ?) WHERE version = ?",
            *(state, check.fault, check.detail or None, blame, size, upload.version),
        )


def mark_as_passed(database: Database, upload: Upload) -> None:
    database.change("UPDATE uploads SET state = ? WHERE version = ?", PASSED, upload.version)


def _harmless(file_name: str) -> str:
    """Its ending says what it is, so a long name loses its start."""
    name = plain_file_name(one_line(PurePath(file_name.replace("\\", "/")).name).replace("\\", "_")[-200:]) or "bot"
    return name.encode()[-_LONGEST_FILE_NAME:].decode(errors="ignore")
