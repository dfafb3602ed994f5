"""Write a file or a folder atomically: first as a draft, which is then renamed."""

import errno
import hashlib
import os
import re
import secrets
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

from arena.common.errors import InputError
from arena.common.system.files import remove_tree, rename, write_error
from arena.common.system.locks import Lock, locking_folder

MARKER_FILE = ".arena"
"""A file with this name shows that arena wrote the folder, and holds a hash of what it wrote."""
SCRATCH_LOCK_FILE = ".arena-lock"
"""A file with this name shows that the folder holds a draft, and its writer keeps the file locked."""

_FILE_MANAGER_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")
_NEW = "new"
_OLD = "old"


def unused_backup_path(path: Path) -> Path:
    """Return the first free name for an earlier version of a file or a folder, such as `grades.previous-1.csv`."""
    candidates = (path.with_name(f"{path.stem}.previous-{number}{path.suffix}") for number in count(1))
    return next(candidate for candidate in candidates if not os.path.lexists(candidate))


@contextmanager
def draft_file(folder: Path, private: bool = True) -> Iterator[Path]:
    """Yield a new empty file in the folder, and remove it afterwards unless it has been renamed."""
    draft = folder / f"tmp{secrets.token_hex(4)}.draft"
    draft.touch(0o600 if private else 0o666, exist_ok=False)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes, private: bool = True, flush: bool = False) -> None:
    """Replace the file, or the link, at this path in one step.

    With `flush`, the data is on the disk before the file appears.
    """
    with draft_file(path.parent, private) as draft:
        with draft.open("wb") as file:
            file.write(data)
            if flush:
                file.flush()
                os.fsync(file.fileno())
        rename(draft, path)


@contextmanager
def creating_folder(folder: Path, draft_name: str) -> Iterator[Path]:
    """Yield an empty draft beside a folder that does not exist yet, and then rename the draft to that folder.

    No other process may use the same draft name meanwhile. A draft that a killed process has left is removed first.
    """
    draft = folder.with_name(draft_name)
    remove_tree(draft)
    try:
        draft.mkdir(parents=True)
        yield draft
        rename(draft, folder)
    finally:
        remove_tree(draft)


@contextmanager
def creating_private_folder(folder: Path, command: str) -> Iterator[Path]:
    """Yield an empty draft that only its owner can open, and then rename it to a folder that does not exist yet.

    The draft is in a scratch folder that is named after the command, such as `.backup-k3x_9a0q`. So the next call for
    any folder in the same parent removes what a killed command has left, and several calls may run at once.
    """
    namesake = folder.with_name(command)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with _locking_parent(namesake):
        _remove_leftovers(namesake)
    with _scratch_folder(namesake) as scratch:
        draft = scratch / _NEW
        draft.mkdir(mode=0o700)
        yield draft
        rename(draft, folder)


@contextmanager
def replacing_folder(
    folder: Path, command: str, private: bool = False, add_note: Callable[[str], object] | None = None
) -> Iterator[Path]:
    """Yield an empty draft, which then replaces a folder that `arena COMMAND` wrote earlier.

    The draft is called `new`, and is in a hidden scratch folder such as `.report-k3x_9a0q`. The scratch folder also
    holds the replaced folder as `old`, and a file that the writer keeps locked. The next call removes what a killed
    command has left.

    Pass `add_note` for a folder that people may edit. An edited folder is then kept under a new name, and `add_note`
    is called with a message that says so.
    """
    try:
        with _locking_parent(folder):
            _remove_leftovers(folder)
            _require_written_by_arena(folder, command)
        with _scratch_folder(folder) as scratch:
            draft = scratch / _NEW
            draft.mkdir(mode=0o700 if private else 0o777)
            yield draft
            (draft / MARKER_FILE).write_bytes(_marker_for(draft, command))
            with _locking_parent(folder):
                _require_written_by_arena(folder, command)
                if add_note and _was_changed(folder, command):
                    backup = unused_backup_path(folder)
                    rename(folder, backup)
                    add_note(f"{folder} may hold changes of yours, so the old folder is kept as {backup.name}.")
                elif folder.exists():
                    rename(folder, scratch / _OLD)
                rename(draft, folder)
    except OSError as error:
        raise write_error(folder, error) from None


