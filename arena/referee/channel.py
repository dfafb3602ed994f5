"""Exchange timed messages with one bot process, which runs only while it is being asked."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf

from arena.referee.output import BotOutput, OutputLimitExceeded
from arena.sandbox.clock import Clock, Stopwatch, TimeLimit
from arena.sandbox.output import Log
from arena.sandbox.transport import Transport


class ProcessExited(Exception):
    """This signals that the bot's process has ended."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


class Channel:
    """A channel sends messages to one bot process, reads its replies and times them.

    An exchange has three steps. Call `ask`, then `lines` unless `ask` returned the whole reply, and then
    `end_exchange`. `lines`, `end_exchange` and `notify` raise TimeUp, ProcessExited, OutputLimitExceeded or
    OverAllowanceError.
    """

    def __init__(self, transport: Transport, clock: Clock, log: Log, pausing: bool) -> None:
        self.transport = transport
        self.output = BotOutput(log)
        self._clock = clock
        self._now = clock.now
        self._pausing = pausing
        self._stopwatch: Stopwatch | None = None
        # These count the seconds that the bot has run in quick turns since it was last inspected, and since its CPU
        # time was last read. Infinity forces a new reading.
        self._since_inspection, self._since_cpu_read = 0.0, inf
        self._last_cpu_seconds = 0.0

    def ask(self, message: bytes, time_limit: TimeLimit, bank: float = 0.0, wait: bool = True) -> bytes:
        """Resume the bot, send it a message, and return what it prints on stdout straight away.

        Return nothing if `wait` is False, if part of the message is still unsent, or if earlier output is still
        pending.
        """
        transport = self.transport
        self._time_limit = time_limit
        self.start_clock(bank)
        transport.send(message)
        if transport.unsent or self.output.has_pending or not wait:
            return b""
        stdout, stderr = transport.receive(time_limit.quick_turn)
        if stderr:
            self.output.add_stderr(stderr)
        return stdout

    def start_clock(self, bank: float) -> None:
        """Start timing a turn. `ask` does this for the first turn of a message; call it for each further turn."""
        self._bank = bank
        self._stopwatch = None
        if self._since_cpu_read > self._time_limit.cpu_slack:
            self._last_cpu_seconds = self.transport.cpu_seconds()
            self._since_cpu_read = 0.0
        self._started = self._now()

    def was_quick(self) -> bool:
        return self._now() - self._started <= self._time_limit.quick_turn

    def lines(self, first: bytes, later_input: int = 0) -> Iterator[bytes]:
        """Yield the lines of stdout that may be replies, starting with `first`, which is what `ask` returned.

        The generator ends only by raising. `later_input` is how many bytes of the message belong to later turns.
        """
        transport = self.transport
        output = self.output
        stopwatch = self._running_stopwatch()
        output.start_turn()
        output.add_stdout(first)
        status = None
        while True:
            # A reply counts only once the whole turn has been sent. Otherwise a bot could play on without ever reading.
            while len(transport.unsent) <= later_input and (line := output.next_line()) is not None:
                yield line
            if status is not None:
                raise ProcessExited(status)
            if not stopwatch.seconds_until_next_sample():
                stopwatch.sample()
            # The status is checked before the last read, so that the reply of a bot that then exits is not lost.
            status = transport.exit_status()
            self._receive(stopwatch.seconds_until_next_sample() if status is None else 0.0)

    def end_exchange(self, more_to_come: bool = False) -> float:
        """Pause the bot, which has replied, and return the seconds that the exchange cost it.

        With `more_to_come`, the bot keeps running, because it has more turns of the same message to answer.
        """
        if self._pausing and not more_to_come:
            self.transport.pause()
        seconds = self._now() - self._started
        if seconds > self._time_limit.quick_turn:
            stopwatch = self._running_stopwatch()
            self._since_inspection, self._since_cpu_read = 0.0, inf
            return stopwatch.stop()
        self._since_inspection += seconds
        self._since_cpu_read += seconds
        if self._since_inspection > self._time_limit.sample_interval:  # A paused bot's usage cannot grow.
            self._since_inspection, self._since_cpu_read = 0.0, inf
            self.transport.inspect()
        return seconds

    def notify(self, message: bytes, time_limit: TimeLimit) -> None:
        """Send a message that needs no reply, and let the bot run until it waits for input or reaches the limit."""
        transport = self.transport
        output = self.output
        self.ask(message, time_limit, wait=False)
        output.start_turn()
        while (elapsed := self._now() - self._started) < time_limit.limit:
            # The waits start short, because most bots are done at once.
            transport.yield_cpu(min(elapsed, time_limit.quick_turn))
            self._receive(0.0)
            usage = transport.inspect()
            if not (usage.awake or usage.has_output or transport.unsent):
                break
        transport.pause()
        self._since_inspection, self._since_cpu_read = 0.0, inf
        self._receive(0.0)
        output.log_remaining()
        if (status := transport.exit_status()) is not None:
            raise ProcessExited(status)

    def finish(self, message: bytes, time_limit: TimeLimit) -> None:
        """Send the last message, end the input, and collect what the bot prints as it exits."""
        self.ask(message, time_limit, wait=False)
        self.transport.end_input()
        for line in self.lines(b""):
            self.output.log_non_reply(line)

    def read_pending(self) -> None:
        """Read what the bot printed before it was paused."""
        with suppress(OutputLimitExceeded):
            self._receive(0.0)

    def close(self) -> None:
        try:
            self.read_pending()
            self.output.log_remaining()
        finally:
            self.transport.close()

    def _receive(self, seconds: float) -> None:
        stdout, stderr = self.transport.receive(seconds)
        if stderr:
            self.output.add_stderr(stderr)
        if stdout:
            self.output.add_stdout(stdout)

    def _running_stopwatch(self) -> Stopwatch:
        """Return this turn's stopwatch. It is created only when it is needed, because most turns are quick."""
        if self._stopwatch is None:
            # This is an upper bound, because the bot has one core.
            cpu_before = self._last_cpu_seconds + self._since_cpu_read
            self._stopwatch = Stopwatch(
                self._clock, self.transport, self._time_limit, self._started, cpu_before, self._bank
            )
        return self._stopwatch
