"""Find the releases of a Python package that this host can use, and read their metadata."""

import platform
import re
import zipfile
from dataclasses import dataclass, field
from email.parser import BytesHeaderParser

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import parse_wheel_filename
from packaging.version import Version

from arena.league.bots.packages import Package
from arena.submissions.dependencies import archives, download_cache
from arena.submissions.dependencies.platforms import wheel_rank
from arena.submissions.dependencies.python.index import PackageListing
from arena.submissions.dependencies.python.pages import FileLink


@dataclass(frozen=True)
class PythonRelease:
    name: str
    version: Version
    source: FileLink | Package = field(compare=False)
    """This is a wheel in the index, or a package that the league already has."""

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


@dataclass(frozen=True)
class WheelMetadata:
    requires_python: str
    requirements: tuple[str, ...]

    @classmethod
    def parse(cls, data: bytes) -> "WheelMetadata | None":
        headers = BytesHeaderParser().parsebytes(data)
        if "Name" not in headers:
            return None
        requirements = (" ".join(str(line).split()) for line in headers.get_all("Requires-Dist", []))
        return cls(str(headers.get("Requires-Python", "")), tuple(requirements))

    @classmethod
    def of_wheel(cls, file: str, sha256: str) -> "WheelMetadata":
        with archives.reporting_damage(file), zipfile.ZipFile(download_cache.path_of(sha256)) as wheel:
            for item in wheel.infolist():
                if re.fullmatch(r"[^/]+\.dist-info/METADATA", item.filename):
                    archives.check_compression(item)
                    with wheel.open(item) as text:
                        if metadata := cls.parse(text.read(archives.MAX_READ_BYTES)):
                            return metadata
            raise zipfile.BadZipFile


def suits_this_python(requires_python: str) -> bool:
    try:
        return SpecifierSet(requires_python).contains(platform.python_version().rstrip("+"), prereleases=True)
    except InvalidSpecifier:
        return True  # pip also ignores an invalid specifier.


def usable_releases(
    name: str, listing: PackageListing, specifier: SpecifierSet, hashes: frozenset[str]
) -> list[PythonRelease]:
    """Return the usable releases, the newest first, each with its best wheel.

    As in pip, a yanked release is used only if its exact version is required.
    """
    is_pinned = any(clause.operator in ("==", "===") and "*" not in clause.version for clause in specifier)
    best_wheels = {}
    for version, links in listing.versions.items():
        if specifier.contains(version, prereleases=True):
            wheels = [link for link in links if _runs_here(link) and _may_have_hash(link, hashes)]
            if wheels := [link for link in wheels if is_pinned or not link.yanked]:
                best_wheels[version] = max(wheels, key=_preference)
    final_versions = [version for version in best_wheels if specifier.prereleases or not version.is_prerelease]
    return [
        PythonRelease(name, version, best_wheels[version])
        for version in sorted(final_versions or best_wheels, reverse=True)
    ]


def _runs_here(link: FileLink) -> bool:
    return wheel_rank(link.file.name) is not None and suits_this_python(link.requires_python)


def _may_have_hash(link: FileLink, hashes: frozenset[str]) -> bool:
    digest = link.file.digest
    return not hashes or not digest or digest[0] != "sha256" or digest[1] in hashes


def _preference(link: FileLink) -> tuple[object, ...]:
    return not link.yanked, -(wheel_rank(link.file.name) or 0), parse_wheel_filename(link.file.name)[2]
