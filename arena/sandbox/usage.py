"""What a process group is using, read from /proc. A host without /proc reports nothing."""

import os
import re
import time
from dataclasses import dataclass, field

MEASURABLE = os.path.exists("/proc/self/status")

_FIELDS = re.compile(rb"^(State|Threads|VmHWM|VmRSS|VmPTE|VmSwap|Pss):\s+(\w+)", re.MULTILINE)
_KB = 1024


@dataclass
class Usage:
    cpu_seconds: dict[int, float] = field(default_factory=dict)
    """By process."""
    threads: int = 0
    memory: int = 0
    """Bytes: the highest resident size of any one process, or what they all hold now if that is more."""
    runnable: bool = False
    """Whether any thread has or wants the CPU."""


def measure(group: int, memory_limit: int) -> Usage:
    usage = Usage()
    resident = beside = 0
    for pid in _members(group):
        try:
            fields, runnable = _status(pid)
            usage.cpu_seconds[pid] = time.clock_gettime((~pid << 3) | 2)  # That process's CPU clock.
        except (OSError, KeyError):
            continue
        usage.runnable |= runnable
        usage.threads += int(fields[b"Threads"])
        usage.memory = max(usage.memory, _bytes(fields, b"VmHWM"))
        resident += _bytes(fields, b"VmRSS")
        beside += _bytes(fields, b"VmPTE") + _bytes(fields, b"VmSwap")
    if resident + beside > memory_limit and len(usage.cpu_seconds) > 1:
        resident = sum(map(_proportional_size, usage.cpu_seconds))  # Slower, but counts pages shared by a fork once.
    usage.memory = max(usage.memory, resident + beside)
    return usage


def _members(group: int) -> list[int]:
    members = []
    for name in os.listdir("/proc") if MEASURABLE else ():
        try:
            if name[0] <= "9" and os.getpgid(int(name)) == group:
                members.append(int(name))
        except (OSError, ValueError):
            continue
    return members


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
