"""Check file names, and rename and remove files, in ways that work on every operating system."""

import errno
import os
import re
import shutil
import stat
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from arena.common.errors import ArenaError, HostError, InputError
from arena.common.system import by_system

HAS_SYMLINKS = by_system(unix=True, windows=False)
"""Windows lets only an administrator or a developer make a symbolic link."""
MAX_PATH_LENGTH = by_system(unix=1023 if sys.platform == "darwin" else 4095, windows=259)
"""Windows accepts longer paths only after a setting is changed."""

_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE | re.DOTALL)
_FORBIDDEN_CHARACTER = re.compile(r'[<>:"\\|?*\x00-\x1f]')
_ADVICE_IF_DENIED = by_system(
    unix="Choose another place.", windows="Close any program that has it open, or choose another place."
)
_RENAME_RETRY_SECONDS = by_system(unix=0.0, windows=3.0)


def is_windows_device_name(name: str) -> bool:
    """Return whether Windows reserves this file name for a device. A suffix makes no difference."""
    return _DEVICE_NAME.fullmatch(name) is not None


def windows_name_problem(name: str) -> str | None:
    """Return the reason why Windows refuses this file name, or None if it accepts the name."""
    if is_windows_device_name(name):
        return f"Windows keeps the name {name.partition('.')[0]} for a device"
    if forbidden := _FORBIDDEN_CHARACTER.search(name):
        return f"Windows allows no {forbidden[0]!r} in a name"
    if name.endswith((".", " ")) and name not in (".", ".."):
        return "Windows allows no name to end in a dot or a space"
    return None


def path_problem(path: str | os.PathLike[str]) -> str | None:
    """Return the reason why this system refuses the path, or None if it accepts the path.

    A string must be a relative path, with `/` between its names.
    """
    if sys.platform != "win32":
        return None
    if isinstance(path, str):
        names = path.split("/")
    else:
        names = list(Path(path).parts)
        if Path(path).anchor:
            del names[0]
    for name in names:
        if problem := windows_name_problem(name):
            return problem
    return None


def relative_if_possible(path: Path) -> Path:
    """Return the path relative to the current folder, or unchanged if it is on another drive."""
    try:
        return Path(os.path.relpath(path))
    except ValueError:
        return path


def rename(source: Path, target: Path) -> None:
    """Rename a file or a folder, and replace any file at the target.

    On Windows it retries for a few seconds, because a virus scanner holds each new file open for a moment.
    """
    deadline = time.monotonic() + _RENAME_RETRY_SECONDS
    while True:
        try:
            return os.replace(source, target)
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
        time.sleep(0.05)


def remove_tree(folder: str | Path) -> None:
    """Remove a folder, even if it is very deep or its owner has made it unreadable."""
    with suppress(OSError):
        return os.rmdir(folder)  # A sandbox's scratch folder is usually empty, and then this is much quicker.
    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):
        if not os.path.islink(folder):
            _remove_by_force(folder)


def _remove_by_force(folder: str | Path) -> None:
    if sys.platform == "win32":
        for parent, _, names in os.walk(folder):
            for name in names:
                with suppress(OSError):
                    os.chmod(os.path.join(parent, name), stat.S_IWRITE)
        shutil.rmtree(folder, ignore_errors=True)
    else:
        subprocess.run(["chmod", "-R", "u+rwX", folder], capture_output=True, check=False)
        subprocess.run(["rm", "-rf", folder], capture_output=True, check=False)


def size_on_disk(status: os.stat_result) -> int:
    if sys.platform == "win32":
        return status.st_size
    else:
        return status.st_blocks * 512


def flush_to_disk(folder: Path) -> None:
    if sys.platform == "win32":
        for path in filter(Path.is_file, folder.rglob("*")):
            with path.open("r+b") as file:
                os.fsync(file.fileno())
    else:
        os.sync()


def require_valid_path(path: Path) -> None:
    """Raise InputError if this system refuses the path.

    Call this before creating the path, because Windows would treat some names as other names, or as a device.
    """
    if problem := path_problem(path):
        raise InputError(f"Cannot write {path}: {problem}. Choose another name.")


def write_error(path: Path, error: OSError) -> ArenaError:
    """Return the error for a failed write: a HostError if the disk is full or failing, and otherwise an InputError."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EFBIG):
        return HostError(f"Cannot write {path}: {error.strerror}. Free some space and run the command again.")
    advice = _ADVICE_IF_DENIED if error.errno == errno.EACCES else "Choose another place."
    return InputError(f"Cannot write {path}: {error.strerror}. {advice}")


def walk_paths(folder: str | Path) -> list[str]:
    """Return the folder itself and every path below it.

    This avoids `os.walk`, which is recursive in Python 3.11. A build without a sandbox may nest folders to any depth.
    """
    paths = [str(folder)]
    pending = [str(folder)]
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as listing:
            for entry in listing:
                paths.append(entry.path)
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
    return paths
