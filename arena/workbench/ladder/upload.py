"""Upload a bot to a live competition, and wait for the server's verdict."""

import io
import os
import stat
import time
import zipfile
from pathlib import Path
from typing import Any

import msgspec

from arena.common.errors import HostError, InputError
from arena.common.limits import format_size
from arena.common.progress import Progress, ProgressListener, progress_note
from arena.common.text import one_line
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import FileBudget, is_outside_link
from arena.submissions.folders import read_file, read_folder
from arena.submissions.named_bots import BotReference
from arena.workbench.check import CheckResult
from arena.workbench.ladder.client import ServerClient, signed_in_client
from arena.workbench.ladder.result import Submission

_FIRST_POLL_SECONDS = 0.3
_MAX_POLL_SECONDS = 3.0
_MAX_OUTAGE_SECONDS = 60
"""After this long with no answer from the server, or with a delayed check, `submit` stops waiting."""


def upload(bot: BotReference, url: str, name: str | None, author: str | None, listener: ProgressListener) -> Submission:
    if author is not None or not isinstance(bot, str | os.PathLike):
        raise InputError(
            "A server accepts only a bot's files, and you are its author. Leave out --author, --env and --args."
        )
    server = signed_in_client(url)
    file_name, data = _pack_bot(Path(bot).expanduser(), listener)
    status = server.request("GET", "/api/status")
    max_bytes = status.get("upload_size")
    if isinstance(max_bytes, int) and len(data) > max_bytes:
        raise InputError(
            f"{bot} has a size of {format_size(len(data))}, and an upload may be at most {format_size(max_bytes)}. "
            "Remove everything except the bot's own files."
        )
    if cost := status.get("late_cost"):
        listener(progress_note(f"This upload is late. If it passes its check, it costs {one_line(str(cost))}."))
    response = server.request("POST", "/api/versions", files={"file": (file_name, data)}, data={"name": name or ""})
    version = one_line(str(response.get("version")))
    listener(progress_note(f"The server has it, as version {version}. You need not wait for its check."))
    listener(Progress("checking", 0, 1))
    verdict = _wait_for_verdict(server, version, listener)
    listener(Progress("checking", 1, 1))
    if verdict.get("late"):
        listener(
            progress_note(
                "It came after the deadline, which costs a penalty. On your page you can choose an earlier version."
            )
        )
    try:
        check = msgspec.convert(verdict["check"], CheckResult | None)
        return Submission(version, verdict["status"], verdict["bot"], verdict["reason"], check)
    except (KeyError, msgspec.ValidationError):
        raise HostError(f"This arena cannot read the server's verdict. It is at {server.origin}/me.") from None


def _wait_for_verdict(server: ServerClient, version: str, listener: ProgressListener) -> dict[str, Any]:
    """Poll the server until it has checked the version. A short outage, such as a restart, is not an error."""
    delay = _FIRST_POLL_SECONDS
    last_response_time = time.monotonic()
    delayed_since = None
    while True:
        time.sleep(delay)
        delay = min(1.2 * delay, _MAX_POLL_SECONDS)
        try:
            response = server.request("GET", f"/api/versions/{version}")
        except HostError as error:
            if time.monotonic() - last_response_time > _MAX_OUTAGE_SECONDS:
                raise HostError(f"{error} The upload is kept, and its verdict will be at {server.origin}/me.") from None
        else:
            last_response_time = time.monotonic()
            if response.get("status") != "checking":
                return response
            if not response.get("delay"):
                delayed_since = None
            elif delayed_since is None:
                delayed_since = last_response_time
                listener(progress_note(f"The server cannot check it yet. {one_line(str(response['delay']))}"))
            elif last_response_time - delayed_since > _MAX_OUTAGE_SECONDS:
                raise HostError(
                    "The server still cannot check it, so tell your teacher. The upload is kept, and counts from when "
                    f"it came. Its verdict will be at {server.origin}/me."
                )


def _pack_bot(path: Path, listener: ProgressListener) -> tuple[str, bytes]:
    """Return the file name and the bytes to upload. A folder is zipped, and a file is sent as it is."""
    if not path.exists():
        raise InputError(f"There is no bot at '{one_line(str(path))}'. Name your bot's file, folder or zip.")
    try:
        if not path.is_dir():
            return one_line(path.name), read_file(path, FileBudget())
        tree = read_folder(path, FileBudget(), ())
    except UnusableBotError as error:
        raise InputError(f"{path} cannot be sent. {error}") from None
    if not tree:
        raise InputError(f"{path} is empty. Name your bot's file, folder or zip.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in tree.items():
            member = zipfile.ZipInfo(name)
            if is_outside_link(content):
                listener(progress_note(f"Left out {name}: it is a link that leads out of the bot."))
                continue
            if isinstance(content, str):  # A string is the target of a symbolic link.
                member.create_system = 3  # This value means Unix, whose file modes can mark a link.
                member.external_attr = (stat.S_IFLNK | 0o777) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return f"{one_line(path.resolve().name) or 'bot'}.zip", buffer.getvalue()
