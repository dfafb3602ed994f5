"""Test `arena submit --to URL` and `arena login` against a real server."""

import json
import socket

import pytest

import arena
from tests.server.servers import InProcessServer
from tests.server.support import CRASHES, WORKS, class_league, link_in
from tests.support import cli, write


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with InProcessServer(class_league(tmp_path_factory.mktemp("class"), serve={"upload_size": "1MB"})) as server:
        yield server


@pytest.fixture(scope="module")
def ann(server):
    return server.person("Ann Lee")


@pytest.fixture(autouse=True)
def isolated_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("ARENA_TOKEN", raising=False)


@pytest.fixture
def bot(tmp_path):
    return write(tmp_path / "bot.py", WORKS)


@pytest.mark.slow
def test_a_folder_is_sent_with_a_token_and_without_ignored_files(server, ann, tmp_path):
    write(tmp_path / "mine/main.py", "import helper\n" + WORKS)
    write(tmp_path / "mine/helper.py", "")
    write(tmp_path / "mine/.git/config", "")
    options = ["--to", f"{server.url}/me", "--name", "deeper", "--format", "json"]
    sent = json.loads(cli("submit", ".", *options, env={"ARENA_TOKEN": ann.token}, cwd=tmp_path / "mine").stdout)
    assert sent == {"version": sent["version"], "status": "playing", "name": "Red", "reason": None}
    assert ann.version(sent["version"])["name"] == "deeper"
    source = ann.api("GET", f"/versions/{sent['version']}/source").content
    assert b"helper.py" in source and b".git" not in source


@pytest.mark.slow
def test_a_file_is_sent_after_a_login(server, ann, bot, tmp_path):
    assert "arena login LINK" in cli("submit", bot, "--to", server.url, status=2).stderr
    link = link_in(ann.post("/me/link"))
    assert "signed in as Ann Lee" in cli("login", link).stdout
    assert "has been used" in cli("login", link, status=2).stderr
    assert (tmp_path / "config/arena/tokens.json").stat().st_mode & 0o077 == 0
    assert "now plays for Red" in cli("submit", bot, "--to", server.url).stdout


def test_a_rejected_bot_gets_the_advice_of_check(server, ann, tmp_path):
    bot, env = write(tmp_path / "bot.py", CRASHES), {"ARENA_TOKEN": ann.token}
    checked = cli("check", bot, status=2).stdout
    sent = cli("submit", bot, "--to", server.url, env=env, status=2).stdout
    assert "its own secret reason" in checked and "its own secret reason" in sent and "rejected" in sent
    answer = json.loads(cli("submit", bot, "--to", server.url, "--format", "json", env=env, status=2).stdout)
    assert answer["status"] == "rejected" and "its own secret reason" in answer["reason"]


@pytest.mark.slow
def test_from_python(server, ann, bot, monkeypatch):
    monkeypatch.setenv("ARENA_TOKEN", ann.token)
    sent = arena.submit(bot, server.url)
    assert (sent.status, sent.name, sent.check.passed) == ("playing", "Red", True)
    assert ann.api("GET", f"/versions/{sent.version}/source").text == WORKS


def test_an_invalid_submission_is_refused_before_it_is_sent(server, ann, bot, tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_TOKEN", ann.token)
    before = len(ann.api("GET", "/versions").json())
    (tmp_path / "empty").mkdir()
    for path, options, words in [
        (tmp_path / "missing.py", {}, "no bot"),
        (tmp_path / "empty", {}, "is empty"),
        (write(tmp_path / "large.py", "#" * 1_100_000), {}, "at most 1"),
        (bot, {"author": "Cy Poe"}, "server.*--author"),
    ]:
        with pytest.raises(arena.InputError, match=words):
            arena.submit(path, server.url, **options)
    with pytest.raises(arena.InputError, match="the server's address"):
        arena.submit(bot, server.folder)
    assert len(ann.api("GET", "/versions").json()) == before


@pytest.mark.parametrize(("token", "words"), [("0" * 40, "not valid here"), ("two\nlines", "holds no token")])
def test_a_wrong_token(server, bot, token, words):
    assert words in cli("submit", bot, "--to", server.url, env={"ARENA_TOKEN": token}, status=2).stderr


def test_a_server_that_has_stopped(ann, bot):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))  # It does not listen, and nothing else can.
        url = f"http://127.0.0.1:{held.getsockname()[1]}"
        assert "does not answer" in cli("submit", bot, "--to", url, env={"ARENA_TOKEN": ann.token}, status=1).stderr
