"""Decode an archive in a separate process, `decoder_process.py`, and turn its failures into errors."""

import io
import json
import subprocess
import sys
from contextlib import suppress

from arena.common.errors import OUT_OF_MEMORY_MESSAGE, HostError
from arena.common.installation import helper_command
from arena.common.limits import MB
from arena.league.bots.spec import UnusableBotError
from arena.submissions.archives import decoder_process
from arena.submissions.archives.decoder_process import (
    MAX_LISTING_BYTES,
    MAX_MEMORY_BYTES,
    MAX_SKIPPED_BYTES,
    UINT64,
    DecoderMessage,
    receive,
    send,
)
from arena.submissions.archives.meters import TOO_MANY_FILES, damaged_archive_error

_MAX_CPU_SECONDS = 60
_MAX_WALL_SECONDS = 180
"""This limit ends a decoder that is blocked for ever, and so uses no CPU time."""
_MAX_REASON_BYTES = 1024
_KILLED_STATUSES = (-9, -15, -2, -1)
"""These are the exit statuses after SIGKILL, SIGTERM, SIGINT and SIGHUP."""
_REFUSAL_MESSAGES: dict[int, str] = {
    DecoderMessage.PASSWORD: "The archive has a password. Submit it without one.",
    DecoderMessage.UNUSUAL_METHOD: "The archive uses an unusual compression. Submit a plain zip instead.",
    DecoderMessage.LISTING_TOO_LARGE: TOO_MANY_FILES,
    DecoderMessage.TOO_MUCH_SKIPPED: (
        f"The archive holds more than {MAX_SKIPPED_BYTES // MB:,} MB of stray files, such as .git or a venv. "
        "Submit only the bot's own files."
    ),
    DecoderMessage.TOO_MUCH_MEMORY: (
        f"Unpacking the archive takes more than {MAX_MEMORY_BYTES // MB:,} MB of memory. Submit a plain zip."
    ),
}


class Decoder:
    """A decoder handles one archive. It starts its process at the first request, because most zips do not need one."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def list_7z(self, data: bytes) -> list[tuple[str, int, bool]]:
        """Return a tuple for each file or link: its name, its size, and whether it is a link."""
        return [
            tuple(row) for row in json.loads(self._request("py7zr", DecoderMessage.LIST_7Z, data, MAX_LISTING_BYTES))
        ]

    def read_7z(self, index: int, size: int) -> bytes:
        """Return the member at this index of the listing. Members must be read in the order of the listing."""
        return self._request("py7zr", DecoderMessage.READ_7Z, UINT64.pack(index), size)

    def inflate64(self, packed: bytes, size: int) -> bytes:
        return self._request("inflate64", DecoderMessage.INFLATE64, UINT64.pack(size) + packed, size)

    def close(self) -> None:
        if self._process:
            with suppress(OSError), self._process:
                self._process.kill()

    def _request(self, library: str, request: DecoderMessage, payload: bytes, max_bytes: int) -> bytes:
        process = self._process or self._start(library)
        assert process.stdin and process.stdout
        with suppress(OSError):  # If the process has ended, its exit status gives the reason below.
            send(process.stdin, request, payload)
        answer = io.BytesIO()
        while reply := receive(process.stdout, max(max_bytes, _MAX_REASON_BYTES)):
            kind, content = reply
            if kind == DecoderMessage.DONE:
                return answer.getvalue()
            if kind != DecoderMessage.DATA:
                raise _error_for_refusal(kind, content.decode(errors="replace"))
            answer.write(content)
            if answer.tell() > max_bytes:
                raise damaged_archive_error("a file is larger than it claims")
        process.stdout.close()  # Closing the pipe ends a process that is still writing.
        raise _error_for_exit(process.wait())

    def _start(self, library: str) -> "subprocess.Popen[bytes]":
        command = helper_command(
            "arena.submissions.archives.decoder_process:main", library, _MAX_CPU_SECONDS, _MAX_WALL_SECONDS
        )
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


def _error_for_refusal(kind: int, reason: str) -> Exception:
    if kind == DecoderMessage.HOST_LACKS_MEMORY:
        return HostError(f"{OUT_OF_MEMORY_MESSAGE} If arena runs under `ulimit -v`, remove that limit.")
    return (
        UnusableBotError(_REFUSAL_MESSAGES[kind])
        if kind in _REFUSAL_MESSAGES
        else damaged_archive_error(reason or "it cannot be decoded")
    )


def _error_for_exit(status: int) -> Exception:
    if status in _KILLED_STATUSES:
        return HostError("Something killed the process that was unpacking an archive. Free some memory, and run again.")
    if status in decoder_process.TIMEOUT_STATUSES:  # A faster host might have finished in time.
        return UnusableBotError("Unpacking the archive takes too long. Submit a plain zip instead.", "unclear")
    return damaged_archive_error("it cannot be decoded")
