"""Sends a bot to a live competition, and waits for its verdict."""

import io
import os
import stat
import time
import zipfile
from pathlib import Path
from typing import Any

import msgspec

from arena.common.errors import HostError, InputError
from arena.common.limits import show_size
from arena.common.progress import Listener, Progress, note
from arena.common.text import one_line
from arena.league.bots.spec import Unusable
from arena.league.bots.tree import Budget, leaves_the_bot
from arena.submissions.folders import read_file, read_folder
from arena.submissions.named_bots import BotReference
from arena.workbench.check import CheckResult
from arena.workbench.ladder.client import Server, signed_in_at
from arena.workbench.ladder.result import Submission

_FIRST_PAUSE, _LONGEST_PAUSE = 0.3, 3.0
_SECONDS_WITHOUT_AN_ANSWER = 60


def upload(bot: BotReference, url: str, name: str | None, author: str | None, listener: Listener) -> Submission:
    if author is not None or not isinstance(bot, str | os.PathLike):
        raise InputError(
            "A server takes a bot's files alone, as those of whoever signed in. Leave out --author, --env and --args."
        )
    server = signed_in_at(url)
    file_name, data = _packed(Path(bot).expanduser(), listener)
    most = server.ask("GET", "/api/status").get("upload_size")
    if isinstance(most, int) and len(data) > most:
        raise InputError(
            f"{bot} comes to {show_size(len(data))}, and an upload may be at most {show_size(most)}. Move out all but "
            "the bot's own files."
        )
    taken = server.ask("POST", "/api/versions", files={"file": (file_name, data)}, data={"name": name or ""})
    version = one_line(str(taken.get("version")))
    listener(note(f"The server has it, as version {version}. You need not wait for its check."))
    listener(Progress("checking", 0, 1))
    verdict = _verdict_on(server, version)
    listener(Progress("checking", 1, 1))
    if verdict.get("late"):
        listener(
            note("It came after the deadline, which costs a penalty. On your page you can choose an earlier version.")
        )
    try:
        check = msgspec.convert(verdict["check"], CheckResult | None)
        return Submission(version, verdict["status"], verdict["bot"], verdict["reason"], check)
    except (KeyError, msgspec.ValidationError):
        raise HostError(f"This arena cannot read the server's verdict. It is at {server.origin}/me.") from None


def _verdict_on(server: Server, version: str) -> dict[str, Any]:
    """It sits out a restart of the server."""
    pause, last_heard = _FIRST_PAUSE, time.monotonic()
    while True:
        time.sleep(pause)
        pause = min(1.2 * pause, _LONGEST_PAUSE)
        try:
            answer, last_heard = server.ask("GET", f"/api/versions/{version}"), time.monotonic()
        except HostError as error:
            if time.monotonic() - last_heard > _SECONDS_WITHOUT_AN_ANSWER:
                raise HostError(f"{error} The upload is kept, and its verdict will be at {server.origin}/me.") from None
        else:
            if answer.get("status") != "checking":
                return answer


def _packed(path: Path, listener: Listener) -> tuple[str, bytes]:
    if not path.exists():
        raise InputError(f"There is no bot at '{one_line(str(path))}'. Name your bot's file, folder or zip.")
    try:
        if not path.is_dir():
            return one_line(path.name), read_file(path, Budget())
        tree = read_folder(path, Budget(), ())
    except Unusable as problem:
        raise InputError(f"{path} cannot be sent. {problem}") from None
    if not tree:
        raise InputError(f"{path} is empty. Name your bot's file, folder or zip.")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in tree.items():
            member = zipfile.ZipInfo(name)
            if leaves_the_bot(content):
                listener(note(f"Left out {name}: it is a link that leads out of the bot."))
                continue
            if isinstance(content, str):
                member.create_system, member.external_attr = 3, (stat.S_IFLNK | 0o777) << 16  # Unix, which has links.
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return f"{one_line(path.resolve().name) or 'bot'}.zip", packed.getvalue()
