"""Take a student's upload. It is on the disk before the server acknowledges it."""

import hashlib
import json
import secrets
from http import HTTPStatus
from pathlib import PurePath

from arena.common.limits import format_size
from arena.common.text import one_line
from arena.league.platforms.platform import plain_file_name
from arena.server import jobs
from arena.server.accounts import Account, get_account
from arena.server.class_state import prefer_version
from arena.server.competition import Competition
from arena.server.deadlines import require_in_time
from arena.server.entries import get_team_entry
from arena.server.errors import RequestRefusedError
from arena.server.uploads import CHECKING, Upload, get_upload, upload_too_large_error
from arena.submissions.bot_names import normalize_name

_MAX_FILE_NAME_BYTES = 120


def accept_upload(
    competition: Competition, sender: Account, file_name: str, data: bytes, arrived: float, label: str = ""
) -> Upload:
    """Store an upload and queue its check. Refuse it if it is too late or exceeds a limit."""
    database = competition.database
    rules = competition.league.server
    version = f"v{secrets.token_hex(6)}"
    digest = hashlib.sha256(data).hexdigest()
    with database.transaction():
        sender = get_account(database, sender.id)  # The teams may have changed while the file was on its way.
        sender.require_not_dropped()
        if sender.team is None:
            raise RequestRefusedError(
                "The staff do not upload. List your bots under `staff` in the league file.", HTTPStatus.FORBIDDEN
            )
        if not data:
            raise RequestRefusedError("The file is empty. Save your bot, and send it again.")
        if len(data) > rules.upload_size:
            raise upload_too_large_error(rules.upload_size)
        entry = get_team_entry(competition, sender.team)
        require_in_time(competition, entry.members, arrived)
        jobs.require_within_rate(database, jobs.CHECK, sender.team, rules.uploads_per_hour, "upload")
        if sum(upload.size for upload in entry.uploads) + len(data) > rules.uploads_in_all:
            raise RequestRefusedError(
                f"Your uploads would pass the {format_size(rules.uploads_in_all)} that a team may keep. Send a smaller "
                "one, or ask your teacher to raise `uploads_in_all`.",
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            )
        label = normalize_name(label) if label.strip() else ""
        authors = json.dumps([member.id for member in entry.members])
        database.execute(
            "INSERT INTO uploads (version, team, account, file_name, label, arrived, size, state, authors) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(
                version,
                sender.team,
                sender.id,
                _safe_file_name(file_name),
                label,
                arrived,
                len(data),
                CHECKING,
                authors,
            ),
        )
        database.execute("INSERT INTO files VALUES (?, ?, ?)", version, digest, data)
        prefer_version(database, sender.team, version)
        jobs.add_job(database, jobs.CHECK, sender.team, version)
        return get_upload(database, version)


def _safe_file_name(file_name: str) -> str:
    """Return a short file name that is safe to write. A long name loses its start, because its end gives its type."""
    base_name = PurePath(file_name.replace("\\", "/")).name
    printable_name = one_line(base_name).replace("\\", "_")
    name = plain_file_name(printable_name[-200:]) or "bot"
    return name.encode()[-_MAX_FILE_NAME_BYTES:].decode(errors="ignore")
