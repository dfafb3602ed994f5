"""Brings a file from an index into the cache, within an environment's quota."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from arena.common.text import quote
from arena.submissions.dependencies import downloads
from arena.submissions.dependencies.network import Body, Client, NotFound
from arena.submissions.dependencies.quota import Meter


@dataclass(frozen=True)
class RemoteFile:
    name: str
    url: str = field(repr=False)
    digest: tuple[str, str] | None
    """An algorithm and a hex digest, if the index gives them."""


class Downloader:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._hashes: dict[RemoteFile, str] = {}

    def download(self, file: RemoteFile, meter: Meter) -> str:
        """Returns its SHA-256. A cached file counts too, so that a verdict does not depend on who came first."""
        known = file.digest[1] if file.digest and file.digest[0] == "sha256" else self._hashes.get(file)
        if known and downloads.is_kept(known):
            meter.count_download(downloads.path_of(known).stat().st_size, quote(file.name))
            return known
        try:
            with self._client.open(file.url, meter) as body:
                meter.check_download(body.size, quote(file.name))
                self._hashes[file] = downloads.keep(_counted(body, meter, file), file.digest)
        except NotFound:
            raise self._client.failure(file.url, f"lists {quote(file.name)} but does not serve it") from None
        except downloads.WrongHash:
            raise self._client.failure(file.url, f"sent a {quote(file.name)} with the wrong hash") from None
        return self._hashes[file]


def _counted(body: Body, meter: Meter, file: RemoteFile) -> Iterator[bytes]:
    for chunk in body.chunks:
        meter.count_download(len(chunk), quote(file.name))
        yield chunk
