"""Test who may see and do what, on one real server with an anonymous class."""

import io
import os
import re
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Barrier
from types import SimpleNamespace
from urllib.parse import urljoin, urlsplit

import pytest

import arena
from arena.common.progress import ignore_progress
from arena.results.store.reader import StoreReader
from arena.server.competition import Competition
from arena.server.jobs import get_job
from arena.server.unrated_games import read_unrated_game
from arena.server.web.app import create_app
from tests.server.servers import InProcessServer
from tests.server.support import ROSTER, WORKS, Person, class_league, link_in, text_of
from tests.support import bot_source, cli_process

pytestmark = pytest.mark.slow

PRINTING_BOT = bot_source("print('log-of-ann', file=sys.stderr); reply()", "# source-of-ann")
# This bot prints all that it is given, so that all of it ends up in its author's logs.
EAVESDROPPING_BOT = bot_source(setup="print(os.environ, sys.argv, os.getcwd(), file=sys.stderr)").replace(
    "    message = json.loads(line)\n",
    "    message = json.loads(line)\n    if message['type'] != 'turn': print(line, file=sys.stderr)\n",
)

ANYONE, MEMBERS, TEAM, STAFF = "anyone", "members", "the team and staff", "staff"
REFUSALS = {
    ANYONE: {},
    MEMBERS: {"visitor": 401},
    TEAM: {"visitor": 401, "opponent": 404},
    STAFF: {"visitor": 401, "opponent": 403, "teammate": 403},
}
# Each route has its audience, and the status that they get. The routes are ordered so that each change is soon undone.
ROUTES = {
    "GET /": (ANYONE, 200),
    "GET /index.html": (ANYONE, 200),
    "GET /seats-<seats>.html": (ANYONE, 404),
    "GET /bots/<name>.html": (ANYONE, 200),
    "GET /how-to-play.html": (ANYONE, 200),
    "GET /assets/<name>": (ANYONE, 200),
    "GET /static/<name>": (ANYONE, 200),
    "GET /games/<number>.html": (ANYONE, 200),
    "GET /final/": (ANYONE, 404),
    "GET /final/<name>": (ANYONE, 404),
    "GET /projector": (ANYONE, 200),
    "GET /api/standings": (ANYONE, 200),
    "GET /api/status": (ANYONE, 200),
    "GET /sign-in/<link>": (ANYONE, 200),
    "POST /sign-in/<link>": (ANYONE, {"visitor": 400, "others": 303}),
    "POST /api/sign-in": (ANYONE, 400),
    "GET /sign-out": (MEMBERS, 200),
    "POST /sign-out": (MEMBERS, 303),
    "GET /me/account": (MEMBERS, 200),
    "POST /me/revoke": (MEMBERS, 303),
    "GET /me": (MEMBERS, {"staff": 303, "others": 200}),
    "GET /me/grade": (MEMBERS, 404),
    "POST /me/link": (MEMBERS, 200),
    "POST /me/token": (MEMBERS, 200),
    "POST /me/uploads": (MEMBERS, 400),
    "POST /api/versions": (MEMBERS, 400),
    "GET /api/versions": (MEMBERS, 200),
    "GET /kits/<language>.zip": (MEMBERS, 200),
    "GET /play/": (MEMBERS, 200),
    "POST /play/api": (MEMBERS, 400),
    "GET /play/replay.html": (MEMBERS, 404),
    "GET /api/versions/<version>": (TEAM, 200),
    "GET /api/versions/<version>/source": (TEAM, 200),
    "GET /api/versions/<version>/logs": (TEAM, 200),
    "GET /versions/<version>": (TEAM, 200),
    "GET /versions/<version>/games": (TEAM, 200),
    "GET /versions/<version>/logs": (TEAM, 200),
    "GET /versions/<version>/explain": (TEAM, 200),
    "POST /versions/<version>/explain": (TEAM, 303),
    "POST /versions/<version>/choose": (TEAM, 303),
    "POST /unrated": (TEAM, 400),
    "GET /unrated/<number>.html": (TEAM, 200),
    "GET /staff": (STAFF, 200),
    "GET /staff/teams/<number>": (STAFF, 200),
    "POST /staff/teams/<number>/extension": (STAFF, 303),
    "GET /staff/log": (STAFF, 200),
    "GET /staff/log/<before>": (STAFF, 200),
    "POST /staff/checks/retry": (STAFF, 303),
    "GET /staff/versions/<version>/retire": (STAFF, 200),
    "POST /staff/versions/<version>/retire": (STAFF, 303),
    "POST /staff/deadline": (STAFF, 303),
    "POST /staff/freeze": (STAFF, 303),
    "POST /staff/toolchains": (STAFF, 303),
    "POST /staff/thaw": (STAFF, 303),
    "GET /staff/final": (STAFF, 200),
    "GET /staff/final/feedback/<account>": (STAFF, 404),
    "GET /staff/final/files/<name>": (STAFF, 404),
    "POST /staff/reveal": (STAFF, 409),
    "POST /staff/final/accept": (STAFF, 400),
    "POST /staff/release": (STAFF, 409),
    "GET /staff/close": (STAFF, 200),
    "GET /staff/reopen": (STAFF, 303),
    "POST /staff/close": (STAFF, 303),
    "POST /staff/reopen": (STAFF, 303),
    "GET /staff/accounts": (STAFF, 200),
    "POST /staff/accounts": (STAFF, 400),
    "GET /staff/accounts/undo": (STAFF, 409),
    "POST /staff/accounts/undo": (STAFF, 409),
    "GET /staff/accounts/<number>/reset": (STAFF, 200),
    "GET /staff/accounts/roster": (STAFF, 200),
    "POST /staff/accounts/roster": (STAFF, 200),
    "POST /staff/accounts/links": (STAFF, 200),
    "POST /staff/accounts/<number>/link": (STAFF, 200),
    "POST /staff/accounts/<number>/reset": (STAFF, 200),
    "POST /staff/accounts/<number>/remove": (STAFF, 400),
}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """Start a class in which Ann and Ben are a team, and Cy is their opponent.

    Di's bot is benched, and Ed has not signed in yet.
    """
    flags, roster = tmp_path_factory.mktemp("flags"), ROSTER + "770005,Ed Yoe,,ed@example.org\n"
    keys = {"anonymous": True, "allow_read": [str(flags)], "serve": {"games_per_bot": 40}, "grading": {"base": 73.19}}
    with InProcessServer(
        class_league(tmp_path_factory.mktemp("class"), roster.replace("Red", "Redwings"), **keys)
    ) as server:
        teacher = server.teacher().with_token()
        ann, ben, cy, di = map(teacher.enrol, ["Ann Lee", "Ben Roe", "Cy Poe", "Di Moe"])
        teacher.post("/staff/accounts", name="Ed Yoe")
        benched = server.bench(di, flags, "benching-of-di")
        own, opponent = ann.submit(PRINTING_BOT, "file-of-ann.py"), cy.submit(EAVESDROPPING_BOT)
        rejected = ann.submit(bot_source("raise ValueError('rejection-of-ann')"), status="rejected")
        server.wait_for_rest(own, opponent)
        yield SimpleNamespace(**locals(), unrated=play_unrated_game(ann, own, opponent))


