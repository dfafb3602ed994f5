"""Takes an upload out of a request, from a form or from the API."""

import io
import zipfile

from flask import request

from arena.server.refusals import Refused
from arena.server.uploads import Upload, take_upload
from arena.server.web.access import viewer
from arena.server.web.context import competition
from arena.server.web.listener import ARRIVED


def received_upload() -> Upload:
    """Several files, as from a dropped folder, are kept as one zip."""
    files = {file.filename.replace("\0", ""): file.read() for file in request.files.getlist("file") if file.filename}
    if not files:
        raise Refused("No file came. Choose one; or, from a script, send it in the multipart field `file`.")
    if len(files) < sum(bool(file.filename) for file in request.files.getlist("file")):
        raise Refused("Two of the files have the same name. Zip the bot's folder, and send that.")
    name, data = next(iter(files.items())) if len(files) == 1 else ("bot.zip", _zipped(files))
    arrived = float(request.environ[ARRIVED])
    return take_upload(competition(), viewer(), name, data, arrived, request.form.get("name", ""))


def _zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name[-1000:]), data, zipfile.ZIP_DEFLATED, 1)
    return packed.getvalue()
