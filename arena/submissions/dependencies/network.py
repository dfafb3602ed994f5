"""Reads from an index, and tells "it has no such thing" from every way in which it can fail."""

import os
import ssl
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.auth import HTTPBasicAuth

from arena.common.errors import HostError
from arena.common.limits import MB
from arena.submissions.dependencies.quota import Meter

LONGEST_SILENCE = 60
"""In seconds. All tries together stay below a bot's time limit, so a silent index shows as the host's failure."""
MOST_RETRIES = 2
LARGEST_PAGE = 200 * MB

_CHUNK = MB // 4
_FAILURES = (OSError, ValueError, urllib3.exceptions.HTTPError)


class NotFound(Exception):
    """The index answered that it has nothing at this address."""


class Unreachable(HostError):
    pass


@dataclass(frozen=True, repr=False)
class Connection:
    """How the host's own tool would connect."""

    tool: str
    authorizations: Mapping[str, str] = field(default_factory=dict)
    """By the start of an address, from `//` to a slash: the header that goes there."""
    proxy: str = ""
    no_proxy: str = ""
    certificate_files: tuple[str, ...] = ()
    certificate_text: str = ""
    client_certificate: str | tuple[str, str] | None = None
    unverified_hosts: tuple[str, ...] = ()
    """With or without a port, or `*` for all."""
    timeout: float = LONGEST_SILENCE
    retries: int = MOST_RETRIES


@dataclass(frozen=True)
class Body:
    url: str
    """After redirects."""
    size: int
    """As announced, or 0."""
    chunks: Iterator[bytes]


def basic_authorization(user: str, password: str) -> str:
    request = requests.Request("GET", "http://localhost", auth=HTTPBasicAuth(user.encode(), password.encode()))
    return str(request.prepare().headers["Authorization"])


def split_credentials(url: str) -> tuple[str, dict[str, str]]:
    """The address without its user and password, and those as `Connection.authorizations`."""
    parts = urlsplit(url)
    if parts.username is None:
        return url, {}
    host = parts.netloc.rpartition("@")[2]
    header = basic_authorization(unquote(parts.username), unquote(parts.password or ""))
    bare = parts._replace(netloc=host).geturl()
    # An index often keeps its files beside its pages, and two indexes on one host may have different passwords.
    return bare, {f"//{origin(bare)}/": header, f"//{origin(bare)}{parts.path.rstrip('/')}/": header}


def origin(url: str) -> str:
    """The host, and its port if unusual. No more of an address is ever shown, since its path may hold a token too."""
    parts = urlsplit(url)
    return parts.netloc.rpartition("@")[2].lower().removesuffix(":443" if parts.scheme == "https" else ":80")


def local_path(url: str) -> str | None:
    return unquote(urlsplit(url).path) if url.startswith("file:") else None


