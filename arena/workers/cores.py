"""Which cores there are, and which one a worker takes."""

import math
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path

_MOST_SHARERS = 1024


def available_cores() -> int:
    """Those that this process may run on, or fewer under a container's CPU quota."""
    if sys.platform != "linux":
        return os.cpu_count() or 1
    cores = len(os.sched_getaffinity(0))
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


def claim_core() -> socket.socket | None:
    """Keep this process and its bots on the core that fewest workers, of any run, have claimed.

    Only one of them works at a time, and waking a process on the same core is several times quicker. The claim is the
    name of the returned socket, so it lasts exactly as long as the process.
    """
    if sys.platform != "linux":
        return None
    with suppress(OSError):
        # Without wake-up preemption, a bot finishes its reply before the referee runs, and the other way round.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    with suppress(OSError):
        claim = socket.socket(socket.AF_UNIX)
        for sharers in range(_MOST_SHARERS):
            for core in sorted(os.sched_getaffinity(0), reverse=True):
                with suppress(OSError):
                    claim.bind(f"\0bouffon-arena/core/{core}/{sharers}")
                    os.sched_setaffinity(0, {core})
                    return claim
    return None
