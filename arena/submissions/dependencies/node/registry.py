"""Read packages from the host's npm registry. No other server is contacted, whatever a package says."""

import json
from contextlib import suppress
from functools import cached_property
from typing import Any

from arena.league.bots.packages import Package
from arena.submissions.dependencies.downloader import Downloader, RemoteFile
from arena.submissions.dependencies.network import IndexClient, NotInIndexError, origin
from arena.submissions.dependencies.node.releases import NodeRelease, exact_release
from arena.submissions.dependencies.node.requirements import get_object
from arena.submissions.dependencies.node.settings import NpmSettings, host_settings
from arena.submissions.dependencies.quota import QuotaMeter

_ACCEPT_HEADER = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*"
_PROBE_PACKAGE = "semver"


class NpmRegistry:
    def __init__(self) -> None:
        self._packuments: dict[str, dict[str, Any] | None] = {}
        self._working_urls: set[str] = set()

    @cached_property
    def _settings(self) -> NpmSettings:
        return host_settings()

    @cached_property
    def _client(self) -> IndexClient:
        return IndexClient(self._settings.connection)

    @cached_property
    def _downloader(self) -> Downloader:
        return Downloader(self._client)

    def packument(self, name: str, meter: QuotaMeter) -> dict[str, Any] | None:
        """Return the registry's document with all versions of a package, or None if there is no such package."""
        if name not in self._packuments:
            self._packuments[name] = self._read_packument(self._registry_url(name), name, meter)
        return self._packuments[name]

    def is_working(self, name: str, meter: QuotaMeter) -> bool:
        """Return whether the registry works, so that its "not found" can be trusted. A mistyped URL finds nothing."""
        address = self._registry_url(name)
        if address in self._working_urls or self._read_packument(address, _PROBE_PACKAGE, meter):
            return True
        with suppress(NotInIndexError, ValueError):
            return isinstance(json.loads(self._client.read(f"{address}-/ping", meter)[1]), dict)
        return False

    def download(self, release: NodeRelease, meter: QuotaMeter, digest: tuple[str, str] | None = None) -> str:
        """Download a release into the cache, and return its SHA-256."""
        file = RemoteFile(release.file, self._tarball_url(release), digest or release.digest)
        return self._downloader.download(file, meter)

    def download_again(self, package: Package, meter: QuotaMeter) -> bool:
        release = exact_release(package.name, self.packument(package.name, meter) or {}, package.version)
        if release:
            self.download(release, meter, ("sha256", package.sha256))
        return release is not None

    def _registry_url(self, name: str) -> str:
        registries = self._settings.registries
        return registries.get(name.partition("/")[0], registries[""])

    def _tarball_url(self, release: NodeRelease) -> str:
        address = self._registry_url(release.name)
        listed_url = str(get_object(release.manifest, "dist").get("tarball"))
        with suppress(ValueError):
            if listed_url.startswith(f"{address.partition(':')[0]}://") and origin(listed_url) == origin(address):
                # Rebuild the URL, so that two parsers cannot disagree about its host.
                return "/".join([*address.split("/")[:3], *listed_url.split("/")[3:]])
        # A mirror often repeats the URLs of its upstream registry, but has the file at the usual path itself.
        return f"{address}{release.name}/-/{release.file}"

    def _read_packument(self, address: str, name: str, meter: QuotaMeter) -> dict[str, Any] | None:
        try:
            packument = json.loads(self._client.read(address + name.replace("/", "%2f"), meter, _ACCEPT_HEADER)[1])
        except NotInIndexError:
            return None
        except (ValueError, RecursionError):
            packument = None
        # The document of an unpublished package still has a name.
        if not isinstance(packument, dict) or not packument.keys() & {"versions", "name"}:
            raise self._client.failure(address, "does not answer as an npm registry does")
        self._working_urls.add(address)
        return packument
