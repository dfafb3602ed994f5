"""Read from a package index, and distinguish "not found" from every way in which the index can fail."""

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
from arena.submissions.dependencies.quota import QuotaMeter

MAX_TIMEOUT_SECONDS = 60
"""This is the longest wait for an index to answer.

All tries together stay below the time limit for a bot's packages, so a silent index is blamed on the host.
"""
MAX_RETRIES = 2
MAX_PAGE_BYTES = 200 * MB

_CHUNK_BYTES = MB // 4
_NETWORK_ERRORS = (OSError, ValueError, urllib3.exceptions.HTTPError)


class NotInIndexError(Exception):
    """The index answered that it has nothing at this address."""


class IndexUnreachableError(HostError):
    pass


@dataclass(frozen=True, repr=False)
class ConnectionSettings:
    """These settings say how the host's own tool, pip or npm, would connect to the index."""

    tool: str
    authorizations: Mapping[str, str] = field(default_factory=dict)
    """This maps a URL prefix, from `//` to a slash, to the Authorization header that is sent there."""
    proxy: str = ""
    no_proxy: str = ""
    certificate_files: tuple[str, ...] = ()
    certificate_text: str = ""
    client_certificate: str | tuple[str, str] | None = None
    unverified_hosts: tuple[str, ...] = ()
    """TLS is not verified for these hosts. Each may have a port, and `*` means all hosts."""
    timeout: float = MAX_TIMEOUT_SECONDS
    retries: int = MAX_RETRIES


@dataclass(frozen=True)
class ResponseBody:
    url: str
    """This is the URL after redirects."""
    size: int
    """This is the size that the server announced, or 0."""
    chunks: Iterator[bytes]


def basic_authorization(user: str, password: str) -> str:
    request = requests.Request("GET", "http://localhost", auth=HTTPBasicAuth(user.encode(), password.encode()))
    return str(request.prepare().headers["Authorization"])


def split_credentials(url: str) -> tuple[str, dict[str, str]]:
    """Return the URL without its user and password, and the credentials in the form of `authorizations`."""
    parts = urlsplit(url)
    if parts.username is None:
        return url, {}
    host = parts.netloc.rpartition("@")[2]
    header = basic_authorization(unquote(parts.username), unquote(parts.password or ""))
    public_url = parts._replace(netloc=host).geturl()
    # An index often keeps its files beside its pages, and two indexes on one host may have different passwords.
    return public_url, {f"//{origin(public_url)}/": header, f"//{origin(public_url)}{parts.path.rstrip('/')}/": header}


def origin(url: str) -> str:
    """Return the URL's host, with its port if that is not the default.

    Messages never show more of a URL, because its path may also hold a token.
    """
    parts = urlsplit(url)
    return parts.netloc.rpartition("@")[2].lower().removesuffix(":443" if parts.scheme == "https" else ":80")


def local_path(url: str) -> str | None:
    return unquote(urlsplit(url).path) if url.startswith("file:") else None


