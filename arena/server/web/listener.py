"""The socket, and waitress on it. Its parser is extended to note when a request came, and to drop a body too large."""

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
from arena.common.urls import origin_in
from arena.server.refusals import Refused
from arena.server.uploads import too_large

ARRIVED, LOST = "HTTP_X_ARENA_ARRIVED", "HTTP_X_ARENA_LOST"
"""In a request's environment: when it came, and whether its body found no room. No client can set them."""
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
        if self.url is not None and origin_in(self.url) != self.url.rstrip("/"):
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
    _body: "_Body | None" = None

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self._body = _Body(self.adj.inbuf_overflow, self.upload_size() + ROOM_FOR_A_FORM, self.content_length)
            self.body_rcv.buf = self._body

    def received(self, data: bytes) -> int:
        consumed, body = super().received(data), self._body
        # What lies between chunks is kept in memory until its line ends, so it cannot be heard out.
        is_all_framing = body is not None and self.body_bytes_received - body.size > body.allowed
        if is_all_framing or max(self.content_length, self.body_bytes_received) > _MOST_TO_HEAR_OUT:
            self.error, self.completed = _Refusal(too_large(self.upload_size())), True
            self.expect_continue = False
        if self.completed:
            # At its last byte, and before it waits for a thread: sending slowly gains no time, and a queue costs none.
            self.headers[ARRIVED.removeprefix("HTTP_")] = repr(time.time())
            self.headers[LOST.removeprefix("HTTP_")] = "yes" if body is not None and body.is_lost else ""
        return consumed


class _Body(OverflowableBuffer):
    """A client reads no answer until it has sent everything. So what cannot be kept is heard out, and dropped."""

    def __init__(self, overflow: int, allowed: int, announced: int) -> None:
        super().__init__(overflow)
        self.size, self.allowed, self.is_lost, self._announced = 0, allowed, False, announced

    def __len__(self) -> int:
        return self.size

    def append(self, s: bytes) -> None:
        self.size += len(s)
        if self._is_whole():
            try:
                super().append(s)
                if self.overflowed:
                    super().getfile().flush()
            except OSError:
                self.is_lost = True
        if not self._is_whole():
            self.close()

    def getfile(self) -> Any:
        return super().getfile() if self._is_whole() else io.BytesIO()

    def close(self) -> None:
        with suppress(OSError):  # It tries once more to write what did not fit.
            super().close()

    def _is_whole(self) -> bool:
        return max(self.size, self._announced) <= self.allowed and not self.is_lost


class _Refusal(Error):
    def __init__(self, refusal: Refused) -> None:
        super().__init__(str(refusal))
        self.code, self.reason = int(refusal.status), HTTPStatus(refusal.status).phrase

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], Any]:
        body = json.dumps({"error": self.body}).encode()
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], body


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
