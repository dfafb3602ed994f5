"""Read the pages of a simple package index (PEP 503), and the local folders that are used instead of one."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from arena.submissions.dependencies.downloader import RemoteFile
from arena.submissions.dependencies.network import IndexClient, NotInIndexError, local_path
from arena.submissions.dependencies.quota import QuotaMeter

_ACCEPT_HEADER = "application/vnd.pypi.simple.v1+html, text/html;q=0.9"
_DIGEST = re.compile(r"sha256=[0-9a-f]{64}|(md5|sha1|sha224|sha384|sha512)=[0-9a-f]+")


@dataclass(frozen=True)
class FileLink:
    file: RemoteFile
    requires_python: str = ""
    yanked: bool = False
    has_metadata: bool = False
    """This is true if the index serves the METADATA file separately from the wheel (PEP 658)."""


def links_at(url: str, client: IndexClient, meter: QuotaMeter, enough_bytes: int | None = None) -> list[FileLink]:
    """Return the links on a page or the files in a folder. Raise NotInIndexError or HostError if that fails."""
    path = local_path(url)
    if path is not None and os.path.isdir(path):
        return _links_in_folder(Path(path), client, meter)
    address, page = client.read(url, meter, _ACCEPT_HEADER, enough_bytes)
    parser = _LinkParser(address)
    with suppress(AssertionError):  # html.parser raises this for some input that is not HTML.
        parser.feed(page.decode(errors="replace"))
    return parser.links


def _links_in_folder(folder: Path, client: IndexClient, meter: QuotaMeter) -> list[FileLink]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise client.failure(folder.as_uri(), f"cannot be read: {error.strerror}") from None
    links = []
    for path in paths:
        if path.suffix in (".html", ".htm") and path.is_file():
            with suppress(NotInIndexError):
                links += links_at(path.as_uri(), client, meter)
        else:
            links.append(FileLink(RemoteFile(path.name, path.as_uri(), None)))
    return links


class _LinkParser(HTMLParser):
    def __init__(self, address: str) -> None:
        super().__init__()
        self._base = address
        # A page on the network must not make the host read its own disk.
        self._schemes = ("http", "https", "file") if address.startswith("file:") else ("http", "https")
        self.links: list[FileLink] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if tag not in ("a", "base") or not attributes.get("href"):
            return
        try:
            url, fragment = urldefrag(urljoin(self._base, attributes["href"]))
            parts = urlsplit(url)
        except ValueError:
            return
        if tag == "base":
            self._base = url
        elif parts.scheme in self._schemes:
            algorithm, _, digest = fragment.lower().partition("=")
            name = unquote(parts.path.rstrip("/").rpartition("/")[2])
            file = RemoteFile(name, url, (algorithm, digest) if _DIGEST.fullmatch(fragment.lower()) else None)
            metadata = attributes.get("data-core-metadata") or attributes.get("data-dist-info-metadata") or "false"
            requires_python = attributes.get("data-requires-python") or ""
            self.links.append(FileLink(file, requires_python, "data-yanked" in attributes, metadata != "false"))
