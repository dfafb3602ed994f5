"""Test that each button acts once and on what its page showed, and the pages for one's own account."""

import re
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from arena.server.web.context import MAX_FAILED_SIGN_INS
from tests.server.servers import InProcessServer
from tests.server.support import ROSTER, WORKS, Person, class_league, from_now, link_in, text_of
from tests.support import cli, write

NUMBERS = count()
GRADING = {"base": 10, "deadline": "2099-01-01 12:00 UTC", "late": {"once": 3}}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with InProcessServer(class_league(tmp_path_factory.mktemp("class"), grading=GRADING)) as server:
        yield server


@pytest.fixture(scope="module")
def teacher(server):
    return server.teacher()


@pytest.fixture
def student(teacher):
    name = f"Student {next(NUMBERS)}"
    person = teacher.enrol(name)
    person.name = name
    return person


def versions_of(person):
    return [row["version"] for row in person.api("GET", "/versions").json()]


def test_a_reset_asks_first_and_a_reload_leaves_its_link_valid(server, teacher, student):
    question = teacher.press("/staff/accounts", f"Reset: {student.name}")
    other_tab = teacher.form(teacher.press("/staff/accounts", f"Reset: {student.name}"), "Reset it")
    student.get("/me")
    reset = teacher.form(question, "Reset it")
    link = link_in(reset())
    student.get("/me", 401)
    assert link_in(reset()) == link
    other_tab(409)
    server.stop()
    server.start()
    assert "done already" in text_of(reset(409))
    Person(server).sign_in(link).get("/me")


def test_a_double_tap_makes_one_version_but_another_file_makes_another(server, student):
    upload = student.form("/me", "Upload")
    with server.paused("job worker"), ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda _: upload(files={"file": ("bot.py", WORKS)}), range(2)))
    assert len(versions_of(student)) == 1
    upload(files={"file": ("bot.py", WORKS + "# Edited")})
    assert len(versions_of(student)) == 2


def test_a_repeated_form_never_shows_one_persons_token_to_another(server, teacher, student):
    make_token = student.form("/me", "Make a token")
    first = make_token().text
    student.sign_in(link_in(teacher.post("/staff/accounts", name="Next User")))
    assert re.search(r'id="secret"[^>]*>(\w+)<', first)[1] not in make_token().text


def test_a_late_upload_says_its_price_before_it_is_taken(server, teacher, student, tmp_path):
    bot = write(tmp_path / "bot.py", WORKS)
    from_old_page = student.form("/me", "Upload")
    teacher.post("/staff/deadline", when=from_now(hours=-1), zone="UTC")
    try:
        assert "costs 3 points" in text_of(from_old_page(409, {"file": ("bot.py", WORKS)}))
        assert versions_of(student) == []
        assert "An upload now is late, and costs 3 points" in student.text("/me")
        student.form("/me", "Upload late")(files={"file": ("bot.py", WORKS)})
        environment = {"ARENA_TOKEN": student.token, "no_proxy": "127.0.0.1"}
        notes = cli("submit", bot, "--to", server.url, env=environment).stderr
        assert notes.index("costs 3 points") < notes.index("The server has it")
    finally:
        teacher.post("/staff/deadline", remove=1)


@pytest.mark.slow
def test_a_button_of_a_page_that_is_out_of_date_does_nothing(server, teacher, student):
    first, _ = student.submit(), student.submit(WORKS + "# Second")
    team_page = re.search(rf'href="(/staff/teams/\d+)"><bdi>{student.name}<', teacher.get("/staff").text)[1]
    stale_buttons = [
        student.form("/me", "Play this one"),
        teacher.form(teacher.press(team_page, "Retire"), "Retire it"),
        teacher.form("/staff", "Set"),
        teacher.form(team_page, "Save"),
    ]
    third = student.submit(WORKS + "# Third")
    teacher.post("/staff/deadline", when="2098-01-01 12:00", zone="UTC")
    teacher.post(f"{team_page}/extension", until="2098-02-01 12:00")
    for press in stale_buttons:
        assert "nothing was done" in text_of(press(409, when="2001-01-01 12:00", zone="UTC", until="2001-01-01 12:00"))
    assert student.version(third)["status"] == "playing" and "on 2098-02-01" in student.text("/me")
    student.press("/me", "Play this one: version 1")
    teacher.press(team_page, "Retire", "Retire it")
    assert "because the staff retired version 1" in student.text("/me")
    assert f"Retired version 1 of {student.name} ({first})" in teacher.text("/staff/log")
    teacher.post("/staff/deadline", remove=1)


