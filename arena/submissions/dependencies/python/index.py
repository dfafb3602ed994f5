"""Download the wheels that uv has chosen, and find out whether the host's indexes work.

uv does neither. It keeps only unpacked wheels, and reports an index that refuses the host as a missing package.
"""

import os
import ssl
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.auth import HTTPBasicAuth

from arena.common.limits import MB
from arena.common.text import quote
from arena.league.bots.spec import UnusableBotError
from arena.submissions.dependencies import download_cache
from arena.submissions.dependencies.errors import RUN_AGAIN_HINT
from arena.submissions.dependencies.python.settings import PipSettings
from arena.submissions.dependencies.quota import QuotaMeter
from arena.submissions.paths import common_prefix_length

_CHUNK_BYTES = MB // 4
_PROBE_PACKAGE = "pip"
_PROBE_CHUNK_BYTES, _PROBE_CHUNKS = 4096, 8
_NETWORK_ERRORS = (OSError, ValueError, urllib3.exceptions.HTTPError)


@dataclass(frozen=True)
class RemoteWheel:
    file: str
    url: str = field(repr=False)
    digests: dict[str, str]
    """This maps each algorithm to the hex digest that the index gives."""


@dataclass(frozen=True)
class SourceProblem:
    kind: Literal["down", "refusing", "empty"]
    """A source that is down must be hidden from uv. uv itself skips a source that is refusing or empty."""
    description: str


class _RequestFailed(Exception):
    def __init__(self, problem: str, status: int = 0) -> None:
        super().__init__(problem)
        self.status = status


class PythonIndex:
    """An index stands for all the sources that the host's pip would search."""

    def __init__(self, settings: PipSettings) -> None:
        self.settings = settings
        self.problems: dict[str, SourceProblem] = {}
        """This holds what the last check found, by the address of the source."""
        self._session = requests.Session()
        self._session.mount("https://", _SystemCertificates(settings.certificates))
        self._unverified_session = requests.Session()

    def usable(self, sources: tuple[str, ...]) -> list[str]:
        """Return the sources that were not down at the last check, so that a silent one costs only one wait."""
        return [source for source in sources if source not in self.problems or self.problems[source].kind != "down"]

    @property
    def main_problem(self) -> str | None:
        """Return what is wrong if the main index is a server that is down or that refuses this host."""
        indexes = self.settings.indexes
        if not indexes or _local_path(indexes[0]) is not None:
            return None
        problem = self.problems.get(indexes[0])
        return problem.description if problem and problem.kind != "empty" else None

    def check_sources(self) -> None:
        for source in self.usable(self.settings.sources):
            self.problems.pop(source, None)
            if problem := self._probe(source):
                self.problems[source] = problem

    def download(self, wheel: RemoteWheel, meter: QuotaMeter) -> str:
        """Put the wheel into the cache, and return its SHA-256. Raise UnusableBotError if that fails.

        A wheel that is already cached also counts against the quota, so the result does not depend on which bot came
        first.
        """
        name = quote(wheel.file)
        sha256 = wheel.digests.get("sha256")
        if sha256 and download_cache.is_cached(sha256):
            meter.count_download(download_cache.path_of(sha256).stat().st_size, name)
            return sha256
        expected = ("sha256", sha256) if sha256 else next(iter(wheel.digests.items()), None)
        try:
            with self._open(wheel.url) as (size, read):
                meter.check_download(size, name)
                return download_cache.store(_metered_chunks(read, meter, name), expected)
        except _RequestFailed as failure:
            problem = str(failure)
        except download_cache.WrongHashError:
            problem = "sent a file with the wrong hash"
        raise UnusableBotError(
            f"{name} could not be downloaded. {_describe_source(wheel.url)} {problem}. {RUN_AGAIN_HINT}", "unclear"
        )

    def _probe(self, source: str) -> SourceProblem | None:
        subject = _describe_source(source)
        if (path := _local_path(source)) is not None:
            is_readable = os.access(path, os.R_OK)
            return None if is_readable else SourceProblem("down", f"{subject} does not exist, or cannot be read.")
        try:
            if source in self.settings.link_pages:
                self._start_of(source)
            elif not self._has_packages(source.rstrip("/")):
                return SourceProblem("empty", f"{subject} seems to have no packages at all. Check its address.")
        except _RequestFailed as failure:
            is_refusing = failure.status in (401, 403) and source in self.settings.indexes
            return SourceProblem("refusing" if is_refusing else "down", f"{subject} {failure}.")
        return None

    def _has_packages(self, index: str) -> bool:
        """Return whether the index has any package. A mistyped address, or a network's login page, has none."""
        try:
            return f"{_PROBE_PACKAGE}-".encode() in self._start_of(f"{index}/{_PROBE_PACKAGE}/")
        except _RequestFailed as failure:
            if failure.status not in (403, 404, 410):  # PyTorch's index answers 403 for a package that it lacks.
                raise
        try:
            return bool(self._start_of(f"{index}/"))
        except _RequestFailed as failure:
            if failure.status not in (404, 410):
                raise
        return False

    def _start_of(self, url: str) -> bytes:
        with self._open(url) as (_, read):
            return b"".join(read(_PROBE_CHUNK_BYTES) for _ in range(_PROBE_CHUNKS))

    @contextmanager
    def _open(self, url: str) -> Iterator[tuple[int, Callable[[int], bytes]]]:
        """Yield the size that was announced, or 0, and a function that reads the next bytes."""
        if (path := _local_path(url)) is not None:
            if not any(map(_local_path, self.settings.sources)):
                raise _RequestFailed("is not one of pip's sources")
            try:
                file = open(path, "rb")  # noqa: SIM115
            except OSError as error:
                raise _RequestFailed(f"cannot be read: {error.strerror}") from None
            with file:
                yield os.fstat(file.fileno()).st_size, file.read
            return
        with self._get_with_retries(url) as response:

            def read(size: int) -> bytes:
                try:
                    # `read1` returns whatever has arrived, so a very slow server cannot get past the time limit.
                    return bytes(response.raw.read1(size))
                except _NETWORK_ERRORS:
                    raise _RequestFailed("stopped in the middle of an answer") from None

            size = response.headers.get("Content-Length", "")
            yield int(size) if size.isdecimal() else 0, read

    def _get_with_retries(self, url: str) -> requests.Response:
        for attempt in range(self.settings.retries + 1):
            time.sleep(attempt / 2)
            try:
                response = self._get(url)
            except _NETWORK_ERRORS as error:  # The error's text is not shown, because it may quote a password.
                failure = _RequestFailed(f"cannot be reached ({_describe_error(error)})")
                continue
            status = response.status_code
            if status == 200:
                return response
            response.close()
            if status in (401, 403, 407):
                raise _RequestFailed(f"refuses this host (HTTP {status})", status)
            if status in (404, 410):
                raise _RequestFailed(f"does not serve it (HTTP {status})", status)
            failure = _RequestFailed(f"is failing (HTTP {status})", status)
        raise failure

    def _get(self, url: str) -> requests.Response:
        settings = self.settings
        verify = {_origin(url), urlsplit(url).hostname}.isdisjoint(settings.trusted_hosts)
        proxies = {"http": settings.proxy, "https": settings.proxy} if settings.proxy else {}
        with warnings.catch_warnings(action="ignore", category=urllib3.exceptions.InsecureRequestWarning):
            return (self._session if verify else self._unverified_session).get(
                url, headers={"Accept-Encoding": "identity"}, auth=self._credentials(url), proxies=proxies,
                verify=verify, cert=settings.client_certificate or None, timeout=settings.timeout, stream=True,
            )  # fmt: skip

    def _credentials(self, url: str) -> HTTPBasicAuth | None:
        """Return the user and password of the closest source on the same server. Without any, requests uses netrc."""
        sources = [
            urlsplit(source)
            for source in self.settings.sources
            if urlsplit(source).username and _origin(source) == _origin(url)
        ]
        if not sources:
            return None
        closest = max(sources, key=lambda source: common_prefix_length(source.path, urlsplit(url).path))
        return HTTPBasicAuth(unquote(closest.username or "").encode(), unquote(closest.password or "").encode())


