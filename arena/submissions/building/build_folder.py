"""Fills a build's folder in the cache, and tells a full disk from a failed build."""

import errno
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from arena.common.errors import HostError
from arena.common.limits import MB
from arena.common.system.files import remove_tree
from arena.common.system.locks import locking
from arena.league.bots.cache import NEARLY_FULL, too_large_for
from arena.league.bots.spec import Unusable
from arena.league.bots.tree import Tree
from arena.league.bots.tree_writer import write_tree
from arena.sandbox.command import Command
from arena.sandbox.scratch import size_of
from arena.submissions.building import seal
from arena.submissions.building.build_command import BUILD_ALLOWANCE, BuildFailed, compile_in_place

_BAD_NAMES = (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.EILSEQ)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


class _OutOfRoom(Exception):
    pass


def fill(command: Command, files: Callable[[], Tree], usable: Callable[[Path], bool]) -> None:
    """Unpack the files and run the command on them, unless its folder is `usable` as it is. Raises Unusable."""
    folder = Path(command.folder)
    try:
        with locking(folder.with_suffix(".lock")):
            if not usable(folder):
                _fill_with_room(command, files())
    except OSError as error:
        raise HostError(f"Cannot build in {folder.parent}: {error.strerror}. Free some space and run again.") from None


def _fill_with_room(command: Command, tree: Tree) -> None:
    """Another bot's build may be what fills the disk, so one that runs out of room gets a second try, alone."""
    room = Path(command.folder).with_name("room.lock")
    with locking(room, shared=True), suppress(_OutOfRoom):
        return _attempt(command, tree, alone=False)
    with locking(room):
        with suppress(_OutOfRoom):
            return _attempt(command, tree, alone=True)
        if (free := _free(command)) < NEARLY_FULL:
            raise HostError(f"The disk that holds {_tightest_disk(command)} is full. Free some space.")
        raise too_large_for("Its build", free)


def _attempt(command: Command, tree: Tree, alone: bool) -> None:
    folder = Path(command.folder)
    _discard(folder)
    if folder.exists():
        raise HostError(f"Another program is using {folder}, where a bot must be built again. Close it.")
    try:
        folder.mkdir()
        write_tree(tree, folder)
        printed = compile_in_place(command) if command.argv else ""
        # A script may pass over a write that failed, and a large build must leave room for the others.
        cramped = _free(command) < NEARLY_FULL and (not alone or size_of(command.folder, NEARLY_FULL) >= NEARLY_FULL)
        if cramped or _tells_of_no_room(printed, command):
            raise _OutOfRoom
        seal.seal(folder)
    except _OutOfRoom:
        _discard(folder)
        raise
    except Unusable as problem:
        was_full = _free(command) < NEARLY_FULL
        _discard(folder)
        if was_full or (isinstance(problem, BuildFailed) and _tells_of_no_room(problem.output, command)):
            raise _OutOfRoom from None
        raise
    except OSError as error:
        _discard(folder)
        if error.errno in _BAD_NAMES:
            raise Unusable(f"Its files cannot be unpacked: {error.strerror}. Use short, distinct names.") from None
        if error.errno in _NO_ROOM:
            raise _OutOfRoom from None
        raise


def _discard(folder: Path) -> None:
    seal.unseal(folder)
    remove_tree(folder)


def _tells_of_no_room(printed: str, command: Command) -> bool:
    """A compiler removes what it could not finish, which frees the disk again. A quota never shows in its figures."""
    if "quota exceeded" in printed.lower():
        return True
    return "no space left" in printed.lower() and _free(command) < 2 * BUILD_ALLOWANCE.scratch_mb * MB


def _tightest_disk(command: Command) -> str:
    disks = [str(Path(command.folder).parent)]
    if not (command.isolation and command.isolation.namespaces):
        disks.append(tempfile.gettempdir())
    return min(disks, key=lambda disk: shutil.disk_usage(disk).free)


def _free(command: Command) -> int:
    return shutil.disk_usage(_tightest_disk(command)).free