class Client:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._verifying, self._trusting = requests.Session(), requests.Session()
        self._verifying.mount("https://", _WithCertificates(connection))

    def read(self, url: str, meter: Meter, accept: str = "*/*", enough: int | None = None) -> tuple[str, bytes]:
        """The address after redirects, and what is there. Raises NotFound or HostError."""
        data = bytearray()
        with self.open(url, meter, accept) as body:
            for chunk in body.chunks:
                data += chunk
                if enough and len(data) >= enough:
                    break
                if len(data) > LARGEST_PAGE:
                    raise self.failure(url, f"sent a page of more than {LARGEST_PAGE // MB} MB")
            return body.url, bytes(data)

    @contextmanager
    def open(self, url: str, meter: Meter, accept: str | None = None) -> Iterator[Body]:
        """With no `accept`, it is a file, which must come byte for byte. Raises NotFound or HostError."""
        meter.check_time()
        if (path := local_path(url)) is not None:
            with self._open_local(url, path) as file:
                yield Body(url, os.fstat(file.fileno()).st_size, self._chunks(url, file.read, meter))
            return
        headers = {"Accept": accept} if accept else {"Accept-Encoding": "identity"}
        with self._answer(url, headers) as response:
            size = response.headers.get("Content-Length", "")
            # `read1` returns what has come, so a trickle cannot outlast the time limit.
            read = partial(response.raw.read1, decode_content=bool(accept))
            yield Body(response.url, int(size) if size.isdecimal() else 0, self._chunks(url, read, meter))

    def failure(self, url: str, what: str, kind: type[HostError] = HostError) -> HostError:
        return kind(
            f"The package index at {origin(url) or local_path(url)} {what}. No bot is to blame. Check the network and "
            f"{self._connection.tool}'s configuration on this host, and run again."
        )

    def _open_local(self, url: str, path: str) -> Any:
        try:
            return open(path, "rb")
        except (FileNotFoundError, NotADirectoryError):
            raise NotFound from None
        except OSError as error:
            raise self.failure(url, f"cannot be read: {error.strerror}") from None

    def _chunks(self, url: str, read: Callable[[int], bytes], meter: Meter) -> Iterator[bytes]:
        try:
            while chunk := read(_CHUNK):
                meter.check_time()
                yield chunk
        except _FAILURES:
            raise self.failure(url, "broke off in the middle of an answer") from None

    def _answer(self, url: str, headers: dict[str, str]) -> requests.Response:
        for attempt in range(max(0, min(self._connection.retries, MOST_RETRIES)) + 1):
            time.sleep(attempt / 2)
            try:
                response = self._request(url, headers)
            except _FAILURES as error:  # Its text is not shown, since it may quote a password.
                failure = self.failure(url, f"cannot be reached ({_cause(error)})", Unreachable)
                continue
            status = response.status_code
            if status == 200:
                return response
            response.close()
            if status in (404, 410):
                raise NotFound
            if status in (401, 403, 407):
                raise self.failure(url, f"refuses this host's credentials (HTTP {status})")
            failure = self.failure(url, f"is failing (HTTP {status})")
        raise failure

    def _request(self, url: str, headers: dict[str, str]) -> requests.Response:
        connection = self._connection
        verify = {"*", origin(url), urlsplit(url).hostname}.isdisjoint(connection.unverified_hosts)
        proxies = {"no_proxy": connection.no_proxy} if connection.no_proxy else {}
        if connection.proxy and not (proxies and requests.utils.should_bypass_proxies(url, connection.no_proxy)):
            proxies |= {"http": connection.proxy, "https": connection.proxy}
        with warnings.catch_warnings(action="ignore", category=urllib3.exceptions.InsecureRequestWarning):
            return (self._verifying if verify else self._trusting).get(
                url, headers=headers, auth=self._authorizer(url), proxies=proxies, verify=verify, stream=True,
                cert=connection.client_certificate, timeout=min(connection.timeout, LONGEST_SILENCE),
            )  # fmt: skip

    def _authorizer(self, url: str) -> Callable[[requests.PreparedRequest], requests.PreparedRequest] | None:
        """With none, requests looks in netrc. It drops the header when it is redirected to another host."""
        address = f"//{origin(url)}{urlsplit(url).path}/"
        starts = [start for start in self._connection.authorizations if address.startswith(start)]
        if not starts:
            return None

        def authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
            request.headers["Authorization"] = self._connection.authorizations[max(starts, key=len)]
            return request

        return authorize


class _WithCertificates(HTTPAdapter):
    """Trusts the system's authorities, and those in the tool's configuration."""

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection
        self._context: ssl.SSLContext | None = None

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **options)
        self._context = self._context or self._new_context()
        return host, {**pool, "ssl_context": self._context}

    def _new_context(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        for path in filter(os.path.exists, self._connection.certificate_files):
            context.load_verify_locations(*((None, path) if os.path.isdir(path) else (path,)))
        if self._connection.certificate_text:
            context.load_verify_locations(cadata=self._connection.certificate_text)
        return context


def _cause(error: Exception) -> str:
    if isinstance(error, requests.exceptions.SSLError | ssl.SSLError):
        return "no trusted TLS connection could be made"
    if isinstance(error, requests.exceptions.ProxyError):
        return "the proxy failed"
    if isinstance(error, requests.Timeout):
        return "it does not answer"
    return "no connection" if isinstance(error, requests.ConnectionError) else type(error).__name__
