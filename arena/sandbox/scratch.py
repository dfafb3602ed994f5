"""Create and remove bots' private scratch folders, and measure folders that untrusted code has written in."""

import os
import sys
import tempfile
from pathlib import Path

from arena.common.system.files import remove_tree, size_on_disk
from arena.sandbox.command import MAX_SCRATCH_FILES

_PREFIX = "arena-scratch-"
_MAX_DEPTH = 100


def make_scratch() -> str:
    return os.path.realpath(tempfile.mkdtemp(prefix=f"{_PREFIX}{os.getpid()}-"))


def remove_abandoned_scratch() -> None:
    """Remove this user's scratch folders that a killed process left behind."""
    if sys.platform != "linux":  # Only the sandbox makes them.
        return
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        owner_pid = folder.name.removeprefix(_PREFIX).partition("-")[0]
        try:
            if owner_pid.isdecimal() and folder.lstat().st_uid == os.getuid():
                os.kill(int(owner_pid), 0)
        except ProcessLookupError:
            remove_tree(folder)
        except OSError:
            continue


def folder_size(folder: str, at_most: int) -> int:
    """Return the bytes that a folder takes on disk, up to `at_most`.

    Return `at_most` if the folder has too many entries, is too deep, or has a part that cannot be read.
    """
    pending_folders = [folder]
    entries = size = 0
    while pending_folders and size < at_most:
        try:
            with os.scandir(pending_folders.pop()) as listing:
                for entry in listing:
                    entries += 1
                    if entries > MAX_SCRATCH_FILES or entry.path.count("/") > _MAX_DEPTH:
                        return at_most
                    size += size_on_disk(entry.stat(follow_symlinks=False))
                    if entry.is_dir(follow_symlinks=False):
                        pending_folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return at_most
    return min(size, at_most)


def deleted_bytes(pid: int) -> int:
    """Return the disk space of the files that a process has deleted and still holds open."""
    try:
        open_files = [os.stat(entry.path) for entry in os.scandir(f"/proc/{pid}/fd")]
    except OSError:
        return 0
    size_by_inode = {file.st_ino: size_on_disk(file) for file in open_files if file.st_nlink == 0}
    return sum(size_by_inode.values())
