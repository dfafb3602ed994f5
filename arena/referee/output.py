"""Sort what a bot prints into the lines that may be replies, and the rest, which goes to its log."""

import re

from arena.common.limits import MB
from arena.sandbox.output import Log

MAX_STDOUT_BYTES = 1 * MB

_STDERR_TAIL_BYTES = 4096
# A line without one of these keys, or an escape that may spell one, is logged in bulk and never parsed.
_MAY_BE_REPLY = re.compile(rb'"action"|"ready"|\\u00')


class OutputLimitExceeded(Exception):
    """This signals that a bot has printed too much on stdout, in one turn or in one line."""


class BotOutput:
    """This buffers the stdout of one bot process, and keeps the end of its stderr for a fault's message."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self._lines = bytearray()
        self.unfinished = bytearray()
        """This is the start of a line of stdout whose newline has not arrived yet."""
        self.has_pending = False
        """This is True while any stdout has been neither returned nor logged."""
        self.last_line = b""
        """This is the last line of the current turn that was not a reply."""
        self.stderr_tail = b""
        self.may_be_reply = _MAY_BE_REPLY
        self._bytes_this_turn = 0

    def start_turn(self) -> None:
        self.last_line = b""
        self._bytes_this_turn = 0

    def add_stdout(self, data: bytes) -> None:
        complete_lines, newline, rest = data.rpartition(b"\n")
        if newline:
            self._lines += self.unfinished + complete_lines + newline
            self.unfinished.clear()
        self.unfinished += rest
        self.has_pending = bool(self._lines or self.unfinished)
        self._bytes_this_turn += len(data)
        if max(self._bytes_this_turn, len(self.unfinished)) > MAX_STDOUT_BYTES:
            raise OutputLimitExceeded

    def add_stderr(self, data: bytes) -> None:
        self.log.write(data)
        self.stderr_tail = (self.stderr_tail + data[-_STDERR_TAIL_BYTES:])[-_STDERR_TAIL_BYTES:]

    def next_line(self) -> bytes | None:
        """Return the next line that may be a reply, or None, and log the lines before it.

        If the line turns out not to be a reply, pass it to `log_non_reply`.
        """
        lines = self._lines
        line = None
        match = self.may_be_reply.search(lines)
        start = end = len(lines)
        if match:
            start = lines.rfind(b"\n", 0, match.start()) + 1
            end = lines.index(b"\n", match.end()) + 1
            line = bytes(lines[start : end - 1])
        if start:
            self.log_non_reply(bytes(lines[: start - 1]))
        del lines[:end]
        self.has_pending = bool(lines or self.unfinished)
        return line

    def log_non_reply(self, lines: bytes) -> None:
        self.log.write(lines + b"\n")
        self.last_line = lines.rstrip().rpartition(b"\n")[2] or self.last_line

    def log_remaining(self) -> None:
        self.log.write(bytes(self._lines + self.unfinished))
        self._lines.clear()
        self.unfinished.clear()
        self.has_pending = False
