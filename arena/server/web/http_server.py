"""Open the server's socket, and set up waitress on it.

Waitress's parser is extended to record when a request arrived, and to discard a body that is too large.
"""

import io
import ipaddress
import json
import logging
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from flask import Flask
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.utilities import Error

from arena.common.errors import HostError, InputError
from arena.common.limits import MB
from arena.common.text import quote
from arena.common.urls import parse_origin
from arena.server.errors import RequestRefusedError
from arena.server.uploads import upload_too_large_error

ARRIVED_AT_KEY, BODY_LOST_KEY = "HTTP_X_ARENA_ARRIVED", "HTTP_X_ARENA_LOST"
"""These keys of a request's WSGI environment say when it arrived, and whether its body could not be stored.

No client can set them.
"""
FORM_OVERHEAD_BYTES = 256 * 1024
"""An upload's request may be this much larger than its files."""

_MAX_DISCARDED_BYTES = 256 * MB
"""A body that is too large is read and discarded up to this size. Beyond it, the request is refused at once."""
_THREADS = 16
_MAX_CONNECTIONS = 900
_IDLE_SECONDS = 30
_IDLE_SECONDS_BEHIND_PROXY = 150
"""Caddy keeps an idle connection for 120 s. If the server closed it first, an upload sent at that moment would fail."""


@dataclass(frozen=True)
class ListenAddress:
    """A listen address says where the server listens, and where people reach it."""

    host: str
    port: int
    url: str | None = None
    """If a proxy on this machine is in front of the server, this is the proxy's public URL."""

    def __post_init__(self) -> None:
        if self.url is not None and parse_origin(self.url) != self.url.rstrip("/"):
            raise InputError(
                f"--url is {quote(self.url)}. Write the address that students type, without a path, such as "
                "https://arena.example.org."
            )

    def public_url(self, port: int) -> str:
        """Return the URL at which people reach the server."""
        return self.url.rstrip("/") if self.url else self.direct_url(port)

    def direct_url(self, port: int) -> str:
        """Return the URL at which the server itself listens."""
        host = socket.gethostname() if self.host in ("0.0.0.0", "::") else self.host
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def warnings(self) -> list[str]:
        if _is_loopback(self.host):
            return []
        return ["Over plain http, sign-ins can be overheard on the network. Prefer a proxy with HTTPS."]


def listening_socket(address: ListenAddress) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        return socket.create_server((address.host, address.port), family=family, backlog=1024)
    except (OSError, UnicodeError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise HostError(
            f"Cannot listen on {quote(address.host)}, port {address.port}: {cause}. Choose another --port or --host."
        ) from None


def create_waitress_server(
    server_socket: socket.socket, app: Flask, address: ListenAddress, upload_size: Callable[[], int]
) -> Any:
    logging.getLogger("waitress").setLevel(logging.CRITICAL)  # It would log each request that has to wait.
    proxy: dict[str, Any] = {}
    if address.url and _is_loopback(address.host):
        proxy = {"trusted_proxy": server_socket.getsockname()[0], "trusted_proxy_headers": {"x-forwarded-for"}}
    server: Any = create_server(
        app,
        sockets=[server_socket],
        ident="arena",
        threads=_THREADS,
        connection_limit=_MAX_CONNECTIONS,
        channel_timeout=_IDLE_SECONDS_BEHIND_PROXY if address.url else _IDLE_SECONDS,
        cleanup_interval=5,
        asyncore_use_poll=True,
        max_request_header_size=32 * 1024,
        recv_bytes=256 * 1024,
        **proxy,
    )
    parser = type("Parser", (_UploadRequestParser,), {"upload_size": staticmethod(upload_size)})
    server.channel_class = type("Channel", (HTTPChannel,), {"parser_class": parser})
    return server


class _UploadRequestParser(HTTPRequestParser):
    upload_size: Callable[[], int]
    headers: dict[str, str]
    _body: "_BodyBuffer | None" = None

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self._body = _BodyBuffer(
                self.adj.inbuf_overflow, self.upload_size() + FORM_OVERHEAD_BYTES, self.content_length
            )
            self.body_rcv.buf = self._body

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        body = self._body
        # Waitress keeps the framing between chunks in memory until its line ends, so it cannot be discarded.
        has_too_much_framing = body is not None and self.body_bytes_received - body.size > body.max_size
        if has_too_much_framing or max(self.content_length, self.body_bytes_received) > _MAX_DISCARDED_BYTES:
            self.error = _JsonErrorResponse(upload_too_large_error(self.upload_size()))
            self.completed = True
            self.expect_continue = False
        if self.completed:
            # A request arrives with its last byte, before it waits for a thread. So a student gains no time by sending
            # slowly, and loses none in the queue.
            self.headers[ARRIVED_AT_KEY.removeprefix("HTTP_")] = repr(time.time())
            self.headers[BODY_LOST_KEY.removeprefix("HTTP_")] = "yes" if body is not None and body.is_lost else ""
        return consumed


class _BodyBuffer(OverflowableBuffer):
    """This buffer holds a request's body, and discards a body that is too large or that cannot be stored.

    Such a body is still read to its end, because a client reads no answer until it has sent everything.
    """

    def __init__(self, overflow: int, max_size: int, content_length: int) -> None:
        super().__init__(overflow)
        self.size = 0
        self.max_size = max_size
        self.is_lost = False
        self._content_length = content_length

    def __len__(self) -> int:
        return self.size

    def append(self, s: bytes) -> None:
        self.size += len(s)
        if self._is_kept():
            try:
                super().append(s)
                if self.overflowed:
                    super().getfile().flush()
            except OSError:
                self.is_lost = True
        if not self._is_kept():
            self.close()

    def getfile(self) -> Any:
        return super().getfile() if self._is_kept() else io.BytesIO()

    def close(self) -> None:
        with suppress(OSError):  # Closing the file tries again to write what did not fit on the disk.
            super().close()

    def _is_kept(self) -> bool:
        return max(self.size, self._content_length) <= self.max_size and not self.is_lost


class _JsonErrorResponse(Error):
    def __init__(self, refusal: RequestRefusedError) -> None:
        super().__init__(str(refusal))
        self.code = int(refusal.status)
        self.reason = HTTPStatus(refusal.status).phrase

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], Any]:
        body = json.dumps({"error": self.body}).encode()
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], body


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
