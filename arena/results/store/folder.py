"""Name the files of a results folder, lock it for one run at a time, and move old results aside."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from arena.common.errors import InputError
from arena.common.system.files import rename, require_valid_path, write_error
from arena.common.system.locks import Lock

RESULTS_FILE = "results.sqlite"
REPORT_FOLDER = "report"
FEEDBACK_FOLDER = "feedback"
GRADES_FILE = "grades.csv"
MATCHING_FILE = "matching.csv"
QUESTIONS_FILE = "questions.csv"
GIVEN_GRADES_FILE = "given-grades.csv"
STUDENT_FEEDBACK_FOLDER = "student-feedback"
SIMILARITY_FILE = "similar.html"
SERVER_FOLDER = "server"
"""A live competition keeps its own files in this folder."""
SERVER_FILE = "server.sqlite"
FINAL_FOLDER = "final"
"""This folder holds the results of the final, which is the league that closes a live competition."""
OUTDATED_FILE = "outdated.txt"
"""This file is in the final's folder while the final lacks a change that was made on the server. It says which."""

_LOCK_FILE = "run.lock"
_SECONDS_BETWEEN_TRIES = 0.05
_SIDE_FILES = (f"{RESULTS_FILE}-wal", f"{RESULTS_FILE}-shm", f"{RESULTS_FILE}-journal")
_GENERATED_NAMES = (
    REPORT_FOLDER,
    FEEDBACK_FOLDER,
    GRADES_FILE,
    MATCHING_FILE,
    QUESTIONS_FILE,
    GIVEN_GRADES_FILE,
    STUDENT_FEEDBACK_FOLDER,
    f"{STUDENT_FEEDBACK_FOLDER}.zip",
    SIMILARITY_FILE,
)
_ARENA_NAMES = (*_SIDE_FILES, RESULTS_FILE, *_GENERATED_NAMES)


class FolderBusyError(InputError):
    """Another process holds the lock on the folder."""


def results_folder(path: Path) -> Path:
    """Return the results folder, given either the folder or the store's file in it."""
    return path.parent if path.name == RESULTS_FILE else path


def is_written_by_arena(name: str) -> bool:
    """Return whether a file or folder of this name in a results folder is one that arena writes."""
    return name in _ARENA_NAMES or name.startswith("previous-")


def is_competition_folder(folder: Path) -> bool:
    """Return whether the folder belongs to a live competition, even if its server is not running."""
    return (folder / SERVER_FOLDER / SERVER_FILE).exists()


def store_path(folder: Path) -> Path:
    return folder / RESULTS_FILE


@contextmanager
def lock_folder(
    folder: Path, wait_seconds: float = 0, give_up_if: Callable[[], bool] = lambda: False
) -> Iterator[Path]:
    """Lock a results folder, and make it if it is missing. A failure leaves no empty folder behind.

    Raise FolderBusyError if another process still has the lock after `wait_seconds`, or as soon as `give_up_if`
    returns true.
    """
    require_valid_path(folder)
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
        except FolderBusyError:
            if time.monotonic() >= deadline or give_up_if():
                raise
        time.sleep(_SECONDS_BETWEEN_TRIES)


def _take_lock(folder: Path) -> Lock:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = Lock(folder / _LOCK_FILE)
    except OSError as error:
        raise write_error(folder, error) from None
    try:
        lock.acquire(wait=False)
        taken = lock.file_still_exists()  # A failing run may just have removed it.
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
        raise FolderBusyError(f"Another run is using {folder}. Wait for it, or choose another folder with --out.")
    return lock


def move_to_previous_folder(folder: Path, names: Iterable[str] = _ARENA_NAMES) -> Path:
    """Move the results into a subfolder, where every command can still open them."""
    candidates = (folder / f"previous-{number}" for number in count(1))
    target = next(path for path in candidates if not path.exists())
    try:
        target.mkdir()
        for name in names:
            if (folder / name).exists():
                rename(folder / name, target / name)
    except OSError as error:
        raise write_error(target, error) from None
    return target
