"""The transport to a process on Windows."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from typing import TypeVar

assert sys.platform == "win32"

from arena.common.limits import MB
from arena.common.system.windows import api
from arena.common.system.windows.command_lines import NotInstalled, launch_of
from arena.common.system.windows.job import Job
from arena.sandbox.command import CannotExecute, Command
from arena.sandbox.transport import Footprint, Surroundings, Usage, cannot_start, too_much_memory
from arena.sandbox.windows.streams import Inlet, Outlet, wait_for_any
from arena.sandbox.windows.usage import JobMeter

End = TypeVar("End", Inlet, Outlet)

_MOMENT = 0.001
_SPARE_MEMORY = 1024 * MB
_HOST_IS_SHORT = (4, 8, 14, 1450, 1455, 1816)
"""Of handles, memory, resources, the page file or its quota."""
_NO_PROGRAM = (193, 216)
# As the signals that the same mistakes bring on Linux: a bad pointer, endless recursion, a damaged heap, abort(), and
# a division by zero.
_CRASHES = {0xC0000005: -11, 0xC00000FD: -11, 0xC0000374: -6, 0xC0000409: -6, 0xC0000094: -8}

api.timeBeginPeriod(1)  # Or no wait would be shorter than 16 ms.


class JobPipes:
    def __init__(self, command: Command) -> None:
        """Raises CannotExecute."""
        assert command.isolation is None
        self.surroundings = Surroundings(command.folder)
        self.unsent = b""
        self.peak_memory = 0
        self._allowed_mb = command.allowance.memory_mb
        try:
            with ExitStack() as cleanup, ExitStack() as their_ends:
                self._open(cleanup, their_ends)
                self._process = self._start(command.with_scratch(tempfile.gettempdir()))
                self._cleanup = cleanup.pop_all()
        except OSError as error:
            raise cannot_start(error) from error
        self._meter = JobMeter(self._job)

    def _open(self, cleanup: ExitStack, their_ends: ExitStack) -> None:
        def kept(end: End) -> End:
            cleanup.callback(end.close)
            their_ends.callback(os.close, end.theirs)
            return end

        self._stdin, self._stdout, self._stderr = kept(Inlet()), kept(Outlet()), kept(Outlet())
        # The job counts memory that is only promised, and at its limit a bot looks crashed. So that is a backstop.
        self._job = Job(memory=2 * self._allowed_mb * MB + _SPARE_MEMORY)
        cleanup.callback(self._job.close)

    def _start(self, command: Command) -> "subprocess.Popen[bytes]":
        env = {name.upper(): value for name, value in command.env.items()}  # Windows would take `a` and `A` for one.
        streams = {"stdin": self._stdin.theirs, "stdout": self._stdout.theirs, "stderr": self._stderr.theirs}
        try:
            launch = launch_of(command.argv, command.folder, env.get("PATH", ""))
            return self._job.start(launch.line, cwd=launch.folder, env=env, **streams)
        except NotInstalled as missing:
            raise CannotExecute(missing.program, "it is not installed") from None
        except OSError as error:
            if error.winerror in _HOST_IS_SHORT:
                raise
            reason = "it is no Windows program" if error.winerror in _NO_PROGRAM else error.strerror or str(error)
            raise CannotExecute(command.argv[0], reason) from None

    def send(self, message: bytes) -> None:
        self.unsent = self._stdin.write(self.unsent + message)
        self._job.resume()

    def give_way(self, seconds: float) -> None:
        time.sleep(max(seconds, _MOMENT))

    def end_input(self) -> None:
        self.unsent = b""
        self._stdin.close()

    def receive(self, seconds: float) -> tuple[bytes, bytes]:
        if not self._stdout.is_open:  # Its exit does not end the wait.
            seconds = min(seconds, _MOMENT)
        if any(events := [end.event for end in (self._stdout, self._stderr, self._stdin)]):
            wait_for_any(events, seconds)
        else:
            time.sleep(seconds)
        self.unsent = self._stdin.write(self.unsent)
        return self._stdout.read(), self._stderr.read()

    def pause(self) -> None:
        self._job.pause()

    def set_aside(self) -> Footprint:
        return Footprint(self._checked_memory(), len(self._job.pids()))

    def take_up(self) -> None:
        pass

    def cpu_seconds(self) -> float:
        return self._meter.cpu_seconds()

    def inspect(self) -> Usage:
        self._checked_memory()
        # Once the first process has ended, it is only the news of that which the referee waits for.
        awake = self._meter.is_awake() or self._process.poll() is not None
        return Usage(self.cpu_seconds(), awake, self._stdout.is_ready())

    def exit_status(self) -> int | None:
        if (status := self._process.poll()) is None:
            return None
        self._job.kill()
        return _CRASHES.get(status, status)

    def close(self) -> None:
        self._cleanup.close()
        self._process.wait()

    def _checked_memory(self) -> int:
        """What it keeps from the host. Raises OverAllowance."""
        used = self._meter.memory()
        self.peak_memory = max(self.peak_memory, used.resident)
        if used.resident > self._allowed_mb * MB:
            raise too_much_memory(self._allowed_mb)
        return used.private
