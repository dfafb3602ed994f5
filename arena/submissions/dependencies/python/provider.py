"""Supply resolvelib with candidates and their dependencies.

Each wheel's metadata is validated before any package that it names is looked up.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version
from resolvelib import AbstractProvider

from arena.common.errors import HostError
from arena.common.text import quote_redacted
from arena.league.bots.packages import Package
from arena.league.bots.spec import UnusableBotError
from arena.league.requirements import THIS_PROJECT, is_url_or_path, marker_applies, requirement_name
from arena.submissions.dependencies.errors import external_source_error, prefix_errors
from arena.submissions.dependencies.python.index import PackageListing, PythonIndex
from arena.submissions.dependencies.python.releases import (
    PythonRelease,
    WheelMetadata,
    suits_this_python,
    usable_releases,
)
from arena.submissions.dependencies.python.requirements import PythonRequirement, Requirements
from arena.submissions.dependencies.quota import QuotaExceededError, QuotaMeter

PackageKey = tuple[str, frozenset[str]]
"""A key is a name and a set of extras.

As in pip, `a[extra]` is a separate package that needs the same version of `a`.
"""

ANOTHER_PYTHON = "another version of Python"
READABLE_METADATA = "requirements that can be read"
"""These two are fake package names. A release is made to require one, so that the resolver tries another release."""


@dataclass(frozen=True)
class WheelCandidate:
    release: PythonRelease
    extras: frozenset[str]


class WheelProvider(AbstractProvider[PythonRequirement, WheelCandidate, PackageKey]):
    def __init__(
        self, requirements: Requirements, league_packages: Sequence[Package], index: PythonIndex, meter: QuotaMeter
    ) -> None:
        self._requirements = requirements
        self._league_releases = {
            package.name: PythonRelease(package.name, Version(package.version), package) for package in league_packages
        }
        self._index = index
        self._meter = meter
        self._metadata: dict[PythonRelease, WheelMetadata] = {}
        self._downloaded: list[str] = []
        self.locations: dict[str, str] = {}
        """This maps each package's name to the first file and line that led to it."""
        self.index_failure: HostError | None = None

    def identify(self, requirement_or_candidate: PythonRequirement | WheelCandidate) -> PackageKey:
        item = requirement_or_candidate
        name = item.name if isinstance(item, PythonRequirement) else item.release.name
        return name, item.extras

    def get_preference(
        self, identifier: PackageKey, resolutions: Any, candidates: Any, information: Any, backtrack_causes: Any
    ) -> Any:
        name, extras = identifier
        operators = {clause.operator for requirement, _ in information[identifier] for clause in requirement.specifier}
        is_in_conflict = any(
            name in (requirement.name, parent.release.name if parent else "")
            for requirement, parent in backtrack_causes
        )
        # The league's packages are resolved before the others, so that the others are chosen to fit them.
        return (
            not operators & {"==", "==="},
            not is_in_conflict,
            name not in self._league_releases,
            name,
            sorted(extras),
        )

    def find_matches(
        self,
        identifier: PackageKey,
        requirements: Mapping[PackageKey, Iterator[PythonRequirement]],
        incompatibilities: Mapping[PackageKey, Iterator[WheelCandidate]],
    ) -> Callable[[], Iterator[WheelCandidate]]:
        self._meter.check_time()
        name, extras = identifier
        applicable = list(requirements[identifier])
        if extras:
            applicable += requirements.get((name, frozenset()), ())
        excluded = set(incompatibilities[identifier])
        if applicable:
            self.locations.setdefault(name, applicable[0].where)
        if name in self._requirements.external_sources:
            raise external_source_error(self._requirements.external_sources[name], name)

        def matches() -> Iterator[WheelCandidate]:
            candidates = (
                WheelCandidate(release, extras) for release in self.releases(name, applicable + self.constraints(name))
            )
            return (candidate for candidate in candidates if candidate not in excluded)

        return matches

    def is_satisfied_by(self, requirement: PythonRequirement, candidate: WheelCandidate) -> bool:
        return requirement.specifier.contains(candidate.release.version, prereleases=True)

    def get_dependencies(self, candidate: WheelCandidate) -> Iterable[PythonRequirement]:
        release = candidate.release
        where = self.locations[release.name]
        with prefix_errors(where):
            metadata = self._metadata_of(release)
        same_version = PythonRequirement(
            release.name, SpecifierSet(f"==={release.version}"), frozenset(), where, needed_by=str(release)
        )
        if not suits_this_python(metadata.requires_python):
            return [replace(same_version, name=ANOTHER_PYTHON)]
        try:
            dependencies = list(_dependencies_of(candidate, metadata, where))
        except (ValueError, KeyError, RecursionError):
            return [replace(same_version, name=READABLE_METADATA)]
        return [same_version, *dependencies] if candidate.extras else dependencies

    def constraints(self, name: str) -> list[PythonRequirement]:
        return [requirement for requirement in self._requirements.constraints if requirement.name == name]

    def hashes(self, name: str) -> frozenset[str]:
        requirements = [
            requirement
            for requirement in (*self._requirements.required, *self._requirements.constraints)
            if requirement.name == name
        ]
        return frozenset(digest for requirement in requirements for digest in requirement.hashes)

    def listing(self, name: str) -> PackageListing:
        listing = self._index.listing(name, self._meter)
        self.index_failure = self.index_failure or listing.failure
        return listing

    def releases(self, name: str, requirements: list[PythonRequirement]) -> Iterator[PythonRelease]:
        """Yield the releases that meet the requirements, the league's first.

        The index is asked only if more are needed.
        """
        if name in (ANOTHER_PYTHON, READABLE_METADATA):
            return
        specifier = SpecifierSet(",".join(str(requirement.specifier) for requirement in requirements))
        league_release = self._league_releases.get(name)
        if league_release and specifier.contains(league_release.version, prereleases=True):
            yield league_release
        for release in usable_releases(name, self.listing(name), specifier, self.hashes(name)):
            if release != league_release:
                yield release

    def _metadata_of(self, release: PythonRelease) -> WheelMetadata:
        if release not in self._metadata:
            self._metadata[release] = self._read_metadata(release)
        return self._metadata[release]

    def _read_metadata(self, release: PythonRelease) -> WheelMetadata:
        source = release.source
        if isinstance(source, Package):
            return WheelMetadata.of_wheel(source.file, source.sha256)
        if metadata := WheelMetadata.parse(self._index.metadata(source, self._meter) or b""):
            return metadata
        self._downloaded.append(release.name)
        try:
            return WheelMetadata.of_wheel(source.file.name, self._index.downloader.download(source.file, self._meter))
        except QuotaExceededError:
            if len(set(self._downloaded)) == len(self._downloaded):
                raise
            raise UnusableBotError(
                "Too much was downloaded in search of versions that go together. Pin the versions.", "unclear"
            ) from None


def _dependencies_of(candidate: WheelCandidate, metadata: WheelMetadata, where: str) -> Iterator[PythonRequirement]:
    for text in metadata.requirements:
        if requirement_name(text) == THIS_PROJECT:
            continue
        try:
            requirement = Requirement(text)
        except ValueError:
            if not is_url_or_path(text):
                raise
        else:
            if not any(marker_applies(requirement, extra) for extra in candidate.extras or [""]):
                continue
        if is_url_or_path(text):
            raise UnusableBotError(
                f"{where}: {candidate.release} needs {quote_redacted(text)}, which is a URL or a path, "
                "and packages come only from this host's index. Use another version of it, or another package."
            )
        yield PythonRequirement.of(requirement, where, needed_by=str(candidate.release))
