"""Private scratch folders, and folders that untrusted code has written in."""

import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

_PREFIX = "arena-scratch-"
_MOST_ENTRIES = 20_000
_DEEPEST = 100
_BLOCK = 512


def make_scratch() -> str:
    return os.path.realpath(tempfile.mkdtemp(prefix=f"{_PREFIX}{os.getpid()}-"))


def sweep_scratch() -> None:
    """Remove this user's scratch folders that a killed process left behind."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        owner = folder.name.removeprefix(_PREFIX).partition("-")[0]
        try:
            if owner.isdecimal() and folder.lstat().st_uid == os.getuid():
                os.kill(int(owner), 0)
        except ProcessLookupError:
            remove_tree(folder)
        except OSError:
            continue


def remove_tree(folder: str | Path) -> None:
    """Remove a folder however deep or unreadable its owner has made it."""
    with suppress(OSError):
        return os.rmdir(folder)  # A sandbox's scratch is mostly empty, and this is much quicker.
    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):
        if not os.path.islink(folder):
            subprocess.run(["chmod", "-R", "u+rwX", folder], capture_output=True, check=False)
            subprocess.run(["rm", "-rf", folder], capture_output=True, check=False)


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
                    size += entry.stat(follow_symlinks=False).st_blocks * _BLOCK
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
    return sum({file.st_ino: file.st_blocks * _BLOCK for file in held if file.st_nlink == 0}.values())
