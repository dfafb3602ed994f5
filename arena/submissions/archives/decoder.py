"""Has one archive decoded by `decoder_process.py`, and words whatever goes wrong there."""

import io
import json
import subprocess
import sys
from contextlib import suppress

from arena.common.errors import OUT_OF_MEMORY, HostError
from arena.common.installation import helper_command
from arena.common.limits import MB
from arena.league.bots.spec import Unusable
from arena.submissions.archives import decoder_process
from arena.submissions.archives.decoder_process import (
    LONGEST_LISTING,
    MOST_MEMORY,
    MOST_SKIPPED,
    NUMBER,
    Kind,
    receive,
    send,
)
from arena.submissions.archives.meters import TOO_MANY_FILES, damaged

_CPU_SECONDS = 60
_SECONDS = 180
"""For a decoder that waits for ever, and so uses no CPU."""
_LONGEST_REASON = 1024
_FROM_OUTSIDE = (-9, -15, -2, -1)
"""The statuses after SIGKILL, SIGTERM, SIGINT and SIGHUP."""
_REFUSALS: dict[int, str] = {
    Kind.PASSWORD: "The archive has a password. Submit it without one.",
    Kind.UNUSUAL_METHOD: "The archive uses an unusual compression. Submit a plain zip instead.",
    Kind.HUGE_LISTING: TOO_MANY_FILES,
    Kind.HUGE_LITTER: (
        f"The archive holds more than {MOST_SKIPPED // MB:,} MB of stray files, such as .git or a venv. "
        "Submit only the bot's own files."
    ),
    Kind.HUNGRY: f"Unpacking the archive takes more than {MOST_MEMORY // MB:,} MB of memory. Submit a plain zip.",
}


class Decoder:
    """Its process starts with the first request, since most zips make none."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def list_7z(self, data: bytes) -> list[tuple[str, int, bool]]:
        """For each file or link: its name, its size, and whether it is a link."""
        return [tuple(row) for row in json.loads(self._ask("py7zr", Kind.LIST_7Z, data, LONGEST_LISTING))]

    def read_7z(self, index: int, size: int) -> bytes:
        """In the order of the listing."""
        return self._ask("py7zr", Kind.READ_7Z, NUMBER.pack(index), size)

    def inflate64(self, packed: bytes, size: int) -> bytes:
        return self._ask("inflate64", Kind.INFLATE64, NUMBER.pack(size) + packed, size)

    def close(self) -> None:
        if self._process:
            with suppress(OSError), self._process:
                self._process.kill()

    def _ask(self, library: str, request: Kind, payload: bytes, most: int) -> bytes:
        process = self._process or self._start(library)
        assert process.stdin and process.stdout
        with suppress(OSError):  # Its exit status says why.
            send(process.stdin, request, payload)
        answer = io.BytesIO()
        while reply := receive(process.stdout, max(most, _LONGEST_REASON)):
            kind, content = reply
            if kind == Kind.DONE:
                return answer.getvalue()
            if kind != Kind.DATA:
                raise _refusal(kind, content.decode(errors="replace"))
            answer.write(content)
            if answer.tell() > most:
                raise damaged("a file is larger than it claims")
        process.stdout.close()  # If it is still writing, that ends it.
        raise _death(process.wait())

    def _start(self, library: str) -> "subprocess.Popen[bytes]":
        command = helper_command("arena.submissions.archives.decoder_process:main", library, _CPU_SECONDS, _SECONDS)
        try:
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
        except OSError as error:
            raise HostError(
                f"This host could not start a process to unpack an archive: {error.strerror}. "
                "Free some memory or processes."
            ) from None
        self._process = process
        assert process.stdout
        if receive(process.stdout, 0) is None:
            raise HostError(
                f"This host could not load {library}, which unpacks an archive. Reinstall it with "
                f"`{sys.executable} -m pip install --force-reinstall {library}`."
            )
        return process


def _refusal(kind: int, reason: str) -> Exception:
    if kind == Kind.HOST_LACKS_MEMORY:
        return HostError(f"{OUT_OF_MEMORY} If arena runs under `ulimit -v`, lift that limit.")
    return Unusable(_REFUSALS[kind]) if kind in _REFUSALS else damaged(reason or "it cannot be decoded")


def _death(status: int) -> Exception:
    if status in _FROM_OUTSIDE:
        return HostError("Something killed the process that was unpacking an archive. Free some memory, and run again.")
    if status in decoder_process.TOO_SLOW:  # A quicker host might have managed.
        return Unusable("Unpacking the archive takes too long. Submit a plain zip instead.", "unclear")
    return damaged("it cannot be decoded")
