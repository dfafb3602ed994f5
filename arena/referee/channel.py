"""Timed exchanges with one bot process, which runs only while it is being asked."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf

from arena.referee.output import Flooded, Output
from arena.sandbox.clock import Clock, Pace, Stopwatch
from arena.sandbox.output import Log
from arena.sandbox.transport import Transport


class Exited(Exception):
    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


class Channel:
    """An exchange is `ask`, then `lines` unless `ask` returned the whole reply, then `settle`.

    `lines`, `settle` and `tell` raise TimeUp, Exited, Flooded or OverAllowance.
    """

    def __init__(self, transport: Transport, clock: Clock, log: Log, pausing: bool) -> None:
        self.transport = transport
        self.output = Output(log)
        self._clock, self._now = clock, clock.now
        self._pausing = pausing
        self._stopwatch: Stopwatch | None = None
        # The seconds that it has run in quick turns since the last look, and since its CPU time was last read.
        self._unwatched, self._unread = 0.0, inf
        self._cpu_read = 0.0

    def ask(self, message: bytes, pace: Pace, bank: float = 0.0, wait: bool = True) -> bytes:
        """Resume the bot with a message. Returns what it printed at once, if nothing else needs attention."""
        transport = self.transport
        self._pace = pace
        self.start_clock(bank)
        transport.send(message)
        if transport.unsent or self.output.waiting or not wait:
            return b""
        stdout, stderr = transport.receive(pace.quick)
        if stderr:
            self.output.add_stderr(stderr)
        return stdout

    def start_clock(self, bank: float) -> None:
        """`ask` does so. Call it for each further turn that went out in the same message."""
        self._bank, self._stopwatch = bank, None
        if self._unread > self._pace.slack:
            self._cpu_read, self._unread = self.transport.cpu_seconds(), 0.0
        self._started = self._now()

    def was_quick(self) -> bool:
        return self._now() - self._started <= self._pace.quick

    def lines(self, first: bytes, later_input: int = 0) -> Iterator[bytes]:
        """Stdout's lines that may be replies, starting with what `ask` returned. It ends only by raising.

        `later_input` is how many bytes of the message belong to the turns after this one.
        """
        transport, output, stopwatch = self.transport, self.output, self._running_stopwatch()
        output.start_turn()
        output.add_stdout(first)
        status = None
        while True:
            # A reply counts only once the whole question has been taken, or a deaf bot could play on for ever.
            while len(transport.unsent) <= later_input and (line := output.next_line()) is not None:
                yield line
            if status is not None:
                raise Exited(status)
            if not stopwatch.until_next_look():
                stopwatch.look()
            # Asked before the last read, so that a bot that answers and then exits is heard.
            status = transport.exit_status()
            self._receive(stopwatch.until_next_look() if status is None else 0.0)

    def settle(self, more_to_come: bool = False) -> float:
        """Stop the bot, which has replied, and return the seconds that the exchange cost it."""
        if self._pausing and not more_to_come:
            self.transport.pause()
        seconds = self._now() - self._started
        if seconds > self._pace.quick:
            stopwatch = self._running_stopwatch()
            self._unwatched, self._unread = 0.0, inf
            return stopwatch.stop()
        self._unwatched += seconds
        self._unread += seconds
        if self._unwatched > self._pace.tick:  # A paused bot's usage cannot grow.
            self._unwatched, self._unread = 0.0, inf
            self.transport.inspect()
        return seconds

    def tell(self, message: bytes, pace: Pace) -> None:
        """Send what needs no reply, and let the bot run until it waits for more, or has had that long."""
        transport, output = self.transport, self.output
        self.ask(message, pace, wait=False)
        output.start_turn()
        while (passed := self._now() - self._started) < pace.limit:
            transport.give_way(min(passed, pace.quick))  # Ever longer, because most bots are done at once.
            self._receive(0.0)
            usage = transport.inspect()
            if not (usage.awake or usage.has_output or transport.unsent):
                break
        transport.pause()
        self._unwatched, self._unread = 0.0, inf
        self._receive(0.0)
        output.log_the_rest()
        if (status := transport.exit_status()) is not None:
            raise Exited(status)

    def finish(self, message: bytes, pace: Pace) -> None:
        """Send the last message, end the input, and collect what the bot prints as it exits."""
        self.ask(message, pace, wait=False)
        self.transport.end_input()
        for line in self.lines(b""):
            self.output.note(line)

    def collect(self) -> None:
        """Take in what it printed before it was paused."""
        with suppress(Flooded):
            self._receive(0.0)

    def close(self) -> None:
        try:
            self.collect()
            self.output.log_the_rest()
        finally:
            self.transport.close()

    def _receive(self, seconds: float) -> None:
        stdout, stderr = self.transport.receive(seconds)
        if stderr:
            self.output.add_stderr(stderr)
        if stdout:
            self.output.add_stdout(stdout)

    def _running_stopwatch(self) -> Stopwatch:
        """Made only when needed, because most turns are quick."""
        if self._stopwatch is None:
            cpu_before = self._cpu_read + self._unread  # At most, since it has one core.
            self._stopwatch = Stopwatch(self._clock, self.transport, self._pace, self._started, cpu_before, self._bank)
        return self._stopwatch
