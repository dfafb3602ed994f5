"""What a process group is using on macOS, which has no /proc."""

import ctypes
import struct
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import psutil

from arena.sandbox.members import group_of
from arena.sandbox.usage import Reading

_PROC_PIDTASKINFO = 4
_TASK_INFO = struct.Struct("=88xi4x")
"""Of `struct proc_taskinfo`, only `pti_numrunning`: the threads that have the CPU or are queued for it."""


class MacMeter:
    hides_cpu = False

    def __init__(self, group: int) -> None:
        self._group = group
        self._processes: dict[int, psutil.Process] = {}
        self._seconds = {group: 0.0}
        """As last seen. macOS does not tell what a process's ended children used."""
        self._of_the_ended = 0.0

    def cpu_seconds(self) -> float:
        for pid in self._seconds:
            with suppress(psutil.Error):
                times = self._process(pid).cpu_times()
                self._seconds[pid] = max(self._seconds[pid], times.user + times.system)
        return self._of_the_ended + sum(self._seconds.values())

    def read(self, memory_limit: int) -> Reading:
        reading = Reading()
        # Far quicker than psutil's own search for children, and it finds orphans too.
        members = [pid for pid in psutil.pids() if pid and group_of(pid) == self._group]
        for pid in self._seconds.keys() - members:
            self._of_the_ended += self._seconds.pop(pid)
            self._processes.pop(pid, None)
        for pid in members:
            self._seconds.setdefault(pid, 0.0)
            with suppress(psutil.Error):
                process = self._process(pid)
                if process.status() != psutil.STATUS_ZOMBIE:
                    reading.memory += process.memory_info().rss
                    reading.threads += process.num_threads()
                    reading.awake |= _is_runnable(process)
                    reading.pids.append(pid)
        # Once the first process has ended, it is only the news of that which the referee waits for.
        reading.awake |= self._group not in reading.pids
        reading.private_memory = reading.memory
        return reading

    def _process(self, pid: int) -> psutil.Process:
        if pid not in self._processes:
            self._processes[pid] = psutil.Process(pid)
        return self._processes[pid]


def _is_runnable(process: psutil.Process) -> bool:
    """On macOS psutil calls a sleeping process "running", so a bot that hangs would never time out."""
    answer = ctypes.create_string_buffer(_TASK_INFO.size)
    ask = _proc_pidinfo()
    if ask and ask(process.pid, _PROC_PIDTASKINFO, ctypes.c_uint64(0), answer, _TASK_INFO.size) == _TASK_INFO.size:
        return bool(_TASK_INFO.unpack(answer)[0])
    return process.status() == psutil.STATUS_RUNNING


@cache
def _proc_pidinfo() -> Callable[..., int] | None:
    return getattr(ctypes.CDLL(None), "proc_pidinfo", None)
