"""Check whether this host has the files of a resolved environment, and download the missing ones again."""

from contextlib import suppress
from pathlib import Path

from arena.common.errors import HostError
from arena.common.text import quote
from arena.league.bots.packages import Environment, Package
from arena.league.bots.spec import UnusableBotError
from arena.submissions.dependencies import download_cache, platforms
from arena.submissions.dependencies.quota import QuotaMeter


def download_path(package: Package) -> Path:
    return download_cache.path_of(package.sha256)


def has_download(package: Package) -> bool:
    """Return whether the package's file is in the cache and undamaged."""
    return download_cache.is_cached(package.sha256)


def store_download(package: Package, data: bytes) -> None:
    try:
        download_cache.store([data], ("sha256", package.sha256))
    except download_cache.WrongHashError:
        raise HostError(f"{quote(package.file)} was damaged on its way to this host. Run again.") from None


def fetch_missing(environment: Environment) -> None:
    """Download exactly the recorded files that the cache lacks. Raise HostError if that fails."""
    missing = [package for package in environment.packages if not has_download(package)]
    for package in set(environment.packages).difference(missing):
        with suppress(OSError):
            # Mark the file as used, because pruning removes the least recently used files.
            download_path(package).touch()
    if not missing:
        return
    # These imports are late, because every worker loads this module.
    from arena.submissions.dependencies.node.registry import NpmRegistry
    from arena.submissions.dependencies.python.index import PythonIndex

    index = PythonIndex() if environment.ecosystem == "python" else NpmRegistry()
    meter = QuotaMeter(own=False)  # These files were within their limits when they were chosen.
    for package in missing:
        try:
            is_available = index.download_again(package, meter)
        except UnusableBotError as error:
            raise HostError(f"Cannot download {quote(package.file)} again. {error}") from None
        if not is_available:
            raise HostError(
                f"This host's index no longer has {quote(package.file)} as it was recorded. No bot is to blame. "
                "Use an index that has it, or start a new results folder."
            )


def fits_this_host(environment: Environment) -> bool:
    if environment.ecosystem == "node":
        return all(package.platform in ("", platforms.node_platform()) for package in environment.packages)
    return all(platforms.wheel_rank(package.file) is not None for package in environment.packages)
