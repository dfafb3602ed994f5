"""The pipes to one bot process. It never blocks on the bot, and lets it run only while it is being asked."""

import os
import select
from collections import deque
from collections.abc import Iterator
from signal import SIGCONT, SIGSTOP
from time import monotonic

from arena.limits import MB
from arena.sandbox.clock import LONGEST_TICK, Clock, tick_for
from arena.sandbox.command import Command
from arena.sandbox.launch import Child
from arena.sandbox.output import Log

OUTPUT_LIMIT = 1 * MB

_CHUNK = 1 << 16
_STDERR_KEPT = 4096
# A paused bot's usage cannot grow, so it is inspected after any long turn, and each time it has run this long.
_LONG_TURN = 0.005
_INSPECT_EVERY = 0.05


class TimeUp(Exception):
    pass


class Exited(Exception):
    pass


class Flooded(Exception):
    pass


class Channel:
    """An exchange is `send`, then `lines` unless `send` returned the whole reply, then `pause`."""

    def __init__(self, command: Command, log: Log, pausing: bool) -> None:
        self.child = child = Child(command)
        self.log = log
        self._pause_signal = SIGSTOP if pausing else 0
        self.unsent = b""
        self.unfinished = b""
        """The start of a stdout line."""
        self.last_line = b""
        self.stderr_tail = b""
        self._lines: deque[bytes] = deque()
        self._poll = select.poll()
        self._open = {child.stdout, child.stderr}
        for stream in self._open:
            self._poll.register(stream, select.POLLIN)
        self._only_stdout = [(child.stdout, select.POLLIN)]
        self._started = 0.0
        self._clock: Clock | None = None
        self._uninspected = 0.0

    def send(self, message: bytes, wait_ms: float) -> bytes:
        """Resume the bot with a message. Returns what it printed at once, if nothing else needs attention."""
        child = self.child
        self._clock = None
        self._started = monotonic()
        if self.unsent:
            message = self.unsent + message
        try:
            self.unsent = message[os.write(child.stdin, message) :]
        except (BlockingIOError, BrokenPipeError):
            self.unsent = message
        child.signal(SIGCONT)
        if self.unsent or self.unfinished or self._lines or self._poll.poll(wait_ms) != self._only_stdout:
            return b""
        return os.read(child.stdout, _CHUNK)

    def pause(self) -> float:
        """Stop the bot, and return the seconds that the exchange cost it. Raises OverAllowance."""
        self.child.signal(self._pause_signal)
        seconds = monotonic() - self._started
        self._uninspected += seconds
        if seconds > _LONG_TURN or self._uninspected > _INSPECT_EVERY:
            self._uninspected = 0.0
            self.child.inspect()
            return min(seconds, LONGEST_TICK + (self._clock.charged if self._clock else 0.0))
        return seconds

    def lines(self, first: bytes, limit: float) -> Iterator[bytes]:
        """Stdout's lines, until TimeUp, Exited, Flooded or OverAllowance is raised."""
        self.last_line = b""
        printed = len(first)
        self._split(first)
        tick = tick_for(limit)
        last_look, waited = self._started, monotonic() - self._started
        exited = expired = False
        while True:
            # A reply counts only once the whole question has been taken, or a deaf bot could play on for ever.
            while self._lines and not self.unsent:
                yield self._lines.popleft()
            if exited:
                raise Exited
            if expired:
                raise TimeUp
            before = monotonic()
            if before - last_look >= tick:
                self._clock = self._clock or Clock(limit)
                expired = self._clock.expired_after(waited, self.child.inspect())
                last_look = before = monotonic()
                waited = 0.0
            hurry = self.unsent or self.child.stdout not in self._open
            ready = self._poll.poll(0 if expired else 1 if hurry else max(0.0, last_look + tick - before) * 1000)
            waited += monotonic() - before
            if self.unsent:
                self._write_more()
            # Checked before the last read, so that a bot that answers and then exits is heard.
            exited = self.child.returncode() is not None
            for stream in self._open.copy() if exited else [stream for stream, _ in ready]:
                printed += self._read(stream)
            if printed > OUTPUT_LIMIT:
                raise Flooded

    def note(self, line: bytes) -> None:
        """Log a stdout line that was no reply."""
        self.log.write(line + b"\n")
        if line.strip():
            self.last_line = line

    def finish(self, message: bytes, limit: float) -> None:
        """Send the last message, end the input, and collect what the bot prints as it exits."""
        self.unsent += message
        self._write_more()
        self.child.close_stdin()
        self.unsent = b""
        self._started, self._clock = monotonic(), None
        self.child.signal(SIGCONT)
        for line in self.lines(b"", limit):
            self.note(line)

    def collect_stderr(self) -> None:
        if self.child.stderr in self._open:
            self._read(self.child.stderr)

    def close(self) -> None:
        self.collect_stderr()
        self.log.write(b"\n".join([*self._lines, self.unfinished]))
        self.child.close()

    def _write_more(self) -> None:
        try:
            self.unsent = self.unsent[os.write(self.child.stdin, self.unsent) :]
        except (BlockingIOError, BrokenPipeError):
            return

    def _read(self, stream: int) -> int:
        """Take what a stream holds, and return how much of it counts towards the output limit."""
        try:
            data = os.read(stream, _CHUNK)
        except BlockingIOError:
            return 0
        if not data:
            self._open.remove(stream)
            self._poll.unregister(stream)
        elif stream == self.child.stderr:
            self.log.write(data)
            self.stderr_tail = (self.stderr_tail + data)[-_STDERR_KEPT:]
        else:
            self._split(data)
            return len(data)
        return 0

    def _split(self, data: bytes) -> None:
        whole, newline, self.unfinished = (self.unfinished + data).rpartition(b"\n")
        if b"{" in whole:
            self._lines += whole.split(b"\n")
        elif newline:  # In one piece, or a flood of short lines would keep the referee busy for seconds.
            earlier, newline, last = whole.rstrip().rpartition(b"\n")
            self._lines += [earlier, last] if newline else [last]
        if len(self.unfinished) > OUTPUT_LIMIT:
            raise Flooded
