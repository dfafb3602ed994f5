"""Test the games that members play against the built-in bots, and the logs in their replays."""

import json
import re
import threading

import psutil
import pytest

from arena.results.store.reader import StoreReader
from arena.server import practice_games
from arena.server.practice_worker import PracticeWorker
from tests.practice.browsing import play_to_the_end, turn_by_keys
from tests.practice.support import UNMEASURED_RULES, Screen
from tests.server.browsing import assert_usable, sign_in, submit
from tests.server.servers import InProcessServer, ServerProcess
from tests.server.support import class_league, link_in, poll
from tests.support import bot_source, cli
from tests.support.browsers.links import follow

PERSON, GREEDY = "", "builtin:greedy"
START = json.dumps({"type": "start", "players": [{}, {"bot": GREEDY}]})


def post(person, body, status=None):
    return person.request("POST", "/play/api", status, data=body, headers={"X-CSRFToken": person.form_token})


def screen_of(person):
    def send(body):
        reply = poll(lambda: (response := post(person, body)).status_code != 202 and [response], "a reply")[0]
        assert reply.status_code == 200, reply.text
        return reply.content

    return Screen(send)


@pytest.fixture
def server(tmp_path):
    with InProcessServer(class_league(tmp_path, rules=UNMEASURED_RULES)) as server:
        yield server


def test_a_student_plays_in_a_browser(server, new_chromium):
    page = sign_in(new_chromium, server, server.accounts("add", "Ann Lee")["link"])
    follow(page.get_by_role("link", name="Play it yourself"))
    page.select_option("#table-size", "2")
    submit(page, "Start the game")
    assert play_to_the_end(page, lambda: page.keyboard.press("Enter"), lambda: turn_by_keys(page))
    follow(page.locator("#result a", has_text="Watch the replay"))
    page.keyboard.press("End")
    assert "wins the game" in page.inner_text("#caption")


@pytest.mark.slow
def test_a_game_is_private_holds_no_process_and_outlasts_its_worker_and_the_server(tmp_path):
    with ServerProcess(class_league(tmp_path, rules=UNMEASURED_RULES)) as server:
        ann, cy = server.person("Ann Lee"), server.person("Cy Poe")
        before = server.practice_workers()
        screen = screen_of(ann).start(PERSON, GREEDY, "builtin:search").play(2)
        assert screen_of(cy).ask("look", game=screen.state["id"]) == {"state": None}
        assert screen_of(cy).start(PERSON, GREEDY).state["id"] != screen.state["id"]
        assert server.practice_workers() == before and not any(worker.children() for worker in before)
        assert [worker.nice() for worker in before] == [19, 19]
        saved = json.loads(next((server.folder / "server/practice").iterdir()).read_text())
        assert saved["seeds"][0] != int(StoreReader(server.folder).settings.seed)
        ann.get("/play/replay.html", 404)

        before[0].kill()
        poll(lambda: before[0].status() == psutil.STATUS_ZOMBIE, "the worker to end")
        screen.play(1)
        survivors = server.practice_workers()
        server.kill()
        assert psutil.wait_procs(survivors, 30)[1] == [] or {w.status() for w in survivors} == {psutil.STATUS_ZOMBIE}
        server.start()
        again = screen_of(ann)
        again.ask("look")
        assert again.events[: len(screen.events)] == screen.events
        assert again.play().ask("review")["review"]
        ann.get("/play/replay.html")
        cy.get("/play/replay.html", 404)


def test_games_and_moves_are_limited_for_each_account(tmp_path, monkeypatch):
    monkeypatch.setattr(practice_games, "MAX_GAMES_PER_HOUR", 2)
    monkeypatch.setattr(practice_games, "MAX_REQUESTS_PER_MINUTE", 5)
    with InProcessServer(class_league(tmp_path)) as server:
        ann, cy = server.person("Ann Lee"), server.person("Cy Poe")
        screen = screen_of(ann).start(PERSON, GREEDY).start(PERSON, GREEDY)
        assert "2 new games an hour" in post(ann, START, 429).text
        assert screen.ask("look")["state"]["id"] == screen.ask("look")["state"]["id"]
        assert 0 < int(post(ann, '{"type": "look"}', 429).headers["Retry-After"]) <= 60
        screen_of(cy).start(PERSON, GREEDY)


def test_a_busy_worker_holds_no_thread_of_the_server_and_does_each_request_once(server, monkeypatch):
    may_go_on, exchange, lines = threading.Event(), PracticeWorker._exchange, []

    def slow_exchange(worker, line):
        lines.append(line)
        may_go_on.wait(60)
        return exchange(worker, line)

    monkeypatch.setattr(PracticeWorker, "_exchange", slow_exchange)
    monkeypatch.setattr(practice_games, "_SECONDS_TO_WAIT", 0.01)
    ann = server.person("Ann Lee")
    for body in (START, START, '{"type": "look"}'):
        post(ann, body, 202)
    may_go_on.set()
    poll(lambda: post(ann, START).status_code == 200, "the game to start")
    assert len(lines) == 1


def test_a_replay_shows_a_log_only_to_its_authors_and_the_staff_and_a_line_opens_its_move(server, new_chromium):
    teacher = server.teacher()
    ann, ben, cy = map(teacher.enrol, ["Ann Lee", "Ben Roe", "Cy Poe"])
    own, other = (
        person.submit(bot_source(f"print('thought-of-{name}', turn, file=sys.stderr); reply()"))
        for person, name in [(ann, "ann"), (cy, "cy")]
    )
    server.wait_for_rest(own, other)
    game = next(game for game in StoreReader(server.folder).games() if set(game.versions) == {own, other})
    for person, expected in [(server.visitor(), []), (ben, ["ann"]), (cy, ["cy"]), (teacher, ["ann", "cy"])]:
        response = person.get(f"/games/{game.id}.html")
        assert sorted(set(re.findall(r"thought-of-(\w+)", response.text))) == expected
        assert response.headers["Cache-Control"] == "no-store"
    ann.post("/unrated", version=own, opponent=other)
    unrated = re.search(r"/unrated/\d+\.html(?=#move=)", ann.get("/me").text)[0]
    assert set(re.findall(r"thought-of-(\w+)", ann.get(unrated).text)) == {"ann"}

    page = sign_in(new_chromium, server, link_in(ann.post("/me/link")))
    page.goto(f"{server.url}/versions/{own}/logs")
    page.evaluate("() => document.querySelectorAll('details').forEach((folded) => (folded.open = true))")
    assert_usable(page)
    line = page.locator(".log a").nth(1)
    text = line.inner_text()
    follow(line)
    assert page.locator("#log .current samp").all_inner_texts() == [text]


def test_removing_an_account_removes_its_practice_game(tmp_path):
    with InProcessServer(class_league(tmp_path)) as server:
        screen_of(server.person("Cy Poe")).start(PERSON, GREEDY)
        [file] = (server.folder / "server/practice").iterdir()
        cli("accounts", server.folder, "remove", "Cy Poe")
        assert not file.exists()
