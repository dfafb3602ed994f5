"""Which core a worker takes, on Linux."""

import os
import random
import socket
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arena.sandbox import fork_client
from arena.sandbox.child import Child
from arena.sandbox.members import members_of

_MOST_SHARERS = 1024
_SECONDS_BETWEEN_LOOKS = 0.3
_CROWDED = 0.3
"""The share of a core that others take, above which it is worth leaving."""
_FREE = 0.7
"""The share of a core that lies idle, above which it is worth going to."""


def keep_to_one_core() -> None:
    """Only one of a worker and its bots works at a time, and waking a process on the same core is much quicker."""
    with suppress(OSError):
        # Without wake-up preemption, a bot finishes its reply before the referee runs, and the other way round.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    with suppress(OSError, RuntimeError):
        threading.Thread(target=_Tenant().watch, daemon=True).start()


class Load(NamedTuple):
    """Seconds, counted from any fixed moment."""

    time: float
    idle: dict[int, float]
    """By core."""
    own: float
    """The CPU time of this worker and its bots."""


def better_cores(core: int, before: Load, after: Load) -> list[int]:
    """Those that lay idle while others were using this one."""
    span = after.time - before.time
    idle = {each: (after.idle[each] - before.idle[each]) / span for each in after.idle if each in before.idle}
    others = 1 - idle.get(core, 1) - (after.own - before.own) / span
    return [each for each in idle if others > _CROWDED and idle[each] > _FREE]


class _Tenant:
    """Takes the core that fewest workers, of any run, have claimed, and moves if that turns out to be crowded.

    A claim is the name of a socket, so it lasts exactly as long as the process. But it does not show from another
    container, and other programs make none.
    """

    def __init__(self) -> None:
        self._allowed = sorted(os.sched_getaffinity(0), reverse=True)
        self._claim: socket.socket | None = None
        self._take_one_of(self._allowed)

    def watch(self) -> None:
        with suppress(OSError):  # With no figures it stays where it is.
            before = self._load()
            while True:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
                after = self._load()
                # By chance, or two workers that share a core would move together for ever.
                if (better := better_cores(self._core, before, after)) and random.random() < 0.5:
                    self._take_one_of(better)
                before = after

    def _take_one_of(self, cores: list[int]) -> None:
        if self._claim:
            self._claim.close()
        self._claim, self._core = socket.socket(socket.AF_UNIX), cores[0]
        for sharers, core in ((sharers, core) for sharers in range(_MOST_SHARERS) for core in cores):
            with suppress(OSError):
                self._claim.bind(f"\0bouffon-arena/core/{core}/{sharers}")
                self._core = core
                break
        _pin(filter(None, [os.getpid(), fork_client.server_pid()]), self._core)
        for _ in range(2):  # Again for any thread that a bot started meanwhile.
            _pin(members_of({child.group for child in Child.running.copy()}), self._core)

    def _load(self) -> Load:
        idle = {}
        for name, *ticks in map(str.split, Path("/proc/stat").read_text().splitlines()):
            if name.startswith("cpu") and name[3:].isdecimal() and int(name[3:]) in self._allowed:
                idle[int(name[3:])] = (int(ticks[3]) + int(ticks[4])) / os.sysconf("SC_CLK_TCK")
        bots = Child.cpu_of_the_closed + sum(child.meter.cpu_seconds() for child in Child.running.copy())
        return Load(time.monotonic(), idle, time.process_time() + bots)


def _pin(pids: Iterable[int], core: int) -> None:
    for pid in pids:
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):
                with suppress(ProcessLookupError):
                    os.sched_setaffinity(int(thread), {core})
