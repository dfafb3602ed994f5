"""The few Linux calls that the standard library does not wrap. Nothing here runs until a sandbox is asked for."""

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
    result: int = getattr(_library(), function)(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result == -1:
        code = ctypes.get_errno()
        raise OSError(code, f"{label or function}: {os.strerror(code)}")
    return result


def syscall(name: str, *arguments: Argument) -> int:
    return call("syscall", NUMBERS[name], *arguments, label=name)


def prctl(option: int, *arguments: Argument) -> int:
    return call("prctl", option, *arguments, *[0] * (4 - len(arguments)))


def fork(flags: int = 0) -> int:
    """For a child that only makes system calls and execs: `os.fork` spends a millisecond on mending Python in it."""
    return syscall("clone", flags | signal.SIGCHLD, 0, 0, 0, 0)


def block_signals(mask: bytes) -> None:
    call("sigprocmask", signal.SIG_SETMASK, mask, None)
