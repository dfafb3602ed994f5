"""Read a submission from the disk, within size limits.

Stray files such as `.git` are left out, and a link that leads out of the submission is never read through.
"""

import errno
import os
import stat
from collections import deque
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from arena.common.atomic import SCRATCH_LOCK_FILE
from arena.common.errors import HostError
from arena.common.text import one_line
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import MAX_DEPTH, MAX_FILES, FileBudget, Tree, is_junk, with_links
from arena.results.store.folder import RESULTS_FILE

GENERATED_FOLDER_MARKERS = (RESULTS_FILE, SCRATCH_LOCK_FILE, "pyvenv.cfg", "CACHEDIR.TAG")
"""A folder inside a bot is left out if it holds one of these files."""

# A submission's own names, links and permissions can cause these errors. Any other error is the host's.
_SUBMISSION_ERRNOS = (
    errno.EACCES,
    errno.EPERM,
    errno.ENOENT,
    errno.ENOTDIR,
    errno.EISDIR,
    errno.ELOOP,
    errno.ENAMETOOLONG,
)
_MAX_STEPS = 40 * MAX_FILES
_MAX_LINK_TARGET_LENGTH = 8192


def is_folder(path: Path) -> bool:
    try:
        return stat.S_ISDIR(path.stat().st_mode)
    except OSError as error:
        _raise_if_host_failed(error, path)
        return False


def read_file(path: Path, budget: FileBudget) -> bytes:
    try:
        budget.count_file(path.stat().st_size)
        if not path.is_file():
            raise UnusableBotError(f"{path.name} is not an ordinary file.")
        return path.read_bytes()
    except OSError as error:
        _raise_if_host_failed(error, path)
        raise UnusableBotError(f"Cannot read {path.name}: {error.strerror}.") from None


def read_folder(folder: Path, budget: FileBudget, private: Collection[Path]) -> Tree:
    """Read a bot's folder into a tree, without the `private` paths.

    The folder may also hold the league file, the results or another bot.
    """
    root = folder.resolve()
    walker = _FolderWalker(root, budget, private)
    try:
        walker.walk(root, "", (root,))
        destinations = walker.resolve_links()
    except OSError as error:
        path = Path(error.filename or folder)
        _raise_if_host_failed(error, path)
        raise UnusableBotError(f"Cannot read {path.name}: {error.strerror}.") from None
    return with_links(walker.tree, destinations)


def _raise_if_host_failed(error: OSError, path: Path) -> None:
    if error.errno not in _SUBMISSION_ERRNOS:
        raise HostError(
            f"This host failed to read {one_line(str(path))}: {error.strerror}. "
            "Check its disk and its limits, and run again."
        ) from None


class _PendingLink(NamedTuple):
    name: str
    target: Path
    ancestors: tuple[Path, ...]


class _FolderWalker:
    """A folder walker reads the files below one folder into `tree`."""

    def __init__(self, root: Path, budget: FileBudget, private: Collection[Path]) -> None:
        self.tree: Tree = {}
        self._budget = budget
        self._root = os.path.join(root, "")
        self._private = tuple(os.path.join(path, "") for path in private if str(path).startswith(self._root))
        self._steps = 0
        self._names: dict[Path, str] = {}  # This gives the name in the tree of each file and folder that was read.
        self._links: deque[_PendingLink] = deque()

    def walk(self, folder: Path, prefix: str, ancestors: tuple[Path, ...]) -> None:
        if len(ancestors) > MAX_DEPTH:
            raise UnusableBotError(f"Its folders are nested more than {MAX_DEPTH} deep.")
        for path in sorted(folder.iterdir(), key=lambda path: path.name):
            self._count_steps()
            if is_junk(path.name):
                continue
            target = self._real_path(path)
            if target in ancestors or os.path.join(target, "").startswith(self._private):
                continue
            name = prefix + os.fsencode(path.name).decode(errors="replace")
            if not str(target).startswith(self._root):
                self._budget.count_file(0)
                self.tree[name] = "/" + os.fsencode(target.as_posix().lstrip("/")).decode(errors="replace")
            elif target == path:
                self._add_to_tree(name, target, ancestors)
            else:
                self._links.append(_PendingLink(name, target, ancestors))

    def resolve_links(self) -> dict[str, str]:
        """Return the destination of each link that stays inside the folder.

        If a link's target was left out, for example as a stray file, the link becomes a copy of the target instead.
        """
        names = self._names.copy()
        destinations = {}
        while self._links:
            name, target, ancestors = self._links.popleft()
            if target in names:
                self._budget.count_file(0)
                destinations[name] = names[target]
            else:
                self._add_to_tree(name, target, ancestors)
        return destinations

    def _add_to_tree(self, name: str, path: Path, ancestors: tuple[Path, ...]) -> None:
        if path.is_file():
            self._names[path] = name
            self.tree[name] = read_file(path, self._budget)
        elif path.is_dir() and not _is_generated(path):
            self._names[path] = name
            self._budget.count_file(0)
            self.walk(path, name + "/", (*ancestors, path))

    def _real_path(self, path: Path) -> Path:
        """Resolve links as `realpath` does.

        On a long chain of links, `realpath` would overflow the stack or take hours.
        """
        resolved = str(path.parent)
        remaining = [path.name]
        # For each link that is being followed, this counts the names that remained after it.
        open_links: dict[str, int] = {}
        while remaining:
            while open_links and next(reversed(open_links.values())) >= len(remaining):
                open_links.popitem()
            candidate = os.path.normpath(os.path.join(resolved, remaining.pop()))
            if len(candidate) > _MAX_LINK_TARGET_LENGTH:
                raise UnusableBotError(f"The link {path.name} leads to a path that is too long. Remove it.")
            # Stop at a loop. The remaining names are not checked, and one of them may lead out of the folder.
            if candidate in open_links:
                return Path(candidate)
            if (target := _link_target(candidate)) is None:
                resolved = candidate
                continue
            open_links[candidate] = len(remaining)
            if os.path.isabs(target):
                drive, target = os.path.splitdrive(target.removeprefix("\\\\?\\"))
                resolved = drive + os.sep
            names = target.split(os.sep)
            self._count_steps(len(names))
            remaining += reversed(names)
        return Path(resolved)

    def _count_steps(self, steps: int = 1) -> None:
        """Count work against the limit.

        Skipped files cost time too, and links can reach one folder thousands of times.
        """
        self._steps += steps
        if self._steps > _MAX_STEPS:
            raise UnusableBotError("It holds far too many links or stray files. Submit only the bot's own files.")


def _link_target(path: str) -> str | None:
    try:
        return os.readlink(path)
    except ValueError:  # Windows raises this for a file that OneDrive manages.
        return None
    except OSError as error:
        if error.errno != errno.EINVAL:  # EINVAL means only that the path is not a link.
            _raise_if_host_failed(error, Path(path))
        return None


def _is_generated(folder: Path) -> bool:
    return any((folder / marker).exists() for marker in GENERATED_FOLDER_MARKERS)
