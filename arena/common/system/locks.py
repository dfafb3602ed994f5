"""Locks between processes. The system releases one when its holder dies."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

if sys.platform == "win32":
    from arena.common.system.windows.locking import lock, lock_for_folder, unlock
else:
    import fcntl
    from typing import IO

    def lock(file: IO[bytes], shared: bool, wait: bool) -> None:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))


class Lock:
    """On a file, which is made and given today's date unless `must_exist`. Raises OSError."""

    def __init__(self, path: Path, must_exist: bool = False) -> None:
        self.path = path
        self._file = path.open("r+b" if must_exist else "w+b")

    def take(self, shared: bool = False, wait: bool = True) -> None:
        """In place of what it held. Raises BlockingIOError if it may not wait for another holder."""
        lock(self._file, shared, wait)

    def is_still_there(self) -> bool:
        """False if the last holder removed the file after it was opened here."""
        try:
            return os.path.samestat(os.fstat(self._file.fileno()), self.path.stat())
        except FileNotFoundError:
            return False

    def remove(self) -> None:
        """And close it."""
        if sys.platform == "win32":
            self.close()
            with suppress(PermissionError):  # Windows keeps a file that another has opened meanwhile.
                self.path.unlink(missing_ok=True)
        else:
            self.path.unlink(missing_ok=True)
            self.close()

    def close(self) -> None:
        if sys.platform == "win32" and not self._file.closed:
            unlock(self._file)  # Closing alone may release it only later.
        self._file.close()


@contextmanager
def locking(path: Path, shared: bool = False) -> Iterator[None]:
    with closing(Lock(path)) as held:
        held.take(shared)
        yield


@contextmanager
def locking_folder(folder: Path) -> Iterator[None]:
    """It leaves no file there."""
    if sys.platform == "win32":
        with locking(lock_for_folder(folder)):
            yield
    else:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)
