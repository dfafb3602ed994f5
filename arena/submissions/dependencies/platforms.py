"""Determine which builds of a package run on this host."""

import platform
import sys
from functools import cache

from arena.league.bots.packages import Package

_NODE_CPUS = {
    "x86_64": "x64", "AMD64": "x64", "aarch64": "arm64", "ARM64": "arm64", "i686": "ia32", "armv7l": "arm",
    "ppc64le": "ppc64",
}  # fmt: skip


def wheel_rank(file: str) -> int | None:
    """Return how well a wheel fits this host, where lower is better. Return None if it does not run here."""
    from packaging.utils import parse_wheel_filename

    try:
        tags = parse_wheel_filename(file)[3]
    except ValueError:
        return None
    return min((_tag_ranks()[str(tag)] for tag in tags if str(tag) in _tag_ranks()), default=None)


def fits_this_host(package: Package) -> bool:
    if package.place:
        return package.platform in ("", node_platform())
    return wheel_rank(package.file) is not None


def node_traits() -> dict[str, str]:
    """Return this host's `os`, `cpu` and, on Linux, `libc`, with the names that package.json uses."""
    traits = {"os": sys.platform, "cpu": _NODE_CPUS.get(platform.machine(), platform.machine())}
    if sys.platform == "linux":
        traits["libc"] = _libc()
    return traits


def node_platform() -> str:
    return "-".join(node_traits().values())


@cache
def _libc() -> str:
    return "glibc" if platform.libc_ver()[0] == "glibc" else "musl"


@cache
def _tag_ranks() -> dict[str, int]:
    from packaging.tags import sys_tags

    return {str(tag): rank for rank, tag in reversed(list(enumerate(sys_tags())))}