def test_a_confirmation_holds_only_for_the_preview_that_it_came_from(tmp_path):
    with InProcessServer(class_league(tmp_path)) as server:
        teacher, ann, cy = server.teacher(), server.person("Ann Lee"), server.person("Cy Poe")
        version = ann.submit()
        confirm = teacher.form(teacher.press("/staff/accounts", "Make accounts"), "Update the accounts")
        write(tmp_path / "roster.csv", ROSTER.replace("Poe,,", "Poe,Red,"))
        new_preview = confirm(409)
        assert "changed after the last preview" in text_of(new_preview)
        cy.api("GET", f"/versions/{version}", 404)
        teacher.press(new_preview, "Update the accounts")
        cy.api("GET", f"/versions/{version}")
        teacher.press("/staff/accounts", "Undo the last change", "Undo it")
        cy.api("GET", f"/versions/{version}", 404)


@pytest.mark.slow
def test_grades_go_out_only_as_the_teacher_saw_them(tmp_path):
    with InProcessServer(class_league(tmp_path)) as server:
        teacher, cy = server.teacher(), server.person("Cy Poe")
        cy.submit()
        question = teacher.press("/staff/final", "Close, and play")
        assert cy.api("GET", "/status").json()["stage"] == "open"
        second_tab = teacher.form(teacher.get("/staff/close"), "Close it")
        teacher.press(question, "Close it")
        second_tab(409)
        show = teacher.form("/staff/final", "Show each student")
        reopen = teacher.form(teacher.press("/staff/final", "Reopen"), "Reopen it")
        class_league(tmp_path, grading={"base": 4})
        with server.paused("job worker"):
            teacher.press("/staff/final", "Grade again")
            show(409)
            teacher.post("/staff/release", 409)
        teacher.wait_for("/staff/final", "The reveal")
        show(409)
        reopen(409)
        cy.get("/me/grade", 404)
        teacher.press("/staff/final", "Show each student")
        assert "4 <small>out of 4" in cy.text("/me/grade")


def test_a_used_link_leads_to_ones_own_page_and_holds_up_no_classmate(tmp_path):
    with InProcessServer(class_league(tmp_path)) as server:
        used, fresh = (server.accounts("add", name)["link"] for name in ("Cy Poe", "Di Moe"))
        cy, path = Person(server).sign_in(used), used.removeprefix(server.url)
        for _ in range(MAX_FAILED_SIGN_INS):
            assert cy.get(path).url.endswith("/me") and cy.post(path).url.endswith("/me")
        for status in [403] * MAX_FAILED_SIGN_INS + [429]:
            server.visitor().get(path, status)
        assert "Di Moe" in Person(server).sign_in(fresh).text("/me")


def test_tokens_can_be_listed_and_revoked_but_only_ones_own(server, teacher, student):
    first_token, classmate = student.token, teacher.enrol("Class Mate")
    page = student.post("/me/token").text
    token_id = re.search(r"it is called <code>(\w+)<", page)[1]
    second = Person(server, re.search(r'id="secret"[^>]*>(\w+)<', page)[1])
    listing = student.text("/me/account")
    assert listing.count("Token <code>") == 2 and "this browser" in listing and first_token not in listing
    classmate.post("/me/revoke", id=token_id)
    second.api("GET", "/versions")
    student.press("/me/account", f"Revoke: Token {token_id}")
    second.api("GET", "/versions", 401)
    student.api("GET", "/versions")


def test_signing_out_asks_first_and_gives_a_link_to_come_back_with(server, student):
    question = student.press("/me", "Sign out")
    student.get("/me")
    link = link_in(student.press(question, "Sign out, and show me a link"))
    student.get("/me", 401)
    assert student.name in student.sign_in(link).text("/me")


@pytest.mark.parametrize(
    ("paths", "name"),
    [
        (["deep/main.py", "deep/a/b.py"], "deep.zip"),
        (["main.py", "b.py"], "bot.zip"),
        (["a/m.py", "b/n.py"], "bot.zip"),
    ],
)
def test_a_dropped_folder_keeps_its_name(server, student, paths, name):
    with server.paused("job worker"):
        answer = student.api("POST", "/versions", 201, files=[("file", (path, WORKS)) for path in paths]).json()
        assert student.version(answer["version"])["file"] == name
