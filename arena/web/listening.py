"""The socket, and waitress on it. Its parser is extended to note when a request came, and to drop a body too large."""

import io
import ipaddress
import json
import logging
import socket
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.receiver import FixedStreamReceiver
from waitress.server import create_server
from waitress.utilities import RequestEntityTooLarge

from arena.errors import HostError, InputError
from arena.limits import MB
from arena.serving.uploads import too_large
from arena.text import quote

ARRIVED = "HTTP_X_ARENA_ARRIVED"
"""In a request's environment. The server sets it, whatever a client sends."""
ROOM_FOR_A_FORM = 256 * 1024
"""Beyond its files' own bytes."""

_MOST_TO_HEAR_OUT = 256 * MB
_THREADS, _CONNECTIONS, _IDLE_SECONDS = 16, 900, 30


@dataclass(frozen=True)
class Place:
    host: str
    port: int
    url: str | None = None
    """Where a proxy on this machine offers it."""

    def __post_init__(self) -> None:
        if self.url is not None and not _is_an_origin(self.url):
            raise InputError(
                f"--url is {quote(self.url)}. Write the address that students type, without a path, such as "
                "https://arena.example.org."
            )

    def address(self, port: int) -> str:
        return self.url.rstrip("/") if self.url else self.own_address(port)

    def own_address(self, port: int) -> str:
        host = socket.gethostname() if self.host in ("0.0.0.0", "::") else self.host
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def cautions(self) -> list[str]:
        if _is_loopback(self.host):
            return []
        return ["Over plain http, sign-ins can be overheard on the network. Prefer a proxy with HTTPS."]


def listening_socket(place: Place) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in place.host else socket.AF_INET
        return socket.create_server((place.host, place.port), family=family, backlog=1024)
    except (OSError, UnicodeError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise HostError(
            f"Cannot listen on {quote(place.host)}, port {place.port}: {cause}. Choose another --port or --host."
        ) from None


def waitress_on(listening: socket.socket, app: Flask, place: Place, upload_size: Callable[[], int]) -> Any:
    logging.getLogger("waitress").setLevel(logging.CRITICAL)  # It would log each request that has to wait.
    proxy: dict[str, Any] = {}
    if place.url and _is_loopback(place.host):
        proxy = {"trusted_proxy": listening.getsockname()[0], "trusted_proxy_headers": {"x-forwarded-for"}}
    server: Any = create_server(
        app,
        sockets=[listening],
        ident="arena",
        threads=_THREADS,
        connection_limit=_CONNECTIONS,
        channel_timeout=_IDLE_SECONDS,
        cleanup_interval=5,
        asyncore_use_poll=True,
        max_request_header_size=32 * 1024,
        recv_bytes=256 * 1024,
        **proxy,
    )
    parser = type("Parser", (_Parser,), {"upload_size": staticmethod(upload_size)})
    server.channel_class = type("Channel", (HTTPChannel,), {"parser_class": parser})
    return server


class _Parser(HTTPRequestParser):
    upload_size: Callable[[], int]
    headers: dict[str, str]
    _allowed = 0

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self._allowed = self.upload_size() + ROOM_FOR_A_FORM
            # A client reads no answer until it has sent everything. So it is heard out, and then told why.
            if self.content_length > self._allowed:
                self.body_rcv = FixedStreamReceiver(self.content_length, _Nowhere())  # type: ignore[arg-type]

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        is_endless = self.chunked and self.body_bytes_received > self._allowed
        if is_endless or self.content_length > _MOST_TO_HEAR_OUT:
            self.error, self.completed = _TooLarge(str(too_large(self.upload_size()))), True
        if self.completed:
            # At its last byte, and before it waits for a thread: sending slowly gains no time, and a queue costs none.
            self.headers[ARRIVED.removeprefix("HTTP_")] = repr(time.time())
        return consumed


class _TooLarge(RequestEntityTooLarge):
    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], Any]:
        body = json.dumps({"error": self.body}).encode()
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], body


class _Nowhere:
    def append(self, data: bytes) -> None:
        pass

    def getfile(self) -> io.BytesIO:
        return io.BytesIO()

    def close(self) -> None:
        pass


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_an_origin(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_a_host = bool(parts.hostname) and parts.port != 0 and "@" not in parts.netloc and url.split() == [url]
    except ValueError:
        return False
    return has_a_host and parts.scheme in ("http", "https") and url.rstrip("/") == f"{parts.scheme}://{parts.netloc}"
