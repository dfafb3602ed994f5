"""Run a bot or a build as a child process on Linux or macOS, and check it against its caps.

With namespaces, the command runs under a *keeper*: a parent that is process 1 of the namespace. See `fork_server.py`.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from typing import ClassVar

from arena.common.errors import OUT_OF_MEMORY_MESSAGE, HostError
from arena.common.limits import MB
from arena.common.system.files import remove_tree
from arena.sandbox import rlimits, scratch, tripwire, usage
from arena.sandbox.command import Command
from arena.sandbox.fork_client import exec_failure, start_confined
from arena.sandbox.transport import Footprint, OverAllowanceError, fatal_signal, memory_limit_error, start_error

_USE_FEWER_ADVICE = "Use fewer: a bot has one core."
_KEEPER_BYTES = 3 * MB
"""A keeper and the kernel together hold about this much memory for one sandbox."""


class HostLimitError(HostError):
    """A bot died of the signal that one of the host's own limits sends.

    Its table is not tried again, because a bot can send itself that signal in order to see the deals twice.
    """


class ChildProcess:
    """A child is a running command and all its descendants. Arena's ends of its three streams never block."""

    running: ClassVar[set["ChildProcess"]] = set()
    """This set holds every child that this process has started and not yet closed."""
    closed_cpu_seconds: ClassVar[float] = 0.0
    """The children that this process has closed used this many CPU seconds in total."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self.scratch: str | None = None
        self.peak_memory = 0
        self._returncode: int | None = None
        self.exit_report: int | None = None
        """The keeper writes the first process's return code to this pipe. It is None without namespaces."""
        self._popen: subprocess.Popen[bytes] | None = None
        self._reaped = False
        self._oom_kills_at_start = usage.out_of_memory_kills()
        try:
            with ExitStack() as cleanup, ExitStack() as child_ends:
                self._start(cleanup, child_ends)
                self._cleanup = cleanup.pop_all()
        except OSError as error:
            raise start_error(error) from error
        self.meter = _create_meter(self.group, has_own_proc=self.exit_report is not None)
        ChildProcess.running.add(self)

    def _start(self, cleanup: ExitStack, child_ends: ExitStack) -> None:
        stdin, self.stdin = os.pipe()
        self.stdout, stdout = os.pipe()
        self.stderr, stderr = os.pipe()
        for child_end in (stdin, stdout, stderr):
            child_ends.callback(os.close, child_end)
        for parent_end in (self.stdin, self.stdout, self.stderr):
            os.set_blocking(parent_end, False)
        cleanup.callback(self.close_stdin)
        cleanup.callback(os.close, self.stdout)
        cleanup.callback(os.close, self.stderr)
        tripwire_ends = tripwire.create()
        for end in tripwire_ends:
            cleanup.callback(os.close, end)
        if self.command.isolation is None:
            self._popen = _start_unconfined(self.command.with_scratch(tempfile.gettempdir()), stdin, stdout, stderr)
            self.group = self._child_pid = self._popen.pid
            tripwire.arm(tripwire_ends, self.group)
        else:
            self.scratch = scratch.make_scratch()
            cleanup.callback(remove_tree, self.scratch)
            self._child_pid, self.group, self.exit_report = start_confined(
                self.command.with_scratch(self.scratch), self.scratch, (stdin, stdout, stderr), tripwire_ends
            )
        cleanup.callback(self._kill)

    def signal(self, number: int) -> None:
        """Send a signal to the whole process group, if it still exists."""
        if not self._reaped:  # Once the child is reaped, the group's id may belong to another process.
            try:
                os.killpg(self.group, number)
            except (ProcessLookupError, PermissionError):
                return

    def close_stdin(self) -> None:
        if self.stdin >= 0:
            os.close(self.stdin)
            self.stdin = -1

    def returncode(self) -> int | None:
        """Return the first process's return code as `subprocess` would give it, or None while it runs.

        Raise HostError if the host may have caused the process to fail.
        """
        if self._returncode is not None:
            return self._returncode
        if self.exit_report is not None:
            with suppress(BlockingIOError):
                report = os.read(self.exit_report, 16)
                if not report:
                    raise HostError("Something outside arena killed a sandbox.")
                self._returncode = int(report)
        else:
            self._returncode = self._popen.poll() if self._popen else _poll_returncode(self._child_pid)
            if self._returncode is not None:
                self.signal(signal.SIGKILL)
                self._reaped = True
        if self._returncode:
            cause = self._find_host_cause(self._returncode)
            if cause:
                raise HostError(cause)
        return self._returncode

    def _find_host_cause(self, returncode: int) -> str | None:
        """Return a message if the host, and not the command, may have caused this failure. Otherwise return None.

        Raise HostLimitError if the cause may be a limit of the host that is lower than the bot's allowance.
        """
        killed_by = fatal_signal(returncode)
        if killed_by == signal.SIGKILL and usage.out_of_memory_kills() > self._oom_kills_at_start:
            return OUT_OF_MEMORY_MESSAGE
        isolation = self.command.isolation
        if isolation is None or self.command.writes_folder:  # The code that builds diagnoses a failed build itself.
            return None
        for shortfall in rlimits.find_shortfalls(self.command.allowance):
            # A limit that sends no signal makes a call fail, which can end a program in any way.
            if shortfall.kill_signal in (None, killed_by):
                raise HostLimitError(f"A bot crashed, and this host may be the cause. {shortfall}")
        if self.scratch and not isolation.namespaces and shutil.disk_usage(self.scratch).free < MB:
            self._check_disk_usage([])  # This raises if the bot filled the disk by passing its own cap.
            return f"The disk that holds {tempfile.gettempdir()} is full. Free some space, or set TMPDIR."
        return None

    def inspect(self) -> usage.GroupUsage:
        """Return what the processes are using. Raise OverAllowanceError if they have passed a cap.

        This checks each cap that the kernel cannot enforce on this host.
        """
        allowance, isolation = self.command.allowance, self.command.isolation
        reading = self.meter.read(allowance.memory_mb * MB)
        self.peak_memory = max(self.peak_memory, reading.memory)
        if isolation is not None:
            if len(reading.pids) > allowance.processes:
                raise OverAllowanceError(f"ran more than {allowance.processes} processes at once", _USE_FEWER_ADVICE)
            if reading.threads > allowance.threads:
                raise OverAllowanceError(f"ran more than {allowance.threads} threads at once", _USE_FEWER_ADVICE)
            if not isolation.namespaces or self.command.writes_folder:
                self._check_disk_usage(reading.pids)
        if reading.memory > allowance.memory_mb * MB:
            raise memory_limit_error(allowance.memory_mb)
        return reading

    def footprint(self) -> Footprint:
        """Return the memory and the tasks that the child holds. Raise OverAllowanceError if it has passed a cap.

        Memory or scratch space that cannot be measured counts as the whole allowance.
        """
        reading = self.inspect()
        memory = reading.private_memory if reading.pids else self.command.allowance.memory_mb * MB
        return Footprint(memory + self._scratch_bytes() + _KEEPER_BYTES, reading.threads + 1)

    def _scratch_bytes(self) -> int:
        if self.scratch is None:
            return 0
        allowed = self.command.allowance.scratch_mb * MB
        if self.exit_report is None:
            return scratch.folder_size(self.scratch, at_most=allowed)
        try:
            mount = os.statvfs(f"/proc/{self.group}/root{self.scratch}")
        except OSError:
            return allowed
        return (mount.f_blocks - mount.f_bfree) * mount.f_frsize

    def _check_disk_usage(self, pids: list[int]) -> None:
        size_mb = self.command.allowance.scratch_mb
        remaining_bytes = size_mb * MB - sum(map(scratch.deleted_bytes, pids))
        folders = [self.scratch]
        if self.command.writes_folder:
            folders.append(self.command.folder)
        if any(
            scratch.folder_size(folder, at_most=remaining_bytes + 1) > remaining_bytes for folder in folders if folder
        ):
            raise OverAllowanceError(f"wrote more than {size_mb} MB of files, or too many files", "Write less.")

    def close(self) -> None:
        """Kill everything that it started, and remove its scratch folder."""
        ChildProcess.closed_cpu_seconds += self.meter.cpu_seconds()
        self._cleanup.close()
        ChildProcess.running.discard(self)

    def _kill(self) -> None:
        self.signal(signal.SIGKILL)
        if self.exit_report is not None:
            os.close(self.exit_report)
            os.kill(self._child_pid, signal.SIGKILL)
        if self._popen:
            self._popen.wait()
        elif not self._reaped:
            os.waitpid(self._child_pid, 0)
        self._reaped = True


def _create_meter(group: int, has_own_proc: bool) -> usage.UsageMeter:
    if sys.platform == "linux":
        return usage.ProcMeter(group, has_own_proc)
    from arena.sandbox.mac_usage import MacMeter

    return MacMeter(group)


def _start_unconfined(command: Command, stdin: int, stdout: int, stderr: int) -> "subprocess.Popen[bytes]":
    try:
        with rlimits.bot_stack_limit():
            # The bot gets its own group in arena's session. If arena dies while it is paused, POSIX sends it SIGHUP.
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


def _poll_returncode(pid: int) -> int | None:
    exited_pid, status = os.waitpid(pid, os.WNOHANG)
    return os.waitstatus_to_exitcode(status) if exited_pid else None
