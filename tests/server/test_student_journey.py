"""Test a student's pages in a real browser, against a real server."""

import io
import zipfile

import pytest

from tests.report.leagues import tab_to
from tests.server.browsing import (
    IDLE_MS,
    LONG_NAME,
    MARKUP,
    assert_refused,
    assert_usable,
    choose_and_upload,
    drop,
    sign_in,
    submit,
    visit,
    wait_for_text,
    wait_for_text_after_poll,
)
from tests.server.servers import InProcessServer
from tests.server.support import CRASHES, WORKS, class_league
from tests.support import bot_source, wait_until, write
from tests.support.browsers.links import follow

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
    """Return the file names in the newest version's zip."""
    version = page.get_attribute("#versions li", "id")
    data = page.request.get(f"{server.url}/api/versions/{version}/source").body()
    return sorted(zipfile.ZipFile(io.BytesIO(data)).namelist())


def test_from_the_link_to_a_rank_and_a_review(server, new_chromium, tmp_path):
    page = visit(new_chromium, server, "/me")
    assert_refused(page, 401)
    assert "sign-in link" in wait_for_text(page, "#reason")
    page.goto(link := link_for(server, LONG_NAME))
    assert LONG_NAME in wait_for_text(page, "main")
    assert_usable(page)
    tab_to(page, "main button")
    page.keyboard.press("Enter")
    wait_for_text(page, "#latest", "No version yet")
    assert_usable(page)

    page.evaluate("window.isSamePage = true")
    choose_and_upload(page, write(tmp_path / "chatty.py", CHATTY))
    wait_for_text(page, "#sending", "Received")
    assert "It passed" in wait_for_text(page, "#latest", "playing")
    first = page.get_attribute("#versions li", "id")
    server.wait_for_rank(first)
    wait_for_text_after_poll(page, "#standing", "Rank of version 1")

    drop(page, write(tmp_path / "broken.py", CRASHES))
    verdict = wait_for_text(page, "#latest", "rejected")
    assert "its own secret reason" in verdict
    assert "Version 1 is still the one that plays" in verdict
    assert_usable(page)

    drop(page, write(tmp_path / "quiet.py", WORKS))
    wait_for_text(page, "#latest h2", "version 3 playing")
    assert page.evaluate("window.isSamePage")
    submit(page, "Play this one: version 1")
    wait_for_text(page, f"#{first} .status", "playing")

    page.select_option("[name=version]", label="Version 1")
    page.select_option("[name=opponent]", label="greedy")
    submit(page, "Play", exact=True)
    assert "Version 1 against greedy" in wait_for_text(page, "#unrated-games li", "Watch")
    page.click("#unrated-games summary")
    assert MARKUP in wait_for_text(page, "#unrated-games pre")
    assert_usable(page)
    follow(page.locator("#unrated-games a").first)
    wait_for_text(page, "h1", "unrated")
    page.click("#forward")

    page.goto(f"{server.url}/versions/{first}")
    wait_for_text(page, "#check", "It passed")
    follow(page.locator(".tabs >> text=Logs").first)
    page.click("#logs summary")
    assert MARKUP in wait_for_text(page, "#logs pre")
    assert_usable(page)
    follow(page.locator(".tabs >> text=Games").first)
    page.select_option("[name=against]", "random")
    submit(page, "Show")
    assert set(page.locator("tbody .name").all_inner_texts()) == {"random"}
    assert_usable(page)
    follow(page.locator(".tabs >> text=Explain").first)
    submit(page, "Review its games")
    wait_for_text(page, "#why", "It finished ahead of")
    # The policy forbids a style attribute, so a script has to place each bar, also in what came later.
    assert page.evaluate("[...document.querySelectorAll('[data-style]')].every(bar => bar.style.length)")
    assert_usable(page)

    page.goto(link)
    wait_for_text(page, "[role=status]", "That link was used already")
    follow(page.locator("text=See or revoke your tokens").first)
    assert_usable(page)
    follow(page.locator("text=Back to my page").first)
    submit(page, "Sign out")
    assert_usable(page)
    submit(page, "Sign out, and show me a link")
    assert_usable(page)
    assert wait_for_text(sign_in(new_chromium, server, wait_for_text(page, "#secret")), "h1") == LONG_NAME


