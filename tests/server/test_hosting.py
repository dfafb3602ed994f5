"""Run the manual's Caddyfile and service file together."""

import os
import re
import shlex
import socket
import subprocess
from contextlib import contextmanager, suppress

import pytest
import requests
from flask import Flask

from arena.league.loader import load_league
from arena.league.model import ServerRules
from arena.server.web.http_server import ListenAddress, create_waitress_server, listening_socket
from tests.server.support import WORKS, class_league
from tests.support import ARENA, ROOT, cli_process, needs_sandbox, wait_until, write

PAGE = (ROOT / "docs/guides/hosting.md").read_text()

# With these options, Caddy contacts no certificate authority, changes nothing on the host, and opens only one port.
LOCAL_CADDY = """{
	admin off
	local_certs
	skip_install_trust
	auto_https disable_redirects
	default_bind 127.0.0.1
}
"""


def code_block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


@contextmanager
def started(command, log, **options):
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file, **options) as process:
        try:
            yield
        finally:
            process.terminate()


@pytest.mark.needs_programs("caddy")
@needs_sandbox
def test_the_service_behind_the_proxy_signs_in_and_takes_uploads_over_https(tmp_path):
    inner, outer = free_ports()

    def with_local_addresses(text):
        return text.replace("8000", str(inner)).replace("arena.example.org", f"localhost:{outer}")

    class_league(tmp_path)
    write(tmp_path / "Caddyfile", LOCAL_CADDY + with_local_addresses(code_block("caddyfile")))
    _, *arguments = shlex.split(with_local_addresses(re.search(r"ExecStart=(.*)", code_block("ini"))[1]))
    homes = {"XDG_DATA_HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    authority = tmp_path / "caddy/pki/authorities/local/root.crt"
    url = f"https://localhost:{outer}"
    log = tmp_path / "log"
    browser = requests.Session()
    browser.trust_env, browser.verify = False, str(authority)

    def proxy_answers():
        with suppress(OSError):
            return browser.get(url, timeout=10).ok

    with (
        started([*ARENA, *arguments], log, cwd=tmp_path),
        started(["caddy", "run"], tmp_path / "caddy.log", cwd=tmp_path, env=os.environ | homes),
    ):
        link = wait_until(lambda: re.search(r"(\S+/sign-in/\w+)\n", log.read_text()))[1]
        assert link.startswith(f"{url}/sign-in/")
        wait_until(proxy_answers, what="the proxy")
        form_token = re.search(r'name="csrf_token" value="([^"]+)"', browser.get(link).text)[1]
        page = browser.post(link, {"csrf_token": form_token}, headers={"Referer": link})
        assert (page.status_code, page.url) == (200, f"{url}/staff")
        assert [cookie.secure for cookie in browser.cookies] == [True, True]

        student = cli_process("accounts", tmp_path / "results/league", "add", "Cy Poe").stdout.split()[-1]
        env = homes | {"REQUESTS_CA_BUNDLE": str(authority), "NO_PROXY": "localhost", "no_proxy": "localhost"}
        cli_process("login", student, env=env)
        assert (
            "now plays for Cy Poe"
            in cli_process("submit", write(tmp_path / "bot.py", WORKS), "--to", url, env=env).stdout
        )

        # Each client that the proxy names has its own allowance, and none can name itself through the proxy.
        browser.cookies.clear()  # A wrong link leads whoever is signed in to their own page, and is not counted.
        claims = ({"X-Forwarded-For": f"127.0.1.{number}"} for number in range(11))
        statuses = [browser.get(f"{url}/sign-in/wrong", headers=claim).status_code for claim in claims]
        assert statuses == [403] * 10 + [429]
        another = browser.get(f"http://127.0.0.1:{inner}/sign-in/wrong", headers={"X-Forwarded-For": "127.0.1.1"})
        assert another.status_code == 403


def test_the_printed_keys_of_serve_are_the_defaults(tmp_path):
    [keys] = re.findall(r"```yaml\n(serve:.*?)```", (ROOT / "docs/reference/league-file.md").read_text(), re.DOTALL)
    league = load_league(write(tmp_path / "league.yaml", f"staff: [builtin:greedy]\n{keys}"))
    assert league.server == ServerRules()


def test_the_api_page_names_every_route():
    source = (ROOT / "arena/server/web/api.py").read_text()
    page = (ROOT / "docs/reference/competition-api.md").read_text()
    routes = re.findall(r'@routes\.(\w+)\("(.*?)"\)', source)
    in_code = {f"{method.upper()} /api{path.replace('<version>', 'ID')}" for method, path in routes}
    assert in_code == set(re.findall(r"(?m)^\| `(\w+ /api\S+)`", page)) != set()


def test_behind_a_proxy_an_idle_connection_stays_open_longer_than_caddy_keeps_it():
    address = ListenAddress("127.0.0.1", 0, "https://arena.example.org")
    with listening_socket(address) as listening:
        server = create_waitress_server(listening, Flask(__name__), address, lambda: 0, lambda headers: None)
        server.task_dispatcher.shutdown()
        server.close()
    assert server.adj.channel_timeout > 120
