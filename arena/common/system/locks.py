"""Lock files between processes, through portalocker. The system releases a lock when its holder dies."""

import errno
import hashlib
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from portalocker.portalocker import BaseLocker

_SECONDS_BETWEEN_TRIES = 0.01


class Lock:
    """A lock belongs to one file, which it keeps open.

    Unless `must_exist` is set, the file is created, or its modification time is updated. The constructor raises OSError
    if the file cannot be opened.
    """

    def __init__(self, path: Path, must_exist: bool = False) -> None:
        self.path = path
        self._file = path.open("r+b" if must_exist else "w+b")
        self._is_held = False

    def acquire(self, shared: bool = False, wait: bool = True) -> None:
        """Acquire the lock, after releasing any that this object holds.

        Without `wait`, raise BlockingIOError if the lock is in use.
        """
        self._release()
        _lock(self._file, shared, wait)
        self._is_held = True

    def file_still_exists(self) -> bool:
        """Return False if the last holder removed the file after it was opened here."""
        try:
            return os.path.samestat(os.fstat(self._file.fileno()), self.path.stat())
        except FileNotFoundError:
            return False

    def remove(self) -> None:
        """Remove the file, and close the lock."""
        if sys.platform == "win32":
            self.close()
            with suppress(PermissionError):  # Windows keeps a file that another process has opened meanwhile.
                self.path.unlink(missing_ok=True)
        else:
            self.path.unlink(missing_ok=True)
            self.close()

    def close(self) -> None:
        self._release()  # On Windows, closing alone may release it only later.
        self._file.close()

    def _release(self) -> None:
        if self._is_held:
            import portalocker

            self._is_held = False
            with suppress(portalocker.LockException):  # Closing the file releases it too.
                _locker().unlock(self._file)


@contextmanager
def locking(path: Path, shared: bool = False) -> Iterator[None]:
    with closing(Lock(path)) as lock:
        lock.acquire(shared)
        yield


@contextmanager
def locking_folder(folder: Path) -> Iterator[None]:
    """Lock a folder, and leave no file in it."""
    if sys.platform == "win32":  # Windows cannot lock a folder, so a temporary file is locked instead.
        name = hashlib.sha256(os.fsencode(os.path.normcase(folder.resolve(strict=True)))).hexdigest()[:16]
        with locking(Path(tempfile.gettempdir(), f"arena-{name}.lock")):
            yield
    else:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _lock(descriptor, shared=False, wait=True)
            yield
        finally:
            os.close(descriptor)


def _lock(file: IO[bytes] | int, shared: bool, wait: bool) -> None:
    import portalocker  # The library is slow to load, and commands that only read take no lock.

    flags = (portalocker.LOCK_SH if shared else portalocker.LOCK_EX) | portalocker.LOCK_NB
    # The wait is a loop because, on Windows, Ctrl-C cannot end the library's own wait.
    while True:
        try:
            return _locker().lock(file, flags)
        except portalocker.AlreadyLocked:
            if not wait:
                raise BlockingIOError(errno.EAGAIN, "Another process holds the lock") from None
        except portalocker.LockException as error:
            cause = error.__cause__
            raise (cause if isinstance(cause, OSError) else OSError(errno.ENOLCK, error.strerror)) from None
        time.sleep(_SECONDS_BETWEEN_TRIES)


def _locker() -> "BaseLocker":
    from portalocker import portalocker

    if sys.platform == "win32":  # The default uses another mechanism for exclusive locks, which fails under Wine.
        return portalocker.Win32Locker()
    else:
        return portalocker.PosixLocker()
