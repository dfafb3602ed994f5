"""Read an upload from a request, which comes from a form or from the API."""

import io
import zipfile

from flask import request

from arena.server.errors import RequestRefusedError
from arena.server.uploads import Upload, accept_upload
from arena.server.web.access import viewer
from arena.server.web.context import current_competition
from arena.server.web.http_server import ARRIVED_AT_KEY


def accept_request_upload() -> Upload:
    """Store the current request's files as an upload, and return it.

    Several files, such as those of a dropped folder, are stored as one zip.
    """
    files = {file.filename.replace("\0", ""): file.read() for file in request.files.getlist("file") if file.filename}
    if not files:
        raise RequestRefusedError("No file came. Choose one; or, from a script, send it in the multipart field `file`.")
    if len(files) < sum(bool(file.filename) for file in request.files.getlist("file")):
        raise RequestRefusedError("Two of the files have the same name. Zip the bot's folder, and send that.")
    if len(files) == 1:
        [(name, data)] = files.items()
    else:
        name, data = "bot.zip", _zip_files(files)
    arrived = float(request.environ[ARRIVED_AT_KEY])
    return accept_upload(current_competition(), viewer(), name, data, arrived, request.form.get("name", ""))


def _zip_files(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name[-1000:]), data, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()
