"""Keep downloaded wheels and tarballs in the cache, each under its hash."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from arena.common.atomic import draft_file
from arena.common.errors import HostError
from arena.common.system.files import HAS_SYMLINKS, rename
from arena.league.bots.cache import cache_folder

_verified_stamps: dict[Path, tuple[int, int, int]] = {}
"""These are the stamps of the files already verified, so that several GB are not hashed again for each bot."""


class WrongHashError(Exception):
    pass


def path_of(sha256: str) -> Path:
    if not re.fullmatch("[0-9a-f]{64}", sha256):
        raise HostError("The record of a package is damaged: it holds no SHA-256 hash. Start a new results folder.")
    return cache_folder("downloads") / sha256


def is_cached(sha256: str) -> bool:
    """Return whether the file is in the cache and has the right hash."""
    path = path_of(sha256)
    try:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            stamp = (status.st_ino, status.st_size, status.st_ctime_ns)
            if _verified_stamps.get(path) != stamp and hashlib.file_digest(file, "sha256").hexdigest() != sha256:
                return False
    except OSError:
        return False
    _verified_stamps[path] = stamp
    return True


def link(sha256: str, path: Path) -> None:
    """Give a cached file a second path in the cache without copying it, because uv and npm need its real name."""
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        (os.symlink if HAS_SYMLINKS else os.link)(path_of(sha256), path)


def store_shipped(sha256: str, data: bytes) -> None:
    """Store a file that a cluster's worker has been sent."""
    try:
        store([data], ("sha256", sha256))
    except WrongHashError:
        raise HostError("A package was damaged on its way to this host. Run again.") from None


def store(chunks: Iterable[bytes], expected: tuple[str, str] | None) -> str:
    """Store a file atomically, and return its SHA-256.

    `expected` is an algorithm and a hex digest. Raise WrongHashError if the file does not match it.
    """
    folder = cache_folder("downloads")
    digests = {name: hashlib.new(name) for name in ("sha256", expected[0] if expected else "sha256")}
    try:
        with draft_file(folder) as draft:
            with draft.open("wb") as file:
                for chunk in chunks:
                    file.write(chunk)
                    for digest in digests.values():
                        digest.update(chunk)
            if expected and digests[expected[0]].hexdigest() != expected[1]:
                raise WrongHashError
            rename(draft, folder / digests["sha256"].hexdigest())
    except OSError as error:
        raise HostError(f"Cannot write in {folder}: {error.strerror}. Free some space and run again.") from None
    return digests["sha256"].hexdigest()
