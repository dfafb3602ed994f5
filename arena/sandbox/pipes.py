"""The transport to a process on Linux or macOS."""

import os
import select
import time
from contextlib import suppress
from functools import partial
from signal import SIGCONT, SIGSTOP

from arena.sandbox import pipe_sizes
from arena.sandbox.child import Child
from arena.sandbox.command import Command
from arena.sandbox.transport import Footprint, Surroundings, Usage

_CHUNK = pipe_sizes.USUAL
_HURRY = 0.001
_MOMENT = 0.0001


class Pipes:
    def __init__(self, command: Command) -> None:
        """Raises CannotExecute."""
        self._child = child = Child(command)
        self.surroundings = Surroundings(command.folder, child.scratch or "", command.isolation is not None)
        self.unsent = b""
        self.pause = partial(child.signal, SIGSTOP)  # Bound here, because every turn calls it.
        self._poll = select.poll()
        for stream in (child.stdout, child.stderr):
            self._poll.register(stream, select.POLLIN)
        self._only_stdout = [(child.stdout, select.POLLIN)]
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

    def give_way(self, seconds: float) -> None:
        time.sleep(max(seconds, _MOMENT))

    def end_input(self) -> None:
        self.unsent = b""
        self._child.close_stdin()
        if self._child.exit_report is not None:  # Its exit is all that is now waited for.
            self._poll.register(self._child.exit_report, select.POLLIN)

    def receive(self, seconds: float) -> tuple[bytes, bytes]:
        if self.unsent or not self._stdout_is_open:  # Room in its input and its exit do not end the wait.
            seconds = min(seconds, _HURRY)
        ready = self._poll.poll(seconds * 1000)
        try:
            if ready == self._only_stdout and not self.unsent:  # Nearly every turn.
                return os.read(self._child.stdout, _CHUNK), b""
        except BlockingIOError:  # The bot read its own output back first.
            return b"", b""
        printed = {stream: self._read(stream) for stream, _ in ready if stream != self._child.exit_report}
        if self.unsent:
            with suppress(BlockingIOError, BrokenPipeError):
                self.unsent = self.unsent[os.write(self._child.stdin, self.unsent) :]
        return printed.get(self._child.stdout, b""), printed.get(self._child.stderr, b"")

    def set_aside(self) -> Footprint:
        pipe_sizes.resize((self._child.stdin, self._child.stdout, self._child.stderr), pipe_sizes.SMALLEST)
        return self._child.footprint()

    def take_up(self) -> None:
        pipe_sizes.resize((self._child.stdin, self._child.stdout, self._child.stderr), pipe_sizes.USUAL)

    @property
    def peak_memory(self) -> int:
        return self._child.peak_memory

    def cpu_seconds(self) -> float:
        return self._child.meter.cpu_seconds()

    def inspect(self) -> Usage:
        child = self._child
        reading = child.inspect()
        has_output = any(stream == child.stdout and events & select.POLLIN for stream, events in self._poll.poll(0))
        return Usage(self.cpu_seconds(), reading.awake, has_output, child.meter.hides_cpu)

    def exit_status(self) -> int | None:
        return self._child.returncode()

    def close(self) -> None:
        self._child.close()

    def _read(self, stream: int) -> bytes:
        try:
            data = os.read(stream, _CHUNK)
        except BlockingIOError:
            return b""
        if not data:
            self._poll.unregister(stream)
            self._stdout_is_open &= stream != self._child.stdout
        return data
