"""Unpack an environment's downloaded packages, once, into a folder that bots may read."""

import errno
import hashlib
import json
import os
import shutil
import sys
from pathlib import Path

from arena.common.atomic import creating_folder
from arena.common.errors import HostError
from arena.common.system.files import remove_tree
from arena.common.system.locks import locking
from arena.common.text import quote
from arena.league.bots.cache import MIN_FREE_BYTES, cache_folder, disk_space_error
from arena.league.bots.packages import Environment
from arena.league.bots.spec import UnusableBotError
from arena.submissions.dependencies.files import has_download


def ensure_installed(environment: Environment) -> Path:
    """Install an environment if necessary, and return the folder that goes on PYTHONPATH or holds `node_modules`.

    This uses no network. Raise UnusableBotError or HostError if it fails.
    """
    folder = cache_folder("environments") / _environment_key(environment)
    try:
        with locking(folder.with_suffix(".lock")):
            if not _is_intact(folder):
                _install(environment, folder)
    except OSError as error:
        if environment.own and error.errno in (errno.ENOSPC, errno.EDQUOT):
            free = shutil.disk_usage(folder.parent).free
            if free >= MIN_FREE_BYTES:
                raise disk_space_error("Its environment", free) from None
        raise HostError(f"Cannot write in {folder.parent}: {error.strerror}. Free some space and run again.") from None
    except UnusableBotError as unusable:
        if environment.own:
            raise
        raise HostError(f"The league's `packages` cannot be installed. {unusable}") from None
    return folder


def _environment_key(environment: Environment) -> str:
    bytecode = sys.implementation.cache_tag if environment.ecosystem == "python" else ""
    parts = (bytecode, [(package.sha256, package.place) for package in environment.packages])
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _install(environment: Environment, folder: Path) -> None:
    # This import is late, because every worker loads this module.
    from arena.submissions.dependencies.package_writer import unpack

    for package in environment.packages:
        if not has_download(package):
            raise HostError(f"{quote(package.file)} has gone from {cache_folder()} or is damaged. Run again.")
    seal = folder.with_suffix(".done")
    seal.unlink(missing_ok=True)
    remove_tree(folder)
    with creating_folder(folder, f"{folder.name}.partial") as partial:
        unpack(environment, partial)
        paths = [os.path.join(parent, name) for parent, folders, files in os.walk(partial) for name in folders + files]
        stamps = {os.path.relpath(path, partial): _stamp(path) for path in (str(partial), *paths)}
    seal.write_text(json.dumps(stamps))


def _is_intact(folder: Path) -> bool:
    """Return whether the folder is unchanged. This compares stamps, because hashing several GB would take too long."""
    try:
        stamps = json.loads(folder.with_suffix(".done").read_bytes())
        return (
            isinstance(stamps, dict)
            and "." in stamps
            and all(_stamp(os.path.join(folder, name)) == stamp for name, stamp in stamps.items())
        )
    except (OSError, ValueError):
        return False


def _stamp(path: str) -> list[int]:
    status = os.lstat(path)
    return [status.st_mode] if os.path.isdir(path) else [status.st_mode, status.st_size, status.st_mtime_ns]
