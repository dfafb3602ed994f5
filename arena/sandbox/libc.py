"""Make the few Linux calls that the standard library does not wrap.

The C library is not loaded until the first call.
"""

import ctypes
import os
import signal
from functools import cache

from arena.sandbox.syscalls import NUMBERS

Argument = int | bytes | None

NO_SIGNALS, ALL_SIGNALS = bytes(128), b"\xff" * 128


@cache
def _library() -> ctypes.PyDLL:
    # PyDLL keeps the interpreter lock during a call, which a bare `clone` relies on.
    return ctypes.PyDLL(None, use_errno=True)


def call(function: str, *arguments: Argument, label: str = "") -> int:
    """Call a function of the C library. Raise OSError if it returns -1, with `label` or its name in the message."""
    c_function = getattr(_library(), function)
    c_arguments = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    result: int = c_function(*c_arguments)
    if result == -1:
        code = ctypes.get_errno()
        raise OSError(code, f"{label or function}: {os.strerror(code)}")
    return result


def syscall(name: str, *arguments: Argument) -> int:
    return call("syscall", NUMBERS[name], *arguments, label=name)


def prctl(option: int, *arguments: Argument) -> int:
    padding = [0] * (4 - len(arguments))
    return call("prctl", option, *arguments, *padding)


def fork(flags: int = 0) -> int:
    """Fork with a bare `clone`, for a child that only makes system calls and then execs.

    `os.fork` would spend a millisecond on resetting the interpreter's state in the child.
    """
    return syscall("clone", flags | signal.SIGCHLD, 0, 0, 0, 0)


def block_signals(mask: bytes) -> None:
    call("sigprocmask", signal.SIG_SETMASK, mask, None)