def play_unrated_game(person, version, opponent):
    """Play a new unrated game, and return its number."""

    def played():
        return {*map(int, re.findall(r"/unrated/(\d+)\.html", person.get("/me").text))}

    before = played()
    person.post("/unrated", version=version, opponent=opponent)
    return max(played() - before)


def query(server, statement, *values):
    with closing(sqlite3.connect(server.folder / "server/server.sqlite")) as database:
        return database.execute(statement, values).fetchone()[0]


def account_of(world, name):
    return query(world.server, "SELECT id FROM accounts WHERE name = ?", name)


def new_link(person):
    return urlsplit(link_in(person.post("/me/link"))).path


def in_a_new_browser(person):
    return Person(person.server, person.token).sign_in(new_link(person))


def path_for(route, world):
    """Return a path for this route. Its parameters are filled with what belongs to Ann, wherever possible."""
    path = route.split()[1]
    fillings = {
        "/bots/": lambda: re.search(r"bots/(\w+)\.html", world.server.visitor().get("/").text)[1],
        "/assets/": lambda: "base.css",
        "/static/": lambda: "forms.css",
        "/final/<": lambda: "index.html",
        "/sign-in/": lambda: new_link(world.di).rpartition("/")[2],
        "/kits/": lambda: "python",
        "/retire": lambda: world.rejected,
        "<version>": lambda: world.own,
        "/unrated/": lambda: world.unrated,
        "/feedback/": lambda: account_of(world, "Ann Lee"),
        "/files/": lambda: "grades.csv",
        "/remove": lambda: account_of(world, "Ann Lee"),
        "/accounts/": lambda: account_of(world, "Ed Yoe"),
        "/games/": lambda: min(game["id"] for game in arena.load(world.server.folder).games()),
    }
    fill = next((fill for part, fill in fillings.items() if part in path), lambda: 1)
    return re.sub(r"<\w+>", lambda _: str(fill()), path)


