"""A student's pages in a real browser, against a real server."""

import io
import zipfile

import pytest

from tests.report.leagues import tab_to
from tests.server.browsing import (
    IDLE_MS,
    LONG,
    MARKUP,
    assert_usable,
    choose_and_upload,
    drop,
    sees,
    sees_later,
    sign_in,
    submit,
    visit,
    was_refused,
)
from tests.server.servers import InProcessServer
from tests.server.support import CRASHES, WORKS, class_league
from tests.support import bot_source, wait_until, write

CHATTY = bot_source(f"print({MARKUP!r}, file=sys.stderr); reply()")


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    league = class_league(tmp_path_factory.mktemp("class"), roster="id,name,team\n", serve={"games_per_bot": 16})
    with InProcessServer(league) as server:
        yield server


@pytest.fixture(scope="module")
def teacher(server):
    return server.teacher()


def link_for(server, name):
    return server.accounts("add", name)["link"]


def files_sent(page, server):
    """The names in the newest version's zip."""
    version = page.get_attribute("#versions li", "id")
    data = page.request.get(f"{server.url}/api/versions/{version}/source").body()
    return sorted(zipfile.ZipFile(io.BytesIO(data)).namelist())


def test_from_the_link_to_a_rank_and_a_review(server, new_chromium, tmp_path):
    page = visit(new_chromium, server, "/me")
    was_refused(page, 401)
    assert "sign-in link" in sees(page, "#reason")
    page.goto(link := link_for(server, LONG))
    assert LONG in sees(page, "main")
    assert_usable(page)
    tab_to(page, "main button")
    page.keyboard.press("Enter")
    sees(page, "#latest", "No version yet")
    assert_usable(page)

    page.evaluate("window.isSamePage = true")
    choose_and_upload(page, write(tmp_path / "chatty.py", CHATTY))
    sees(page, "#sending", "Received")
    assert "It passed" in sees(page, "#latest", "playing")
    first = page.get_attribute("#versions li", "id")
    server.wait_for_rank(first)
    sees_later(page, "#standing", "Rank of version 1")

    drop(page, write(tmp_path / "broken.py", CRASHES))
    verdict = sees(page, "#latest", "rejected")
    assert "its own secret reason" in verdict
    assert "Version 1 is still the one that plays" in verdict
    assert_usable(page)

    drop(page, write(tmp_path / "quiet.py", WORKS))
    sees(page, "#latest h2", "version 3 playing")
    assert page.evaluate("window.isSamePage")
    submit(page, "Play this one: version 1")
    sees(page, f"#{first} .status", "playing")

    page.select_option("[name=version]", label="Version 1")
    page.select_option("[name=opponent]", label="greedy")
    submit(page, "Play", exact=True)
    assert "Version 1 against greedy" in sees(page, "#unrated-games li", "Watch")
    page.click("#unrated-games summary")
    assert MARKUP in sees(page, "#unrated-games pre")
    assert_usable(page)
    page.click("#unrated-games a")
    sees(page, "h1", "unrated")
    page.click("#forward")

    page.goto(f"{server.url}/versions/{first}")
    sees(page, "#check", "It passed")
    page.click(".tabs >> text=Logs")
    assert MARKUP in sees(page, "#logs pre")
    assert_usable(page)
    page.click(".tabs >> text=Games")
    page.select_option("[name=against]", "random")
    submit(page, "Show")
    assert set(page.locator("tbody .name").all_inner_texts()) == {"random"}
    assert_usable(page)
    page.click(".tabs >> text=Explain")
    submit(page, "Review its games")
    sees(page, "#why", "It finished ahead of")
    # The policy forbids a style attribute, so a script has to place each bar, also in what came later.
    assert page.evaluate("[...document.querySelectorAll('[data-style]')].every(bar => bar.style.length)")
    assert_usable(page)

    page.goto(link)
    was_refused(page, 403)
    assert "has been used" in sees(page, "#reason")
    page.click("main >> text=My page")
    submit(page, "Make a sign-in link")
    assert_usable(page)
    assert sees(sign_in(new_chromium, server, sees(page, "#secret")), "h1") == LONG


