"""What a command printed, made fit to keep."""

import os
import re
import sys

from arena.common.text import printable
from arena.sandbox.transport import Surroundings

_KEPT = 8192


class Log:
    """Keeps the start and the end of whatever is written to it."""

    def __init__(self) -> None:
        self._head = self._tail = b""
        self._size = 0

    def write(self, data: bytes) -> None:
        self._size += len(data)
        room = _KEPT - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:][-_KEPT:])[-_KEPT:]

    @property
    def is_empty(self) -> bool:
        return not self._size

    def take(self) -> str:
        """Its text, which leaves it empty."""
        trimmed = self._size - len(self._head) - len(self._tail)
        gap = f"\n[... {trimmed:,} bytes trimmed ...]\n".encode() if trimmed else b""
        data = self._head + gap + self._tail
        self._head, self._tail, self._size = b"", b"", 0
        return printable(data).strip("\n") if data else ""


def without_host_paths(text: str, surroundings: Surroundings) -> str:
    """They mean nothing to the author, and would make two hosts' exports differ."""
    if surroundings.folder:
        text = text.replace(os.path.join(surroundings.folder, ""), "")
    if surroundings.scratch:
        text = text.replace(surroundings.scratch, "$TMPDIR")
    if os.sep != "/":
        text = re.sub(r'File "[^"\n]{0,300}"', _as_on_unix, text)
    return re.sub(r'File "/[^"\n]{0,300}/((?:arena|python3[.\d]*)/)', r'File "\1', text)


def _as_on_unix(file: re.Match[str]) -> str:
    """A file in a Python traceback on Windows."""
    library = f"/python{sys.version_info.major}.{sys.version_info.minor}/"
    return re.sub(r'"[A-Za-z]:', '"', file[0].replace("\\", "/")).replace("/Lib/", library)
