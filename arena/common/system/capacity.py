"""Find how many cores, tasks and open files, and how much memory, this host offers."""

import math
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena.common.system import by_system

MAX_WORKERS = by_system(unix=1024, windows=60)
"""The limit is lower on Windows, which can wait for at most 64 objects at once."""

_DEFAULT_MAX_TASKS = 32_768
_MEMINFO = Path("/proc/meminfo")
_CGROUPS = Path("/sys/fs/cgroup")


class _MemoryFiles(NamedTuple):
    """These names say where one version of Linux's control groups reports a group's memory."""

    limit: str
    usage: str
    reclaimable_label: str
    """This label starts the line of memory.stat that says how much the kernel can take back."""


class _MemoryLimit(NamedTuple):
    group: Path
    size: int
    files: _MemoryFiles


_CGROUP_V2_FILES = _MemoryFiles("memory.max", "memory.current", "inactive_file")
_CGROUP_V1_FILES = _MemoryFiles("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file")


def available_cores() -> int:
    """Return how many cores this process may run on, or fewer under a container's CPU quota."""
    if sys.platform != "linux":
        return min(os.cpu_count() or 1, MAX_WORKERS)
    cores = len(os.sched_getaffinity(0))
    for group in (_CGROUPS, *_control_groups()):
        with suppress(OSError, ValueError):
            quota, period = (group / "cpu.max").read_text().split()
            cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


def total_and_free_memory() -> tuple[int, int]:
    """Return the total and the free memory, in bytes. A container's limit can make both less than the host's."""
    if sys.platform != "linux":
        import psutil

        host = psutil.virtual_memory()
        return host.total, host.available
    total = _physical_memory()
    available_kb = _read_number(_MEMINFO, "MemAvailable:")
    free = total if available_kb is None else 1024 * available_kb
    for limit in _memory_limits():
        usage = _read_number(limit.group / limit.files.usage) or 0
        reclaimable = _read_number(limit.group / "memory.stat", limit.files.reclaimable_label) or 0
        total = min(total, limit.size)
        free = min(free, max(0, limit.size - (usage - reclaimable)))
    return total, free


if sys.platform == "win32":

    def max_tasks() -> int:
        return _DEFAULT_MAX_TASKS

    def max_open_files(wanted: int, may_raise: bool) -> int:
        return wanted

else:
    import resource

    @cache
    def max_tasks() -> int:
        """Return the lowest limit on the number of processes and threads that applies to this process."""
        files = [Path("/proc/sys/kernel/pid_max"), *(group / "pids.max" for group in _control_groups())]
        limits = [resource.getrlimit(resource.RLIMIT_NPROC)[0], *map(_read_number, files)]
        return min((limit for limit in limits if limit and limit > 0), default=_DEFAULT_MAX_TASKS)

    def max_open_files(wanted: int, may_raise: bool) -> int:
        """Return the limit on open files. With `may_raise`, first raise it as close to `wanted` as possible."""
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if soft == resource.RLIM_INFINITY:
            return wanted
        if may_raise and soft < min(hard, wanted):
            soft = min(hard, wanted)
            resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
        return soft


@cache
def _physical_memory() -> int:
    return 1024 * (_read_number(_MEMINFO, "MemTotal:") or 0)


@cache
def _memory_limits() -> list[_MemoryLimit]:
    """Return the limits of this process's control groups that are below the host's physical memory."""
    limits = []
    for group in _control_groups():
        for files in (_CGROUP_V2_FILES, _CGROUP_V1_FILES):
            size = _read_number(group / files.limit)
            if size and size < _physical_memory():
                limits.append(_MemoryLimit(group, size, files))
    return limits


def _control_groups() -> Iterator[Path]:
    """Yield the folders of this process's control groups, and of all the groups above them."""
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            innermost = _CGROUPS / controllers / path.lstrip("/")
            yield from (group for group in (innermost, *innermost.parents) if group.is_relative_to(_CGROUPS))


def _read_number(file: Path, label: str = "") -> int | None:
    """Return the number that follows `label` at the start of a line, or None if there is no such line or file."""
    try:
        match = re.search(rf"^{label} *(\d+)", file.read_text(), re.MULTILINE)
    except OSError:
        return None
    return int(match[1]) if match else None
