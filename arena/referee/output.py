"""What a bot has printed: the lines that may be replies, and the rest, which goes to its log."""

import re

from arena.common.limits import MB
from arena.sandbox.output import Log

OUTPUT_LIMIT = 1 * MB

_STDERR_KEPT = 4096
# A line without one of these keys, or an escape that may spell one, is logged in bulk and never parsed.
_MAY_BE_REPLY = re.compile(rb'"action"|"ready"|\\u00')


class Flooded(Exception):
    pass


class Output:
    def __init__(self, log: Log) -> None:
        self.log = log
        self._lines = bytearray()
        self.unfinished = bytearray()
        """The start of a stdout line."""
        self.waiting = False
        """Whether any stdout is left over."""
        self.last_line = b""
        """This turn's last line that was no reply."""
        self.stderr_tail = b""
        self.may_be_reply = _MAY_BE_REPLY
        self._printed = 0

    def start_turn(self) -> None:
        self.last_line, self._printed = b"", 0

    def add_stdout(self, data: bytes) -> None:
        whole, newline, rest = data.rpartition(b"\n")
        if newline:
            self._lines += self.unfinished + whole + newline
            self.unfinished.clear()
        self.unfinished += rest
        self.waiting = bool(self._lines or self.unfinished)
        self._printed += len(data)
        if max(self._printed, len(self.unfinished)) > OUTPUT_LIMIT:
            raise Flooded

    def add_stderr(self, data: bytes) -> None:
        self.log.write(data)
        self.stderr_tail = (self.stderr_tail + data[-_STDERR_KEPT:])[-_STDERR_KEPT:]

    def next_line(self) -> bytes | None:
        """The next that may be a reply. Hand it to `note` if it is none."""
        lines, line = self._lines, None
        found = self.may_be_reply.search(lines)
        start = end = len(lines)
        if found:
            start, end = lines.rfind(b"\n", 0, found.start()) + 1, lines.index(b"\n", found.end()) + 1
            line = bytes(lines[start : end - 1])
        if start:
            self.note(bytes(lines[: start - 1]))
        del lines[:end]
        self.waiting = bool(lines or self.unfinished)
        return line

    def note(self, lines: bytes) -> None:
        """Log stdout that was no reply."""
        self.log.write(lines + b"\n")
        self.last_line = lines.rstrip().rpartition(b"\n")[2] or self.last_line

    def log_the_rest(self) -> None:
        self.log.write(bytes(self._lines + self.unfinished))
        self._lines.clear()
        self.unfinished.clear()
        self.waiting = False
