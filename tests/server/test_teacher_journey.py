"""Test a teacher's pages and the projector in a real browser, against a real server."""

import csv

import pytest

from tests.report.leagues import overflows
from tests.server.browsing import (
    DESKTOP,
    LONG_NAME,
    MARKUP,
    PHONE,
    assert_usable,
    choose_and_upload,
    drop,
    sign_in,
    submit,
    visit,
    wait_for_text,
    wait_for_text_after_poll,
)
from tests.server.servers import InProcessServer, ServerProcess
from tests.server.support import CRASHES, WORKS, class_league
from tests.support import SHORT_RULES, cli, write, write_bot
from tests.support.browsers.links import follow

ROSTER = f"""id,name,team
770001,Zoë Müller,Red
770002,Ben Roe,Red
770003,{MARKUP},
770004,{LONG_NAME},
"""


@pytest.fixture
def classroom(browser, tmp_path):
    """Serve the class that `arena init` writes, with fewer and shorter games, and with names."""
    folder = tmp_path / "class"
    cli("init", folder, "--classroom")
    write(folder / "roster.csv", ROSTER)
    league = (folder / "league.yaml").read_text()
    league = league.replace("within: 0.5", "within: 20").replace("games_per_bot: 96", "games_per_bot: 12")
    with ServerProcess(
        write(
            folder / "league.yaml",
            league + f"rules: {SHORT_RULES}\n" + "anonymous: false\nserve: {games_per_bot: 16}\n",
        )
    ) as server:
        yield server


@pytest.fixture
def crowded_server(browser, tmp_path):
    """Serve a league of twelve bots, most of them with long names."""
    bots = [write_bot(tmp_path / f"{LONG_NAME} {number}.py", setup=f"number = {number}") for number in range(10)]
    staff = ["builtin:random", "builtin:greedy", *map(str, bots)]
    with InProcessServer(class_league(tmp_path, staff=staff)) as server:
        yield server


def download(page, selector, folder):
    with page.expect_download() as started:
        page.click(selector)
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def places_on(projector):
    return projector.locator(".ranking li:not(.secret) .who").all_inner_texts()


def test_a_question_on_the_final_page_is_answered_with_its_button(browser, new_chromium, tmp_path):
    with InProcessServer(class_league(tmp_path, ROSTER)) as server:
        staff = server.teacher()
        server.person("Ben Roe").submit()
        server.person(MARKUP).submit(f"raise SystemError('{MARKUP}')", status="rejected")
        staff.close()
        teacher = sign_in(new_chromium, server, server.accounts("link", "Teacher")["link"])
        teacher.goto(server.url + "/staff/final")
        assert f"SystemError: {MARKUP}" in wait_for_text(teacher, ".questions")
        assert_usable(teacher)
        submit(teacher, "Give 0")
        assert "4 grades ready. 0 wait for an answer." in wait_for_text(teacher, "#grades")
        teacher.goto("about:blank")


def test_a_change_of_teams_is_previewed_confirmed_undone_and_logged(browser, new_chromium, tmp_path):
    with InProcessServer(class_league(tmp_path, ROSTER)) as server:
        server.person("Ben Roe").submit()
        server.person(MARKUP).submit(WORKS + "# Another")
        teacher = sign_in(new_chromium, server, server.first_link())
        write(tmp_path / "roster.csv", ROSTER.replace(f"{MARKUP},", f"{MARKUP},Red"))
        follow(teacher.locator("nav >> text=Accounts").first)
        submit(teacher, "Make accounts from the roster")
        assert f"Gains access to 1 upload by {MARKUP} (770003)" in wait_for_text(teacher, "#preview")
        assert_usable(teacher)
        submit(teacher, "Update the accounts")
        follow(teacher.locator("text=Back to the accounts").first)
        submit(teacher, "Undo the last change")
        assert "Loses access to 1 upload by Ben Roe" in wait_for_text(teacher, "#preview")
        submit(teacher, "Undo it")
        submit(teacher, "Reset: Ben Roe")
        submit(teacher, "Reset it")
        link = wait_for_text(teacher, "#links code")
        teacher.reload()
        assert wait_for_text(teacher, "#links code") == link
        follow(teacher.locator("nav >> text=Log").first)
        assert wait_for_text(teacher, "#log").count("Reset the account of Ben Roe") == 1
        teacher.click("#log summary")
        assert_usable(teacher)
        teacher.goto("about:blank")


