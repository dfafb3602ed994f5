"""Finds the processes of a group. Listing /proc takes longer the more the host runs, so that is the last resort."""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import cache


class Members:
    """Those of one group. A process can join it only by being forked from a member."""

    def __init__(self, group: int, has_own_proc: bool) -> None:
        self._group = group
        self._own_proc = f"/proc/{group}/root/proc" if has_own_proc else None
        self._known = [group]
        self._births: bytes | None = None

    def now(self) -> list[int]:
        births = None if self._own_proc else _births_on_host()
        count = self._count_in_own_proc()
        # In this order: one that is still there now was among those counted.
        self._known = [pid for pid in self._known if group_of(pid) == self._group]
        if count != len(self._known) and (births is None or births != self._births):
            self._known = members_of({self._group})
        self._births = births
        return self._known

    def _count_in_own_proc(self) -> int | None:
        """Less the keeper."""
        if self._own_proc:
            with suppress(OSError):
                return sum(map(str.isdecimal, os.listdir(self._own_proc))) - 1
        return None


def members_of(groups: Collection[int]) -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdecimal() and group_of(int(name)) in groups]


def group_of(pid: int) -> int | None:
    try:
        return os.getpgid(pid)
    except OSError:
        return None


def _births_on_host() -> bytes | None:
    """The number of tasks and the newest id. Both stay the same only while nothing on the host is forked."""
    if not _has_true_loadavg():
        return None
    with open("/proc/loadavg", "rb", buffering=0) as file:
        return file.read(256).rpartition(b"/")[2]


@cache
def _has_true_loadavg() -> bool:
    """Some containers mount a file of their own over it, and some leave it at zero."""
    try:
        with open("/proc/loadavg", "rb") as file:
            return os.fstat(file.fileno()).st_dev == os.stat("/proc").st_dev and file.read().split()[-1] != b"0"
    except (OSError, IndexError):
        return False
