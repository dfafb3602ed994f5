"""Serve a practice table to the browser of the person who started it, for `arena play --web`.

The server listens on 127.0.0.1 only, and every address starts with a random key. So other users of the computer, and
other web sites, cannot use it. The key is not put in a cookie, because a browser sends cookies to every port.
"""

import hmac
import json
import os
import queue
import secrets
import socket
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from arena.common.errors import HostError, InputError, as_arena_error
from arena.practice.pages import PracticePages
from arena.practice.requests import MAX_REQUEST_BYTES, parse_request
from arena.practice.table import PracticeTable
from arena.report.site.rendering import CONTENT_SECURITY_POLICY

_HOST = "127.0.0.1"
_IF_UNREACHABLE = (
    "Arena has stopped. Run the same command again, and open the address that it prints. Your game is saved."
)
_CONTENT_TYPES = {"css": "text/css", "js": "text/javascript"}
_SECONDS_BETWEEN_CHECKS = 0.2


class LocalServer(ThreadingTCPServer):
    """Each connection has a thread, but the game is played in the thread that calls `run`.

    So Ctrl-C interrupts a bot's turn before anything is saved, and is never taken for a crash of that bot.
    """

    daemon_threads = True

    def __init__(self, table: PracticeTable, pages: PracticePages, port: int) -> None:
        try:
            listening = socket.create_server((_HOST, port))
        except OSError as error:
            raise HostError(
                f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Choose another --port."
            ) from None
        super().__init__(listening.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listening  # This one has the options with which each system lets a restart take the same port.
        self.table, self.pages = table, pages
        self.key = secrets.token_urlsafe(16)
        self.hosts = [f"{name}:{self.server_address[1]}".removesuffix(":80") for name in (_HOST, "localhost")]
        self.address = f"http://{self.hosts[0]}/{self.key}/play/"
        self._work: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()

    def run(self) -> None:
        """Answer requests until `stop` is called, or until Ctrl-C."""
        threading.Thread(target=self.serve_forever, args=[_SECONDS_BETWEEN_CHECKS], daemon=True).start()
        try:
            while True:
                with suppress(queue.Empty):  # On Windows, Ctrl-C cannot end a wait that has no limit.
                    if (item := self._work.get(timeout=_SECONDS_BETWEEN_CHECKS)) is None:
                        return
                    work, outcome = item
                    try:
                        outcome.set_result(work())
                    except Exception as error:
                        outcome.set_exception(error)
        finally:
            self.shutdown()

    def stop(self) -> None:
        self._work.put(None)

    def in_game_thread(self, work: Callable[[], Any]) -> Any:
        outcome: Future[Any] = Future()
        self._work.put((work, outcome))
        return outcome.result()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # A browser may close a connection at any time.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: LocalServer
    timeout = 30

    def do_GET(self) -> None:
        self._respond(self._get)

    def do_POST(self) -> None:
        self._respond(self._post)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _respond(self, answer: Callable[[str], tuple[str, bytes | None]]) -> None:
        key, _, path = self.path.partition("?")[0].removeprefix("/").partition("/")
        if not self._is_from_own_page(key):
            self._send_error(HTTPStatus.FORBIDDEN, "Open the whole address that `arena play --web` printed last.")
            return
        try:
            content_type, body = answer(path)
        except Exception as error:
            status = HTTPStatus.BAD_REQUEST if isinstance(error, InputError) else HTTPStatus.INTERNAL_SERVER_ERROR
            self._send_error(status, str(as_arena_error(error)))
            return
        if body is None:
            self._send_error(HTTPStatus.NOT_FOUND, "There is no such page. A replay exists only once its game is over.")
        else:
            self._send(HTTPStatus.OK, content_type, body)

    def _is_from_own_page(self, key: str) -> bool:
        """Return whether the request has the key, and comes neither from another site nor through its name."""
        host = self.headers.get("Host")
        is_same_origin = self.headers.get("Origin", f"http://{host}") == f"http://{host}"
        has_key = hmac.compare_digest(key.encode(), self.server.key.encode())
        return has_key and host in self.server.hosts and is_same_origin

    def _get(self, path: str) -> tuple[str, bytes | None]:
        pages, table = self.server.pages, self.server.table
        if path == "play/":
            return "text/html", pages.play_page(table.opponents, _IF_UNREACHABLE)
        if path == "play/replay.html":
            return "text/html", self.server.in_game_thread(lambda: pages.replay_page(table.saved_game()))
        if path == "how-to-play.html":
            return "text/html", pages.replays.guide_page()
        name = path.removeprefix("assets/")
        if name in pages.assets:
            return _CONTENT_TYPES[name.rpartition(".")[2]], pages.assets[name].encode()
        return "", None

    def _post(self, path: str) -> tuple[str, bytes | None]:
        if path != "play/api":
            return "", None
        length = self.headers.get("Content-Length", "")
        if not (length.isdecimal() and len(length) < 10 and int(length) <= MAX_REQUEST_BYTES):
            raise InputError(f"A request must give its length, and have at most {MAX_REQUEST_BYTES:,} bytes.")
        request = parse_request(self.rfile.read(int(length)))
        return "application/json", self.server.in_game_thread(lambda: self.server.table.answer(request))

    def _send_error(self, status: HTTPStatus, message: str) -> None:
        if self.command == "POST":
            self._send(status, "application/json", json.dumps({"error": message}).encode())
        else:
            self._send(status, "text/plain", message.encode())

    def _send(self, status: HTTPStatus, content_type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{content_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        self.send_header("Cache-Control", "no-store")
        self.send_header("Referrer-Policy", "same-origin")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        self.wfile.write(body)
