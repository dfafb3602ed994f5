"""Test `arena play --web`: who may use its server, and what a restart does."""

import os
import re
import signal
import socket
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from tests.practice.support import fetch, screen_on, serving, setup_for
from tests.support import cli, start_cli, write_bot

LOOK = b'{"type": "look"}'


def test_the_server_is_closed_to_other_users_and_other_sites():
    with serving(setup_for()) as server:
        address, api = server.address, f"{server.address}api"
        assert server.socket.getsockname()[0] == "127.0.0.1"
        assert fetch(address)[0] == fetch(api, body=LOOK)[0] == 200
        for path in ("/", "/play/", "/play/api", "/assets/base.css", f"/{server.key[:-1]}/play/api", "/%C3%A9/play/"):
            assert fetch(address, path)[0] == fetch(address, path, LOOK)[0] == 403
        for headers in ({"Host": "class.test"}, {"Origin": "http://class.test"}, {"Origin": "http://127.0.0.1:1"}):
            status, body = fetch(api, body=LOOK, **headers)
            assert status == 403 and b"hand" not in body
        assert fetch(f"{address}replay.html")[0] == fetch(address, f"/{server.key}/assets/../../x")[0] == 404
        assert fetch(api, body=b"\xff")[0] == fetch(api, body=b"{}", **{"Content-Length": "99999999"})[0] == 400


@contextmanager
def running(tmp_path, *arguments, ending=signal.SIGINT):
    process = start_cli("play", "--web", *arguments, env=os.environ | {"ARENA_CACHE": str(tmp_path / "cache")})
    try:
        process.stdout.readline()
        yield re.search(r"http://127\.0\.0\.1:\d+/\S+", process.stdout.readline())[0]
    finally:
        process.send_signal(ending)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == (-signal.SIGKILL if ending == signal.SIGKILL else 0), errors
    assert "Traceback" not in errors


@pytest.mark.slow
def test_the_same_command_goes_on_after_a_kill_and_a_second_one_has_its_own_game(tmp_path):
    arguments = write_bot(tmp_path / "mine.py"), "human", "builtin:greedy"
    with running(tmp_path, *arguments, ending=signal.SIGKILL) as first_address:
        before = screen_on(first_address).play(5)
        assert before.state["names"] == ["Player 1", "mine", "Player 2", "greedy"]
        turn = before.next_turn()
    with running(tmp_path, *arguments, "--port", urlsplit(first_address).port) as address:
        after = screen_on(address)
        assert (after.next_turn(), after.events) == (turn, before.events)
        assert fetch(first_address)[0] == 403
        with running(tmp_path, *arguments) as other_address:
            assert screen_on(other_address).state["id"] != after.state["id"]


def test_a_finished_game_can_be_seen_after_a_restart_unless_a_seed_asks_for_its_deal_again():
    setup = setup_for({"board": {"star": 2}})
    for seed in (None, 7):
        with serving(setup, seed=seed) as server:
            first = screen_on(server.address).play()
        with serving(setup, seed=seed) as server:
            second = screen_on(server.address)
        assert second.events[0] == first.events[0]
        assert bool(second.state["places"]) == (seed is None)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["human"], "Add --web"),
        (["--port", 8000], "Add --web"),
        (["--web", "builtin:nobody"], "no built-in bot 'nobody'"),
        (["--web", "nowhere.py"], "nowhere.py"),
        (["--web", *["human"] * 8], "2 to 8 players"),
    ],
)
def test_a_wrong_command_says_how_to_fix_it(arguments, words, tmp_path):
    assert words in cli("play", *arguments, status=2, cwd=tmp_path).stderr


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another --port" in cli("play", "--web", "--port", taken.getsockname()[1], status=1).stderr
