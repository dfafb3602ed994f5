"""What the processes of a job are using."""

import ctypes
import struct
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

import psutil

assert sys.platform == "win32"

from arena.common.system.windows import api
from arena.common.system.windows.job import Job

_SYSTEM_PROCESS_INFORMATION = 5
_TOO_SMALL = 0xC0000004 - (1 << 32)
_TICKS_A_SECOND = 10_000_000
_WANTS_THE_CPU = {1, 2, 3, 6, 7}
"""Ready, running, standing by, in transition, and ready but deferred."""
# The parts of SYSTEM_PROCESS_INFORMATION, and of each SYSTEM_THREAD_INFORMATION after it, that are read.
_PROCESS, _THREAD = map(
    struct.Struct, ("=II72xQ168x", "=qq32xQ12xI8x") if struct.calcsize("P") == 8 else ("=II60xI112x", "=qq20xI12xI8x")
)


class Memory(NamedTuple):
    """Bytes."""

    resident: int
    """The highest resident size of any one process, or what they all hold now if that is more."""
    private: int


class _Thread(NamedTuple):
    id: int
    seconds: float
    wants_the_cpu: bool


class JobMeter:
    _listing = ctypes.create_string_buffer(1 << 20)

    def __init__(self, job: Job) -> None:
        self._job = job
        self._processes: dict[int, psutil.Process] = {}
        self._by_thread: dict[int, float] = {}
        self._last_seen = 0.0

    def cpu_seconds(self) -> float:
        """Wine keeps no account for a job, so the threads' own times count too."""
        return max(self._job.cpu_seconds(), sum(self._by_thread.values()))

    def is_awake(self) -> bool:
        """Whether it has or wants the CPU. Only a listing of the whole host tells, so that is the last resort."""
        before, accounted = self._last_seen, self._job.cpu_seconds()
        wants_the_cpu = False
        if not accounted or (accounted <= before and not self._job.is_paused):
            for thread in self._threads_of(self._job.pids()):
                self._by_thread[thread.id] = thread.seconds
                wants_the_cpu |= thread.wants_the_cpu
        self._last_seen = self.cpu_seconds()
        return wants_the_cpu or self._last_seen > before

    def memory(self) -> Memory:
        known, self._processes = self._processes, {}
        peak = resident = private = 0
        for pid in self._job.pids():
            with suppress(psutil.Error):
                process = self._processes[pid] = known.get(pid) or psutil.Process(pid)
                used = process.memory_info()
                peak, resident, private = max(peak, used.peak_wset), resident + used.rss, private + used.vms
        return Memory(max(peak, resident), private)

    @classmethod
    def _threads_of(cls, pids: Collection[int]) -> Iterator[_Thread]:
        listing = cls._list_the_host()
        offset = 0
        while True:
            length, threads, pid = _PROCESS.unpack_from(listing, offset)
            for index in range(threads if pid in pids else 0):
                place = offset + _PROCESS.size + index * _THREAD.size
                kernel, user, thread, state = _THREAD.unpack_from(listing, place)
                yield _Thread(thread, (kernel + user) / _TICKS_A_SECOND, state in _WANTS_THE_CPU)
            if not length:
                return
            offset += length

    @classmethod
    def _list_the_host(cls) -> "ctypes.Array[ctypes.c_char]":
        while status := api.NtQuerySystemInformation(_SYSTEM_PROCESS_INFORMATION, cls._listing, len(cls._listing), 0):
            if status != _TOO_SMALL:
                raise OSError(f"Windows would not list its processes (status {status & 0xFFFFFFFF:#x})")
            cls._listing = ctypes.create_string_buffer(2 * len(cls._listing))
        return cls._listing
