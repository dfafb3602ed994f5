"""Download a file from a package index into the cache, within an environment's quota."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from arena.common.text import quote
from arena.submissions.dependencies import download_cache
from arena.submissions.dependencies.network import IndexClient, NotInIndexError, ResponseBody
from arena.submissions.dependencies.quota import QuotaMeter


@dataclass(frozen=True)
class RemoteFile:
    name: str
    url: str = field(repr=False)
    digest: tuple[str, str] | None
    """This is the algorithm and the hex digest, if the index gives them."""


class Downloader:
    def __init__(self, client: IndexClient) -> None:
        self._client = client
        self._hashes: dict[RemoteFile, str] = {}

    def download(self, file: RemoteFile, meter: QuotaMeter) -> str:
        """Put the file into the cache, and return its SHA-256.

        A file that is already cached also counts against the quota, so the result does not depend on which bot came
        first.
        """
        sha256 = file.digest[1] if file.digest and file.digest[0] == "sha256" else self._hashes.get(file)
        if sha256 and download_cache.is_cached(sha256):
            meter.count_download(download_cache.path_of(sha256).stat().st_size, quote(file.name))
            return sha256
        try:
            with self._client.open(file.url, meter) as body:
                meter.check_download(body.size, quote(file.name))
                self._hashes[file] = download_cache.store(_metered_chunks(body, meter, file), file.digest)
        except NotInIndexError:
            raise self._client.failure(file.url, f"lists {quote(file.name)} but does not serve it") from None
        except download_cache.WrongHashError:
            raise self._client.failure(file.url, f"sent a {quote(file.name)} with the wrong hash") from None
        return self._hashes[file]


def _metered_chunks(body: ResponseBody, meter: QuotaMeter, file: RemoteFile) -> Iterator[bytes]:
    for chunk in body.chunks:
        meter.count_download(len(chunk), quote(file.name))
        yield chunk