def _marker_for(folder: Path, command: str) -> bytes:
    """Return the contents of the marker file, with a hash of the folder's other files."""
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*")):
        path = folder / name
        if name != MARKER_FILE and path.name not in _FILE_MANAGER_FILES:
            digest.update(os.fsencode(name) + b"\0")
            if path.is_file() and not path.is_symlink():
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"`arena {command}` wrote this folder.\n{digest.hexdigest()}\n".encode()


def _was_changed(folder: Path, command: str) -> bool:
    marker = folder / MARKER_FILE
    return marker.exists() and marker.read_bytes() != _marker_for(folder, command)


def _require_written_by_arena(folder: Path, command: str) -> None:
    if folder.is_symlink() or folder.is_file() or _holds_other_files(folder):
        raise InputError(f"{folder} was not written by `arena {command}`, which would replace it. Move it elsewhere.")


def _holds_other_files(folder: Path) -> bool:
    return folder.exists() and not (folder / MARKER_FILE).exists() and any(folder.iterdir())


@contextmanager
def _locking_parent(folder: Path) -> Iterator[None]:
    """Lock the parent folder against other writers.

    They must not see a scratch folder before it is locked, or `folder` between its two renames.
    """
    with ExitStack() as stack:
        with _ignoring_unsupported_locks():
            stack.enter_context(locking_folder(folder.parent))
        yield


@contextmanager
def _scratch_folder(folder: Path) -> Iterator[Path]:
    """Yield a new, locked scratch folder beside `folder`, and remove it afterwards."""
    with ExitStack() as stack:
        with _locking_parent(folder):
            scratch = Path(mkdtemp(prefix=f".{folder.name}-", dir=folder.parent))
            stack.callback(_remove_scratch, scratch, folder)
            lock = stack.enter_context(closing(Lock(scratch / SCRATCH_LOCK_FILE)))
            with _ignoring_unsupported_locks():
                lock.acquire()
        yield scratch


def _remove_leftovers(folder: Path) -> None:
    """Remove the scratch folders that killed commands have left. The caller must hold `_locking_parent`."""
    for path in sorted(folder.parent.iterdir()):
        if re.fullmatch(rf"\.{re.escape(folder.name)}-[a-z0-9_]{{8}}", path.name):
            # The folder may belong to another account, or its writer may be removing it.
            with suppress(PermissionError, FileNotFoundError):
                if _is_scratch(path) and not _is_in_use(path):
                    _remove_scratch(path, folder)


def _remove_scratch(scratch: Path, folder: Path) -> None:
    """Remove a scratch folder. If its writer stopped between the two renames, put the old folder back first."""
    stopped_between_renames = (scratch / _OLD).exists() and (scratch / _NEW).exists()
    if stopped_between_renames and not os.path.lexists(folder):
        rename(scratch / _OLD, folder)
    # The order matters if this process is killed too. It must not leave half of `old` beside `new`, or a scratch folder
    # that has contents but no lock file.
    for part in (scratch / _NEW, scratch / _OLD, scratch):
        shutil.rmtree(part, ignore_errors=True)


def _is_scratch(path: Path) -> bool:
    """Return whether this is a scratch folder. Its contents decide, because a user's folder can have such a name."""
    if path.is_symlink() or not path.is_dir():
        return False
    drafts = [entry for entry in path.iterdir() if entry.name != SCRATCH_LOCK_FILE]
    if any(draft.name not in (_NEW, _OLD) or draft.is_symlink() or not draft.is_dir() for draft in drafts):
        return False
    if (path / SCRATCH_LOCK_FILE).exists():
        return True
    # A kill can leave the folder empty, before its lock file is made or after that is removed. Then only its
    # permissions show that it is a scratch folder.
    return not drafts and stat.S_IMODE(path.stat().st_mode) & 0o777 == 0o700


def _is_in_use(scratch: Path) -> bool:
    try:
        with closing(Lock(scratch / SCRATCH_LOCK_FILE, must_exist=True)) as lock, _ignoring_unsupported_locks():
            lock.acquire(wait=False)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        return False
    return False


@contextmanager
def _ignoring_unsupported_locks() -> Iterator[None]:
    """Ignore the errors that say that the file system has no locks.

    Such a file system can still be written to, but only by one command at a time.
    """
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS, errno.EBADF):
            raise