@pytest.mark.timeout(300)
def test_a_class_goes_from_sign_in_to_final_grades(classroom, new_chromium, tmp_path):
    server = classroom
    teacher = sign_in(new_chromium, server, server.first_link())
    follow(teacher.locator("text=Make their accounts").first)
    submit(teacher, "Make accounts from the roster")
    assert "Red: Zoë Müller (770001), Ben Roe (770002)" in wait_for_text(teacher, "#preview")
    assert_usable(teacher)
    submit(teacher, "Update the accounts")
    names, links = (teacher.locator(f"#links {part}").all_inner_texts() for part in (".name", "code"))
    links = dict(zip(names, links, strict=True))
    assert set(links) == {"Zoë Müller", "Ben Roe", MARKUP, LONG_NAME}
    assert_usable(teacher)
    follow(teacher.locator("text=Back to the accounts").first)
    wait_for_text(teacher, "h2", "5 accounts")
    assert_usable(teacher)
    teacher.goto(server.url + "/staff")
    teacher.fill("[name=when]", "2099-06-01T12:00")
    teacher.fill("[name=zone]", "Europe/Paris")
    submit(teacher, "Set")
    projector = visit(new_chromium, server, "/projector")

    zoe = sign_in(new_chromium, server, links["Zoë Müller"])
    assert "2099-06-01 12:00 (Europe/Paris)" in wait_for_text(zoe, "#dates")
    choose_and_upload(zoe, download(zoe, ".kits >> text=Python", tmp_path))
    wait_for_text(zoe, "#latest", "It passed")
    opponent = sign_in(new_chromium, server, links[MARKUP])
    drop(opponent, write(tmp_path / "works.py", WORKS))
    wait_for_text(opponent, "#latest", "It passed")
    drop(opponent, write(tmp_path / "crashes.py", CRASHES))
    wait_for_text(opponent, "#latest", "rejected")
    wait_for_text(zoe, "#rank")
    wait_for_text_after_poll(projector, ".ranking", "Red")

    assert LONG_NAME in wait_for_text_after_poll(teacher, "#silent")
    failing = wait_for_text_after_poll(teacher, "#failing", "crash")
    assert MARKUP in failing
    assert ("its own secret reason" in failing, "Traceback" in failing) == (True, False)
    assert "An earlier version plays" in failing
    assert_usable(teacher)
    submit(teacher, "Freeze")
    wait_for_text_after_poll(projector, "#caption", "Frozen")
    wait_for_text_after_poll(zoe, "#standing", "frozen")
    follow(teacher.locator("#sent >> text=Red").first)
    teacher.fill("[name=until]", "2099-06-03T12:00")
    submit(teacher, "Save")
    assert_usable(teacher)
    assert "2099-06-03" in wait_for_text_after_poll(zoe, "#dates", "by an extension")

    follow(teacher.locator("nav >> text=Final").first)
    assert LONG_NAME in wait_for_text(teacher, "#final", "Sent nothing")
    submit(teacher, "Close, and play the final with 2 bots")
    assert_usable(teacher)
    submit(teacher, "Close it")
    wait_for_text_after_poll(zoe, "#dates", "The competition is closed")
    assert zoe.locator("#upload").count() == 0
    assert "It is the starter kit" in wait_for_text(teacher, "#grades")
    assert_usable(teacher)
    submit(teacher, "points that it earned")
    with download(teacher, "a:text('grades.csv')", tmp_path).open(encoding="utf-8-sig") as file:
        grades = {row["name"]: row["grade"] for row in csv.DictReader(file)}
    assert float(grades["Zoë Müller"]) == float(grades["Ben Roe"]) >= 4
    assert float(grades[LONG_NAME] or 0) == 0

    wait_for_text_after_poll(projector, ".ranking .secret")
    assert places_on(projector) == []
    assert projector.locator("button").count() == 0
    clicker = sign_in(new_chromium, server, server.accounts("link", "Teacher")["link"])
    clicker.goto(server.url + "/projector")
    places = clicker.locator(".ranking li").count()  # The two may tie.
    submit(teacher, "place")
    for page in (projector, clicker):
        wait_for_text(page, ".newest")
        assert len(places_on(page)) == 1
    clicker.keyboard.press("ArrowLeft")
    clicker.wait_for_selector(".newest", state="detached")
    for shown in range(1, places + 1):
        clicker.keyboard.press("PageDown")
        clicker.wait_for_selector(f"[name=steps][value='{shown + 1}']", state="attached")
    wait_for_text(projector, ".ranking:not(:has(.secret))")
    assert sorted(", ".join(places_on(projector)).split(", ")) == [MARKUP, "Red"]
    projector.emulate_media(reduced_motion="reduce")  # A place that is fading in has no contrast yet.
    assert_usable(projector)
    clicker.click("text=Next")
    projector.frame_locator("iframe").locator("#play[data-state=playing]").wait_for()
    projector.reload()
    projector.frame_locator("iframe").locator("#play[data-state=playing]").wait_for()
    for page in (projector, clicker, opponent):
        page.goto("about:blank")

    assert "your grade" not in wait_for_text_after_poll(zoe, "#dates", "See the final results")
    submit(teacher, "Show each student their grade")
    wait_for_text_after_poll(zoe, "#dates", "See your grade")
    follow(zoe.locator("text=See your grade").first)
    feedback = wait_for_text(zoe, "body", "Zoë Müller")
    assert f"{float(grades['Zoë Müller']):g}" in feedback
    assert "770003" not in feedback
    zoe.set_viewport_size(PHONE)
    assert not overflows(zoe)  # Axe cannot reach the frame of a page that has an origin of its own.
    follow(zoe.locator("text=My page").first)
    wait_for_text(zoe, "#dates", "See your grade")
    zoe.goto(server.url)
    zoe.click("text=See the final results")
    zoe.wait_for_url("**/final/")
    wait_for_text(zoe, "#live", "These are the final results")
    assert "Red" in wait_for_text(zoe, "#leaderboard")
    assert_usable(zoe)
    teacher.click("text=See what was compared")
    teacher.wait_for_url("**/similar.html")
    wait_for_text(teacher, "h1")
    assert_usable(teacher)


def test_the_projector_fits_the_wall_and_turns_its_pages(crowded_server, new_chromium):
    assert sum(row["score"] is not None for row in crowded_server.standings()) == 12
    projector = visit(new_chromium, crowded_server, "/projector")
    assert_usable(projector)
    fits_screen = """() => document.documentElement.scrollHeight <= innerHeight &&
        [...document.querySelectorAll(".ranking, .ranking li")].every(box => box.scrollHeight <= box.clientHeight)"""
    for size in (DESKTOP, {"width": 1920, "height": 1080}, {"width": 1024, "height": 768}):
        projector.set_viewport_size(size)
        assert projector.evaluate(fits_screen), size

    projector.clock.pause_at(projector.evaluate("Date.now() / 1000") + 60)
    projector.reload()
    for wait, page, rows in ((0, 1, 10), (16_000, 2, 2), (7_000, 1, 10)):
        projector.clock.fast_forward(wait)
        wait_for_text(projector, "#page", f"Page {page} of 2")
        assert projector.locator(".ranking li:visible").count() == rows
