"""Measure the CPU time and the memory of the processes in a Windows job object."""

import ctypes
import struct
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

import psutil

assert sys.platform == "win32"

from arena.common.system.windows import api
from arena.common.system.windows.job import JobObject

_SYSTEM_PROCESS_INFORMATION = 5
_STATUS_INFO_LENGTH_MISMATCH = 0xC0000004 - (1 << 32)
_TICKS_PER_SECOND = 10_000_000
_RUNNABLE_STATES = {1, 2, 3, 6, 7}
"""These thread states are: ready, running, standing by, in transition, and ready but deferred."""
_IS_64_BIT = struct.calcsize("P") == 8
# These read the needed parts of a SYSTEM_PROCESS_INFORMATION, and of each SYSTEM_THREAD_INFORMATION that follows it.
_PROCESS = struct.Struct("=II72xQ168x" if _IS_64_BIT else "=II60xI112x")
_THREAD = struct.Struct("=qq32xQ12xI8x" if _IS_64_BIT else "=qq20xI12xI8x")


class JobMemory(NamedTuple):
    """A job's memory is measured in bytes, over all its processes."""

    resident: int
    """The resident memory is the peak of any one process, or the current total if that is more."""
    private: int


class _Thread(NamedTuple):
    id: int
    seconds: float
    runnable: bool


class JobMeter:
    _listing = ctypes.create_string_buffer(1 << 20)

    def __init__(self, job: JobObject) -> None:
        self._job = job
        self._processes: dict[int, psutil.Process] = {}
        self._cpu_by_thread: dict[int, float] = {}
        self._last_cpu_seconds = 0.0

    def cpu_seconds(self) -> float:
        """Return the job's total CPU time. Wine keeps no total for a job, so the threads' own times are used too."""
        return max(self._job.cpu_seconds(), sum(self._cpu_by_thread.values()))

    def is_awake(self) -> bool:
        """Return whether the job is running or is waiting for a CPU.

        Only a listing of every process on the host shows a waiting thread, so that listing is the last resort.
        """
        previous_cpu = self._last_cpu_seconds
        job_cpu = self._job.cpu_seconds()
        runnable = False
        if not job_cpu or (job_cpu <= previous_cpu and not self._job.is_paused):
            for thread in self._threads_of(self._job.pids()):
                self._cpu_by_thread[thread.id] = thread.seconds
                runnable |= thread.runnable
        self._last_cpu_seconds = self.cpu_seconds()
        return runnable or self._last_cpu_seconds > previous_cpu

    def memory(self) -> JobMemory:
        previous_processes = self._processes
        self._processes = {}
        peak = resident = private = 0
        for pid in self._job.pids():
            with suppress(psutil.Error):
                process = self._processes[pid] = previous_processes.get(pid) or psutil.Process(pid)
                memory = process.memory_info()
                peak = max(peak, memory.peak_wset)
                resident += memory.rss
                private += memory.vms
        return JobMemory(max(peak, resident), private)

    @classmethod
    def _threads_of(cls, pids: Collection[int]) -> Iterator[_Thread]:
        listing = cls._list_host_processes()
        offset = 0
        while True:
            length, thread_count, pid = _PROCESS.unpack_from(listing, offset)
            if pid in pids:
                for index in range(thread_count):
                    thread_offset = offset + _PROCESS.size + index * _THREAD.size
                    kernel_ticks, user_ticks, thread_id, state = _THREAD.unpack_from(listing, thread_offset)
                    seconds = (kernel_ticks + user_ticks) / _TICKS_PER_SECOND
                    yield _Thread(thread_id, seconds, state in _RUNNABLE_STATES)
            if not length:
                return
            offset += length

    @classmethod
    def _list_host_processes(cls) -> "ctypes.Array[ctypes.c_char]":
        while status := api.NtQuerySystemInformation(_SYSTEM_PROCESS_INFORMATION, cls._listing, len(cls._listing), 0):
            if status != _STATUS_INFO_LENGTH_MISMATCH:
                raise OSError(f"Windows would not list its processes (status {status & 0xFFFFFFFF:#x})")
            cls._listing = ctypes.create_string_buffer(2 * len(cls._listing))
        return cls._listing
