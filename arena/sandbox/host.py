"""Choose the backend for this operating system. Every bot and build is started through `start`."""

import platform
import sys
from functools import cache

from arena.sandbox.command import Command
from arena.sandbox.support import WSL_ADVICE, SandboxSupport
from arena.sandbox.transport import Transport

if sys.platform == "win32":
    from arena.sandbox.windows.transport import WindowsTransport as _Backend
else:
    from arena.sandbox.unix_transport import UnixTransport as _Backend


def start(command: Command) -> Transport:
    """Start a command and return its transport. Raise CannotExecuteError if its program cannot be run."""
    return _Backend(command)


@cache
def sandbox_support() -> SandboxSupport:
    """Find out which sandbox this host supports.

    This starts processes, so call it in the process that launches bots.
    """
    if sys.platform == "linux":
        from arena.sandbox.probe import probe

        return probe()
    if sys.platform == "win32":
        return SandboxSupport(None, "the sandbox needs Linux, and this is Windows", setup_advice=WSL_ADVICE)
    system = "macOS" if sys.platform == "darwin" else platform.system()
    return SandboxSupport(None, f"the sandbox needs Linux, and this is {system}")
