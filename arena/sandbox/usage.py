"""What a process group is using, read from Linux's /proc."""

import os
import re
from dataclasses import dataclass, field
from time import clock_gettime
from typing import NamedTuple, Protocol

from arena.sandbox.members import Members

_FIELDS = re.compile(rb"^(State|Threads|VmHWM|VmRSS|RssFile|VmPTE|VmSwap|Pss):\s+(\w+)", re.MULTILINE)
_KB = 1024
_TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")
_MOST_PARENTS = 2
"""A script and its program. Each parent's count of its children's time lags by a step, and many could hide much."""
# In /proc/PID/stat, counted from the field after the name.
_CHILDRENS_FAULTS, _CHILDRENS_USER_TIME, _CHILDRENS_SYSTEM_TIME = 8, 13, 14


@dataclass
class Reading:
    pids: list[int] = field(default_factory=list)
    threads: int = 0
    memory: int = 0
    """Bytes: the highest resident size of any one process, or what they all hold now if that is more."""
    private_memory: int = 0
    """Bytes that they hold now, but for pages of files."""
    awake: bool = False
    """Whether any thread has or wants the CPU."""


class _Reaped(NamedTuple):
    """What the children that a process has waited for had used."""

    seconds: float = 0.0
    page_faults: int = 0
    """Unlike the seconds, which move in steps, these grow with every child."""


class Meter(Protocol):
    hides_cpu: bool

    def cpu_seconds(self) -> float:
        """Of the processes that the last reading found, and of those that had ended by then."""

    def read(self, memory_limit: int) -> Reading: ...


class ProcMeter:
    """Keeps the books of one group's CPU time while its processes come and go."""

    def __init__(self, group: int, has_own_proc: bool) -> None:
        self._group, self._members = group, Members(group, has_own_proc)
        self._own = {group: 0.0}
        self._reaped: dict[int, _Reaped] = {}
        self._lost = 0.0
        """What was last seen of processes that ended with nobody waiting for them."""
        self._of_the_ended = 0.0
        self.hides_cpu = False

    def cpu_seconds(self) -> float:
        total = self._of_the_ended
        for pid, last_seen in self._own.items():
            try:
                total += _cpu_seconds_of(pid)
            except OSError:
                total += last_seen
        return total

    def read(self, memory_limit: int) -> Reading:
        reading, own = Reading(), {}
        resident = beside = of_files = 0
        for pid in self._members.now():
            try:
                fields, runnable = _status(pid)
                own[pid] = _cpu_seconds_of(pid)
            except (OSError, KeyError):
                continue
            # Once the first process has ended, it is only the news of that which the referee waits for.
            ended = pid == self._group and fields[b"State"] == b"Z" and fields[b"Threads"] == b"1"
            reading.awake |= runnable or ended
            reading.threads += int(fields[b"Threads"])
            reading.memory = max(reading.memory, _bytes(fields, b"VmHWM"))
            resident += _bytes(fields, b"VmRSS")
            beside += _bytes(fields, b"VmPTE") + _bytes(fields, b"VmSwap")
            of_files += _bytes(fields, b"RssFile")
        reading.pids, reading.private_memory = list(own), resident + beside - of_files
        if resident + beside > memory_limit and len(own) > 1:
            resident = sum(map(_proportional_size, own))  # Slower, but counts pages shared by a fork once.
        reading.memory = max(reading.memory, resident + beside)
        self._book(own)
        return reading

    def _book(self, own: dict[int, float]) -> None:
        """A parent that waits for a child takes over its CPU time. Parents are read last, so that none is missed."""
        reaped = {pid: _reaped_by(pid) for pid in own}
        if len(own) > 1:  # A child that was waited for just now must not count twice.
            own = {pid: seconds for pid, seconds in own.items() if os.path.exists(f"/proc/{pid}")}
            reaped = {pid: reaped[pid] for pid in own}
        gone = self._own.keys() - own.keys()
        if gone and all(_reaped_by(pid) == self._reaped.get(pid, _Reaped()) for pid in own):
            self.hides_cpu = True
            self._lost += sum(self._own[pid] + self._reaped.get(pid, _Reaped()).seconds for pid in gone)
        if sum(children != _Reaped() for children in reaped.values()) > _MOST_PARENTS:
            self.hides_cpu = True
        self._own, self._reaped = own, reaped
        self._of_the_ended = self._lost + sum(children.seconds for children in reaped.values())


def out_of_memory_kills() -> int:
    """How many processes the kernel has killed for lack of memory since the host started."""
    try:
        found = re.search(rb"\noom_kill (\d+)", _read("/proc/vmstat"))
    except OSError:
        return 0
    return int(found[1]) if found else 0


def _cpu_seconds_of(pid: int) -> float:
    return clock_gettime(~pid << 3 | 2)  # The id that `clock_getcpuclockid` would give.


def _reaped_by(pid: int) -> _Reaped:
    try:
        fields = _read(f"/proc/{pid}/stat").rpartition(b") ")[2].split()
    except OSError:
        return _Reaped()
    ticks = int(fields[_CHILDRENS_USER_TIME]) + int(fields[_CHILDRENS_SYSTEM_TIME])
    return _Reaped(ticks / _TICKS_A_SECOND, int(fields[_CHILDRENS_FAULTS]))


def _status(pid: int) -> tuple[dict[bytes, bytes], bool]:
    fields = _read_fields(f"/proc/{pid}/status")
    if fields[b"State"] == b"R" or fields[b"Threads"] == b"1":
        return fields, fields[b"State"] == b"R"
    for thread in os.listdir(f"/proc/{pid}/task"):
        try:
            if b"VmRSS" not in fields:  # The first thread has exited, and took the memory figures with it.
                fields = _read_fields(f"/proc/{pid}/task/{thread}/status")
            if _read(f"/proc/{pid}/task/{thread}/stat").rpartition(b") ")[2].startswith(b"R"):
                return fields, True
        except OSError:
            continue
    return fields, False


def _proportional_size(pid: int) -> int:
    try:
        return _bytes(_read_fields(f"/proc/{pid}/smaps_rollup"), b"Pss")
    except OSError:
        try:
            return _bytes(_status(pid)[0], b"VmRSS")
        except (OSError, KeyError):
            return 0


def _bytes(fields: dict[bytes, bytes], name: bytes) -> int:
    return int(fields.get(name, 0)) * _KB


def _read_fields(path: str) -> dict[bytes, bytes]:
    return dict(_FIELDS.findall(_read(path)))


def _read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 1 << 16)
    finally:
        os.close(descriptor)
