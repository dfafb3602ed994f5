"""Read an upload from a request, which comes from a form or from the API."""

import io
import zipfile
from collections.abc import Collection
from dataclasses import replace
from http import HTTPStatus

from flask import request

from arena.common.text import format_count
from arena.server.deadlines import Calendar
from arena.server.entries import get_team_entry
from arena.server.errors import RequestRefusedError
from arena.server.upload_intake import accept_upload
from arena.server.uploads import Upload
from arena.server.web.access import viewer
from arena.server.web.context import current_competition
from arena.server.web.http_server import ARRIVED_AT_KEY


def accept_request_upload() -> Upload:
    """Store the current request's files as an upload, and return it.

    Several files, such as those of a dropped folder, are stored as one zip.
    """
    files = {file.filename.replace("\0", ""): file.read() for file in request.files.getlist("file") if file.filename}
    if not files:
        raise RequestRefusedError(
            "No file arrived. Choose a file, and send it again. A script must use the multipart field `file`."
        )
    if len(files) < sum(bool(file.filename) for file in request.files.getlist("file")):
        raise RequestRefusedError("Two of the files have the same name. Zip the bot's folder, and send that.")
    if len(files) == 1:
        [(name, data)] = files.items()
    else:
        name, data = _name_of_zip(files), _zip_files(files)
    arrived = float(request.environ[ARRIVED_AT_KEY])
    _require_price_as_shown(arrived)
    return accept_upload(current_competition(), viewer(), name, data, arrived, request.form.get("name", ""))


def _require_price_as_shown(arrived: float) -> None:
    """Refuse an upload from a page that showed a lower penalty than the upload would get."""
    days_shown = request.form.get("days_late", type=int)
    if days_shown is None or (team := viewer().team) is None:
        return
    calendar = Calendar(current_competition())
    lateness = calendar.lateness(get_team_entry(current_competition(), team, calendar).members, arrived)
    if lateness and lateness.days > days_shown and calendar.accepts_late_work:
        cost = lateness.describe_cost()
        if cost != replace(lateness, days=days_shown).describe_cost():
            raise RequestRefusedError(
                f"An upload is now {format_count(lateness.days, 'day')} late and costs {cost}, which your page did "
                "not say yet. If you accept that, send it again from the new page.",
                HTTPStatus.CONFLICT,
            )


def _name_of_zip(paths: Collection[str]) -> str:
    """Name the zip of a dropped folder after that folder."""
    folders = {path.partition("/")[0] if "/" in path else "" for path in paths}
    folder = folders.pop() if len(folders) == 1 else ""
    return f"{folder or 'bot'}.zip"


def _zip_files(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name[-1000:]), data, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()
