"""Measure the CPU time, memory and threads of a process group, from Linux's /proc."""

import os
import re
from dataclasses import dataclass, field
from time import clock_gettime
from typing import NamedTuple, Protocol

from arena.sandbox.members import GroupMembers

_STATUS_FIELD = re.compile(rb"^(State|Threads|VmHWM|VmRSS|RssFile|VmPTE|VmSwap|Pss):\s+(\w+)", re.MULTILINE)
_KB = 1024
_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
_MAX_PARENTS = 2
"""A group's CPU time is trusted while at most this many of its processes have waited for children.

Two allows for a script and the program that it starts. Each parent's count of its children's CPU time can be one clock
tick behind, so many parents could hide a lot of it.
"""
# These are positions in /proc/PID/stat, counted from the field after the process's name.
_CHILD_PAGE_FAULTS, _CHILD_USER_TIME, _CHILD_SYSTEM_TIME = 8, 13, 14


@dataclass
class GroupUsage:
    """A group's usage is one reading of all its processes."""

    pids: list[int] = field(default_factory=list)
    threads: int = 0
    memory: int = 0
    """The memory, in bytes, is the peak resident size of any one process, or the current total if that is more."""
    private_memory: int = 0
    """The private memory is the bytes that the processes hold now, without the pages that are mapped from files."""
    awake: bool = False
    """The group is awake if any of its threads is running or is waiting for a CPU."""


class _ReapedUsage(NamedTuple):
    """The kernel keeps these totals for the children that a process has waited for."""

    seconds: float = 0.0
    page_faults: int = 0
    """The page faults grow with every child, unlike the seconds, which move in steps."""


class UsageMeter(Protocol):
    """A usage meter measures one process group. Linux and macOS each have their own."""

    hides_cpu: bool
    """This becomes true once the group's CPU time cannot be fully counted."""

    def cpu_seconds(self) -> float:
        """Return the CPU time of the processes that the last `read` found, and of those that had exited by then."""

    def read(self, memory_limit: int) -> GroupUsage: ...


class ProcMeter:
    """This meter reads /proc, and keeps count of one group's CPU time while its processes start and exit."""

    def __init__(self, group: int, has_own_proc: bool) -> None:
        self._group = group
        self._members = GroupMembers(group, has_own_proc)
        self._cpu_by_pid = {group: 0.0}
        self._reaped_by_pid: dict[int, _ReapedUsage] = {}
        self._unreaped_cpu = 0.0
        """This is the last known CPU time of the processes that exited while no member waited for them."""
        self._exited_cpu = 0.0
        self.hides_cpu = False

    def cpu_seconds(self) -> float:
        total = self._exited_cpu
        for pid, last_seen in self._cpu_by_pid.items():
            try:
                total += _cpu_seconds_of(pid)
            except OSError:
                total += last_seen
        return total

    def read(self, memory_limit: int) -> GroupUsage:
        usage = GroupUsage()
        cpu_by_pid = {}
        resident = swap_and_page_tables = file_backed = 0
        for pid in self._members.list_pids():
            try:
                fields, runnable = _read_status(pid)
                cpu_by_pid[pid] = _cpu_seconds_of(pid)
            except (OSError, KeyError):
                continue
            # A bot whose first process has exited is not asleep: the referee is only waiting for its exit status.
            exited = pid == self._group and fields[b"State"] == b"Z" and fields[b"Threads"] == b"1"
            usage.awake |= runnable or exited
            usage.threads += int(fields[b"Threads"])
            usage.memory = max(usage.memory, _field_bytes(fields, b"VmHWM"))
            resident += _field_bytes(fields, b"VmRSS")
            swap_and_page_tables += _field_bytes(fields, b"VmPTE") + _field_bytes(fields, b"VmSwap")
            file_backed += _field_bytes(fields, b"RssFile")
        usage.pids = list(cpu_by_pid)
        usage.private_memory = resident + swap_and_page_tables - file_backed
        if resident + swap_and_page_tables > memory_limit and len(cpu_by_pid) > 1:
            # This is slower, but it counts only once the pages that are shared after a fork.
            resident = sum(map(_proportional_size, cpu_by_pid))
        usage.memory = max(usage.memory, resident + swap_and_page_tables)
        self._update_cpu_totals(cpu_by_pid)
        return usage

    def _update_cpu_totals(self, cpu_by_pid: dict[int, float]) -> None:
        """Record the CPU time of the living processes, and account for those that have exited.

        A parent that waits for a child takes over its CPU time. The parents' totals are read last, so that no child
        is missed.
        """
        reaped = {pid: _read_reaped_usage(pid) for pid in cpu_by_pid}
        if len(cpu_by_pid) > 1:  # A child that was waited for just now must not count twice.
            cpu_by_pid = {pid: seconds for pid, seconds in cpu_by_pid.items() if os.path.exists(f"/proc/{pid}")}
            reaped = {pid: reaped[pid] for pid in cpu_by_pid}
        previous_reaped = self._reaped_by_pid
        exited = self._cpu_by_pid.keys() - cpu_by_pid.keys()
        if exited and all(_read_reaped_usage(pid) == previous_reaped.get(pid, _ReapedUsage()) for pid in cpu_by_pid):
            # No member waited for the processes that exited, so the kernel has no record of their CPU time.
            self.hides_cpu = True
            self._unreaped_cpu += sum(
                self._cpu_by_pid[pid] + previous_reaped.get(pid, _ReapedUsage()).seconds for pid in exited
            )
        if sum(children != _ReapedUsage() for children in reaped.values()) > _MAX_PARENTS:
            self.hides_cpu = True
        self._cpu_by_pid = cpu_by_pid
        self._reaped_by_pid = reaped
        self._exited_cpu = self._unreaped_cpu + sum(children.seconds for children in reaped.values())


