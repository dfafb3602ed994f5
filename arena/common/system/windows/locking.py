"""File locks that behave as `flock` does. Those of `msvcrt` cannot be shared."""

import ctypes
import errno
import hashlib
import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

assert sys.platform == "win32"

import msvcrt

from arena.common.system.windows import api

_AT_ONCE, _EXCLUSIVE = 0x1, 0x2
_LOCK_VIOLATION = 33
_SECONDS_BETWEEN_TRIES = 0.02
_FAR_BEYOND_THE_END = 1 << 30
"""Nobody else can read a locked byte, and the folder may be copied meanwhile."""


class _Overlapped(ctypes.Structure):
    _fields_ = (("internal", ctypes.c_size_t * 2), ("offset", ctypes.c_uint64), ("event", ctypes.c_void_p))


def lock(file: IO[bytes], shared: bool, wait: bool) -> None:
    unlock(file)
    handle, flags = msvcrt.get_osfhandle(file.fileno()), _AT_ONCE | (0 if shared else _EXCLUSIVE)
    while True:  # Ctrl-C could not end a wait inside the call.
        try:
            api.LockFileEx(handle, flags, 0, 1, 0, ctypes.byref(_Overlapped(offset=_FAR_BEYOND_THE_END)))
            return
        except OSError as error:
            if error.winerror != _LOCK_VIOLATION:
                raise
        if not wait:
            raise BlockingIOError(errno.EAGAIN, "Another process holds the lock")
        time.sleep(_SECONDS_BETWEEN_TRIES)


def unlock(file: IO[bytes]) -> None:
    handle = msvcrt.get_osfhandle(file.fileno())
    with suppress(OSError):  # It held none.
        api.UnlockFileEx(handle, 0, 1, 0, ctypes.byref(_Overlapped(offset=_FAR_BEYOND_THE_END)))


def lock_for_folder(folder: Path) -> Path:
    """The file that stands for a folder, which cannot itself be locked."""
    name = os.fsencode(os.path.normcase(folder.resolve(strict=True)))
    return Path(tempfile.gettempdir(), f"arena-{hashlib.sha256(name).hexdigest()[:16]}.lock")
