"""Combine all the sources that the host's pip would search into one package index."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from arena.common.errors import HostError
from arena.league.bots.packages import Package
from arena.submissions.dependencies.downloader import Downloader
from arena.submissions.dependencies.network import IndexClient, IndexUnreachableError, NotInIndexError, local_path
from arena.submissions.dependencies.python.pages import FileLink, links_at
from arena.submissions.dependencies.python.settings import PipSettings, host_settings
from arena.submissions.dependencies.quota import QuotaMeter

_PROBE_PACKAGE = "pip"
_PROJECT_LIST_SAMPLE_BYTES = 1 << 14


@dataclass(frozen=True)
class PackageListing:
    """A package listing holds the files of every version of one package."""

    versions: dict[Version, list[FileLink]]
    failure: HostError | None
    """This is the error of a source that failed, if any. The listing may then be incomplete."""


class PythonIndex:
    def __init__(self) -> None:
        self._pages: dict[str, list[FileLink]] = {}
        self._listings: dict[str, PackageListing] = {}
        self._metadata: dict[str, bytes | None] = {}
        self._unreachable: dict[str, HostError] = {}
        self._working: set[str] = set()

    @cached_property
    def _settings(self) -> PipSettings:
        settings = host_settings()
        if not settings.indexes and not settings.link_pages:
            raise HostError("This host's pip has `no-index` and no `find-links`, so it has no packages. Give it some.")
        return settings

    @cached_property
    def _client(self) -> IndexClient:
        return IndexClient(self._settings.connection)

    @cached_property
    def downloader(self) -> Downloader:
        return Downloader(self._client)

    def listing(self, name: str, meter: QuotaMeter) -> PackageListing:
        if name not in self._listings:
            versions: dict[Version, list[FileLink]] = {}
            failure = None
            for source in (*self._settings.link_pages, *self._settings.indexes):
                try:
                    for version, link in self._files_in(source, name, meter):
                        versions.setdefault(version, []).append(link)
                except HostError as error:
                    failure = failure or error
            self._listings[name] = PackageListing(versions, failure)
        return self._listings[name]

    def forget_failures(self) -> None:
        """Forget which sources failed, so that they are tried again.

        Failures are remembered so that an unreachable extra index costs only one wait. Call this once a failure has
        decided a result.
        """
        self._unreachable.clear()
        self._listings = {name: listing for name, listing in self._listings.items() if not listing.failure}

    def is_working(self, meter: QuotaMeter) -> bool:
        """Return whether every index has packages, so that its "not found" can be trusted.

        A mistyped URL, or a network's login page, has no packages at all.
        """
        return all(self._has_packages(index, meter) for index in self._settings.indexes)

    def metadata(self, link: FileLink, meter: QuotaMeter) -> bytes | None:
        """Return a wheel's METADATA file if the index serves it separately, or else None."""
        if link.has_metadata and link.file.url not in self._metadata:
            try:
                self._metadata[link.file.url] = self._client.read(f"{link.file.url}.metadata", meter)[1]
            except (
                NotInIndexError,
                HostError,
            ):  # Some mirrors announce the file but lack it. The wheel is then read instead.
                self._metadata[link.file.url] = None
        return self._metadata.get(link.file.url)

    def download_again(self, package: Package, meter: QuotaMeter) -> bool:
        listing = self.listing(package.name, meter)
        failure = listing.failure
        for link in listing.versions.get(Version(package.version), []):
            if link.file.name == package.file:
                try:
                    self.downloader.download(replace(link.file, digest=("sha256", package.sha256)), meter)
                    return True
                except HostError as error:
                    failure = error
        if failure:
            raise failure
        return False

    def _files_in(self, source: str, name: str, meter: QuotaMeter) -> list[tuple[Version, FileLink]]:
        if source in self._unreachable:
            raise self._unreachable[source]
        is_index = source in self._settings.indexes
        url = f"{source.rstrip('/')}/{name}/" if is_index else source
        try:
            if url not in self._pages:
                self._pages[url] = links_at(url, self._client, meter)
        except IndexUnreachableError as error:
            self._unreachable[source] = error
            raise
        except NotInIndexError:
            folder = local_path(source)
            if not is_index or (folder is not None and not os.path.isdir(folder)):
                raise self._client.failure(source, "does not exist") from None
            return []
        files = [(version, link) for link in self._pages[url] if (version := _release_version(link.file.name, name))]
        if files:
            self._working.add(source)
        return files

    def _has_packages(self, index: str, meter: QuotaMeter) -> bool:
        if index in self._working or local_path(index) is not None or self._files_in(index, _PROBE_PACKAGE, meter):
            return True
        with suppress(NotInIndexError):
            projects = links_at(index.rstrip("/") + "/", self._client, meter, _PROJECT_LIST_SAMPLE_BYTES)
            return any(self._files_in(index, canonicalize_name(link.file.name), meter) for link in projects[:5])
        return False


def _release_version(file: str, project: str) -> Version | None:
    """Return the version in a file's name, or None if the file is not a release of this project."""
    try:
        if file.endswith(".whl"):
            name, version, _, _ = parse_wheel_filename(file)
        else:
            name, version = parse_sdist_filename(file)
    except ValueError:
        return None
    return version if name == project else None