@pytest.fixture
def app(world):
    competition = Competition(world.server.folder)
    with closing(competition.database):
        yield create_app(competition, None, ignore_progress)


def test_every_route_has_an_expectation(app):
    routes = {
        f"{method} {re.sub(r'<[^>]*:', '<', rule.rule)}"
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert routes == set(ROUTES)


def test_a_view_without_an_access_rule_is_closed_to_all(world, app):
    app.add_url_rule("/forgotten", view_func=lambda: "private")
    for headers in ({}, {"Authorization": f"Bearer {world.teacher.token}"}):
        assert app.test_client().get("/forgotten", headers=headers).status_code == 403


@pytest.mark.parametrize("by", ["cookie", "token"])
def test_all_routes_as_everyone(world, by):
    people = {"visitor": None, "opponent": world.cy, "teammate": world.ben, "staff": world.teacher}
    wrong = []
    for route, (audience, allowed) in ROUTES.items():
        for role, person in people.items():
            sender, form, headers = world.server.visitor(), {"version": world.own}, {}
            if person and by == "token":
                headers["Authorization"] = f"Bearer {person.token}"
            elif person:
                sender = in_a_new_browser(person) if route.startswith("POST /sign-") else person
                form["csrf_token"] = sender.form_token
            method = route.split()[0]
            options = {"data": form if method == "POST" else None, "headers": headers, "allow_redirects": False}
            response = sender.request(method, path_for(route, world), **options)
            if_allowed = allowed.get(role, allowed["others"]) if isinstance(allowed, dict) else allowed
            if response.status_code != REFUSALS[audience].get(role, if_allowed):
                wrong.append((route, role, response.status_code))
            if " /api/" in route and not response.ok:
                assert response.json()["error"]
            policy = response.headers["Content-Security-Policy"]
            assert "default-src 'none'" in policy and "unsafe" not in policy and "*" not in policy, route
            assert response.headers["X-Content-Type-Options"] == "nosniff"
            if audience != ANYONE and "/kits/" not in route:
                assert response.headers["Cache-Control"] == "no-store", route
    assert wrong == []


def test_no_post_by_cookie_works_without_its_own_form_token(world):
    for route in ROUTES:
        if route.startswith("POST") and route != "POST /api/sign-in":
            for token in (None, "", "é", world.cy.form_token):
                response = world.teacher.request("POST", path_for(route, world), 400, data={"csrf_token": token})
                assert "another site" in response.text, route


def test_a_proxy_password_changes_neither_the_sign_in_nor_the_form_token_check(world):
    options = {"auth": ("campus", "password")}
    world.server.visitor().get("/", **options)
    world.server.visitor().get("/me", 401, **options)
    world.ann.get("/me", **options)
    world.ann.request("POST", "/me/token", 400, **options)


def crawl_as(person, world):
    """Return the response to every route and to every page that they link to, by path. Most replays are skipped."""
    paths = {path_for(route, world) for route in ROUTES if route.startswith("GET") and "sign-in" not in route}
    for version in (world.rejected, world.benched, world.opponent):
        paths |= {path.replace(world.own, version) for path in paths}
    responses, replays = {}, 0
    while paths and len(responses) < 400:
        response = person.get(path := paths.pop(), None)
        assert response.status_code < 500, path
        responses[path] = f"{response.headers} {response.content.decode(errors='replace')} {text_of(response)}"
        if path.endswith(".zip") and response.ok:
            with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
                responses[path] = str([archive.read(name) for name in archive.namelist()])
        elif "html" in response.headers["Content-Type"]:
            for link in re.findall(r'href="([^"#?:]+)["#?]', response.text):
                if (linked := urljoin(path, link)) not in responses and linked not in paths:
                    replays += linked.startswith("/games/")
                    if replays < 12 or not linked.startswith("/games/"):
                        paths.add(linked)
    assert not paths
    return responses


def test_nothing_private_reaches_a_visitor_or_another_team_at_any_stage(world):
    server, teacher, cy = world.server, world.teacher, world.cy
    of_bots = ["source-of-ann", "log-of-ann", "rejection-of-ann", "benching-of-di", "file-of-ann"]
    of_people = ["770001", "770002", "770004", "Ann Lee", "Ben Roe", "Di Moe", "Redwings", "ann@example", "di@example"]
    private = [*of_bots, *of_people, StoreReader(server.folder).settings.seed]
    for_staff = str(crawl_as(teacher, world))
    assert [word for word in [*of_bots, "770001", "Redwings", "Di Moe"] if word not in for_staff] == []
    play_unrated_game(cy, world.opponent, world.own)
    cy.post(f"/versions/{world.opponent}/explain")
    server.catch_up()
    assert query(server, "SELECT count(*) FROM jobs WHERE NOT done") == 0

    def crawl_and_check():
        for person, also_private in ((server.visitor(), ["Cy Poe", "770003", "cy@example"]), (cy, [])):
            pages = crawl_as(person, world)
            pages["all but a grade"] = " ".join(text for path, text in pages.items() if path != "/me/grade")
            assert [(word, path) for path in pages for word in [*private, *also_private] if word in pages[path]] == []
            assert "73.19" not in pages["all but a grade"].replace("73.19%", "")
        return pages

    assert "game_start" in crawl_and_check()[f"/api/versions/{world.opponent}/logs"]
    try:
        teacher.post("/staff/freeze")
        crawl_and_check()
        teacher.close()
        private.append(StoreReader(server.folder / "final").settings.seed)
        assert private[-1] != private[-2]
        assert "/final/bots/1.html" not in crawl_and_check()
        cy.get("/me/grade", 404)
        teacher.post("/staff/reveal", steps=99)
        teacher.post("/staff/release")
        pages = crawl_and_check()
        assert "/final/bots/1.html" in pages and "73.19" in pages["/me/grade"]
        teacher.get(f"/staff/final/feedback/{'9' * 300}", 404)
        for escape in ("../outcome.json", "../feedback/2.html", "../../server.sqlite"):
            cy.get("/final/" + escape.replace("/", "%2F"), 404)
    finally:
        teacher.post("/staff/reopen")
        teacher.post("/staff/thaw")
    cy.get("/final/", 404)
    cy.get("/me/grade", 404)


def test_a_freeze_holds_all_that_is_public_while_uploads_and_games_go_on(world):
    server, visitor = world.server, world.server.visitor()
    late = world.teacher.enrol("Flo Late")
    world.teacher.post("/staff/freeze")
    pages = {f"/{page}" for page in re.findall(r"(?:bots|games)/\w+\.html", visitor.get("/").text)}
    paths = ["/", "/projector", "/api/standings", "/api/status", path_for("GET /games/<number>.html", world), *pages]

    def public():
        return {path: visitor.get(path).content for path in paths}

    try:
        before, version = public(), late.submit()
        against_staff = f"/versions/{version}/games?against=greedy"  # A classmate may watch a game that they played in.
        games = re.findall(r"/games/\d+\.html", late.get(against_staff).text)
        # Public pages with the new bot have been written, but are not shown.
        assert any(version in file.read_text() for file in server.folder.glob("server/editions/*/edition.json"))
        for _ in ("before a restart", "and after it"):
            assert public() == before
            late.get(games[0])
            world.teacher.get(games[0])
            visitor.get(games[0], 404)
            world.di.get(games[0], 404)
            world.cy.post("/unrated", 400, version=world.opponent, opponent=version)
            server.stop()
            server.start()
    finally:
        world.teacher.post("/staff/thaw")
    server.wait_for_rest(version)
    visitor.get(games[0])


def test_unrated_games_get_new_deals_and_count_for_nothing(world):
    before = world.server.wait_for_rest(world.own)
    numbers = [world.unrated, *(play_unrated_game(world.ben, world.own, world.opponent) for _ in range(2))]
    competition = Competition(world.server.folder)
    with closing(competition.database):
        games = [read_unrated_game(competition, get_job(competition.database, number)) for number in numbers]
    # Of three games, two have the same seating, and these bots always play alike.
    assert len({game.events for game in games}) == 3
    counted = {row["version"]: row["games"] for row in arena.load(world.server.folder).standings()}
    assert counted == {row["version"]: row["games"] for row in before}
    assert "/unrated/" not in world.di.get("/me").text


def test_no_token_link_or_session_is_stored(world):
    secrets = [world.ann.token, new_link(world.ann).rpartition("/")[2], *world.ann.session.cookies.values()]
    assert len(secrets) == 4
    for folder, _, names in os.walk(world.server.league.parent):
        for file in (Path(folder, name) for name in names if "editions" not in folder):
            assert [secret for secret in secrets if secret.encode() in file.read_bytes()] == [], file
    for name in ("results.sqlite", "server/server.sqlite"):
        assert (world.server.folder / name).stat().st_mode & 0o077 == 0


def test_a_link_survives_a_scanner_and_works_once(world):
    link, scanner = new_link(world.ann), world.server.visitor()
    for method in ("HEAD", "GET", "OPTIONS", "GET"):
        scanner.request(method, link, 200)
    scanner.get("/me", 401)
    assert "Redwings" in Person(world.server).sign_in(link).text("/me")
    assert "has been used" in scanner.text(link, 403)


def test_only_one_of_several_simultaneous_requests_can_use_a_link(world):
    link, together = new_link(world.ann), Barrier(3)

    def use(_):
        together.wait(60)
        return world.server.visitor().request("POST", "/api/sign-in", json={"link": link}).status_code

    with ThreadPoolExecutor(3) as threads:
        assert sorted(threads.map(use, range(3))) == [200, 403, 403]


def test_a_reset_voids_sessions_tokens_and_links(world):
    gus = world.teacher.enrol("Gus Gone")
    old = new_link(gus)
    Person(world.server, old.rpartition("/")[2]).api("GET", "/versions", 401)
    fresh = link_in(world.teacher.post(f"/staff/accounts/{account_of(world, 'Gus Gone')}/reset"))
    gus.get("/me", 401)
    gus.api("GET", "/versions", 401)
    gus.get(old, 403)
    gus.sign_in(fresh).get("/me")


def test_signing_out_voids_a_copy_of_the_cookie(world):
    browser = in_a_new_browser(world.ann)
    copy = browser.session.cookies.get_dict()
    assert len(copy) == 2
    for cookie in browser.session.cookies:
        assert cookie.has_nonstandard_attr("HttpOnly") and cookie.get_nonstandard_attr("SameSite") == "Lax"
    browser.post("/sign-out")
    world.server.visitor().get("/me", 401, cookies=copy)
    world.ann.get("/me")


def test_it_refuses_to_start_without_the_sandbox(tmp_path):
    process = cli_process(
        "serve", class_league(tmp_path, sandbox="off"), "--out", tmp_path / "out", "--port", 0, status=2
    )
    assert "`sandbox: off`" in process.stderr
    assert not (tmp_path / "out").exists()


def test_names_stay_text_ids_stay_hidden_and_cookies_are_secure_behind_https(tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    roster = f"id,name\nab-4711,\n770002,{markup}\n"
    with InProcessServer(class_league(tmp_path, roster), public_url="https://class.test") as server:
        accounts = [server.accounts("add", student_id) for student_id in ("ab-4711", "770002")]
        nameless, marked = (Person(server, account["token"]) for account in accounts)
        versions = [nameless.submit(WORKS), marked.submit(bot_source(f"print({markup!r}, file=sys.stderr); reply()"))]
        rows = server.wait_for_rest(*versions)
        assert markup in [row["bot"] for row in rows]
        visitor = server.visitor()
        paths = {"", "projector", *re.findall(r"(?:bots|games)/\w+\.html", visitor.get("/").text)}
        pages = [visitor.get(f"/{path}").text for path in paths]
        for path in ("/me", *(f"/versions/{versions[1]}{part}" for part in ("", "/logs", "/games"))):
            pages.append(marked.get(path, headers={"Authorization": f"Bearer {marked.token}"}).text)
        assert [page for page in pages if "ab-4711" in page or markup in page] == []
        assert "ab-4711" not in str(rows)

        assert accounts[0]["link"].startswith("https://class.test/sign-in/")
        link, headers = urlsplit(accounts[0]["link"]).path, {"Authorization": f"Bearer {nameless.token}"}
        for method in ("GET", "POST"):
            response = visitor.request(method, link, headers=headers, allow_redirects=False)
            assert "; Secure" in response.headers["Set-Cookie"]

        # Behind the proxy, one address's failures do not shut another out. Only the proxy's own entry counts.
        for number in range(11):
            response = visitor.get("/sign-in/wrong", None, headers={"X-Forwarded-For": f"192.0.2.{number}, 192.0.2.99"})
        assert response.status_code == 429
        visitor.get("/sign-in/wrong", 403, headers={"X-Forwarded-For": "192.0.2.100"})
