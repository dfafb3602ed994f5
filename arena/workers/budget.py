"""How much a host can spare for processes that wait between tables."""

import os
import re
import resource
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from arena.document.nodes import argument
from arena.league import units
from arena.limits import MB
from arena.sandbox.transport import Footprint

VARIABLE = "ARENA_REUSE_MEMORY"

_SHARE_OF_A_LIMIT = 4
_SHARE_OF_THE_FREE = 2
_USUAL_TASKS = 32_768
_CGROUPS = Path("/sys/fs/cgroup")
# A limit, what is used of it, and the line in memory.stat of what the kernel can take back. In versions 2 and 1.
_MEMORY_FILES = (
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def budget(workers: int, held: int) -> Footprint:
    """For one of so many workers, whose waiting processes now hold that many bytes."""
    memory = stated_memory()
    if memory is None:
        total, free = _memory()
        memory = min(total // _SHARE_OF_A_LIMIT, (free + held * workers) // _SHARE_OF_THE_FREE)
    return Footprint(memory // workers, _most_tasks() // _SHARE_OF_A_LIMIT // workers)


def stated_memory() -> int | None:
    """Raises InputError."""
    text = os.environ.get(VARIABLE, "").strip()
    return units.megabytes(argument(text, VARIABLE)) * MB if text else None


def _memory() -> tuple[int, int]:
    """The total and what is free, in bytes: the host's, or less in a container."""
    total = _physical_memory()
    free = 1024 * available if (available := _number_in(Path("/proc/meminfo"), "MemAvailable:")) is not None else total
    for group, limit, used_file, reclaimable in _memory_limits():
        used = (_number_in(group / used_file) or 0) - (_number_in(group / "memory.stat", reclaimable) or 0)
        total, free = min(total, limit), min(free, max(0, limit - used))
    return total, free


@cache
def _physical_memory() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


@cache
def _memory_limits() -> list[tuple[Path, int, str, str]]:
    return [
        (group, limit, used_file, reclaimable)
        for group in _control_groups()
        for limit_file, used_file, reclaimable in _MEMORY_FILES
        if (limit := _number_in(group / limit_file)) and limit < _physical_memory()
    ]


@cache
def _most_tasks() -> int:
    """Were these used up, some other bot could not start a thread, and would be blamed for it."""
    files = [Path("/proc/sys/kernel/pid_max"), *(group / "pids.max" for group in _control_groups())]
    limits = [resource.getrlimit(resource.RLIMIT_NPROC)[0], *map(_number_in, files)]
    return min((limit for limit in limits if limit and limit > 0), default=_USUAL_TASKS)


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
