"""Describe the releases of a Node package, and choose the one that npm would choose."""

import base64
import re
from dataclasses import dataclass
from functools import cache, cmp_to_key
from typing import Any

from arena.submissions.dependencies.node.requirements import get_object, parse_range, parse_version, satisfies
from arena.submissions.dependencies.platforms import node_traits
from arena.submissions.languages import toolchains

_ALGORITHMS_STRONGEST_FIRST = ("sha512", "sha384", "sha256", "sha1")


@dataclass(frozen=True)
class NodeRelease:
    name: str
    version: str
    manifest: dict[str, Any]

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def file(self) -> str:
        return f"{self.name.rpartition('/')[2]}-{self.version}.tgz"

    @property
    def digest(self) -> tuple[str, str] | None:
        dist = get_object(self.manifest, "dist")
        shasum = ("sha1", str(dist["shasum"]).lower()) if dist.get("shasum") else None
        return next(iter(digests_in(str(dist.get("integrity", "")))), shasum)

    @property
    def is_platform_specific(self) -> bool:
        return any(self.manifest.get(trait) for trait in node_traits())

    def runs_here(self) -> bool:
        return all(_allows(self.manifest.get(trait), host_value) for trait, host_value in node_traits().items())

    def bundles(self, folder: str) -> bool:
        bundled = self.manifest.get("bundleDependencies") or self.manifest.get("bundledDependencies")
        if bundled is True:
            return folder in get_object(self.manifest, "dependencies")
        return isinstance(bundled, list) and folder in bundled


def digests_in(integrity: str) -> list[tuple[str, str]]:
    """Return the algorithm and the hex digest of each hash in an integrity string that uses its strongest algorithm."""
    for algorithm in _ALGORITHMS_STRONGEST_FIRST:
        if digests := re.findall(rf"\b{algorithm}-((?:[A-Za-z0-9+/]{{4}})+(?:[A-Za-z0-9+/]{{2,3}})?)", integrity):
            return [(algorithm, base64.b64decode(digest + "==").hex()) for digest in digests]
    return []


def exact_release(name: str, packument: dict[str, Any], version: str) -> NodeRelease | None:
    manifest = get_object(packument, "versions").get(version)
    return NodeRelease(name, version, manifest) if isinstance(manifest, dict) and parse_version(version) else None


def best_release(name: str, packument: dict[str, Any], wanted: str) -> NodeRelease | None:
    tags = get_object(packument, "dist-tags")
    if parse_range(wanted) is None:
        return exact_release(name, packument, str(tags.get(wanted)))
    latest = exact_release(name, packument, str(tags.get("latest")))
    if latest and (wanted == "*" or satisfies(latest.version, wanted)) and all(_preference(latest)):
        return latest
    versions = [version for version in get_object(packument, "versions") if satisfies(version, wanted)]
    versions.sort(key=cmp_to_key(_compare), reverse=True)
    releases = [release for version in versions if (release := exact_release(name, packument, version))]
    return max(releases, key=_preference, default=latest if wanted == "*" else None)


def _compare(first: str, second: str) -> int:
    return int(parse_version(first).compare(parse_version(second)))


def _preference(release: NodeRelease) -> tuple[bool, bool]:
    """Return whether the release supports this host's Node, and whether it is not deprecated."""
    engine = get_object(release.manifest, "engines").get("node")
    suits_node = not isinstance(engine, str) or not _node_version() or satisfies(_node_version(), engine[:256])
    return suits_node, not release.manifest.get("deprecated")


@cache
def _node_version() -> str:
    return toolchains.version_of("node") if toolchains.find_tool("node") else ""


def _allows(field: object, host_value: str) -> bool:
    """Return whether a package's `os`, `cpu` or `libc` field allows this host."""
    if isinstance(field, str):
        names = [field]
    elif isinstance(field, list):
        names = [str(name) for name in field]
    else:
        names = []
    allowed = [name for name in names if not name.startswith("!")]
    return f"!{host_value}" not in names and (not allowed or host_value in allowed or "any" in allowed)
