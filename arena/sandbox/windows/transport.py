"""Run a bot in a Windows job object, and talk to it through named pipes."""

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
from arena.common.system.windows.command_lines import NotInstalledError, translate_command
from arena.common.system.windows.job import JobObject
from arena.sandbox.command import CannotExecuteError, Command
from arena.sandbox.transport import Footprint, RunEnvironment, Usage, memory_limit_error, start_error
from arena.sandbox.windows.streams import InputPipe, OutputPipe, wait_for_any
from arena.sandbox.windows.usage import JobMeter

PipeT = TypeVar("PipeT", InputPipe, OutputPipe)

_SHORT_WAIT_SECONDS = 0.001
_SPARE_MEMORY_BYTES = 1024 * MB
_OUT_OF_RESOURCES_ERRORS = (4, 8, 14, 1450, 1455, 1816)
"""These errors mean that the host is short of handles, memory, system resources, the page file or its quota."""
_NOT_A_PROGRAM_ERRORS = (193, 216)
# A crash is reported as the signal that the same mistake causes on Linux. In order, the codes mean a bad pointer,
# endless recursion, a damaged heap, abort(), and a division by zero.
_UNIX_STATUS_BY_CRASH_CODE = {0xC0000005: -11, 0xC00000FD: -11, 0xC0000374: -6, 0xC0000409: -6, 0xC0000094: -8}

api.timeBeginPeriod(1)  # Without this, no wait would be shorter than 16 ms.


class WindowsTransport:
    """This class implements `Transport`, whose docstrings describe the methods."""

    def __init__(self, command: Command) -> None:
        """Start the command. Raise CannotExecuteError if its program cannot be run."""
        assert command.isolation is None
        self.environment = RunEnvironment(command.folder, language=command.language)
        self.unsent = b""
        self.peak_memory = 0
        self._allowed_mb = command.allowance.memory_mb
        try:
            with ExitStack() as cleanup, ExitStack() as bot_ends:
                self._open_pipes_and_job(cleanup, bot_ends)
                self._process = self._start(command.with_scratch(tempfile.gettempdir()))
                self._cleanup = cleanup.pop_all()
        except OSError as error:
            raise start_error(error) from error
        self._meter = JobMeter(self._job)

    def _open_pipes_and_job(self, cleanup: ExitStack, bot_ends: ExitStack) -> None:
        def register(pipe: PipeT) -> PipeT:
            cleanup.callback(pipe.close)
            bot_ends.callback(os.close, pipe.bot_descriptor)
            return pipe

        self._stdin = register(InputPipe())
        self._stdout = register(OutputPipe())
        self._stderr = register(OutputPipe())
        # The job's limit counts committed memory even if it is never used, and a bot that reaches it seems to have
        # crashed. So that limit is only a generous safety net, and `_check_memory` enforces the real one.
        self._job = JobObject(memory=2 * self._allowed_mb * MB + _SPARE_MEMORY_BYTES)
        cleanup.callback(self._job.close)

    def _start(self, command: Command) -> "subprocess.Popen[bytes]":
        env = {name.upper(): value for name, value in command.env.items()}  # Windows ignores the case of these names.
        streams = {
            "stdin": self._stdin.bot_descriptor,
            "stdout": self._stdout.bot_descriptor,
            "stderr": self._stderr.bot_descriptor,
        }
        try:
            launch = translate_command(command.argv, command.folder, env.get("PATH", ""))
            return self._job.start(launch.line, cwd=launch.folder, env=env, **streams)
        except NotInstalledError as missing:
            raise CannotExecuteError(missing.program, "it is not installed") from None
        except OSError as error:
            if error.winerror in _OUT_OF_RESOURCES_ERRORS:
                raise
            reason = error.strerror or str(error)
            if error.winerror in _NOT_A_PROGRAM_ERRORS:
                reason = "it is not a Windows program"
            raise CannotExecuteError(command.argv[0], reason) from None

    def send(self, message: bytes) -> None:
        self.unsent = self._stdin.write(self.unsent + message)
        self._job.resume()

    def yield_cpu(self, seconds: float) -> None:
        time.sleep(max(seconds, _SHORT_WAIT_SECONDS))

    def end_input(self) -> None:
        self.unsent = b""
        self._stdin.close()

    def receive(self, seconds: float) -> tuple[bytes, bytes]:
        if not self._stdout.is_open:  # The bot's exit does not end the wait, so the wait must be short.
            seconds = min(seconds, _SHORT_WAIT_SECONDS)
        events = [pipe.event for pipe in (self._stdout, self._stderr, self._stdin)]
        if any(events):
            wait_for_any(events, seconds)
        else:
            time.sleep(seconds)
        self.unsent = self._stdin.write(self.unsent)
        return self._stdout.read(), self._stderr.read()

    def pause(self) -> None:
        self._job.pause()

    def enter_idle(self) -> Footprint:
        return Footprint(self._check_memory(), len(self._job.pids()))

    def leave_idle(self) -> None:
        pass

    def cpu_seconds(self) -> float:
        return self._meter.cpu_seconds()

    def inspect(self) -> Usage:
        self._check_memory()
        # A bot whose first process has exited is not asleep: the referee is only waiting for its exit status.
        awake = self._meter.is_awake() or self._process.poll() is not None
        return Usage(self.cpu_seconds(), awake, self._stdout.is_ready())

    def exit_status(self) -> int | None:
        if (status := self._process.poll()) is None:
            return None
        self._job.kill()
        return _UNIX_STATUS_BY_CRASH_CODE.get(status, status)

    def close(self) -> None:
        self._cleanup.close()
        self._process.wait()

    def _check_memory(self) -> int:
        """Return the bot's private bytes. Raise OverAllowanceError if its resident memory is over the limit."""
        memory = self._meter.memory()
        self.peak_memory = max(self.peak_memory, memory.resident)
        if memory.resident > self._allowed_mb * MB:
            raise memory_limit_error(self._allowed_mb)
        return memory.private
