"""One version of a Node package, as the registry describes it, and which one npm would choose."""

import base64
import re
from dataclasses import dataclass
from functools import cache, cmp_to_key
from typing import Any

from arena.submissions.dependencies.node.needs import range_of, satisfies, table, version_of
from arena.submissions.dependencies.platforms import node_traits
from arena.submissions.languages import toolchains

_STRONGEST_FIRST = ("sha512", "sha384", "sha256", "sha1")


@dataclass(frozen=True)
class Release:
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
        dist = table(self.manifest, "dist")
        shasum = ("sha1", str(dist["shasum"]).lower()) if dist.get("shasum") else None
        return next(iter(digests_in(str(dist.get("integrity", "")))), shasum)

    @property
    def is_for_some_platforms(self) -> bool:
        return any(self.manifest.get(trait) for trait in node_traits())

    def runs_here(self) -> bool:
        return all(_allows(self.manifest.get(trait), ours) for trait, ours in node_traits().items())

    def bundles(self, folder: str) -> bool:
        bundled = self.manifest.get("bundleDependencies") or self.manifest.get("bundledDependencies")
        if bundled is True:
            return folder in table(self.manifest, "dependencies")
        return isinstance(bundled, list) and folder in bundled


def digests_in(integrity: str) -> list[tuple[str, str]]:
    """Those of the strongest algorithm in it, in hex."""
    for algorithm in _STRONGEST_FIRST:
        if found := re.findall(rf"\b{algorithm}-((?:[A-Za-z0-9+/]{{4}})+(?:[A-Za-z0-9+/]{{2,3}})?)", integrity):
            return [(algorithm, base64.b64decode(digest + "==").hex()) for digest in found]
    return []


def exactly(name: str, packument: dict[str, Any], version: str) -> Release | None:
    manifest = table(packument, "versions").get(version)
    return Release(name, version, manifest) if isinstance(manifest, dict) and version_of(version) else None


def best(name: str, packument: dict[str, Any], wanted: str) -> Release | None:
    tags = table(packument, "dist-tags")
    if range_of(wanted) is None:
        return exactly(name, packument, str(tags.get(wanted)))
    latest = exactly(name, packument, str(tags.get("latest")))
    if latest and (wanted == "*" or satisfies(latest.version, wanted)) and all(_merits(latest)):
        return latest
    versions = [version for version in table(packument, "versions") if satisfies(version, wanted)]
    versions.sort(key=cmp_to_key(_compare), reverse=True)
    releases = [release for version in versions if (release := exactly(name, packument, version))]
    return max(releases, key=_merits, default=latest if wanted == "*" else None)


def _compare(one: str, other: str) -> int:
    return int(version_of(one).compare(version_of(other)))


def _merits(release: Release) -> tuple[bool, bool]:
    engine = table(release.manifest, "engines").get("node")
    suits_node = not isinstance(engine, str) or not _node_version() or satisfies(_node_version(), engine[:256])
    return suits_node, not release.manifest.get("deprecated")


@cache
def _node_version() -> str:
    return toolchains.version_of("node") if toolchains.find_tool("node") else ""


def _allows(listed: object, ours: str) -> bool:
    names = [listed] if isinstance(listed, str) else list(map(str, listed)) if isinstance(listed, list) else []
    wanted = [name for name in names if not name.startswith("!")]
    return f"!{ours}" not in names and (not wanted or ours in wanted or "any" in wanted)
