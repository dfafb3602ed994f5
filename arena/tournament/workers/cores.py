"""Pin a worker and its bots to one core on Linux, and move them if that core becomes crowded."""

import os
import random
import socket
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

from arena.sandbox import fork_client
from arena.sandbox.child_process import ChildProcess
from arena.sandbox.members import members_of

_MAX_WORKERS_PER_CORE = 1024
_CHECK_INTERVAL_SECONDS = 0.3
_CROWDED_SHARE = 0.3
"""A core is worth leaving if other programs use more than this share of it."""
_IDLE_SHARE = 0.7
"""A core is worth moving to if it is idle for more than this share of the time."""


def pin_to_one_core() -> None:
    """Pin this worker and its bots to one core.

    Only one of them runs at a time, and waking a process on the same core is much quicker.
    """
    with suppress(OSError):
        # With SCHED_BATCH, a process that wakes up does not interrupt the running one. So a bot finishes its reply
        # before the referee runs, and the other way round.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    with suppress(OSError, RuntimeError):
        threading.Thread(target=_CorePinner().watch, daemon=True).start()


class CpuSample(NamedTuple):
    """A CPU sample holds running totals in seconds. Only the difference between two samples has a meaning."""

    time: float
    idle: dict[int, float]
    """This is the idle time of each core."""
    own_cpu: float
    """This is the CPU time of this worker and its bots."""


def better_cores(core: int, before: CpuSample, after: CpuSample) -> list[int]:
    """Return the cores that were idle between two samples, if other programs were crowding `core`."""
    elapsed = after.time - before.time
    idle_shares = {}
    for candidate in after.idle:
        if candidate in before.idle:
            idle_shares[candidate] = (after.idle[candidate] - before.idle[candidate]) / elapsed
    used_by_others = 1 - idle_shares.get(core, 1) - (after.own_cpu - before.own_cpu) / elapsed
    if used_by_others > _CROWDED_SHARE:
        return [candidate for candidate, share in idle_shares.items() if share > _IDLE_SHARE]
    return []


class _CorePinner:
    """This class claims the core that the fewest workers of any run have claimed, and moves if it is crowded.

    A claim is the name of a socket, so it lasts exactly as long as the process. A claimed core can still be crowded,
    because claims are not visible from another container and other programs do not make them.
    """

    def __init__(self) -> None:
        self._allowed_cores = sorted(os.sched_getaffinity(0), reverse=True)
        self._claim: socket.socket | None = None
        self._move_to_one_of(self._allowed_cores)

    def watch(self) -> None:
        with suppress(OSError):  # If /proc/stat cannot be read, the worker stays on its core.
            before = self._take_sample()
            while True:
                time.sleep(_CHECK_INTERVAL_SECONDS)
                after = self._take_sample()
                better = better_cores(self._core, before, after)
                # The move is random. Otherwise two workers that share a core would keep moving together.
                if better and random.random() < 0.5:
                    self._move_to_one_of(better)
                before = after

    def _move_to_one_of(self, cores: list[int]) -> None:
        if self._claim:
            self._claim.close()
        self._claim = socket.socket(socket.AF_UNIX)
        self._core = cores[0]
        # Each core has numbered slots. The lowest free slot is on the core that has the fewest workers.
        for slot, core in product(range(_MAX_WORKERS_PER_CORE), cores):
            with suppress(OSError):
                self._claim.bind(f"\0bouffon-arena/core/{core}/{slot}")
                self._core = core
                break
        _pin(filter(None, [os.getpid(), fork_client.server_pid()]), self._core)
        for _ in range(2):  # The second pass pins any thread that a bot started during the first.
            _pin(members_of({child.group for child in ChildProcess.running.copy()}), self._core)

    def _take_sample(self) -> CpuSample:
        idle = {}
        for name, *ticks in map(str.split, Path("/proc/stat").read_text().splitlines()):
            if name.startswith("cpu") and name[3:].isdecimal() and int(name[3:]) in self._allowed_cores:
                idle_ticks, iowait_ticks = int(ticks[3]), int(ticks[4])
                idle[int(name[3:])] = (idle_ticks + iowait_ticks) / os.sysconf("SC_CLK_TCK")
        bot_cpu = ChildProcess.closed_cpu_seconds + sum(
            child.meter.cpu_seconds() for child in ChildProcess.running.copy()
        )
        return CpuSample(time.monotonic(), idle, time.process_time() + bot_cpu)


def _pin(pids: Iterable[int], core: int) -> None:
    for pid in pids:
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):
                with suppress(ProcessLookupError):
                    os.sched_setaffinity(int(thread), {core})