def test_files_and_folders_can_be_dropped(server, new_chromium, tmp_path):
    page = sign_in(new_chromium, server, link_for(server, "Dee Dropper"))
    folder = tmp_path / "my_bot"
    files = write(folder / "main.py", "import extra\n" + WORKS), write(folder / "extra.py", "")
    drop(page, *files)
    wait_for_text(page, "#latest h2", "version 1 playing")
    assert files_sent(page, server) == ["extra.py", "main.py"]

    write(folder / "data" / "é.txt", "kept")
    write(folder / ".git" / "config", "left out")
    write(folder / "env" / "pyvenv.cfg", "left out")
    drop(page, folder)
    wait_for_text(page, "#latest h2", "version 2 playing")
    assert files_sent(page, server) == ["my_bot/data/é.txt", "my_bot/extra.py", "my_bot/main.py"]
    assert "my_bot.zip" in wait_for_text(page, "#versions li")

    (tmp_path / "empty").mkdir()
    drop(page, tmp_path / "empty")
    wait_for_text(page, "#sending", "There are no files in that")
    drop(page, write(tmp_path / "large.zip", bytes(11 * 2**20)))
    wait_for_text(page, "#sending", "at most 10 MB")
    assert page.locator("#versions li").count() == 2


def test_the_form_works_without_scripts(server, new_chromium, tmp_path):
    page = new_chromium(server.url + "/", java_script_enabled=False)
    page.goto(link_for(server, "Noah Script"))
    submit(page, "Sign in")
    assert not page.is_visible(".drop")
    page.set_input_files("[type=file]", write(tmp_path / "plain.py", WORKS))
    submit(page, "Upload")
    assert "plain.py" in wait_for_text(page, "#versions li")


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


def test_open_pages_follow_an_opponents_new_version(server, new_chromium):
    student, opponent = server.person("Olive Open"), server.person(MARKUP)
    server.wait_for_rank(student.submit())
    server.wait_for_rank(opponent.submit())
    page = sign_in(new_chromium, server, server.accounts("link", "Olive Open")["link"])
    page.select_option("[name=opponent]", label=MARKUP)
    page.focus("[name=opponent]")
    board = visit(new_chromium, server)
    board.click("#live >> text=Pause")
    wait_for_text(board, "#live", "Paused")
    assert_usable(board)

    # This changes no text of the menu, only the value behind the opponent's name.
    server.wait_for_rank(newer := opponent.submit(bot_source(setup="newer = True")))
    page.clock.fast_forward(IDLE_MS)
    page.wait_for_selector(f"option[value={newer}]", state="attached")
    assert page.input_value("select[name=opponent]:focus") == newer

    follow(board.locator("#leaderboard").get_by_role("link", name=MARKUP))
    wait_for_text(board, "h1", MARKUP)
    assert_usable(board)
    server.wait_for_rank(server.person("Nina New").submit())
    board.clock.fast_forward(IDLE_MS)
    wait_for_text(board, "#live", "Show newer results")
    board.go_back()  # This shows the browser's cached copy, which has to notice that it is old.
    wait_for_text(board, "#live", "Show newer results")
    board.clock.fast_forward(3 * IDLE_MS)
    assert "Nina New" not in wait_for_text(board, "#leaderboard")
    board.click("#live >> text=Follow again")
    board.clock.fast_forward(3 * IDLE_MS)
    wait_for_text(board, "#leaderboard", "Nina New")


def test_an_open_page_follows_the_deadline(server, teacher, new_chromium, tmp_path):
    page = sign_in(new_chromium, server, link_for(server, "Lee Late"))
    teacher.post("/staff/deadline", when="2001-01-01T12:00", zone="UTC")
    try:
        assert "2001-01-01" in wait_for_text_after_poll(page, "#dates", "can no longer be changed")
        assert page.locator("#upload").count() == 0
    finally:
        teacher.post("/staff/deadline", remove="")
    wait_for_text_after_poll(page, "#upload")
    drop(page, write(tmp_path / "bot.py", WORKS))
    wait_for_text(page, "#latest", "It passed")


def test_the_deadline_is_also_shown_in_the_readers_zone(server, teacher, new_chromium):
    page = new_chromium(server.url + "/", timezone_id="Asia/Tokyo")
    page.goto(link_for(server, "Zoe Zone"))
    try:
        for zone, text in (
            ("Europe/Paris", "Paris), or 2099-06-01 19:00 where you are. A later"),
            ("+09:00", "09:00). A later"),
        ):
            teacher.post("/staff/deadline", when="2099-06-01T12:00", zone=zone)
            submit(page, "Sign in") if "sign-in" in page.url else page.reload()
            assert text in wait_for_text(page, "#graded")
    finally:
        teacher.post("/staff/deadline", remove="")


def test_a_double_tap_sends_one_version(server, new_chromium, tmp_path):
    page = sign_in(new_chromium, server, link_for(server, "Dot Twice"))
    bot = write(tmp_path / "bot.py", WORKS)
    for number in (1, 2):  # Sending the same file again later is meant, so it makes a new version.
        page.set_input_files("[type=file]", bot)
        page.evaluate("for (const _ of [1, 2]) document.querySelector('#upload button').click()")
        wait_for_text(page, "#latest h2", f"version {number} playing")
        assert page.locator("#versions li").count() == number


def test_a_page_polls_less_often_as_a_wait_grows(server, new_chromium):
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
