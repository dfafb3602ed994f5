"""Store what students upload, and the results of the checks. Each upload is a version of a team's bot."""

import hashlib
from dataclasses import dataclass
from http import HTTPStatus
from operator import attrgetter

import msgspec

from arena.common.errors import InputError
from arena.common.limits import format_size
from arena.league.bots.spec import Blame
from arena.server.database import Database
from arena.server.errors import RequestRefusedError
from arena.workbench.check import CheckResult

CHECKING, PASSED, PLAYING, REJECTED, RETIRED = "checking", "passed", "playing", "rejected", "retired"

_COLUMNS = (
    "number, version, team, account, file_name, label, arrived, size, state, fault, reason, blame, barred, "
    "json(authors)"
)


@dataclass(frozen=True)
class Upload:
    number: int
    version: str
    sent_for: int
    """The sender was in the team with this id. Other teams may hold the upload now."""
    sender: int
    """This is the id of the account that sent it."""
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
    """This says why the upload was rejected, or why its check is delayed."""
    blame: Blame | None
    barred: bool
    """The staff have retired a barred version, and only they can bring it back."""
    authors: frozenset[int]
    """These accounts were in the team when it was sent, or were created in that team later."""

    @property
    def is_delayed(self) -> bool:
        """Return whether a failure of the host has kept this upload from being checked so far."""
        return self.state == CHECKING and self.reason is not None


def upload_too_large_error(max_bytes: int) -> RequestRefusedError:
    return RequestRefusedError(
        f"An upload may be at most {format_size(max_bytes)}. "
        "Send only the bot's own files, without builds or libraries.",
        HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    )


def select_uploads(database: Database, condition: str = "1", *values: object) -> list[Upload]:
    """Return the uploads that meet an SQL condition, oldest first."""
    return sorted(database.records(Upload, _COLUMNS, f"uploads WHERE {condition}", *values), key=attrgetter("number"))


def get_upload(database: Database, version: str) -> Upload:
    for upload in select_uploads(database, "version = ?", version):
        return upload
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
    """Store the result of an upload's check. If it passed, the ladder's store must hold the version already."""
    with database.transaction():
        database.execute("REPLACE INTO checks VALUES (?, ?)", upload.version, msgspec.json.encode(check))
        database.execute(
            "UPDATE uploads SET state = ?, fault = ?, reason = ?, blame = ?, size = max(size, ?) WHERE version = ?",
            PASSED if check.passed else REJECTED,
            check.fault,
            check.detail or None,
            blame,
            size,
            upload.version,
        )


def record_delay(database: Database, version: str, reason: str) -> None:
    """Store why an upload could not be checked yet. Its team can read the reason."""
    database.execute("UPDATE uploads SET reason = ? WHERE version = ? AND state = ?", reason, version, CHECKING)
