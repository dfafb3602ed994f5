"""A job object: a process and all its descendants, which Windows ends when their owner does, however that dies."""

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

_ACCOUNTING, _PROCESS_IDS, _EXTENDED_LIMITS = 1, 3, 9
_LIMIT_MEMORY, _NO_CRASH_DIALOG, _KILL_ON_CLOSE = 0x200, 0x400, 0x2000
_CREATE_SUSPENDED = 0x4
_ACCESS = 0x1 | 0x100 | 0x800 | 0x100000
"""To end a process, put it in a job, pause it, and wait for it."""
_MORE_DATA = 234
_MOST_PROCESSES = 1024
_TICKS_A_SECOND = 10_000_000
_SECONDS_TO_END = 5.0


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
    _fields_ = (("assigned", c_uint32), ("listed", c_uint32), ("ids", c_size_t * _MOST_PROCESSES))


class Job:
    def __init__(self, memory: int | None = None) -> None:
        """Once its processes have committed `memory` bytes between them, they are refused more."""
        self._handle = api.CreateJobObject(None, None)
        self._handles: dict[int, int] = {}
        """By process id. While one is held, no other process is given that id."""
        self._paused: list[int] = []
        self._listing = _ProcessIds()
        limits = _Limits(job_memory=memory or 0)
        limits.basic.flags = _KILL_ON_CLOSE | _NO_CRASH_DIALOG | (_LIMIT_MEMORY if memory else 0)
        api.SetInformationJobObject(self._handle, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))

    def start(self, command: str | list[str], **options: Any) -> "subprocess.Popen[bytes]":
        """It is in the job before it runs, so that no child escapes. In a group of its own, it ignores Ctrl-C."""
        flags = _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        if not api.GetConsoleCP():  # As in a notebook. Each process would open a window.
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
            if error.winerror != _MORE_DATA:
                raise
        return list(listing.ids[: listing.listed])

    def cpu_seconds(self) -> float:
        """With that of the processes that have ended. It moves in steps of the system's clock tick."""
        used = _Accounting()
        api.QueryInformationJobObject(self._handle, _ACCOUNTING, ctypes.byref(used), ctypes.sizeof(used), 0)
        return float(used.user + used.kernel) / _TICKS_A_SECOND

    @property
    def is_paused(self) -> bool:
        return bool(self._paused)

    def pause(self) -> None:
        if not self._paused:  # Pauses add up, and each needs its own resumption.
            self._paused = [handle for handle in self._members() if api.NtSuspendProcess(handle) >= 0]

    def resume(self) -> None:
        while self._paused:
            api.NtResumeProcess(self._paused.pop())

    def kill(self) -> None:
        api.TerminateJobObject(self._handle, 1)

    def close(self) -> None:
        """It waits for the processes to go, because until then their files cannot be removed."""
        try:
            members = self._members()
            self.kill()
            deadline = time.monotonic() + _SECONDS_TO_END
            for handle in members:
                _winapi.WaitForSingleObject(handle, max(0, int((deadline - time.monotonic()) * 1000)))
        finally:
            for handle in (*self._handles.values(), self._handle):
                _winapi.CloseHandle(handle)

    def _members(self) -> list[int]:
        pids, members = self.pids(), []
        for pid in self._handles.keys() - pids:
            if self._handles[pid] not in self._paused:
                _winapi.CloseHandle(self._handles.pop(pid))
        for pid in pids:
            with suppress(OSError):  # It has just ended.
                members.append(self._handle_of(pid))
        return members

    def _handle_of(self, pid: int) -> int:
        if pid not in self._handles:
            self._handles[pid] = _winapi.OpenProcess(_ACCESS, False, pid)
        return self._handles[pid]
