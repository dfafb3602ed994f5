"""Names, renames and removals that work on each system's disks."""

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

HAS_LINKS = by_system(unix=True, windows=False)
"""Windows lets only an administrator or a developer make one."""
LONGEST_PATH = by_system(unix=1023 if sys.platform == "darwin" else 4095, windows=259)
"""Windows takes longer ones only after a setting is changed."""

_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE | re.DOTALL)
_FORBIDDEN = re.compile(r'[<>:"\\|?*\x00-\x1f]')
_IF_DENIED = by_system(
    unix="Choose another place.", windows="Close any program that has it open, or choose another place."
)
_SECONDS_OF_PATIENCE = by_system(unix=0.0, windows=3.0)


def is_a_device(name: str) -> bool:
    """To Windows, whatever its suffix."""
    return _DEVICE.fullmatch(name) is not None


def windows_objection(name: str) -> str | None:
    """Why no file can have this name there."""
    if is_a_device(name):
        return f"Windows keeps the name {name.partition('.')[0]} for a device"
    if forbidden := _FORBIDDEN.search(name):
        return f"Windows allows no {forbidden[0]!r} in a name"
    if name.endswith((".", " ")) and name not in (".", ".."):
        return "Windows allows no name to end in a dot or a space"
    return None


def objection_to(path: str | os.PathLike[str]) -> str | None:
    """Why this system can have no such path. A string is a relative one, with `/` between its names."""
    if sys.platform != "win32":
        return None
    names = path.split("/") if isinstance(path, str) else Path(path).parts[bool(Path(path).anchor) :]
    return next(filter(None, map(windows_objection, names)), None)


def shortest(path: Path) -> Path:
    """From the current folder, unless it is on another drive."""
    try:
        return Path(os.path.relpath(path))
    except ValueError:
        return path


def rename(source: Path, target: Path) -> None:
    """Over any file that is there. On Windows, a virus scanner holds each new file open for a moment."""
    deadline = time.monotonic() + _SECONDS_OF_PATIENCE
    while True:
        try:
            return os.replace(source, target)
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
        time.sleep(0.05)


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


def require_possible(path: Path) -> None:
    """Before it is made: Windows would take some names for others, or for a device."""
    if objection := objection_to(path):
        raise InputError(f"Cannot write {path}: {objection}. Choose another name.")


def cannot_write(path: Path, error: OSError) -> ArenaError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EFBIG):
        return HostError(f"Cannot write {path}: {error.strerror}. Free some space and run the command again.")
    advice = _IF_DENIED if error.errno == errno.EACCES else "Choose another place."
    return InputError(f"Cannot write {path}: {error.strerror}. {advice}")
