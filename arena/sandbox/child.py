"""A bot or a build as a running process, on Linux and macOS."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from typing import ClassVar

from arena.common.errors import OUT_OF_MEMORY, HostError
from arena.common.limits import MB
from arena.common.system.files import remove_tree
from arena.sandbox import rlimits, scratch, tripwire, usage
from arena.sandbox.command import Command
from arena.sandbox.fork_client import exec_failure, start_confined
from arena.sandbox.transport import Footprint, OverAllowance, cannot_start, fatal_signal, too_much_memory

_FEWER = "Use fewer: a bot has one core."
_KEEPER_BYTES = 3 * MB
"""About what a keeper and the kernel hold for one sandbox."""


class Child:
    """A running command and all its descendants. Our ends of its three streams never block."""

    running: ClassVar[set["Child"]] = set()
    """All that this process has started and not yet closed."""
    cpu_of_the_closed: ClassVar[float] = 0.0

    def __init__(self, command: Command) -> None:
        self.command = command
        self.scratch: str | None = None
        self.peak_memory = 0
        self._returncode: int | None = None
        self.exit_report: int | None = None
        """With namespaces: the pipe on which the keeper tells how the first process ended."""
        self._popen: subprocess.Popen[bytes] | None = None
        self._reaped = False
        self._kills_before = usage.out_of_memory_kills()
        try:
            with ExitStack() as cleanup, ExitStack() as their_ends:
                self._start(cleanup, their_ends)
                self._cleanup = cleanup.pop_all()
        except OSError as error:
            raise cannot_start(error) from error
        self.meter = _meter_for(self.group, has_own_proc=self.exit_report is not None)
        Child.running.add(self)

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
            self._popen = _start_unconfined(self.command.with_scratch(tempfile.gettempdir()), stdin, stdout, stderr)
            self.group = self._child = self._popen.pid
            tripwire.arm(wire, self.group)
        else:
            self.scratch = scratch.make_scratch()
            cleanup.callback(remove_tree, self.scratch)
            self._child, self.group, self.exit_report = start_confined(
                self.command.with_scratch(self.scratch), self.scratch, (stdin, stdout, stderr), wire
            )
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
        if self.exit_report is not None:
            with suppress(BlockingIOError):
                report = os.read(self.exit_report, 16)
                if not report:
                    raise HostError("Something outside arena killed a sandbox.")
                self._returncode = int(report)
        else:
            self._returncode = self._popen.poll() if self._popen else _poll(self._child)
            if self._returncode is not None:
                self.signal(signal.SIGKILL)
                self._reaped = True
        if self._returncode and (cause := self._hosts_part_in(self._returncode)):
            raise HostError(cause)
        return self._returncode

    def _hosts_part_in(self, returncode: int) -> str | None:
        """Why the host, and not the command, may have caused this failure."""
        killed_by = fatal_signal(returncode)
        if killed_by == signal.SIGKILL and usage.out_of_memory_kills() > self._kills_before:
            return OUT_OF_MEMORY
        isolation = self.command.isolation
        if isolation is None or self.command.writes_folder:  # A failed build is looked into as a whole.
            return None
        for shortfall in rlimits.shortfalls(self.command.allowance):
            if shortfall.kills_with == killed_by:
                return f"A bot was killed, perhaps through no fault of its own. {shortfall}"
        if self.scratch and not isolation.namespaces and shutil.disk_usage(self.scratch).free < MB:
            self._inspect_disk([])  # Unless the bot filled it, by passing its own cap.
            return f"The disk that holds {tempfile.gettempdir()} is full. Free some space, or set TMPDIR."
        return None

    def inspect(self) -> usage.Reading:
        """What it is using. Raises OverAllowance, which covers each cap that the kernel cannot enforce here."""
        allowance, isolation = self.command.allowance, self.command.isolation
        used = self.meter.read(allowance.memory_mb * MB)
        self.peak_memory = max(self.peak_memory, used.memory)
        if isolation is not None:
            if len(used.pids) > allowance.processes:
                raise OverAllowance(f"ran more than {allowance.processes} processes at once", _FEWER)
            if used.threads > allowance.threads:
                raise OverAllowance(f"ran more than {allowance.threads} threads at once", _FEWER)
            if not isolation.namespaces or self.command.writes_folder:
                self._inspect_disk(used.pids)
        if used.memory > allowance.memory_mb * MB:
            raise too_much_memory(allowance.memory_mb)
        return used

    def footprint(self) -> Footprint:
        """Raises OverAllowance. What cannot be measured counts as all that is allowed."""
        used = self.inspect()
        memory = used.private_memory if used.pids else self.command.allowance.memory_mb * MB
        return Footprint(memory + self._scratch_bytes() + _KEEPER_BYTES, used.threads + 1)

    def _scratch_bytes(self) -> int:
        if self.scratch is None:
            return 0
        allowed = self.command.allowance.scratch_mb * MB
        if self.exit_report is None:
            return scratch.size_of(self.scratch, at_most=allowed)
        try:
            mount = os.statvfs(f"/proc/{self.group}/root{self.scratch}")
        except OSError:
            return allowed
        return (mount.f_blocks - mount.f_bfree) * mount.f_frsize

    def _inspect_disk(self, pids: list[int]) -> None:
        size_mb = self.command.allowance.scratch_mb
        room = size_mb * MB - sum(map(scratch.deleted_bytes, pids))
        folders = [self.scratch]
        if self.command.writes_folder:
            folders.append(self.command.folder)
        if any(scratch.size_of(folder, at_most=room + 1) > room for folder in folders if folder):
            raise OverAllowance(f"wrote more than {size_mb} MB of files, or too many files", "Write less.")

    def close(self) -> None:
        """Kill everything that it started, and remove its scratch folder."""
        Child.cpu_of_the_closed += self.meter.cpu_seconds()
        self._cleanup.close()
        Child.running.discard(self)

    def _kill(self) -> None:
        self.signal(signal.SIGKILL)
        if self.exit_report is not None:
            os.close(self.exit_report)
            os.kill(self._child, signal.SIGKILL)
        if self._popen:
            self._popen.wait()
        elif not self._reaped:
            os.waitpid(self._child, 0)
        self._reaped = True


def _meter_for(group: int, has_own_proc: bool) -> usage.Meter:
    if sys.platform == "linux":
        return usage.ProcMeter(group, has_own_proc)
    from arena.sandbox.mac_usage import MacMeter

    return MacMeter(group)


def _start_unconfined(command: Command, stdin: int, stdout: int, stderr: int) -> "subprocess.Popen[bytes]":
    try:
        with rlimits.lending_stack():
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
        raise exec_failure(command, error.errno or 0) from None


def _poll(pid: int) -> int | None:
    ended, status = os.waitpid(pid, os.WNOHANG)
    return os.waitstatus_to_exitcode(status) if ended else None
