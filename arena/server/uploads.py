"""Store what students upload.

Each upload is a version of the team's bot. It is on the disk before the server acknowledges it.
"""

import hashlib
import secrets
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import PurePath

import msgspec

from arena.common.errors import InputError
from arena.common.limits import format_size
from arena.common.text import one_line
from arena.league.bots.spec import Blame
from arena.league.platforms.platform import plain_file_name
from arena.results.store.lineup import Lineup
from arena.server import jobs
from arena.server.accounts import Account, get_team
from arena.server.competition import Competition
from arena.server.database import Database
from arena.server.deadlines import require_in_time
from arena.server.errors import RequestRefusedError
from arena.submissions.names import normalize_name
from arena.workbench.check import CheckResult

CHECKING, PASSED, PLAYING, REJECTED, RETIRED = "checking", "passed", "playing", "rejected", "retired"

_MAX_FILE_NAME_BYTES = 120


@dataclass(frozen=True)
class Upload:
    number: int
    version: str
    team: int
    account: int
    file_name: str
    label: str
    """This is the name that the author gave the upload. It may be empty."""
    arrived: float
    size: int
    """This is the size in bytes as it was sent or after unpacking, whichever is larger."""
    state: str
    """This is the state of the upload's check: CHECKING, PASSED or REJECTED."""
    fault: str | None
    reason: str | None
    blame: Blame | None
    barred: bool
    """The staff have retired a barred version, and only they can bring it back."""

    def status(self, lineup: Lineup) -> str:
        """Return the status that people see: CHECKING, PLAYING, REJECTED or RETIRED.

        Read the lineup after the upload, because a version enters the ladder before it is marked as passed.
        """
        if self.state != PASSED:
            return self.state
        if entered := lineup.entered.get(self.version):
            return REJECTED if entered.excluded else PLAYING
        return RETIRED

    def rejection_reason(self, lineup: Lineup) -> str | None:
        """Return why the check rejected this upload or the ladder benched it, or None if neither happened."""
        if self.state == REJECTED:
            return self.reason
        entered = lineup.entered.get(self.version)
        return entered.excluded if entered else None


def accept_upload(
    competition: Competition, sender: Account, file_name: str, data: bytes, arrived: float, label: str = ""
) -> Upload:
    """Store an upload and queue its check. Refuse it if it is too late or exceeds a limit."""
    if sender.team is None:
        raise RequestRefusedError(
            "The staff do not upload. List your bots under `staff` in the league file.", HTTPStatus.FORBIDDEN
        )
    database = competition.database
    rules = competition.league.server
    if not data:
        raise RequestRefusedError("The file is empty. Save your bot, and send it again.")
    if len(data) > rules.upload_size:
        raise upload_too_large_error(rules.upload_size)
    version = f"v{secrets.token_hex(6)}"
    digest = hashlib.sha256(data).hexdigest()
    with database.transaction():
        require_in_time(competition, get_team(database, sender.team), arrived)
        jobs.require_within_rate(database, jobs.CHECK, sender.team, rules.uploads_per_hour, "upload")
        stored_bytes = database.value("SELECT total(size) FROM uploads WHERE team = ?", sender.team)
        if stored_bytes + len(data) > rules.uploads_in_all:
            raise RequestRefusedError(
                f"Your uploads would pass the {format_size(rules.uploads_in_all)} that a team may keep. Send a smaller "
                "one, or ask your teacher to raise `uploads_in_all`.",
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            )
        label = normalize_name(label) if label.strip() else ""
        values = version, sender.team, sender.id, _safe_file_name(file_name), label, arrived, len(data), CHECKING
        database.execute(
            "INSERT INTO uploads (version, team, account, file_name, label, arrived, size, state) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *values,
        )
        database.execute("INSERT INTO files VALUES (?, ?, ?)", version, digest, data)
        jobs.add_job(database, jobs.CHECK, sender.team, version)
        return get_upload(database, version)


def upload_too_large_error(max_bytes: int) -> RequestRefusedError:
    return RequestRefusedError(
        f"An upload may be at most {format_size(max_bytes)}. "
        "Send only the bot's own files, without builds or libraries.",
        HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    )


def list_uploads(database: Database, team: int | None = None) -> list[Upload]:
    """Return the uploads of one team or of all teams, oldest first."""
    if team is None:
        return [Upload(*row) for row in database.rows("SELECT * FROM uploads ORDER BY number")]
    return [Upload(*row) for row in database.rows("SELECT * FROM uploads WHERE team = ? ORDER BY number", team)]


def get_upload(database: Database, version: str) -> Upload:
    for row in database.rows("SELECT * FROM uploads WHERE version = ?", version):
        return Upload(*row)
    raise unknown_version_error()


def unknown_version_error() -> RequestRefusedError:
    """Return the error for an unknown version. Another team's version gets the same one, which reveals nothing."""
    return RequestRefusedError("You have no version of that id.", HTTPStatus.NOT_FOUND)


def read_uploaded_file(database: Database, upload: Upload) -> bytes:
    for digest, data in database.rows("SELECT sha256, data FROM files WHERE version = ?", upload.version):
        if hashlib.sha256(data).hexdigest() == digest:
            return bytes(data)
    raise InputError(f"The upload {upload.version} is damaged in {database.path}. Restore a backup.")


def read_check_result(database: Database, upload: Upload) -> CheckResult | None:
    result = database.value("SELECT result FROM checks WHERE version = ?", upload.version)
    return None if result is None or upload.state == CHECKING else msgspec.json.decode(result, type=CheckResult)


def record_check(database: Database, upload: Upload, check: CheckResult, blame: Blame | None, size: int) -> None:
    """Store the result of an upload's check.

    An upload that passed keeps its state. Call `mark_as_passed` once it is on the ladder.
    """
    state = upload.state if check.passed else REJECTED
    with database.transaction():
        database.execute("REPLACE INTO checks VALUES (?, ?)", upload.version, msgspec.json.encode(check))
        database.execute(
            "UPDATE uploads SET state = ?, fault = ?, reason = ?, blame = ?, size = max(size, ?) WHERE version = ?",
            state,
            check.fault,
            check.detail or None,
            blame,
            size,
            upload.version,
        )


def mark_as_passed(database: Database, upload: Upload) -> None:
    database.execute("UPDATE uploads SET state = ? WHERE version = ?", PASSED, upload.version)


def _safe_file_name(file_name: str) -> str:
    """Return a short file name that is safe to write. A long name loses its start, because its end gives its type."""
    base_name = PurePath(file_name.replace("\\", "/")).name
    printable_name = one_line(base_name).replace("\\", "_")
    name = plain_file_name(printable_name[-200:]) or "bot"
    return name.encode()[-_MAX_FILE_NAME_BYTES:].decode(errors="ignore")
