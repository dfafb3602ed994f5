"""On PYTHONPATH, this takes away from arena what macOS lacks."""

import fcntl
import os
import subprocess  # noqa: F401 - these look at the platform as they load.
import sys
import sysconfig
import uuid  # noqa: F401

from arena.sandbox import libc, members

sysconfig.get_paths()
sys.platform = "darwin"
members.MEASURABLE = False
del fcntl.F_SETSIG, libc.call
for name in (
    "sched_getaffinity",
    "sched_setaffinity",
    "sched_setscheduler",
    "SCHED_BATCH",
    "pidfd_open",
    "waitid",
    "O_PATH",
):
    delattr(os, name)
