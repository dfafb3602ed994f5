"""Chooses the backend for this system. Every bot and build is started through `start`."""

import platform
import sys
from functools import cache

from arena.sandbox.command import Command
from arena.sandbox.support import BY_WSL, Support
from arena.sandbox.transport import Transport

if sys.platform == "win32":
    from arena.sandbox.windows.transport import JobPipes as _Backend
else:
    from arena.sandbox.pipes import Pipes as _Backend


def start(command: Command) -> Transport:
    """Raises CannotExecute."""
    return _Backend(command)


@cache
def support() -> Support:
    """This starts processes, so call it where bots are launched."""
    if sys.platform == "linux":
        from arena.sandbox.probing import probe

        return probe()
    if sys.platform == "win32":
        return Support(None, "the sandbox needs Linux, and this is Windows", way_to_a_sandbox=BY_WSL)
    system = "macOS" if sys.platform == "darwin" else platform.system()
    return Support(None, f"the sandbox needs Linux, and this is {system}")
