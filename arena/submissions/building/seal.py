"""Notices when a finished build in the cache has been damaged."""

import hashlib
import json
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

Stamp = tuple[int, int, int, int] | None


def seal(folder: Path) -> None:
    """Mark a build as finished, with a hash of each thing in it."""
    contents = {os.path.relpath(path, folder): _digest(path) for path in everything_in(folder)}
    _seal_of(folder).write_text(json.dumps(contents))


def unseal(folder: Path) -> None:
    _seal_of(folder).unlink(missing_ok=True)


def is_sealed(folder: Path) -> bool:
    return _seal_of(folder).exists() and folder.is_dir()


def is_intact(folder: Path) -> bool:
    """Whether all that was built is still as it was. A bot with no sandbox may have added files of its own."""
    try:
        contents = json.loads(_seal_of(folder).read_bytes())
        return (
            isinstance(contents, dict)
            and "." in contents
            and all(_digest(os.path.join(folder, name)) == digest for name, digest in contents.items())
        )
    except (OSError, ValueError):
        return False


def everything_in(folder: str | Path) -> list[str]:
    """With the folder itself. `os.walk` recurses in Python 3.11, and a build with no sandbox may go to any depth."""
    found, waiting = [str(folder)], [str(folder)]
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as listing:
            for entry in listing:
                found.append(entry.path)
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
    return found


def stamps(paths: Iterable[str]) -> dict[str, Stamp]:
    """Far quicker than hashing, and enough to tell whether anything happened to these paths meanwhile."""
    return {path: _stamp(path) for path in paths}


def _stamp(path: str) -> Stamp:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns


def _seal_of(folder: Path) -> Path:
    return folder.with_suffix(".done")


def _digest(path: str) -> str:
    mode = os.lstat(path).st_mode
    if stat.S_ISLNK(mode):
        return f"link to {os.readlink(path)}"
    if not stat.S_ISREG(mode):
        return f"{mode:o}"
    with open(path, "rb") as file:
        return f"{mode:o} {hashlib.file_digest(file, 'sha256').hexdigest()}"
