"""The versions of a package that this host can use, and what each needs."""

import platform
import re
import zipfile
from dataclasses import dataclass, field
from email.parser import BytesHeaderParser

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import parse_wheel_filename
from packaging.version import Version

from arena.league.bots.packages import Package
from arena.submissions.dependencies import archives, downloads
from arena.submissions.dependencies.platforms import wheel_rank
from arena.submissions.dependencies.python.index import Listing
from arena.submissions.dependencies.python.pages import Link


@dataclass(frozen=True)
class Release:
    name: str
    version: Version
    source: Link | Package = field(compare=False)
    """A wheel of the index, or one that the league already has."""

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


@dataclass(frozen=True)
class Metadata:
    requires_python: str
    requirements: tuple[str, ...]

    @classmethod
    def parse(cls, data: bytes) -> "Metadata | None":
        headers = BytesHeaderParser().parsebytes(data)
        if "Name" not in headers:
            return None
        requirements = (" ".join(str(line).split()) for line in headers.get_all("Requires-Dist", []))
        return cls(str(headers.get("Requires-Python", "")), tuple(requirements))

    @classmethod
    def of_wheel(cls, file: str, sha256: str) -> "Metadata":
        with archives.reading(file), zipfile.ZipFile(downloads.path_of(sha256)) as wheel:
            for item in wheel.infolist():
                if re.fullmatch(r"[^/]+\.dist-info/METADATA", item.filename):
                    archives.check_compression(item)
                    with wheel.open(item) as text:
                        if metadata := cls.parse(text.read(archives.LARGEST_READ)):
                            return metadata
            raise zipfile.BadZipFile


def suits_this_python(requires_python: str) -> bool:
    try:
        return SpecifierSet(requires_python).contains(platform.python_version().rstrip("+"), prereleases=True)
    except InvalidSpecifier:
        return True  # As for pip.


def usable_releases(name: str, listing: Listing, specifier: SpecifierSet, hashes: frozenset[str]) -> list[Release]:
    """The newest first, each with its best wheel. As for pip, a yanked one must be asked for exactly."""
    is_pinned = any(each.operator in ("==", "===") and "*" not in each.version for each in specifier)
    best = {}
    for version, links in listing.versions.items():
        if specifier.contains(version, prereleases=True):
            wheels = [link for link in links if _runs_here(link) and _may_have_hash(link, hashes)]
            if wheels := [link for link in wheels if is_pinned or not link.yanked]:
                best[version] = max(wheels, key=_preference)
    final = [version for version in best if specifier.prereleases or not version.is_prerelease]
    return [Release(name, version, best[version]) for version in sorted(final or best, reverse=True)]


def _runs_here(link: Link) -> bool:
    return wheel_rank(link.file.name) is not None and suits_this_python(link.requires_python)


def _may_have_hash(link: Link, hashes: frozenset[str]) -> bool:
    digest = link.file.digest
    return not hashes or not digest or digest[0] != "sha256" or digest[1] in hashes


def _preference(link: Link) -> tuple[object, ...]:
    return not link.yanked, -(wheel_rank(link.file.name) or 0), parse_wheel_filename(link.file.name)[2]
