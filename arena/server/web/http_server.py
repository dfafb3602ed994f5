"""Open the server's socket, and set up waitress on it.

Waitress's parser is extended to record when a request arrived, and to discard a body that is too large, that
comes from someone who is not signed in, or that finds no room.
"""

import io
import ipaddress
import json
import logging
import socket
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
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
from arena.server.web.spool import SpoolQuota

ARRIVED_AT_KEY, BODY_LOST_KEY = "HTTP_X_ARENA_ARRIVED", "HTTP_X_ARENA_LOST"
"""These keys of a request's WSGI environment say when it arrived, and why its body was not kept.

No client can set them.
"""
FORM_OVERHEAD_BYTES = 256 * 1024
"""An upload's request may be this much larger than its files."""
MAX_FORM_BYTES = 16 * 1024
"""A form without files may be this large. More of a body is kept only if its sender is signed in."""

SenderLookup = Callable[[Mapping[str, str]], int | None]
"""A sender lookup takes a request's headers, and returns the id of the account that sent it, or None."""

_DISK_FULL, _UNKNOWN_SENDER, _OVER_QUOTA = "disk full", "unknown sender", "over quota"
_RETRY_SECONDS = 30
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
        return ["Over plain http, other people on the network can read the sign-ins. Prefer a proxy with HTTPS."]


def listening_socket(address: ListenAddress) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        return socket.create_server((address.host, address.port), family=family, backlog=1024)
    except (OSError, UnicodeError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise HostError(
            f"Cannot listen on {quote(address.host)}, port {address.port}: {cause}. Choose another --port or --host."
        ) from None


def require_kept_body(environment: Mapping[str, Any]) -> None:
    """Raise an error that says why, if the server did not keep the body of this request from a signed-in sender."""
    cause = environment[BODY_LOST_KEY]
    if cause == _OVER_QUOTA:
        raise RequestRefusedError(
            "Too many uploads are being sent at once, so this one was not kept. Let your other uploads finish, and "
            "send it again in a minute.",
            HTTPStatus.TOO_MANY_REQUESTS,
            _RETRY_SECONDS,
        )
    if cause == _UNKNOWN_SENDER:
        raise HostError("An upload was not kept, because its sender could not be looked up. Check the server's disk.")
    if cause:
        raise HostError("An upload found no room in the folder for temporary files. Free some space on its disk.")


def create_waitress_server(
    server_socket: socket.socket,
    app: Flask,
    address: ListenAddress,
    upload_size: Callable[[], int],
    find_sender: SenderLookup,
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
    shared = {
        "parser_class": parser,
        "find_sender": staticmethod(find_sender),
        "quota": SpoolQuota(),
        # A lookup has its own thread. In the queue of requests it would wait, and make the upload arrive later.
        "lookups": ThreadPoolExecutor(1, "sender lookup"),
    }
    server.channel_class = type("Channel", (_UploadChannel,), shared)
    return server


class _UploadChannel(HTTPChannel):
    """This connection stops reading a body that is larger than a form until it knows who is sending it.

    The lookup reads the database, which may be slow, so it does not run in the loop that serves all connections.
    """

    find_sender: SenderLookup
    quota: SpoolQuota
    lookups: ThreadPoolExecutor
    request: Any
    server: Any
    _is_waiting_for_lookup = False

    def readable(self) -> bool:
        return not self._is_waiting_for_lookup and super().readable()

    def handle_read(self) -> None:
        super().handle_read()
        body = self.request.body if self.request else None
        if self.connected and body is not None and body.needs_room:
            self._is_waiting_for_lookup = True
            self.lookups.submit(self._look_up_sender, dict(self.request.headers), body)

    def handle_close(self) -> None:
        super().handle_close()
        if self.request:  # Waitress closes only the requests that arrived whole.
            self.request.close()

    def _look_up_sender(self, headers: Mapping[str, str], body: "_BodyBuffer") -> None:
        account = None
        try:
            account = self.find_sender(headers)
        finally:  # If the lookup fails, the application repeats it and reports the error.
            if self.connected:
                self.server.trigger.pull_trigger(lambda: self._resume_reading(account, body))

    def _resume_reading(self, account: int | None, body: "_BodyBuffer") -> None:
        body.reserve_room(self.quota, account)
        self._is_waiting_for_lookup = False


class _UploadRequestParser(HTTPRequestParser):
    upload_size: Callable[[], int]
    headers: dict[str, str]
    body: "_BodyBuffer | None" = None

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body = _BodyBuffer(
                self.adj.inbuf_overflow, self.upload_size() + FORM_OVERHEAD_BYTES, self.content_length
            )
            self.body_rcv.buf = self.body

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if self._has_too_much_framing() or max(self.content_length, self.body_bytes_received) > _MAX_DISCARDED_BYTES:
            self.error = _JsonErrorResponse(upload_too_large_error(self.upload_size()))
            self.completed = True
            self.expect_continue = False
        if self.completed:
            # A request arrives with its last byte, before it waits for a thread. So a student gains no time by sending
            # slowly, and loses none in the queue.
            self.headers[ARRIVED_AT_KEY.removeprefix("HTTP_")] = repr(time.time())
            self.headers[BODY_LOST_KEY.removeprefix("HTTP_")] = "" if self.body is None else self.body.why_lost
        return consumed

    def _has_too_much_framing(self) -> bool:
        """Return whether the lines between a body's chunks are together larger than the body may be.

        Waitress limits only the length of each line, and reading very many lines would slow the server down.
        """
        return self.body is not None and self.body_bytes_received - self.body.size > self.body.max_size


class _BodyBuffer(OverflowableBuffer):
    """This buffer holds a request's body, and discards a body that is too large or that gets no room.

    Such a body is still read to its end, because a client reads no answer until it has sent everything.
    """

    def __init__(self, overflow: int, max_size: int, content_length: int) -> None:
        super().__init__(overflow)
        self.size = 0
        self.max_size = max_size
        self.why_lost = ""
        self._content_length = content_length
        self._is_closed = False
        self._releases: list[Callable[[], None]] = []

    @property
    def needs_room(self) -> bool:
        """Return whether the body has outgrown a form, and has no room reserved for it yet."""
        return self.size > MAX_FORM_BYTES and not (self._releases or self._is_closed)

    def reserve_room(self, quota: SpoolQuota, account: int | None) -> None:
        """Reserve room for the whole body. Discard the body if it has no known sender, or if there is no room."""
        size = self._content_length or self.max_size  # A body that comes in chunks does not announce its size.
        if self._is_closed:
            return
        if account is not None and quota.reserve(account, size, self.max_size):
            self._releases.append(lambda: quota.release(account, size))
        else:
            self.why_lost = _UNKNOWN_SENDER if account is None else _OVER_QUOTA
            self.close()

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
                self.why_lost = _DISK_FULL
        if not self._is_kept():
            self.close()

    def getfile(self) -> Any:
        return super().getfile() if self._is_kept() else io.BytesIO()

    def close(self) -> None:
        with suppress(OSError):  # Closing the file tries again to write what did not fit on the disk.
            super().close()
        self.strbuf = b""
        self._is_closed = True
        with suppress(IndexError):  # Two threads may close the body, and only one of them gets the item.
            self._releases.pop()()

    def _is_kept(self) -> bool:
        return max(self.size, self._content_length) <= self.max_size and not (self.why_lost or self._is_closed)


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
