"""Reads a submission from the disk: within limits, without the litter, and never through a link that leaves it."""

import errno
import os
import stat
from collections import deque
from collections.abc import Collection
from pathlib import Path

from arena.common.errors import HostError
from arena.common.text import one_line
from arena.league.bots.spec import Unusable
from arena.league.bots.tree import MAX_DEPTH, MAX_FILES, Budget, Tree, is_litter, with_links
from arena.results.store.folder import RESULTS_FILE

MARKS_OF_GENERATED = (RESULTS_FILE, "pyvenv.cfg", "CACHEDIR.TAG")
"""A folder within a bot that holds one of these is left out."""

# What a submission's own names, links and permissions can cause. Any other error is the host's.
_OWN_FAULTS = (errno.EACCES, errno.EPERM, errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ELOOP, errno.ENAMETOOLONG)
_MOST_STEPS = 40 * MAX_FILES
_LONGEST_TARGET = 8192


def is_folder(path: Path) -> bool:
    try:
        return stat.S_ISDIR(path.stat().st_mode)
    except OSError as error:
        _raise_if_host_failed(error, path)
        return False


def read_file(path: Path, budget: Budget) -> bytes:
    try:
        budget.spend(path.stat().st_size)
        if not path.is_file():
            raise Unusable(f"{path.name} is not an ordinary file.")
        return path.read_bytes()
    except OSError as error:
        _raise_if_host_failed(error, path)
        raise Unusable(f"Cannot read {path.name}: {error.strerror}.") from None


def read_folder(folder: Path, budget: Budget, private: Collection[Path]) -> Tree:
    """`private` paths are left out: a bot's folder may well hold the league file, the results or a rival."""
    root = folder.resolve()
    walk = _Walk(root, budget, private)
    try:
        walk.enter(root, "", (root,))
        destinations = walk.settle_links()
    except OSError as error:
        path = Path(error.filename or folder)
        _raise_if_host_failed(error, path)
        raise Unusable(f"Cannot read {path.name}: {error.strerror}.") from None
    return with_links(walk.tree, destinations)


def _raise_if_host_failed(error: OSError, path: Path) -> None:
    if error.errno not in _OWN_FAULTS:
        raise HostError(
            f"This host failed to read {one_line(str(path))}: {error.strerror}. "
            "Check its disk and its limits, and run again."
        ) from None


class _Walk:
    def __init__(self, root: Path, budget: Budget, private: Collection[Path]) -> None:
        self.tree: Tree = {}
        self._budget = budget
        self._root = os.path.join(root, "")
        self._private = tuple(os.path.join(path, "") for path in private if str(path).startswith(self._root))
        self._steps = 0
        self._names: dict[Path, str] = {}  # Of the files and folders that are in the tree.
        self._links: deque[tuple[str, Path, tuple[Path, ...]]] = deque()

    def enter(self, folder: Path, prefix: str, ancestors: tuple[Path, ...]) -> None:
        if len(ancestors) > MAX_DEPTH:
            raise Unusable(f"Its folders are nested more than {MAX_DEPTH} deep.")
        for path in sorted(folder.iterdir(), key=lambda path: path.name):
            self._take_step()
            if is_litter(path.name):
                continue
            target = self._follow(path)
            if target in ancestors or os.path.join(target, "").startswith(self._private):
                continue
            name = prefix + os.fsencode(path.name).decode(errors="replace")
            if not str(target).startswith(self._root):
                self._budget.spend(0)
                self.tree[name] = "/" + os.fsencode(target.as_posix().lstrip("/")).decode(errors="replace")
            elif target == path:
                self._take(name, target, ancestors)
            else:
                self._links.append((name, target, ancestors))

    def settle_links(self) -> dict[str, str]:
        """Where each inside link leads. One whose target was left out, as litter is, becomes a copy of it instead."""
        names, destinations = self._names.copy(), {}
        while self._links:
            name, target, ancestors = self._links.popleft()
            if target in names:
                self._budget.spend(0)
                destinations[name] = names[target]
            else:
                self._take(name, target, ancestors)
        return destinations

    def _take(self, name: str, path: Path, ancestors: tuple[Path, ...]) -> None:
        if path.is_file():
            self._names[path] = name
            self.tree[name] = read_file(path, self._budget)
        elif path.is_dir() and not _is_generated(path):
            self._names[path] = name
            self._budget.spend(0)
            self.enter(path, name + "/", (*ancestors, path))

    def _follow(self, path: Path) -> Path:
        """As `realpath`, which on a long chain of links would overflow the stack or take hours."""
        reached, ahead = str(path.parent), [path.name]
        unfinished: dict[str, int] = {}  # The links being followed, and how many names were ahead of each.
        while ahead:
            while unfinished and next(reversed(unfinished.values())) >= len(ahead):
                unfinished.popitem()
            candidate = os.path.normpath(os.path.join(reached, ahead.pop()))
            if len(candidate) > _LONGEST_TARGET:
                raise Unusable(f"The link {path.name} leads to a path that is too long. Remove it.")
            if candidate in unfinished:  # A loop ends here: the names ahead are unchecked, and one may lead out.
                return Path(candidate)
            if (target := _link_target(candidate)) is None:
                reached = candidate
                continue
            unfinished[candidate] = len(ahead)
            if os.path.isabs(target):
                drive, target = os.path.splitdrive(target.removeprefix("\\\\?\\"))
                reached = drive + os.sep
            names = target.split(os.sep)
            self._take_step(len(names))
            ahead += reversed(names)
        return Path(reached)

    def _take_step(self, steps: int = 1) -> None:
        """What is skipped costs time too, and links can lead to one folder thousands of times."""
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise Unusable("It holds far too many links or stray files. Submit only the bot's own files.")


def _link_target(path: str) -> str | None:
    try:
        return os.readlink(path)
    except ValueError:  # Windows says this of a file that OneDrive keeps.
        return None
    except OSError as error:
        if error.errno != errno.EINVAL:  # Which says only that it is no link.
            _raise_if_host_failed(error, Path(path))
        return None


def _is_generated(folder: Path) -> bool:
    return any((folder / marker).exists() for marker in MARKS_OF_GENERATED)
