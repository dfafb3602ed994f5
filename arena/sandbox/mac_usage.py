"""Measure the CPU time, memory and threads of a process group on macOS, which has no /proc."""

import ctypes
import struct
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import psutil

from arena.sandbox.members import group_of
from arena.sandbox.usage import GroupUsage

_PROC_PIDTASKINFO = 4
_TASK_INFO = struct.Struct("=88xi4x")
"""This reads only `pti_numrunning` from `struct proc_taskinfo`: the threads that are running or waiting for a CPU."""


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
                times = self._process(pid).cpu_times()
                self._cpu_by_pid[pid] = max(self._cpu_by_pid[pid], times.user + times.system)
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


def _is_runnable(process: psutil.Process) -> bool:
    """Return whether any thread of the process is running or is waiting for a CPU.

    psutil's status is only a fallback. On macOS it calls a sleeping process "running", so a bot that hangs would
    never time out.
    """
    task_info = ctypes.create_string_buffer(_TASK_INFO.size)
    proc_pidinfo = _proc_pidinfo()
    if proc_pidinfo:
        size = proc_pidinfo(process.pid, _PROC_PIDTASKINFO, ctypes.c_uint64(0), task_info, _TASK_INFO.size)
        if size == _TASK_INFO.size:
            return bool(_TASK_INFO.unpack(task_info)[0])
    return process.status() == psutil.STATUS_RUNNING


@cache
def _proc_pidinfo() -> Callable[..., int] | None:
    return getattr(ctypes.CDLL(None), "proc_pidinfo", None)