class IndexClient:
    def __init__(self, connection: ConnectionSettings) -> None:
        self._connection = connection
        self._verifying_session = requests.Session()
        self._unverified_session = requests.Session()
        self._verifying_session.mount("https://", _CertificateAdapter(connection))

    def read(
        self, url: str, meter: QuotaMeter, accept: str = "*/*", enough_bytes: int | None = None
    ) -> tuple[str, bytes]:
        """Return the URL after redirects, and the data. Raise NotInIndexError or HostError if that fails.

        Reading stops early once `enough_bytes` have arrived.
        """
        data = bytearray()
        with self.open(url, meter, accept) as body:
            for chunk in body.chunks:
                data += chunk
                if enough_bytes and len(data) >= enough_bytes:
                    break
                if len(data) > MAX_PAGE_BYTES:
                    raise self.failure(url, f"sent a page of more than {MAX_PAGE_BYTES // MB} MB")
            return body.url, bytes(data)

    @contextmanager
    def open(self, url: str, meter: QuotaMeter, accept: str | None = None) -> Iterator[ResponseBody]:
        """Open a URL for streaming. Raise NotInIndexError or HostError if that fails.

        Without `accept`, the URL is treated as a file that must arrive byte for byte.
        """
        meter.check_time()
        if (path := local_path(url)) is not None:
            with self._open_local(url, path) as file:
                yield ResponseBody(url, os.fstat(file.fileno()).st_size, self._chunks(url, file.read, meter))
            return
        headers = {"Accept": accept} if accept else {"Accept-Encoding": "identity"}
        with self._get_with_retries(url, headers) as response:
            size = response.headers.get("Content-Length", "")
            # `read1` returns whatever has arrived, so a very slow server cannot get past the time limit.
            read = partial(response.raw.read1, decode_content=bool(accept))
            yield ResponseBody(response.url, int(size) if size.isdecimal() else 0, self._chunks(url, read, meter))

    def failure(self, url: str, problem: str, error_type: type[HostError] = HostError) -> HostError:
        return error_type(
            f"The package index at {origin(url) or local_path(url)} {problem}. No bot is to blame. "
            f"Check the network and {self._connection.tool}'s configuration on this host, and run again."
        )

    def _open_local(self, url: str, path: str) -> Any:
        try:
            return open(path, "rb")
        except (FileNotFoundError, NotADirectoryError):
            raise NotInIndexError from None
        except OSError as error:
            raise self.failure(url, f"cannot be read: {error.strerror}") from None

    def _chunks(self, url: str, read: Callable[[int], bytes], meter: QuotaMeter) -> Iterator[bytes]:
        try:
            while chunk := read(_CHUNK_BYTES):
                meter.check_time()
                yield chunk
        except _NETWORK_ERRORS:
            raise self.failure(url, "broke off in the middle of an answer") from None

    def _get_with_retries(self, url: str, headers: dict[str, str]) -> requests.Response:
        for attempt in range(max(0, min(self._connection.retries, MAX_RETRIES)) + 1):
            time.sleep(attempt / 2)
            try:
                response = self._request(url, headers)
            except _NETWORK_ERRORS as error:  # The error's text is not shown, because it may quote a password.
                failure = self.failure(url, f"cannot be reached ({_describe_error(error)})", IndexUnreachableError)
                continue
            status = response.status_code
            if status == 200:
                return response
            response.close()
            if status in (404, 410):
                raise NotInIndexError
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
            session = self._verifying_session if verify else self._unverified_session
            return session.get(
                url, headers=headers, auth=self._authorizer(url), proxies=proxies, verify=verify, stream=True,
                cert=connection.client_certificate, timeout=min(connection.timeout, MAX_TIMEOUT_SECONDS),
            )  # fmt: skip

    def _authorizer(self, url: str) -> Callable[[requests.PreparedRequest], requests.PreparedRequest] | None:
        """Return a function that adds this URL's Authorization header, or None, in which case requests looks in netrc.

        requests drops the header when it is redirected to another host.
        """
        address = f"//{origin(url)}{urlsplit(url).path}/"
        prefixes = [prefix for prefix in self._connection.authorizations if address.startswith(prefix)]
        if not prefixes:
            return None

        def authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
            request.headers["Authorization"] = self._connection.authorizations[max(prefixes, key=len)]
            return request

        return authorize


class _CertificateAdapter(HTTPAdapter):
    """This adapter trusts the system's certificate authorities, and those in the tool's configuration."""

    def __init__(self, connection: ConnectionSettings) -> None:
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
            if os.path.isdir(path):
                context.load_verify_locations(capath=path)
            else:
                context.load_verify_locations(cafile=path)
        if self._connection.certificate_text:
            context.load_verify_locations(cadata=self._connection.certificate_text)
        return context


def _describe_error(error: Exception) -> str:
    if isinstance(error, requests.exceptions.SSLError | ssl.SSLError):
        return "no trusted TLS connection could be made"
    if isinstance(error, requests.exceptions.ProxyError):
        return "the proxy failed"
    if isinstance(error, requests.Timeout):
        return "it does not answer"
    return "no connection" if isinstance(error, requests.ConnectionError) else type(error).__name__
