"""Find the processes of a process group on Linux.

Listing /proc takes longer the more processes the host runs, so that is the last resort.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import cache


class GroupMembers:
    """This class tracks the processes of one group. A process can join it only by being forked from a member."""

    def __init__(self, group: int, has_own_proc: bool) -> None:
        """Track `group`. `has_own_proc` says whether it runs in a namespace that has a private /proc."""
        self._group = group
        self._private_proc = f"/proc/{group}/root/proc" if has_own_proc else None
        self._pids = [group]
        self._fork_marker: bytes | None = None

    def list_pids(self) -> list[int]:
        fork_marker = None if self._private_proc else _read_fork_marker()
        count = self._count_in_private_proc()
        # The count is taken first, so that every known process that is still alive here was included in it.
        self._pids = [pid for pid in self._pids if group_of(pid) == self._group]
        if count != len(self._pids) and (fork_marker is None or fork_marker != self._fork_marker):
            self._pids = members_of({self._group})
        self._fork_marker = fork_marker
        return self._pids

    def _count_in_private_proc(self) -> int | None:
        """Count the processes in the group's private /proc, or return None if there is no such /proc to read.

        Process 1 of the namespace is not counted, because it is arena's own and is not in the group.
        """
        if self._private_proc:
            with suppress(OSError):
                return sum(map(str.isdecimal, os.listdir(self._private_proc))) - 1
        return None


def members_of(groups: Collection[int]) -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdecimal() and group_of(int(name)) in groups]


def group_of(pid: int) -> int | None:
    try:
        return os.getpgid(pid)
    except OSError:
        return None


def _read_fork_marker() -> bytes | None:
    """Return a value that changes whenever anything on the host forks, or None if the host cannot tell.

    The value holds the number of tasks and the newest process id.
    """
    if not _has_real_loadavg():
        return None
    with open("/proc/loadavg", "rb", buffering=0) as file:
        return file.read(256).rpartition(b"/")[2]


@cache
def _has_real_loadavg() -> bool:
    """Return whether /proc/loadavg can be trusted. Some containers mount a file over it, and some leave it at zero."""
    try:
        with open("/proc/loadavg", "rb") as file:
            return os.fstat(file.fileno()).st_dev == os.stat("/proc").st_dev and file.read().split()[-1] != b"0"
    except (OSError, IndexError):
        return False
