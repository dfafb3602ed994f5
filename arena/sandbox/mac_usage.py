"""Measure the CPU time, memory and threads of a process group on macOS, which has no /proc."""

import ctypes
import struct
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import psutil

from arena.sandbox.members import group_of
from arena.sandbox.usage import GroupUsage

_PROC_PIDTASKINFO = 4
_TASK_INFO = struct.Struct("=16xQQ56xi4x")
"""This reads `pti_total_user`, `pti_total_system` and `pti_numrunning` from `struct proc_taskinfo`."""


class _TaskInfo(NamedTuple):
    user_ticks: int
    system_ticks: int
    runnable_threads: int
    """These threads are running, or are waiting for a CPU."""


class MacMeter:
    hides_cpu = False

    def __init__(self, group: int) -> None:
        self._group = group
        self._processes: dict[int, psutil.Process] = {}
        self._cpu_by_pid = {group: 0.0}
        """These are the last values seen, because macOS does not report what a process's exited children used."""
        self._exited_cpu = 0.0

    def cpu_seconds(self) -> float:
        for pid in self._cpu_by_pid:
            with suppress(psutil.Error):
                self._cpu_by_pid[pid] = max(self._cpu_by_pid[pid], _cpu_seconds(self._process(pid)))
        return self._exited_cpu + sum(self._cpu_by_pid.values())

    def read(self, memory_limit: int) -> GroupUsage:
        usage = GroupUsage()
        # This is much quicker than psutil's own search for children, and it finds orphans too.
        members = [pid for pid in psutil.pids() if pid and group_of(pid) == self._group]
        for pid in self._cpu_by_pid.keys() - members:
            self._exited_cpu += self._cpu_by_pid.pop(pid)
            self._processes.pop(pid, None)
        for pid in members:
            self._cpu_by_pid.setdefault(pid, 0.0)
            with suppress(psutil.Error):
                process = self._process(pid)
                if process.status() != psutil.STATUS_ZOMBIE:
                    usage.memory += process.memory_info().rss
                    usage.threads += process.num_threads()
                    usage.awake |= _is_runnable(process)
                    usage.pids.append(pid)
        # A bot whose first process has exited is not asleep: the referee is only waiting for its exit status.
        usage.awake |= self._group not in usage.pids
        usage.private_memory = usage.memory
        return usage

    def _process(self, pid: int) -> psutil.Process:
        if pid not in self._processes:
            self._processes[pid] = psutil.Process(pid)
        return self._processes[pid]


def _cpu_seconds(process: psutil.Process) -> float:
    """Return the CPU time that the process has used.

    psutil's figure is only a fallback. Before its version 8, it is 41 times too low in an x86_64 Python on Apple
    silicon, because Rosetta reports the wrong length for the kernel's ticks.
    """
    if (ticks_per_second := _ticks_per_second()) and (task := _task_info(process.pid)):
        return (task.user_ticks + task.system_ticks) / ticks_per_second
    times = process.cpu_times()
    return times.user + times.system


def _is_runnable(process: psutil.Process) -> bool:
    """Return whether any thread of the process is running or is waiting for a CPU.

    psutil's status is only a fallback. On macOS it calls a sleeping process "running", so a bot that hangs would
    never time out.
    """
    if task := _task_info(process.pid):
        return bool(task.runnable_threads)
    return process.status() == psutil.STATUS_RUNNING


def _task_info(pid: int) -> _TaskInfo | None:
    answer = ctypes.create_string_buffer(_TASK_INFO.size)
    proc_pidinfo = _system_function("proc_pidinfo")
    if proc_pidinfo and proc_pidinfo(pid, _PROC_PIDTASKINFO, ctypes.c_uint64(0), answer, len(answer)) == len(answer):
        return _TaskInfo(*_TASK_INFO.unpack(answer))
    return None


@cache
def _ticks_per_second() -> int:
    """Return the real rate of the kernel's ticks, or 0 if it is not known."""
    rate = ctypes.c_uint64(0)
    if sysctlbyname := _system_function("sysctlbyname"):
        size = ctypes.c_size_t(ctypes.sizeof(rate))
        sysctlbyname(b"hw.tbfrequency", ctypes.pointer(rate), ctypes.pointer(size), None, ctypes.c_size_t(0))
    return rate.value


@cache
def _system_function(name: str) -> Callable[..., int] | None:
    return getattr(ctypes.CDLL(None), name, None)