def test_files_and_folders_can_be_dropped(server, new_chromium, tmp_path):
    page = sign_in(new_chromium, server, link_for(server, "Dee Dropper"))
    folder = tmp_path / "my_bot"
    files = write(folder / "main.py", "import extra\n" + WORKS), write(folder / "extra.py", "")
    drop(page, *files)
    sees(page, "#latest h2", "version 1 playing")
    assert files_sent(page, server) == ["extra.py", "main.py"]

    write(folder / "data" / "é.txt", "kept")
    write(folder / ".git" / "config", "left out")
    write(folder / "env" / "pyvenv.cfg", "left out")
    drop(page, folder)
    sees(page, "#latest h2", "version 2 playing")
    assert files_sent(page, server) == ["my_bot/data/é.txt", "my_bot/extra.py", "my_bot/main.py"]

    (tmp_path / "empty").mkdir()
    drop(page, tmp_path / "empty")
    sees(page, "#sending", "There are no files in that")
    drop(page, write(tmp_path / "large.zip", bytes(11 * 2**20)))
    sees(page, "#sending", "at most 10 MB")
    assert page.locator("#versions li").count() == 2


def test_the_form_works_without_scripts(server, new_chromium, tmp_path):
    page = new_chromium(server.url + "/", java_script_enabled=False)
    page.goto(link_for(server, "Noah Script"))
    submit(page, "Sign in")
    assert not page.is_visible(".drop")
    page.set_input_files("[type=file]", write(tmp_path / "plain.py", WORKS))
    submit(page, "Upload")
    assert "plain.py" in sees(page, "#versions li")


@pytest.mark.other_host
def test_firefox_uploads_and_follows_the_check(server, firefox, serve, tmp_path):
    serve.addresses.append(server.url + "/")
    firefox.goto(link_for(server, "Fay Fox"))
    firefox.click("main button")
    firefox.wait_for_function("document.readyState === 'complete' && document.getElementById('upload')")
    firefox.evaluate("window.isSamePage = true")
    firefox.set_input_files("[type=file]", write(tmp_path / "bot.py", WORKS))
    firefox.click("#upload button")
    wait_until(lambda: "It passed" in firefox.inner_text("#latest"), 180, "the verdict")
    wait_until(lambda: "Rank of version 1" in firefox.inner_text("#standing"), 180, "a rank")
    assert firefox.evaluate("window.isSamePage")


def test_open_pages_follow_a_rival(server, new_chromium):
    own, rival = server.person("Olive Open"), server.person(MARKUP)
    server.wait_for_rank(own.submit())
    server.wait_for_rank(rival.submit())
    page = sign_in(new_chromium, server, server.accounts("link", "Olive Open")["link"])
    page.select_option("[name=opponent]", label=MARKUP)
    page.focus("[name=opponent]")
    board = visit(new_chromium, server)
    board.click("#live >> text=Pause")
    sees(board, "#live", "Paused")
    assert_usable(board)

    # No word of the menu changes with this, only the value behind the rival's name.
    server.wait_for_rank(newer := rival.submit(bot_source(setup="newer = True")))
    page.clock.fast_forward(IDLE_MS)
    page.wait_for_selector(f"option[value={newer}]", state="attached")
    assert page.input_value("select[name=opponent]:focus") == newer

    board.locator("#leaderboard").get_by_role("link", name=MARKUP).click()
    sees(board, "h1", MARKUP)
    assert_usable(board)
    server.wait_for_rank(server.person("Nina New").submit())
    board.clock.fast_forward(IDLE_MS)
    sees(board, "#live", "Show newer results")
    board.go_back()  # To the browser's own copy, which has to notice that it is old.
    sees(board, "#live", "Show newer results")
    board.clock.fast_forward(3 * IDLE_MS)
    assert "Nina New" not in sees(board, "#leaderboard")
    board.click("#live >> text=Follow again")
    board.clock.fast_forward(3 * IDLE_MS)
    sees(board, "#leaderboard", "Nina New")


def test_an_open_page_follows_the_deadline(server, teacher, new_chromium, tmp_path):
    page = sign_in(new_chromium, server, link_for(server, "Lee Late"))
    teacher.post("/staff/deadline", when="2001-01-01T12:00", zone="UTC")
    try:
        assert "2001-01-01" in sees_later(page, "#dates", "can no longer be changed")
        assert page.locator("#upload").count() == 0
    finally:
        teacher.post("/staff/deadline", remove="")
    sees_later(page, "#upload")
    drop(page, write(tmp_path / "bot.py", WORKS))
    sees(page, "#latest", "It passed")


def test_a_long_wait_is_looked_at_less_and_less(server, new_chromium):
    page = sign_in(new_chromium, server, link_for(server, "Wanda Wait"))
    next_wait = """async () => {
        const waits = [];
        document.body.dataset.busy = "";
        window.setTimeout = (_, wait) => waits.push(wait);
        await followPage();
        return waits.at(-1);
    }"""
    assert page.evaluate(next_wait) < IDLE_MS / 2
    page.clock.fast_forward(600_000)
    assert page.evaluate(next_wait) == IDLE_MS
