"""Answers resolvelib's questions. Each wheel's metadata is vetted before anything that it names is looked up."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version
from resolvelib import AbstractProvider

from arena.common.errors import HostError
from arena.common.text import redact
from arena.league.bots.packages import Package
from arena.league.bots.spec import Unusable
from arena.league.requirements import THIS_PROJECT, applies, is_url_or_path, name_in
from arena.submissions.dependencies.python.index import Index, Listing
from arena.submissions.dependencies.python.releases import Metadata, Release, suits_this_python, usable_releases
from arena.submissions.dependencies.python.wishes import Need, Wishes
from arena.submissions.dependencies.quota import Meter, TooLarge
from arena.submissions.dependencies.wording import asked_at, url_or_path

Key = tuple[str, frozenset[str]]
"""As for pip, `a[extra]` is a package of its own, which needs the same version of `a`."""

ANOTHER_PYTHON = "another version of Python"
READABLE_METADATA = "requirements that can be read"
"""A release needs one of these, which nothing provides, when another release must be tried."""


@dataclass(frozen=True)
class Candidate:
    release: Release
    extras: frozenset[str]


class Provider(AbstractProvider[Need, Candidate, Key]):
    def __init__(self, wishes: Wishes, league: Sequence[Package], index: Index, meter: Meter) -> None:
        self._wishes = wishes
        self._league = {package.name: Release(package.name, Version(package.version), package) for package in league}
        self._index = index
        self._meter = meter
        self._metadata: dict[Release, Metadata] = {}
        self._downloaded: list[str] = []
        self.asked_at: dict[str, str] = {}
        """By name: the first line that led to it."""
        self.index_failure: HostError | None = None

    def identify(self, requirement_or_candidate: Need | Candidate) -> Key:
        item = requirement_or_candidate
        return item.name if isinstance(item, Need) else item.release.name, item.extras

    def get_preference(
        self, identifier: Key, resolutions: Any, candidates: Any, information: Any, backtrack_causes: Any
    ) -> Any:
        name, extras = identifier
        operators = {each.operator for need, _ in information[identifier] for each in need.specifier}
        is_in_conflict = any(
            name in (need.name, parent.release.name if parent else "") for need, parent in backtrack_causes
        )
        # The league's come before the free ones, so that those are chosen to suit what is there.
        return not operators & {"==", "==="}, not is_in_conflict, name not in self._league, name, sorted(extras)

    def find_matches(
        self,
        identifier: Key,
        requirements: Mapping[Key, Iterator[Need]],
        incompatibilities: Mapping[Key, Iterator[Candidate]],
    ) -> Callable[[], Iterator[Candidate]]:
        self._meter.check_time()
        name, extras = identifier
        needs = [*requirements[identifier], *(requirements.get((name, frozenset()), ()) if extras else ())]
        excluded = set(incompatibilities[identifier])
        if needs:
            self.asked_at.setdefault(name, needs[0].where)
        if name in self._wishes.elsewhere:
            raise url_or_path(self._wishes.elsewhere[name], name)

        def matches() -> Iterator[Candidate]:
            candidates = (Candidate(release, extras) for release in self.releases(name, needs + self.constraints(name)))
            return (candidate for candidate in candidates if candidate not in excluded)

        return matches

    def is_satisfied_by(self, requirement: Need, candidate: Candidate) -> bool:
        return requirement.specifier.contains(candidate.release.version, prereleases=True)

    def get_dependencies(self, candidate: Candidate) -> Iterable[Need]:
        release = candidate.release
        where = self.asked_at[release.name]
        with asked_at(where):
            metadata = self._metadata_of(release)
        itself = Need(release.name, SpecifierSet(f"==={release.version}"), frozenset(), where, needed_by=str(release))
        if not suits_this_python(metadata.requires_python):
            return [replace(itself, name=ANOTHER_PYTHON)]
        try:
            needs = list(_needs_of(candidate, metadata, where))
        except (ValueError, KeyError, RecursionError):
            return [replace(itself, name=READABLE_METADATA)]
        return [itself, *needs] if candidate.extras else needs

    def constraints(self, name: str) -> list[Need]:
        return [need for need in self._wishes.constraints if need.name == name]

    def hashes(self, name: str) -> frozenset[str]:
        needs = [need for need in (*self._wishes.needs, *self._wishes.constraints) if need.name == name]
        return frozenset(digest for need in needs for digest in need.hashes)

    def listing(self, name: str) -> Listing:
        listing = self._index.listing(name, self._meter)
        self.index_failure = self.index_failure or listing.failure
        return listing

    def releases(self, name: str, needs: list[Need]) -> Iterator[Release]:
        """The league's first. The index is not asked unless that one will not do."""
        if name in (ANOTHER_PYTHON, READABLE_METADATA):
            return
        specifier = SpecifierSet(",".join(str(need.specifier) for need in needs))
        shared = self._league.get(name)
        if shared and specifier.contains(shared.version, prereleases=True):
            yield shared
        for release in usable_releases(name, self.listing(name), specifier, self.hashes(name)):
            if release != shared:
                yield release

    def _metadata_of(self, release: Release) -> Metadata:
        if release not in self._metadata:
            self._metadata[release] = self._read_metadata(release)
        return self._metadata[release]

    def _read_metadata(self, release: Release) -> Metadata:
        source = release.source
        if isinstance(source, Package):
            return Metadata.of_wheel(source.file, source.sha256)
        if metadata := Metadata.parse(self._index.metadata(source, self._meter) or b""):
            return metadata
        self._downloaded.append(release.name)
        try:
            return Metadata.of_wheel(source.file.name, self._index.downloader.download(source.file, self._meter))
        except TooLarge:
            if len(set(self._downloaded)) == len(self._downloaded):
                raise
            raise Unusable(
                "Too much was downloaded in search of versions that go together. Pin the versions.", "unclear"
            ) from None


def _needs_of(candidate: Candidate, metadata: Metadata, where: str) -> Iterator[Need]:
    for text in metadata.requirements:
        if name_in(text) == THIS_PROJECT:
            continue
        try:
            requirement = Requirement(text)
        except ValueError:
            if not is_url_or_path(text):
                raise
        else:
            if not any(applies(requirement, extra) for extra in candidate.extras or [""]):
                continue
        if is_url_or_path(text):
            raise Unusable(
                f"{where}: {candidate.release} needs {redact(text)}, which is a URL or a path, and packages come only "
                "from this host's index. Use another version of it, or another package."
            )
        yield Need.of(requirement, where, by=str(candidate.release))
