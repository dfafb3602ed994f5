"""Make this host look like a Mac to arena and its tests, when this folder is on PYTHONPATH.

What a Mac lacks is removed, and psutil answers as it does there. Libraries still see Linux, or they would load code
that is not installed. Bots are not affected.
"""

import os
import sys

TICKS_PER_SECOND = 24_000_000  # This is the rate of Apple silicon.


def is_ours(frame):
    return frame.f_globals.get("__name__", "").partition(".")[0] in ("arena", "tests")


def missing_from_sys(name):
    if name != "platform":
        raise AttributeError(name)
    return "darwin" if is_ours(sys._getframe(1)) else "linux"


def hide_proc(event, arguments):
    if event in ("open", "os.listdir", "os.scandir") and str(arguments[0]).startswith(("/proc", "/sys/")):
        frame = sys._getframe(1)
        while frame.f_globals.get("__name__", "").startswith("pathlib"):
            frame = frame.f_back
        if is_ours(frame):
            raise FileNotFoundError(2, "No such file or directory", arguments[0])


def is_running(pid, thread):
    with open(f"/proc/{pid}/task/{thread}/stat", "rb") as file:
        return file.read().rpartition(b") ")[2].startswith(b"R")


def proc_pidinfo(pid, flavor, argument, answer, size):
    """Answer PROC_PIDTASKINFO: six 64-bit fields, then twelve of 32 bits. The eleventh is `pti_numrunning`."""
    import struct
    import time

    assert (flavor, size) == (4, struct.calcsize("6Q12i"))
    try:
        running = sum(is_running(pid, thread) for thread in os.listdir(f"/proc/{pid}/task"))
        ticks = int(time.clock_gettime(~pid << 3 | 2) * TICKS_PER_SECOND)
    except OSError:
        return 0
    struct.pack_into("6Q12i", answer, 0, 1, 1, ticks - ticks // 4, ticks // 4, *[1] * 12, running, 1)
    return size


def sysctlbyname(name, answer, size, *_):
    assert (name, size.contents.value) == (b"hw.tbfrequency", 8)
    answer.contents.value = TICKS_PER_SECOND
    return 0


def patch_psutil(psutil):
    """On a Mac, psutil reports a sleeping process as running. Under Rosetta, it takes ticks for nanoseconds."""
    import ctypes
    import functools
    import time

    status, cpu_times = psutil.Process.status, psutil.Process.cpu_times

    @functools.wraps(cpu_times)  # `Process.oneshot` calls attributes of it.
    def times_under_rosetta(process):
        times = cpu_times(process)._replace(system=0.0, children_user=0.0, children_system=0.0)
        try:
            return times._replace(user=time.clock_gettime(~process.pid << 3 | 2) * TICKS_PER_SECOND / 1e9)
        except OSError:
            raise psutil.NoSuchProcess(process.pid) from None

    psutil.Process.status = lambda process: (
        real_status if (real_status := status(process)) in ("zombie", "stopped") else "running"
    )
    psutil.Process.cpu_times = times_under_rosetta
    ctypes.CDLL.proc_pidinfo = staticmethod(proc_pidinfo)
    ctypes.CDLL.sysctlbyname = staticmethod(sysctlbyname)


class PatchPsutilOnImport:
    """This import hook delays the patch, so that a process which measures no bot does not import psutil."""

    def find_spec(self, name, *_):
        if name == "arena.sandbox.mac_usage":
            patch_psutil(__import__("psutil"))


if "PYTHON_CPU_COUNT" not in os.environ:
    import fcntl
    import resource

    del sys.platform
    sys.__getattr__ = missing_from_sys
    sys.addaudithook(hide_proc)
    sys.meta_path.insert(0, PatchPsutilOnImport())
    del fcntl.F_SETSIG
    for name in ("SIGPENDING", "MSGQUEUE", "NICE", "RTPRIO", "RTTIME"):
        delattr(resource, f"RLIMIT_{name}")
    for name in ("sched_getaffinity", "sched_setaffinity", "sched_setscheduler", "sched_getscheduler", "SCHED_BATCH"):
        delattr(os, name)
    for name in ("pidfd_open", "waitid", "O_PATH"):
        vars(os).pop(name, None)
