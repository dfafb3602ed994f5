"""Talk to a bot's process through pipes, on Linux or macOS."""

import os
import select
import time
from contextlib import suppress
from functools import partial
from signal import SIGCONT, SIGSTOP

from arena.sandbox import pipe_sizes
from arena.sandbox.child_process import ChildProcess
from arena.sandbox.command import Command
from arena.sandbox.transport import Footprint, RunEnvironment, Usage

_READ_BYTES = pipe_sizes.DEFAULT_BYTES
_SHORT_POLL_SECONDS = 0.001
_MIN_SLEEP_SECONDS = 0.0001


class UnixTransport:
    """This class implements `Transport`, whose docstrings describe the methods."""

    def __init__(self, command: Command) -> None:
        """Start the command. Raise CannotExecuteError if its program cannot be run."""
        self._child = child = ChildProcess(command)
        self.environment = RunEnvironment(
            command.folder, child.scratch or "", command.isolation is not None, command.language
        )
        self.unsent = b""
        self.pause = partial(child.signal, SIGSTOP)  # A partial is faster than a method, and every turn calls it.
        self._poll = select.poll()
        for stream in (child.stdout, child.stderr):
            self._poll.register(stream, select.POLLIN)
        self._only_stdout_ready = [(child.stdout, select.POLLIN)]
        self._stdout_is_open = True

    def send(self, message: bytes) -> None:
        child = self._child
        if self.unsent:
            message = self.unsent + message
        try:
            self.unsent = message[os.write(child.stdin, message) :]
        except (BlockingIOError, BrokenPipeError):
            self.unsent = message
        child.signal(SIGCONT)

    def yield_cpu(self, seconds: float) -> None:
        time.sleep(max(seconds, _MIN_SLEEP_SECONDS))

    def end_input(self) -> None:
        self.unsent = b""
        self._child.close_stdin()
        if self._child.exit_report is not None:  # From here on, `receive` also waits for the bot's exit.
            self._poll.register(self._child.exit_report, select.POLLIN)

    def receive(self, seconds: float) -> tuple[bytes, bytes]:
        # The poll does not wake up when the input pipe has room again or when the bot exits, so it must be short.
        if self.unsent or not self._stdout_is_open:
            seconds = min(seconds, _SHORT_POLL_SECONDS)
        ready = self._poll.poll(seconds * 1000)
        try:
            if ready == self._only_stdout_ready and not self.unsent:  # Nearly every turn takes this fast path.
                return os.read(self._child.stdout, _READ_BYTES), b""
        except BlockingIOError:  # The bot read its own output back first.
            return b"", b""
        output_by_stream = {stream: self._read(stream) for stream, _ in ready if stream != self._child.exit_report}
        if self.unsent:
            with suppress(BlockingIOError, BrokenPipeError):
                self.unsent = self.unsent[os.write(self._child.stdin, self.unsent) :]
        return output_by_stream.get(self._child.stdout, b""), output_by_stream.get(self._child.stderr, b"")

    def enter_idle(self) -> Footprint:
        pipe_sizes.resize((self._child.stdin, self._child.stdout, self._child.stderr), pipe_sizes.MIN_BYTES)
        return self._child.footprint()

    def leave_idle(self) -> None:
        pipe_sizes.resize((self._child.stdin, self._child.stdout, self._child.stderr), pipe_sizes.DEFAULT_BYTES)

    @property
    def peak_memory(self) -> int:
        return self._child.peak_memory

    def cpu_seconds(self) -> float:
        return self._child.meter.cpu_seconds()

    def inspect(self) -> Usage:
        child = self._child
        reading = child.inspect()
        # Read the CPU time before looking for output. Otherwise, if arena is suspended between the two, the time could
        # include work that the bot did after a reply which was not noticed.
        cpu_seconds = self.cpu_seconds()
        has_output = any(stream == child.stdout and events & select.POLLIN for stream, events in self._poll.poll(0))
        return Usage(cpu_seconds, reading.awake, has_output, child.meter.hides_cpu)

    def exit_status(self) -> int | None:
        return self._child.returncode()

    def close(self) -> None:
        self._child.close()

    def _read(self, stream: int) -> bytes:
        try:
            data = os.read(stream, _READ_BYTES)
        except BlockingIOError:
            return b""
        if not data:
            self._poll.unregister(stream)
            if stream == self._child.stdout:
                self._stdout_is_open = False
        return data
