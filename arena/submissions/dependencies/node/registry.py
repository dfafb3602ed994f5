"""The host's npm registry. No other host is asked for anything, whatever a package says."""

import json
from contextlib import suppress
from functools import cached_property
from typing import Any

from arena.league.bots.packages import Package
from arena.submissions.dependencies.downloading import Downloader, RemoteFile
from arena.submissions.dependencies.network import Client, NotFound, origin
from arena.submissions.dependencies.node.needs import table
from arena.submissions.dependencies.node.releases import Release, exactly
from arena.submissions.dependencies.node.settings import Settings, host_settings
from arena.submissions.dependencies.quota import Meter

_ABBREVIATED = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*"
_ON_EVERY_MIRROR = "semver"


class Registry:
    def __init__(self) -> None:
        self._packuments: dict[str, dict[str, Any] | None] = {}
        self._working: set[str] = set()

    @cached_property
    def _settings(self) -> Settings:
        return host_settings()

    @cached_property
    def _client(self) -> Client:
        return Client(self._settings.connection)

    @cached_property
    def _downloader(self) -> Downloader:
        return Downloader(self._client)

    def packument(self, name: str, meter: Meter) -> dict[str, Any] | None:
        """All the versions of a package. None if there is no such package."""
        if name not in self._packuments:
            self._packuments[name] = self._read(self._address(name), name, meter)
        return self._packuments[name]

    def is_believable(self, name: str, meter: Meter) -> bool:
        """Whether "not found" means anything. At a mistyped address, nothing at all is found."""
        address = self._address(name)
        if address in self._working or self._read(address, _ON_EVERY_MIRROR, meter):
            return True
        with suppress(NotFound, ValueError):
            return isinstance(json.loads(self._client.read(f"{address}-/ping", meter)[1]), dict)
        return False

    def download(self, release: Release, meter: Meter, digest: tuple[str, str] | None = None) -> str:
        """Returns its SHA-256."""
        file = RemoteFile(release.file, self._tarball(release), digest or release.digest)
        return self._downloader.download(file, meter)

    def download_again(self, package: Package, meter: Meter) -> bool:
        release = exactly(package.name, self.packument(package.name, meter) or {}, package.version)
        if release:
            self.download(release, meter, ("sha256", package.sha256))
        return release is not None

    def _address(self, name: str) -> str:
        registries = self._settings.registries
        return registries.get(name.partition("/")[0], registries[""])

    def _tarball(self, release: Release) -> str:
        address, listed = self._address(release.name), str(table(release.manifest, "dist").get("tarball"))
        with suppress(ValueError):
            if listed.startswith(f"{address.partition(':')[0]}://") and origin(listed) == origin(address):
                # Put together anew, so that no two parsers can disagree about its host.
                return "/".join([*address.split("/")[:3], *listed.split("/")[3:]])
        # A mirror often passes on its upstream's addresses, and has the file in the usual place itself.
        return f"{address}{release.name}/-/{release.file}"

    def _read(self, address: str, name: str, meter: Meter) -> dict[str, Any] | None:
        try:
            packument = json.loads(self._client.read(address + name.replace("/", "%2f"), meter, _ABBREVIATED)[1])
        except NotFound:
            return None
        except (ValueError, RecursionError):
            packument = None
        # One that was unpublished still has its name.
        if not isinstance(packument, dict) or not packument.keys() & {"versions", "name"}:
            raise self._client.failure(address, "does not answer as an npm registry does")
        self._working.add(address)
        return packument
