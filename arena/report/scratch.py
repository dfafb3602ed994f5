"""The hidden folders in which reports are drafted, and clearing those that a killed command left.

A folder such as `.report-k3x_9a0q` holds the draft in `new`, the folder that it replaces in `old`, and a file that its
writer keeps locked. Release 1.0 made them alike, but without that file.
"""

import errno
import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from arena.common.system.files import rename
from arena.common.system.locks import Lock, locking_folder

MARK, NEW, OLD = ".arena", "new", "old"

_LOCK = ".arena-lock"
_GENERATED = re.compile(r"assets|bots|games|index\.html|seats-\d+\.html|aliases\.csv|[^.]+\.txt")


@contextmanager
def taking_turns(folder: Path) -> Iterator[None]:
    """Keeps other reports from seeing a scratch folder before it is locked, or `folder` between two renames."""
    with ExitStack() as stack:
        with _where_there_are_locks():
            stack.enter_context(locking_folder(folder.parent))
        yield


@contextmanager
def scratch_beside(folder: Path) -> Iterator[Path]:
    with ExitStack() as stack:
        with taking_turns(folder):
            scratch = Path(mkdtemp(prefix=f".{folder.name}-", dir=folder.parent))
            stack.callback(_clear, scratch, folder)
            lock = stack.enter_context(closing(Lock(scratch / _LOCK)))
            with _where_there_are_locks():
                lock.take()
        yield scratch


def clear_leftovers(folder: Path) -> None:
    """Use it within `taking_turns`."""
    for path in sorted(folder.parent.iterdir()):
        if re.fullmatch(rf"\.{re.escape(folder.name)}-[a-z0-9_]{{8}}", path.name):
            # It may be another account's, or its own writer may be removing it.
            with suppress(PermissionError, FileNotFoundError):
                if _is_scratch(path) and not _is_in_use(path):
                    _clear(path, folder)


def _clear(scratch: Path, folder: Path) -> None:
    stopped_between_renames = (scratch / OLD).exists() and (scratch / NEW).exists()
    if stopped_between_renames and not os.path.lexists(folder):
        rename(scratch / OLD, folder)
    # One at a time, so that a second kill leaves neither half an `old` beside a `new`, nor a folder without its lock.
    for part in (scratch / NEW, scratch / OLD, scratch):
        shutil.rmtree(part, ignore_errors=True)


def _is_scratch(path: Path) -> bool:
    """Judged by what it holds, because a person's own folder can have such a name."""
    if path.is_symlink() or not path.is_dir():
        return False
    drafts = [entry for entry in path.iterdir() if entry.name != _LOCK]
    if any(draft.name not in (NEW, OLD) or draft.is_symlink() or not draft.is_dir() for draft in drafts):
        return False
    if (path / _LOCK).exists():
        return True
    # A kill can come before a draft is marked, or after its mark was removed with the rest.
    unmarked = [draft for draft in drafts if not (draft / MARK).exists()]
    if not all(_GENERATED.fullmatch(entry.name) for draft in unmarked for entry in draft.iterdir()):
        return False
    made_by_mkdtemp = stat.S_IMODE(path.stat().st_mode) & 0o777 == 0o700
    return made_by_mkdtemp or len(unmarked) < len(drafts)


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
    """A file system without locks still gets its report, but only one at a time."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS, errno.EBADF):
            raise
