"""Wrap a Windows job object, which holds a process and all its descendants.

Windows ends those processes when the owner of the job object ends, however that happens.
"""

import ctypes
import subprocess
import sys
import time
from contextlib import suppress
from ctypes import c_int64, c_size_t, c_uint32
from typing import Any

assert sys.platform == "win32"

import _winapi

from arena.common.system.windows import api

# These are classes of information about a job.
_ACCOUNTING = 1
_PROCESS_IDS = 3
_EXTENDED_LIMITS = 9

# These are flags among a job's limits.
_LIMIT_MEMORY = 0x200
_NO_CRASH_DIALOG = 0x400
_KILL_ON_CLOSE = 0x2000
_CREATE_SUSPENDED = 0x4
_ACCESS_RIGHTS = 0x1 | 0x100 | 0x800 | 0x100000
"""These rights allow ending a process, putting it in a job, pausing it and waiting for it."""
_ERROR_MORE_DATA = 234
_MAX_PROCESSES = 1024
_TICKS_PER_SECOND = 10_000_000
_EXIT_WAIT_SECONDS = 5.0


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("user_times", c_int64 * 2), ("flags", c_uint32), ("working_sets", c_size_t * 2), ("processes", c_uint32),
        ("affinity", c_size_t), ("priorities", c_uint32 * 2),
    )  # fmt: skip


class _Limits(ctypes.Structure):
    _fields_ = (
        ("basic", _BasicLimits), ("io", c_int64 * 6), ("process_memory", c_size_t), ("job_memory", c_size_t),
        ("peaks", c_size_t * 2),
    )  # fmt: skip


class _Accounting(ctypes.Structure):
    _fields_ = (("user", c_int64), ("kernel", c_int64), ("this_period", c_int64 * 2), ("counts", c_uint32 * 4))


class _ProcessIds(ctypes.Structure):
    _fields_ = (("assigned", c_uint32), ("listed", c_uint32), ("ids", c_size_t * _MAX_PROCESSES))


class JobObject:
    """A job object starts, measures, pauses and kills a group of processes together."""

    def __init__(self, memory: int | None = None) -> None:
        """Create an empty job. Once its processes have committed `memory` bytes in total, they are refused more."""
        self._handle = api.CreateJobObject(None, None)
        self._handles: dict[int, int] = {}
        """The keys are process ids. While a handle is open, Windows gives no other process that id."""
        self._paused: list[int] = []
        self._listing = _ProcessIds()
        limits = _Limits(job_memory=memory or 0)
        limits.basic.flags = _KILL_ON_CLOSE | _NO_CRASH_DIALOG | (_LIMIT_MEMORY if memory else 0)
        api.SetInformationJobObject(self._handle, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))

    def start(self, command: str | list[str], **options: Any) -> "subprocess.Popen[bytes]":
        """Start a process in the job.

        The process joins the job before it runs, so that no child escapes. It has a process group of its own, so it
        ignores Ctrl-C.
        """
        flags = _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        if not api.GetConsoleCP():  # Without a console, as in a notebook, each process would open a window.
            flags |= subprocess.CREATE_NO_WINDOW
        process = subprocess.Popen(command, creationflags=flags, **options)
        try:
            handle = self._handle_of(process.pid)
            api.AssignProcessToJobObject(self._handle, handle)
            api.NtResumeProcess(handle)
        except BaseException:
            process.kill()
            process.wait()
            raise
        return process

    def pids(self) -> list[int]:
        listing = self._listing
        try:
            api.QueryInformationJobObject(self._handle, _PROCESS_IDS, ctypes.byref(listing), ctypes.sizeof(listing), 0)
        except OSError as error:
            if error.winerror != _ERROR_MORE_DATA:
                raise
        return list(listing.ids[: listing.listed])

    def cpu_seconds(self) -> float:
        """Return the CPU time of all the job's processes, including those that have ended.

        The value grows in steps of the system's clock tick.
        """
        accounting = _Accounting()
        api.QueryInformationJobObject(self._handle, _ACCOUNTING, ctypes.byref(accounting), ctypes.sizeof(accounting), 0)
        return float(accounting.user + accounting.kernel) / _TICKS_PER_SECOND

    @property
    def is_paused(self) -> bool:
        return bool(self._paused)

    def pause(self) -> None:
        if not self._paused:  # Windows counts pauses, and each would need its own resume.
            self._paused = [handle for handle in self._member_handles() if api.NtSuspendProcess(handle) >= 0]

    def resume(self) -> None:
        while self._paused:
            api.NtResumeProcess(self._paused.pop())

    def kill(self) -> None:
        api.TerminateJobObject(self._handle, 1)

    def close(self) -> None:
        """Kill the processes and wait for them to end, because their files cannot be removed until then."""
        try:
            members = self._member_handles()
            self.kill()
            deadline = time.monotonic() + _EXIT_WAIT_SECONDS
            for handle in members:
                _winapi.WaitForSingleObject(handle, max(0, int((deadline - time.monotonic()) * 1000)))
        finally:
            for handle in (*self._handles.values(), self._handle):
                _winapi.CloseHandle(handle)

    def _member_handles(self) -> list[int]:
        """Return a handle for each process in the job, and close the handles of those that have ended."""
        pids = self.pids()
        members = []
        for pid in self._handles.keys() - pids:
            if self._handles[pid] not in self._paused:
                _winapi.CloseHandle(self._handles.pop(pid))
        for pid in pids:
            with suppress(OSError):  # The process has just ended.
                members.append(self._handle_of(pid))
        return members

    def _handle_of(self, pid: int) -> int:
        if pid not in self._handles:
            self._handles[pid] = _winapi.OpenProcess(_ACCESS_RIGHTS, False, pid)
        return self._handles[pid]
