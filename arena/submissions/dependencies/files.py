"""The files of an environment that has been resolved: whether this host has them, and getting them again."""

from contextlib import suppress
from pathlib import Path

from arena.common.errors import HostError
from arena.common.text import quote
from arena.league.bots.packages import Environment, Package
from arena.league.bots.spec import Unusable
from arena.submissions.dependencies import downloads, platforms
from arena.submissions.dependencies.quota import Meter


def download_path(package: Package) -> Path:
    return downloads.path_of(package.sha256)


def has_download(package: Package) -> bool:
    """Whether it is there, and whole."""
    return downloads.is_kept(package.sha256)


def store_download(package: Package, data: bytes) -> None:
    try:
        downloads.keep([data], ("sha256", package.sha256))
    except downloads.WrongHash:
        raise HostError(f"{quote(package.file)} was damaged on its way to this host. Run again.") from None


def fetch_missing(environment: Environment) -> None:
    """Download exactly the recorded files that the cache lacks. Raises HostError."""
    missing = [package for package in environment.packages if not has_download(package)]
    for package in set(environment.packages).difference(missing):
        with suppress(OSError):
            download_path(package).touch()  # Pruning goes by the last use.
    if not missing:
        return
    # Only now, since every worker loads this module.
    from arena.submissions.dependencies.node.registry import Registry
    from arena.submissions.dependencies.python.index import Index

    index = Index() if environment.ecosystem == "python" else Registry()
    meter = Meter(own=False)  # These files were within their limits when they were chosen.
    for package in missing:
        try:
            found = index.download_again(package, meter)
        except Unusable as problem:
            raise HostError(f"Cannot download {quote(package.file)} again. {problem}") from None
        if not found:
            raise HostError(
                f"This host's index no longer has {quote(package.file)} as it was recorded. No bot is to blame. "
                "Use an index that has it, or start a new results folder."
            )


def fits_this_host(environment: Environment) -> bool:
    if environment.ecosystem == "node":
        return all(package.platform in ("", platforms.node_platform()) for package in environment.packages)
    return all(platforms.wheel_rank(package.file) is not None for package in environment.packages)
