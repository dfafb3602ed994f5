"""Test what `arena submit` says when a proxy in front of the server answers in its place."""

import json
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from arena.common.errors import HostError
from arena.workbench.ladder import client
from tests.support import cli, invoke, write_bot


class Proxy(BaseHTTPRequestHandler):
    """This proxy gives the answers that the test has chosen."""

    def do_GET(self):
        self.answer(*self.server.get_answers.pop(0))

    def do_POST(self):
        self.server.on_upload(self)

    def read_body(self):
        self.rfile.read(int(self.headers["Content-Length"]))

    def answer(self, status, body="<html><h1>Refused</h1></html>", headers=()):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in [("Content-Length", len(data)), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def running_proxy(on_upload, get_answers):
    with HTTPServer(("127.0.0.1", 0), Proxy) as server:
        server.on_upload, server.get_answers = on_upload, list(get_answers)
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()


def submit(folder, on_upload, status, get_answers=((200, {}),), size=0):
    """Submit a bot through the proxy, and return the command's message on one line."""
    bot = write_bot(folder / "bot.py", setup="#" * size)
    with running_proxy(on_upload, get_answers) as url:
        return " ".join(cli("submit", bot, "--to", url, env={"ARENA_TOKEN": "abc"}, status=status).stderr.split())


def answering(*answer):
    def on_upload(proxy):
        proxy.read_body()
        proxy.answer(*answer)

    return on_upload


@pytest.mark.parametrize("body", ["<html>Refused</html>", "", {"message": "Refused"}])
@pytest.mark.parametrize(
    ("code", "status", "cause", "fix"),
    [
        (413, 2, "too large for the proxy", "client_max_body_size"),
        (401, 2, "refused by the proxy", "in a browser"),
        (403, 2, "refused by the proxy", "in a browser"),
        (429, 1, "too many requests for the proxy", "Try again in a minute"),
        (502, 1, "did not answer the proxy", "whether the upload arrived"),
        (503, 1, "did not answer the proxy", "whether the upload arrived"),
        (504, 1, "did not answer the proxy", "whether the upload arrived"),
    ],
)
def test_a_proxys_refusal_is_explained(tmp_path, body, code, status, cause, fix):
    message = submit(tmp_path, answering(code, body), status)
    assert cause in message and fix in message and f"status {code}" in message
    assert "Check the address" not in message


def test_a_proxys_waiting_time_is_passed_on(tmp_path):
    assert "Try again in 90 s" in submit(tmp_path, answering(429, "", [("Retry-After", "90")]), 1)


def test_the_servers_own_refusal_is_shown_as_it_is(tmp_path):
    message = submit(tmp_path, answering(413, {"error": "An upload may be at most 1 MB."}), 2)
    assert "at most 1 MB" in message and "proxy" not in message


@pytest.mark.parametrize("code", [200, 404])
def test_another_site_is_a_wrong_address(tmp_path, code):
    assert "Check the address" in submit(tmp_path, None, 2, [(code,)])


def test_a_stopped_server_is_reported_before_anything_is_uploaded(tmp_path):
    message = submit(tmp_path, None, 1, [(502,)])
    assert "stopped" in message and "upload" not in message


@pytest.mark.parametrize("size", [0, 8_000_000])
def test_a_connection_that_is_closed_during_the_upload_is_explained(tmp_path, size):
    message = submit(tmp_path, lambda proxy: None, 1, size=size)
    assert "closed during the upload" in message and "too large for a proxy" in message


def test_a_secure_connection_that_is_closed_during_the_upload_is_explained(monkeypatch):
    def fail_as_a_closed_tls_socket_does(*_, **__):
        raise ssl.SSLEOFError

    monkeypatch.setattr("urllib3.connection.HTTPConnection.request", fail_as_a_closed_tls_socket_does)
    with running_proxy(None, []) as url, pytest.raises(HostError, match="closed during the upload"):
        client.ServerClient(url).request("POST", "/api/versions", files={"file": ("bot.py", "")})


def test_an_upload_that_gets_no_answer_may_have_arrived(monkeypatch):
    def wait_for_the_client_to_leave(proxy):
        proxy.rfile.read()

    monkeypatch.setattr(client, "_READ_TIMEOUT_SECONDS", 0.05)
    with running_proxy(wait_for_the_client_to_leave, []) as url, pytest.raises(HostError, match="arrived"):
        client.ServerClient(url).request("POST", "/api/versions", files={"file": ("bot.py", "")})


def test_waiting_for_a_verdict_outlasts_a_proxys_temporary_refusals(tmp_path):
    verdict = {"status": "rejected", "bot": "Ann", "reason": "It crashed.", "check": None}
    answers = [(200, {}), (429,), (502,), (200, verdict)]
    with running_proxy(answering(201, {"version": "v1"}), answers) as url:
        done = invoke("submit", write_bot(tmp_path / "bot.py"), "--to", url, env={"ARENA_TOKEN": "abc"})
    assert "It was rejected" in done.stdout
