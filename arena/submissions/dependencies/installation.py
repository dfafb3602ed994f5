"""Install an environment's downloaded packages, once, into a folder that bots may read."""

import hashlib
import json
import os
import sys
from pathlib import Path

from arena.common.errors import HostError
from arena.common.system.files import remove_tree, rename, walk_paths
from arena.common.system.locks import locking
from arena.common.text import quote
from arena.league.bots.cache import cache_folder
from arena.league.bots.packages import Environment
from arena.league.bots.spec import UnusableBotError
from arena.submissions.dependencies import download_cache
from arena.submissions.dependencies.errors import describe_packages, prefix_errors
from arena.submissions.dependencies.platforms import fits_this_host
from arena.submissions.dependencies.quota import QuotaMeter
from arena.submissions.languages.toolchains import MissingToolchainError, find_on_host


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
        raise HostError(f"Cannot write in {folder.parent}: {error.strerror}. Free some space and run again.") from None
    except UnusableBotError as unusable:
        if environment.own:
            raise
        raise HostError(f"The league's `packages` cannot be installed. {unusable}") from None
    return folder


def find_installation_obstacle(environment: Environment) -> str:
    """Return the reason why this host cannot install the environment, or an empty string if it can."""
    for package in environment.packages:
        if not fits_this_host(package):
            return (
                f"{quote(package.file)} was chosen for another kind of machine, or another version of Python. "
                "Continue on the computer where it was chosen, or start again with --fresh."
            )
    if environment.ecosystem == "node" and not find_on_host("npm"):
        return str(MissingToolchainError("npm"))
    return ""


def _environment_key(environment: Environment) -> str:
    bytecode = sys.implementation.cache_tag if environment.ecosystem == "python" else ""
    parts = (bytecode, [(package.sha256, package.place) for package in environment.packages])
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _install(environment: Environment, folder: Path) -> None:
    # These imports are late, because every worker loads this module.
    from arena.submissions.dependencies.node.npm import install_tarballs
    from arena.submissions.dependencies.python.uv import install_wheels
    from arena.submissions.dependencies.workspace import open_workspace

    for package in environment.packages:
        if not download_cache.is_cached(package.sha256):
            raise HostError(f"{quote(package.file)} has gone from {cache_folder()} or is damaged. Run again.")
    if obstacle := find_installation_obstacle(environment):
        raise UnusableBotError(obstacle, "host")
    seal = folder.with_suffix(".done")
    seal.unlink(missing_ok=True)
    remove_tree(folder)
    install = install_wheels if environment.ecosystem == "python" else install_tarballs
    subject = describe_packages(package.name for package in environment.packages)
    with open_workspace(QuotaMeter(environment.own)) as workspace, prefix_errors(f"Installing {subject}"):
        installed = install(environment.packages, workspace)
        installed.chmod(0o755)  # Ignore the umask, because a bot may run as another user.
        rename(installed, folder)
    seal.write_text(json.dumps({os.path.relpath(path, folder): _stamp(path) for path in walk_paths(folder)}))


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