class _SystemCertificates(HTTPAdapter):
    """This adapter trusts the system's certificate authorities, as uv does, and those in pip's configuration."""

    def __init__(self, location: str) -> None:
        super().__init__()
        self._context = ssl.create_default_context()
        if os.path.isdir(location):
            self._context.load_verify_locations(capath=location)
        elif os.path.exists(location):
            self._context.load_verify_locations(cafile=location)

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **options)
        return host, {**pool, "ssl_context": self._context}


def _metered_chunks(read: Callable[[int], bytes], meter: QuotaMeter, file_name: str) -> Iterator[bytes]:
    while chunk := read(_CHUNK_BYTES):
        meter.check_time()
        meter.count_download(len(chunk), file_name)
        yield chunk


def _origin(url: str) -> str:
    """Return the URL's host, with its port if that is not the default."""
    parts = urlsplit(url)
    return parts.netloc.rpartition("@")[2].lower().removesuffix(":443" if parts.scheme == "https" else ":80")


def _local_path(url: str) -> str | None:
    return url2pathname(urlsplit(url).path) if url.startswith("file:") else None


def _describe_source(url: str) -> str:
    """Name a source for a message. The path of a server's address is left out, because it may hold a token."""
    path = _local_path(url)
    return f"The package index at {_origin(url)}" if path is None else f"The package source {path}"


def _describe_error(error: Exception) -> str:
    if isinstance(error, requests.exceptions.SSLError | ssl.SSLError):
        return "no trusted TLS connection could be made"
    if isinstance(error, requests.exceptions.ProxyError):
        return "the proxy failed"
    if isinstance(error, requests.Timeout):
        return "it does not answer"
    return "no connection" if isinstance(error, requests.ConnectionError) else type(error).__name__
