"""Private scratch folders, and folders that untrusted code has written in."""

import os
import sys
import tempfile
from pathlib import Path

from arena.common.system.files import remove_tree, size_on_disk

_PREFIX = "arena-scratch-"
_MOST_ENTRIES = 20_000
_DEEPEST = 100


def make_scratch() -> str:
    return os.path.realpath(tempfile.mkdtemp(prefix=f"{_PREFIX}{os.getpid()}-"))


def sweep_scratch() -> None:
    """Remove this user's scratch folders that a killed process left behind."""
    if sys.platform != "linux":  # Only the sandbox makes them.
        return
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        owner = folder.name.removeprefix(_PREFIX).partition("-")[0]
        try:
            if owner.isdecimal() and folder.lstat().st_uid == os.getuid():
                os.kill(int(owner), 0)
        except ProcessLookupError:
            remove_tree(folder)
        except OSError:
            continue


def size_of(folder: str, at_most: int) -> int:
    """In bytes. One too crowded or too deep to count, or with a hidden part, has the most."""
    waiting, entries, size = [folder], 0, 0
    while waiting and size < at_most:
        try:
            with os.scandir(waiting.pop()) as listing:
                for entry in listing:
                    entries += 1
                    if entries > _MOST_ENTRIES or entry.path.count("/") > _DEEPEST:
                        return at_most
                    size += size_on_disk(entry.stat(follow_symlinks=False))
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return at_most
    return min(size, at_most)


def deleted_bytes(pid: int) -> int:
    """The disk space of files that a process has deleted and still holds open."""
    try:
        held = [os.stat(entry.path) for entry in os.scandir(f"/proc/{pid}/fd")]
    except OSError:
        return 0
    return sum({file.st_ino: size_on_disk(file) for file in held if file.st_nlink == 0}.values())
