"""The results folder: one run at a time, and nothing thrown away."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from arena.common.errors import InputError
from arena.common.system.files import cannot_write, rename, require_possible
from arena.common.system.locks import Lock

RESULTS_FILE = "results.sqlite"
REPORT, FEEDBACK, GRADES = "report", "feedback", "grades.csv"
MATCHING, STUDENT_FEEDBACK, SIMILAR = "matching.csv", "student-feedback", "similar.html"
SERVER, SERVER_FILE, FINAL = "server", "server.sqlite", "final"
"""A live competition's own folder, the file in that, and the folder of the league that closes it."""
OUTDATED = "outdated.txt"
"""In that league's folder, while it lacks something that was changed on the server. It says what."""

_LOCK_FILE = "run.lock"
_SECONDS_BETWEEN_TRIES = 0.05
_SIDE_FILES = (f"{RESULTS_FILE}-wal", f"{RESULTS_FILE}-shm", f"{RESULTS_FILE}-journal")
_WRITTEN_FROM_RESULTS = (REPORT, FEEDBACK, GRADES, MATCHING, STUDENT_FEEDBACK, f"{STUDENT_FEEDBACK}.zip", SIMILAR)
_OURS = (*_SIDE_FILES, RESULTS_FILE, *_WRITTEN_FROM_RESULTS)


class Busy(InputError):
    """Another process has the folder's lock."""


def results_folder(path: Path) -> Path:
    """People name the folder, or the file in it."""
    return path.parent if path.name == RESULTS_FILE else path


def is_arenas_own(name: str) -> bool:
    """Of what is in a results folder."""
    return name in _OURS or name.startswith("previous-")


def is_served(folder: Path) -> bool:
    """Whether it is a live competition's, running or not."""
    return (folder / SERVER / SERVER_FILE).exists()


def store_path(folder: Path) -> Path:
    return folder / RESULTS_FILE


@contextmanager
def locked(folder: Path, wait_seconds: float = 0, give_up_if: Callable[[], bool] = lambda: False) -> Iterator[Path]:
    """Lock a results folder, and make it if it is missing. A failure leaves no empty folder behind.

    Raise Busy if another process still has the lock after `wait_seconds`, or as soon as `give_up_if` returns true.
    """
    require_possible(folder)
    new_folders = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    with closing(_wait_for_lock(folder, wait_seconds, give_up_if)) as lock:
        try:
            yield folder
        except BaseException:
            with suppress(OSError):
                if new_folders and os.listdir(folder) == [_LOCK_FILE]:
                    lock.remove()
                    for path in new_folders:
                        path.rmdir()
            raise


def _wait_for_lock(folder: Path, seconds: float, give_up_if: Callable[[], bool]) -> Lock:
    deadline = time.monotonic() + seconds
    while True:
        try:
            return _take_lock(folder)
        except Busy:
            if time.monotonic() >= deadline or give_up_if():
                raise
        time.sleep(_SECONDS_BETWEEN_TRIES)


def _take_lock(folder: Path) -> Lock:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = Lock(folder / _LOCK_FILE)
    except OSError as error:
        raise cannot_write(folder, error) from None
    try:
        lock.take(wait=False)
        taken = lock.is_still_there()  # A failing run may just have removed it.
    except BlockingIOError:
        taken = False
    except OSError as error:
        lock.close()
        raise InputError(
            f"Cannot lock {folder}: {error.strerror}. Results are not safe on a file system without locks, such as "
            "some network drives. Choose a local folder with --out."
        ) from None
    if not taken:
        lock.close()
        raise Busy(f"Another run is using {folder}. Wait for it, or choose another folder with --out.")
    return lock


def set_aside(folder: Path, names: Iterable[str] = _OURS) -> Path:
    """Move the results into a subfolder, where every command can still open them."""
    target = next(path for number in count(1) if not (path := folder / f"previous-{number}").exists())
    try:
        target.mkdir()
        for name in names:
            if (folder / name).exists():
                rename(folder / name, target / name)
    except OSError as error:
        raise cannot_write(target, error) from None
    return target
