"""Finds out which protections this host offers, by trying them."""

import ctypes
import os
import sys
from dataclasses import dataclass
from functools import cache

from arena.errors import HostError
from arena.limits import Limits
from arena.sandbox import landlock, rlimits, syscalls
from arena.sandbox.child import Child
from arena.sandbox.command import Allowance, CannotExecute, Command, Isolation

CONTAINER_RECIPE = """\
To run untrusted bots here, use a Linux container or VM (Linux 5.13 or later). In the league's folder:
  docker run --rm -it -v "$PWD":/league -v /path/to/arena:/arena -w /league python:3.12 \\
    sh -c 'pip install /arena && arena doctor && arena run league.yaml'
docs/reference/sandbox.md has this recipe and one for a VM."""


@dataclass(frozen=True)
class Support:
    isolation: Isolation | None
    obstacle: str = ""
    """Why there is no sandbox, or why it has no namespaces."""
    shortfalls: tuple[str, ...] = ()
    """Each stated limit that a bot does not get here, with the fix."""


@cache
def support() -> Support:
    """This starts processes, so call it where bots are launched."""
    if sys.platform != "linux":
        return Support(None, f"the sandbox needs Linux, and this is {os.uname().sysname}")
    if not syscalls.NUMBERS or ctypes.sizeof(ctypes.c_void_p) != 8:
        return Support(None, f"the sandbox needs 64-bit Python on x86_64 or aarch64, and this is {os.uname().machine}")
    abi = landlock.abi()
    if not abi:
        return Support(None, "this kernel has no Landlock (it needs Linux 5.13 or later, with landlock in `lsm=`)")
    obstacle = _try(Isolation(abi, namespaces=True))
    if obstacle and (worse := _try(Isolation(abi, namespaces=False))):
        return Support(None, worse)
    shortfalls = tuple(map(str, rlimits.shortfalls(Allowance(Limits.memory_mb))))
    return Support(Isolation(abi, namespaces=not obstacle), obstacle, shortfalls)


def _try(isolation: Isolation) -> str:
    # Exec is the last step, so failing there shows that every protection was set up.
    nothing = Command(("/dev/null",), "/", {}, Allowance(memory_mb=1024), isolation)
    try:
        Child(nothing).close()
    except CannotExecute:
        pass
    except HostError as error:
        return str(error.__cause__)
    return ""
