"""The one place where bots and builds are started."""

import errno
import os
import signal
import subprocess
from contextlib import ExitStack, suppress

from arena.errors import HostError
from arena.limits import MB
from arena.sandbox import scratch, tripwire, usage
from arena.sandbox.command import CannotExecute, Command
from arena.sandbox.launcher import start_confined

LESS_MEMORY = "Keep less data, or free it between turns."

_NOT_A_PROGRAM = (errno.ENOENT, errno.EACCES, errno.ENOEXEC, errno.EISDIR, errno.ENOTDIR, errno.E2BIG)


class OverAllowance(Exception):
    """A command has passed one of its caps. The message completes "It ..."."""

    def __init__(self, message: str, advice: str = "Use fewer: a bot has one core.") -> None:
        super().__init__(message)
        self.advice = advice
        self.memory = advice == LESS_MEMORY


class Child:
    """A running command and all its descendants. Our ends of its three streams never block."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self.scratch: str | None = None
        self.peak_memory = 0
        self._returncode: int | None = None
        self._exit_report: int | None = None
        self._popen: subprocess.Popen[bytes] | None = None
        self._reaped = False
        try:
            with ExitStack() as cleanup, ExitStack() as their_ends:
                self._start(cleanup, their_ends)
                self._cleanup = cleanup.pop_all()
        except OSError as error:
            raise HostError(
                f"This host could not start a bot: {error}. Free some memory, disk or processes."
            ) from error

    def _start(self, cleanup: ExitStack, their_ends: ExitStack) -> None:
        (stdin, self.stdin), (self.stdout, stdout), (self.stderr, stderr) = os.pipe(), os.pipe(), os.pipe()
        for theirs in (stdin, stdout, stderr):
            their_ends.callback(os.close, theirs)
        for ours in (self.stdin, self.stdout, self.stderr):
            os.set_blocking(ours, False)
        cleanup.callback(self.close_stdin)
        cleanup.callback(os.close, self.stdout)
        cleanup.callback(os.close, self.stderr)
        wire = tripwire.make()
        for end in wire:
            cleanup.callback(os.close, end)
        if self.command.isolation is None:
            self._popen = _start_unconfined(self.command, stdin, stdout, stderr)
            self.group = self._child = self._popen.pid
            tripwire.arm(wire, self.group)
        else:
            self.scratch = scratch.make_scratch()
            cleanup.callback(scratch.remove_tree, self.scratch)
            spawned = start_confined(self.command, self.scratch, (stdin, stdout, stderr), wire)
            self._child, self.group, self._exit_report = spawned
        cleanup.callback(self._kill)

    def signal(self, number: int) -> None:
        if not self._reaped:  # After that, the group's id may be somebody else's.
            try:
                os.killpg(self.group, number)
            except (ProcessLookupError, PermissionError):
                return

    def close_stdin(self) -> None:
        if self.stdin >= 0:
            os.close(self.stdin)
            self.stdin = -1

    def returncode(self) -> int | None:
        """How the first process ended, as subprocess gives it, or None while it runs."""
        if self._returncode is not None:
            return self._returncode
        if self._exit_report is not None:
            with suppress(BlockingIOError):
                report = os.read(self._exit_report, 16)
                if not report:
                    raise HostError("Something outside arena killed a sandbox.")
                self._returncode = int(report)
        else:
            self._returncode = self._popen.poll() if self._popen else _poll(self._child)
            if self._returncode is not None:
                self.signal(signal.SIGKILL)
                self._reaped = True
        return self._returncode

    def inspect(self) -> usage.Usage:
        """What it is using. Raises OverAllowance, which covers each cap that the kernel cannot enforce here."""
        allowance, isolation = self.command.allowance, self.command.isolation
        used = usage.measure(self.group, allowance.memory_mb * MB)
        self.peak_memory = max(self.peak_memory, used.memory)
        if isolation is not None:
            if len(used.cpu_seconds) > allowance.processes:
                raise OverAllowance(f"ran more than {allowance.processes} processes at once")
            if used.threads > allowance.threads:
                raise OverAllowance(f"ran more than {allowance.threads} threads at once")
            if not isolation.namespaces or self.command.writes_folder:
                self._inspect_disk(used)
        if used.memory > allowance.memory_mb * MB:
            raise OverAllowance(f"used more than {allowance.memory_mb} MB of memory", LESS_MEMORY)
        return used

    def _inspect_disk(self, used: usage.Usage) -> None:
        size_mb = self.command.allowance.scratch_mb
        room = size_mb * MB - sum(map(scratch.deleted_bytes, used.cpu_seconds))
        folders = [self.scratch] + [self.command.folder] * self.command.writes_folder
        if any(scratch.holds_more_than(folder, room) for folder in folders if folder):
            raise OverAllowance(f"wrote more than {size_mb} MB of files, or too many files", "Write less.")

    def close(self) -> None:
        """Kill everything that it started, and remove its scratch folder."""
        self._cleanup.close()

    def _kill(self) -> None:
        self.signal(signal.SIGKILL)
        if self._exit_report is not None:
            os.close(self._exit_report)
            os.kill(self._child, signal.SIGKILL)
        if self._popen:
            self._popen.wait()
        elif not self._reaped:
            os.waitpid(self._child, 0)
        self._reaped = True


def _start_unconfined(command: Command, stdin: int, stdout: int, stderr: int) -> "subprocess.Popen[bytes]":
    try:
        # Its own group in our session: if we die while it is paused, POSIX hangs it up.
        return subprocess.Popen(
            command.argv,
            cwd=command.folder,
            env=command.env,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            process_group=0,
        )
    except OSError as error:
        if error.errno in _NOT_A_PROGRAM:
            raise CannotExecute(error.strerror) from None
        raise


def _poll(pid: int) -> int | None:
    ended, status = os.waitpid(pid, os.WNOHANG)
    return os.waitstatus_to_exitcode(status) if ended else None
