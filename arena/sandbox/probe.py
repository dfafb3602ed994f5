"""Find out which protections a Linux host offers, by trying them."""

import ctypes
import os

from arena.common.errors import HostError
from arena.common.limits import Limits
from arena.sandbox import landlock, rlimits, syscalls
from arena.sandbox.child_process import ChildProcess
from arena.sandbox.command import Allowance, CannotExecuteError, Command, Isolation
from arena.sandbox.support import SandboxSupport


def probe() -> SandboxSupport:
    if not os.path.exists("/proc/self/status"):
        raise HostError("This host has no /proc, where arena reads what a bot uses. Mount it.")
    if not syscalls.NUMBERS or ctypes.sizeof(ctypes.c_void_p) != 8:
        return SandboxSupport(
            None, f"the sandbox needs 64-bit Python on x86_64 or aarch64, and this is {os.uname().machine}"
        )
    abi = landlock.abi()
    if not abi:
        return SandboxSupport(
            None, "this kernel has no Landlock (it needs Linux 5.13 or later, with landlock in `lsm=`)"
        )
    obstacle = _find_obstacle(Isolation(abi, namespaces=True))
    if obstacle:
        obstacle_without_namespaces = _find_obstacle(Isolation(abi, namespaces=False))
        if obstacle_without_namespaces:
            return SandboxSupport(None, obstacle_without_namespaces)
    shortfalls = tuple(map(str, rlimits.find_shortfalls(Allowance(Limits.memory_mb))))
    return SandboxSupport(Isolation(abi, namespaces=not obstacle), obstacle, shortfalls)


def _find_obstacle(isolation: Isolation) -> str:
    """Try to set up a sandbox with these features. Return why that failed, or an empty string if it worked."""
    # Exec is the last step, so failing there shows that every protection was set up.
    unrunnable_command = Command(("/dev/null",), "/", {}, Allowance(memory_mb=1024), isolation)
    try:
        ChildProcess(unrunnable_command).close()
    except CannotExecuteError:
        pass
    except HostError as error:
        return str(error.__cause__)
    return ""
