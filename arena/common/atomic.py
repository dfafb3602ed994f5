"""Writes a file or a folder whole or not at all: first as a draft, which is then renamed."""

import errno
import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from arena.common.errors import InputError
from arena.common.system.files import cannot_write, remove_tree, rename
from arena.common.system.locks import Lock, locking_folder

MARK = ".arena"
"""The file that shows that arena wrote a folder, and may replace it."""

_NEW, _OLD = "new", "old"
_LOCK = ".arena-lock"


@contextmanager
def draft_in(folder: Path, private: bool = True) -> Iterator[Path]:
    """Yield a new empty file, which is removed unless it has been renamed."""
    draft = folder / f"tmp{secrets.token_hex(4)}.draft"
    draft.touch(0o600 if private else 0o666, exist_ok=False)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, data: bytes, private: bool = True, flush: bool = False) -> None:
    """Replace a file, or a link at its path. With `flush`, the data is on the disk before the file appears."""
    with draft_in(path.parent, private) as draft:
        with draft.open("wb") as file:
            file.write(data)
            if flush:
                file.flush()
                os.fsync(file.fileno())
        rename(draft, path)


@contextmanager
def creating_folder(folder: Path, draft_name: str, private: bool = False) -> Iterator[Path]:
    """Yield an empty draft beside a folder that does not exist yet, and then rename the draft to it.

    No other process may use the same draft name meanwhile. A draft that a killed process has left is removed first.
    """
    draft = folder.with_name(draft_name)
    remove_tree(draft)
    try:
        draft.mkdir(0o700 if private else 0o777, parents=True)
        yield draft
        rename(draft, folder)
    finally:
        remove_tree(draft)


@contextmanager
def replacing_folder(folder: Path, command: str, private: bool = False) -> Iterator[Path]:
    """Yield an empty draft, which then takes the place of a folder that `arena COMMAND` wrote earlier.

    The draft is `new` in a hidden scratch folder, such as `.report-k3x_9a0q`. That also holds the replaced folder as
    `old`, and a file that its writer keeps locked. The next call clears what a killed command has left.
    """
    try:
        with _taking_turns(folder):
            _clear_leftovers(folder)
            _refuse_unless_ours(folder, command)
        with _scratch_beside(folder) as scratch:
            draft = scratch / _NEW
            draft.mkdir(mode=0o700 if private else 0o777)
            (draft / MARK).write_text(f"`arena {command}` replaces this whole folder.\n")
            yield draft
            with _taking_turns(folder):
                _refuse_unless_ours(folder, command)
                if folder.exists():
                    rename(folder, scratch / _OLD)
                rename(draft, folder)
    except OSError as error:
        raise cannot_write(folder, error) from None


def _refuse_unless_ours(folder: Path, command: str) -> None:
    if folder.is_symlink() or folder.is_file() or _holds_other_files(folder):
        raise InputError(f"{folder} was not written by `arena {command}`, which would replace it. Move it elsewhere.")


def _holds_other_files(folder: Path) -> bool:
    return folder.exists() and not (folder / MARK).exists() and any(folder.iterdir())


@contextmanager
def _taking_turns(folder: Path) -> Iterator[None]:
    """Keep other writers from seeing a scratch folder before it is locked, or `folder` between two renames."""
    with ExitStack() as stack:
        with _where_there_are_locks():
            stack.enter_context(locking_folder(folder.parent))
        yield


@contextmanager
def _scratch_beside(folder: Path) -> Iterator[Path]:
    with ExitStack() as stack:
        with _taking_turns(folder):
            scratch = Path(mkdtemp(prefix=f".{folder.name}-", dir=folder.parent))
            stack.callback(_clear, scratch, folder)
            lock = stack.enter_context(closing(Lock(scratch / _LOCK)))
            with _where_there_are_locks():
                lock.take()
        yield scratch


def _clear_leftovers(folder: Path) -> None:
    """Use it within `_taking_turns`."""
    for path in sorted(folder.parent.iterdir()):
        if re.fullmatch(rf"\.{re.escape(folder.name)}-[a-z0-9_]{{8}}", path.name):
            # It may be another account's, or its own writer may be removing it.
            with suppress(PermissionError, FileNotFoundError):
                if _is_scratch(path) and not _is_in_use(path):
                    _clear(path, folder)


def _clear(scratch: Path, folder: Path) -> None:
    stopped_between_renames = (scratch / _OLD).exists() and (scratch / _NEW).exists()
    if stopped_between_renames and not os.path.lexists(folder):
        rename(scratch / _OLD, folder)
    # One at a time, so that a second kill leaves neither half an `old` beside a `new`, nor a folder without its lock.
    for part in (scratch / _NEW, scratch / _OLD, scratch):
        shutil.rmtree(part, ignore_errors=True)


def _is_scratch(path: Path) -> bool:
    """Judged by what it holds, because a person's own folder can have such a name."""
    if path.is_symlink() or not path.is_dir():
        return False
    drafts = [entry for entry in path.iterdir() if entry.name != _LOCK]
    if any(draft.name not in (_NEW, _OLD) or draft.is_symlink() or not draft.is_dir() for draft in drafts):
        return False
    if (path / _LOCK).exists():
        return True
    # A kill can leave it empty, before its lock is made or after that is removed. Only its mode tells it then.
    return not drafts and stat.S_IMODE(path.stat().st_mode) & 0o777 == 0o700


def _is_in_use(scratch: Path) -> bool:
    try:
        with closing(Lock(scratch / _LOCK, must_exist=True)) as lock, _where_there_are_locks():
            lock.take(wait=False)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        return False
    return False


@contextmanager
def _where_there_are_locks() -> Iterator[None]:
    """A file system without locks can still be written to, but only by one command at a time."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS, errno.EBADF):
            raise
