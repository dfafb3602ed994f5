"""How many cores, tasks and open files, and how much memory, this host offers."""

import math
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from arena.common.system import by_system

MOST_WORKERS = by_system(unix=1024, windows=60)
"""Windows waits for at most 64 things at once."""

_USUAL_TASKS = 32_768
_MEMINFO = Path("/proc/meminfo")
_CGROUPS = Path("/sys/fs/cgroup")
# A limit, what is used of it, and the line in memory.stat of what the kernel can take back. In versions 2 and 1.
_MEMORY_FILES = (
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def available_cores() -> int:
    """Those that this process may run on, or fewer under a container's CPU quota."""
    if sys.platform != "linux":
        return min(os.cpu_count() or 1, MOST_WORKERS)
    cores = len(os.sched_getaffinity(0))
    with suppress(OSError, ValueError):
        quota, period = (_CGROUPS / "cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


def memory() -> tuple[int, int]:
    """The total and what is free, in bytes: the host's, or less in a container."""
    if sys.platform != "linux":
        import psutil

        host = psutil.virtual_memory()
        return host.total, host.available
    total = _physical_memory()
    free = 1024 * available if (available := _number_in(_MEMINFO, "MemAvailable:")) is not None else total
    for group, limit, used_file, reclaimable in _memory_limits():
        used = (_number_in(group / used_file) or 0) - (_number_in(group / "memory.stat", reclaimable) or 0)
        total, free = min(total, limit), min(free, max(0, limit - used))
    return total, free


if sys.platform == "win32":

    def most_tasks() -> int:
        return _USUAL_TASKS

    def most_open_files(wanted: int, may_raise: bool) -> int:
        return wanted

else:
    import resource

    @cache
    def most_tasks() -> int:
        files = [Path("/proc/sys/kernel/pid_max"), *(group / "pids.max" for group in _control_groups())]
        limits = [resource.getrlimit(resource.RLIMIT_NPROC)[0], *map(_number_in, files)]
        return min((limit for limit in limits if limit and limit > 0), default=_USUAL_TASKS)

    def most_open_files(wanted: int, may_raise: bool) -> int:
        """The limit, after raising it towards what is wanted if that is allowed."""
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if soft == resource.RLIM_INFINITY:
            return wanted
        if may_raise and soft < min(hard, wanted):
            resource.setrlimit(resource.RLIMIT_NOFILE, (soft := min(hard, wanted), hard))
        return soft


@cache
def _physical_memory() -> int:
    return 1024 * (_number_in(_MEMINFO, "MemTotal:") or 0)


@cache
def _memory_limits() -> list[tuple[Path, int, str, str]]:
    return [
        (group, limit, used_file, reclaimable)
        for group in _control_groups()
        for limit_file, used_file, reclaimable in _MEMORY_FILES
        if (limit := _number_in(group / limit_file)) and limit < _physical_memory()
    ]


def _control_groups() -> Iterator[Path]:
    """This process's, and all above them."""
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            own = _CGROUPS / controllers / path.lstrip("/")
            yield from (group for group in (own, *own.parents) if group.is_relative_to(_CGROUPS))


def _number_in(file: Path, label: str = "") -> int | None:
    """The one that starts a line, after this label."""
    try:
        found = re.search(rf"^{label} *(\d+)", file.read_text(), re.MULTILINE)
    except OSError:
        return None
    return int(found[1]) if found else None
