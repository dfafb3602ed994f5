"""Detect damage to a finished build in the cache.

A seal is a `.done` file next to the build's folder. It records a hash of everything in the folder.
"""

import hashlib
import json
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from arena.common.system.files import walk_paths

Stamp = tuple[int, int, int, int] | None
"""A stamp is a path's inode, mode, size and modification time. It is None if the path cannot be examined."""


def seal(folder: Path) -> None:
    """Mark a build as finished, and record a hash of everything in it."""
    contents = {os.path.relpath(path, folder): digest_of(path) for path in walk_paths(folder)}
    _seal_path(folder).write_text(json.dumps(contents))


def unseal(folder: Path) -> None:
    _seal_path(folder).unlink(missing_ok=True)


def is_sealed(folder: Path) -> bool:
    return _seal_path(folder).exists() and folder.is_dir()


def is_intact(folder: Path) -> bool:
    """Return whether every sealed file is unchanged. Extra files are allowed: a bot without a sandbox may add some."""
    try:
        digests = sealed_digests(folder)
        return all(digest_of(os.path.join(folder, name)) == digest for name, digest in digests.items())
    except (OSError, ValueError):
        return False


def sealed_digests(folder: Path) -> dict[str, str]:
    """Return the digest of each path in a build. Raise OSError or ValueError if its seal is missing or damaged."""
    digests = json.loads(_seal_path(folder).read_bytes())
    if not (isinstance(digests, dict) and "." in digests):
        raise ValueError
    return digests


def stamps(paths: Iterable[str]) -> dict[str, Stamp]:
    """Return a stamp for each path. This is much faster than hashing, and is enough to detect a later change."""
    return {path: _stamp(path) for path in paths}


def _stamp(path: str) -> Stamp:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns


def _seal_path(folder: Path) -> Path:
    return folder.with_suffix(".done")


def digest_of(path: str) -> str:
    mode = os.lstat(path).st_mode
    if stat.S_ISLNK(mode):
        return f"link to {os.readlink(path)}"
    if not stat.S_ISREG(mode):
        return f"{mode:o}"
    with open(path, "rb") as file:
        return f"{mode:o} {hashlib.file_digest(file, 'sha256').hexdigest()}"