def out_of_memory_kills() -> int:
    """Return how many processes the kernel has killed for lack of memory since the host started."""
    try:
        match = re.search(rb"\noom_kill (\d+)", _read("/proc/vmstat"))
    except OSError:
        return 0
    return int(match[1]) if match else 0


def _cpu_seconds_of(pid: int) -> float:
    return clock_gettime(~pid << 3 | 2)  # This is the clock id that `clock_getcpuclockid` would return.


def _read_reaped_usage(pid: int) -> _ReapedUsage:
    try:
        fields = _read(f"/proc/{pid}/stat").rpartition(b") ")[2].split()
    except OSError:
        return _ReapedUsage()
    ticks = int(fields[_CHILD_USER_TIME]) + int(fields[_CHILD_SYSTEM_TIME])
    return _ReapedUsage(ticks / _TICKS_PER_SECOND, int(fields[_CHILD_PAGE_FAULTS]))


def _read_status(pid: int) -> tuple[dict[bytes, bytes], bool]:
    """Return the process's status fields, and whether any of its threads is running or is waiting for a CPU."""
    fields = _read_fields(f"/proc/{pid}/status")
    if fields[b"State"] == b"R" or fields[b"Threads"] == b"1":
        return fields, fields[b"State"] == b"R"
    for thread in os.listdir(f"/proc/{pid}/task"):
        try:
            if b"VmRSS" not in fields:  # The main thread has exited, so only the others report the memory.
                fields = _read_fields(f"/proc/{pid}/task/{thread}/status")
            if _read(f"/proc/{pid}/task/{thread}/stat").rpartition(b") ")[2].startswith(b"R"):
                return fields, True
        except OSError:
            continue
    return fields, False


def _proportional_size(pid: int) -> int:
    """Return the process's resident bytes, with each shared page divided among the processes that share it."""
    try:
        return _field_bytes(_read_fields(f"/proc/{pid}/smaps_rollup"), b"Pss")
    except OSError:
        try:
            return _field_bytes(_read_status(pid)[0], b"VmRSS")
        except (OSError, KeyError):
            return 0


def _field_bytes(fields: dict[bytes, bytes], name: bytes) -> int:
    return int(fields.get(name, 0)) * _KB


def _read_fields(path: str) -> dict[bytes, bytes]:
    return dict(_STATUS_FIELD.findall(_read(path)))


def _read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 1 << 16)
    finally:
        os.close(descriptor)
