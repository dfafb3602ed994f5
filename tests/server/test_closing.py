"""Test the way from the chosen versions to the grades, on a real server."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

import arena
from arena.results.store.reader import StoreReader
from tests.server.servers import InProcessServer
from tests.server.support import CRASHES, ROSTER, WORKS, class_league, from_now, grades_from, grades_in, text_of
from tests.support import SEED, bot_source, cli, write

pytestmark = pytest.mark.slow

MORE_STUDENTS = "770005,Ed Zoe,,\n770006,Flo Yu,,\n770007,Gus Wu,,\n770008,Hal Xi,,\n"
GRADING = {"base": 10, "deadline": "2020-01-01 12:00 UTC", "late": {"once": 3}}


@pytest.fixture(scope="module")
def closed(tmp_path_factory):
    """Yield the server of a closed competition, in which each student is a different case.

    The team Red chose its earlier version. Cy is late, and Di is in time only because of an extension. Ed's only bot
    does not build, the staff retired Flo's, Gus sent nothing, and Hal has no account.
    """
    league = class_league(
        tmp_path_factory.mktemp("closed"), ROSTER + MORE_STUDENTS, grading=GRADING, seed=SEED, anonymous=True
    )
    with InProcessServer(league) as server:
        server.teacher = teacher = server.teacher()
        names = ("Ann Lee", "Ben Roe", "Cy Poe", "Di Moe", "Ed Zoe", "Flo Yu", "Gus Wu")
        server.people = ann, ben, cy, di, ed, flo, _ = [*map(server.person, names)]
        teacher.post("/staff/deadline", when=from_now(days=1), zone="UTC")
        server.chosen = ann.submit(bot_source("reply(len(message['legal']) - 1)"))
        ben.submit()
        ann.submit(CRASHES, status="rejected")
        ben.post(f"/versions/{server.chosen}/choose")
        ed.submit("int main( {", "bot.c", status="rejected")
        teacher.post(f"/staff/versions/{flo.submit()}/retire")
        server.alias = server.wait_for_rank(server.chosen)["bot"]
        with closing(sqlite3.connect(server.folder / "server/server.sqlite")) as database, database:
            database.execute("UPDATE uploads SET arrived = arrived - 7200")  # They came two hours ago.
        teacher.post("/staff/deadline", when=from_now(hours=-1), zone="UTC")
        teacher.post("/staff/teams/3/extension", until=from_now(days=1), reason="illness")
        cy.submit(WORKS + "# Cy")
        server.last = di.send(bot_source("reply(turn % len(message['legal']))"))["version"]
        with server.paused("job worker"):  # Di's upload is still unchecked when the teacher closes.
            server.warnings = teacher.text("/staff/final")
            teacher.post("/staff/close")
        server.page = teacher.wait_for("/staff/final", "The reveal")
        yield server


def test_each_student_is_graded_on_the_chosen_version_or_is_asked_about(closed):
    rows = grades_from(closed.teacher)
    assert {name: (row["status"], row["grade"]) for name, row in rows.items()} == {
        "Ann Lee": ("graded", "10"),
        "Ben Roe": ("graded", "10"),
        "Cy Poe": ("graded", "7"),
        "Di Moe": ("graded", "10"),
        "Ed Zoe": ("unclear", ""),
        "Flo Yu": ("unclear", ""),
        "Gus Wu": ("missing", "0"),
        "Hal Xi": ("missing", "0"),
    }
    assert [rows[name]["version"] for name in ("Ann Lee", "Ben Roe", "Di Moe")] == [closed.chosen] * 2 + [closed.last]
    assert "Upload 1 of 3 counts" in rows["Ann Lee"]["note"]
    assert "in time for its extension" in rows["Di Moe"]["note"]
    assert "on the roster have no open account: Hal Xi" in closed.page


def test_a_retired_bot_is_not_said_to_have_failed_to_build(closed):
    rows = grades_from(closed.teacher)
    assert rows["Flo Yu"]["note"].startswith("The staff retired it")
    assert rows["Ed Zoe"]["note"].startswith("build: ")
    assert "The staff retired it" in closed.page.partition("would get 0")[2].partition("Notes")[0]
    assert "this host may be the cause" not in closed.page
    assert "--update" not in closed.page + cli("grades", closed.folder / "final").stderr
    address = re.search(r'href="(/staff/final/feedback/\d+)"><bdi>Flo Yu', closed.teacher.get("/staff/final").text)[1]
    feedback = closed.teacher.text(address)
    assert ("The staff retired it" in feedback, "(build)" in feedback) == (True, False)


def test_the_teacher_is_warned_before_closing(closed):
    for warning in (
        "These teams may still upload: Di Moe (770004).",
        "Sent nothing: Gus Wu (770007).",
        "under <code>overrides</code>: Flo Yu (770006).",
    ):
        assert warning in closed.warnings


def test_the_final_is_a_fresh_balanced_league_under_a_new_secret(closed):
    ladder, final = StoreReader(closed.folder), StoreReader(closed.folder / "final")
    assert len({ladder.settings.seed, final.settings.seed, str(SEED)}) == 3
    assert (ladder.settings.format, final.settings.format) == ("ladder", "gauntlet")
    assert final.settings.rank_by == "score"
    rows = arena.load(final.folder).standings()
    assert {row["bot"]: row["games"] for row in rows if row["author"] and not row["excluded"]} == dict.fromkeys(
        ["Red", "Cy Poe", "Di Moe"], 8
    )
    assert "flagged" in closed.page
    assert "Similar bots in Test class" in closed.teacher.text("/staff/final/files/similar.html")


def test_nothing_changes_a_bot_after_the_close(closed):
    ann = closed.people[0]
    assert "closed" in ann.send(status=403)["error"]
    ann.post(f"/versions/{ann.api('GET', '/versions').json()[1]['version']}/choose", 403)


@pytest.mark.parametrize("options", [(), ("--league",)])
def test_the_command_line_gives_the_same_grades_and_keeps_the_servers_dates(closed, tmp_path, options):
    export = write(tmp_path / "export.csv", (ROSTER + MORE_STUDENTS).replace("email", "email,Grade"))
    league = [*options, closed.league] if options else []
    book = arena.grade(closed.folder / "final", league=closed.league if options else None)
    assert [row["grade"] for row in book.rows] == [10, 10, 7, 10, None, None, 0, 0]
    assert any("as set on the server" in problem for problem in book.problems) == bool(options)
    assert not any("NOT follow" in problem for problem in book.problems)
    cli("grades", closed.folder / "final", *league, "--gradebook", export, "--out", tmp_path / "import.csv")
    assert grades_in((tmp_path / "import.csv").read_text())["Cy Poe"]["Grade"] == "7"


def test_the_ladders_folder_is_neither_graded_nor_overwritten_by_a_run(closed):
    assert f"grade {closed.folder / 'final'}" in cli("grades", closed.folder, status=2).stderr
    assert "live competition" in cli("run", closed.league, "--out", closed.folder, "--fresh", status=2).stderr


def test_a_report_of_an_anonymous_league_hides_names_by_default(closed):
    pages = arena.write_report(closed.folder / "final", review=0).index.parent.rglob("*.html")
    assert not any("Cy Poe" in page.read_text() for page in pages)


def test_the_reveal_gives_away_one_place_at_a_time_as_the_grades_rank_them(closed):
    teacher, visitor = closed.teacher, closed.visitor()
    aliases = {row["name"]: row["alias"] for row in closed.accounts("list")}
    assert aliases["Ann Lee"] == closed.alias
    rows = grades_from(teacher)
    order = [aliases[name] for name in sorted(["Ann Lee", "Cy Poe", "Di Moe"], key=lambda name: rows[name]["rank"])]
    for steps in range(4):
        teacher.post("/staff/reveal", steps=steps)
        projector = visitor.text("/projector")
        assert [alias for alias in order if alias in projector] == order[3 - steps :]
        visitor.get("/final/", 200 if steps == 3 else 404)
        assert ("See the best students" in closed.people[0].text("/me")) == (steps == 3)
    teacher.post("/staff/reveal", steps=4)
    replay = visitor.get("/projector").text.partition('src="/final/')[2].partition('"')[0]
    assert order[0] in visitor.text(f"/final/{replay}")
    teacher.post("/staff/reveal", steps=0)
    visitor.get(f"/final/{replay}", 404)


def test_each_student_sees_their_own_grade_once_it_is_released(closed):
    _, ben, cy, *_ = closed.people
    cy.get("/me/grade", 404)
    closed.teacher.post("/staff/release")
    assert ("Cy Poe" in cy.text("/me/grade"), "Ben Roe" in cy.text("/me/grade")) == (True, False)
    assert "Ben Roe" in ben.text("/me/grade")
    page = ben.get("/me/grade")
    assert page.text.count('<a href="/me">') == 1
    assert page.headers["Content-Security-Policy"].startswith("sandbox ")
    assert '<a href="/staff/final">' in closed.teacher.get("/staff/final/feedback/2").text
    assert not any('href="/me"' in file.read_text() for file in closed.folder.glob("final/student-feedback/*.html"))
    closed.teacher.post("/staff/release", remove=1)
    cy.get("/me/grade", 404)


def test_without_a_roster_the_accounts_are_the_class_and_grading_again_plays_only_what_changed(tmp_path):
    league = class_league(tmp_path, "id,name,team\n", format=None, bots=None)
    with InProcessServer(league) as server:
        teacher, ann, greedy = server.teacher(), server.person("Ann Lee"), server.person("greedy")
        teacher.post("/staff/close", 409)
        original_text = league.read_text()
        write(league, json.dumps(json.loads(original_text) | {"limits": {"move": "5ms"}}))
        assert "were checked under" in teacher.text("/staff/final")
        write(league, original_text)
        assert "were checked under" not in teacher.text("/staff/final")
        ann.submit()
        assert server.wait_for_rank(greedy.submit(WORKS + "# A benchmark's namesake"))["bot"] == "greedy-2"
        teacher.close()
        games = [*arena.load(server.folder / "final").games()]
        assert {name: row["bot"] for name, row in grades_from(teacher).items()} == {
            "Ann Lee": "Ann Lee",
            "greedy": "greedy-2",
        }

        grading = {"base": 10, "similar": "off", "overrides": {"Ann Lee": {"add": 1, "reason": "A fine report"}}}
        write(league, json.dumps(json.loads(league.read_text()) | {"grading": grading}))
        assert "has changed since these grades" in teacher.text("/staff/final")
        assert [row["grade"] for row in arena.grade(server.folder / "final", league=league).rows] == [11, 10]
        page = teacher.close()
        assert ("Ann Lee: from 10 to 11" in page, "has changed since these grades" in page) == (True, False)
        assert [*arena.load(server.folder / "final").games()] == games

        teacher.post("/staff/deadline", when=from_now(days=1), zone="UTC")
        assert "The deadline was changed" in cli("grades", server.folder / "final", status=2).stderr
        teacher.post("/staff/reopen")
        assert "Uploads were allowed again" in cli("grades", server.folder / "final", status=2).stderr
        server.wait_for_rank(newer := ann.submit(WORKS + "# Better"))
        teacher.close()
        assert grades_from(teacher)["Ann Lee"]["version"] == newer
        after = [*arena.load(server.folder / "final").games()]
        assert [game for game in after if game in games] == [game for game in games if "Ann Lee" not in game["bots"]]


def test_a_bot_that_is_retired_after_it_was_graded_loses_its_grade(tmp_path):
    with InProcessServer(class_league(tmp_path)) as server:
        teacher, cy, di = server.teacher(), server.person("Cy Poe"), server.person("Di Moe")
        copied, _ = cy.submit(), di.submit(WORKS + "# Di")
        teacher.close()
        assert grades_from(teacher)["Cy Poe"]["grade"] == "10"
        teacher.post("/staff/reopen")
        teacher.post(f"/staff/versions/{copied}/retire")
        teacher.close()
        rows = grades_from(teacher)
        assert (rows["Cy Poe"]["grade"], rows["Di Moe"]["grade"]) == ("", "10")
        assert rows["Cy Poe"]["note"].startswith("The staff retired it")


def test_merged_teams_have_one_bot_and_each_member_of_a_dissolved_team_keeps_what_they_sent(tmp_path):
    with InProcessServer(class_league(tmp_path)) as server:
        teacher, ann, _, cy, di = server.teacher(), *map(server.person, ["Ann Lee", "Ben Roe", "Cy Poe", "Di Moe"])
        anns, older, newer = ann.submit(), cy.submit(WORKS + "# Cy"), di.submit(WORKS + "# Di")
        write(tmp_path / "roster.csv", ROSTER.replace(",,", ",Duo,").replace(",Red,", ",,"))
        teacher.apply_roster()
        assert di.version(older)["status"] == "retired"
        ladder = {row["bot"]: row["version"] for row in server.standings()}
        assert (len(ladder), ladder["Ann Lee"], ladder["Duo"]) == (4, anns, newer)
        teacher.close()
        graded = [(row["grade"], row["version"]) for row in grades_from(teacher).values()]
        assert graded == [("10", anns), ("", ""), ("10", newer), ("10", newer)]
        page = teacher.text("/staff/final")
        assert "They, or a team that they were in, uploaded a bot" in page
        assert ("Reopen the competition" in page, "--update" in page) == (True, False)


def test_an_unmatched_account_gives_nobody_a_grade_and_withholds_the_zeros(tmp_path):
    with InProcessServer(class_league(tmp_path)) as server:
        teacher = server.teacher()
        server.person("Di Moe").submit()
        # The name is public although it contains Cy's login, `cy`.
        assert server.wait_for_rank(server.person("Cy Poe").submit(WORKS + "# Cy"))["bot"] == "Cy Poe"
        teacher.post("/staff/freeze")
        class_league(tmp_path, anonymous=True)
        assert "unfreeze them and freeze them again" in teacher.text("/staff")
        write(tmp_path / "roster.csv", ROSTER.replace("Di Moe", "Ed Zoe"))
        assert "tie NAME ID</code>: Di Moe" in teacher.close()
        grades = {name: row["grade"] for name, row in grades_from(teacher).items()}
        assert grades == {"Ann Lee": "", "Ben Roe": "", "Cy Poe": "10", "Ed Zoe": ""}


def buttons_for_questions(teacher):
    return re.findall(r'name="questions" value="([^"]+)"', teacher.get("/staff/final").text)


def test_the_final_page_takes_answers_and_a_grade_that_was_shown_stays(tmp_path):
    grading = {"base": 10, "rank_bonus": [2]}
    with InProcessServer(class_league(tmp_path, ROSTER + MORE_STUDENTS, grading=grading)) as server:
        teacher, cy, di, ed = server.teacher(), *map(server.person, ["Cy Poe", "Di Moe", "Ed Zoe"])
        cy.submit()
        di.submit("oops(", status="rejected")  # It never starts, so it cannot tie with Cy for the bonus.
        assert "1 waits for an answer" in teacher.close()
        teacher.post("/staff/release")
        assert "No grade yet" in di.text("/me/grade")
        teacher.post("/staff/final/accept", 400, questions="all")
        teacher.post("/staff/final/accept", 409, questions="zero-00000000")
        [question] = buttons_for_questions(teacher)
        for _ in range(2):
            assert "0 wait for an answer" in text_of(teacher.post("/staff/final/accept", questions=question))
        assert "0 <small>out of 12" in di.text("/me/grade")
        given = teacher.get("/staff/final/files/given-grades.csv").content.decode()
        assert {name: row["grade"] for name, row in grades_in(given).items()} == {
            "Cy Poe": "12",
            "Di Moe": "0",
            "Ed Zoe": "0",
        }
        assert len(given.splitlines()) == 4

        teacher.post("/staff/reopen")
        ed.submit("from arena.games.bouffon.bots.heuristic import choose\nfrom arena.sdk import run\nrun(choose)\n")
        class_league(tmp_path, ROSTER + MORE_STUDENTS, grading=grading, games_per_bot=60)
        page = teacher.close()
        assert "Ed Zoe (770005): from 0 to 12, because they are now graded on version" in page
        assert "They were given 12" in page
        assert (grades_from(teacher)["Cy Poe"]["grade"], grades_from(teacher)["Cy Poe"]["computed"]) == ("12", "10")


def test_a_lab_group_does_not_share_a_grade_and_moodles_notice_makes_no_team(tmp_path):
    notice = '"Not a member of any group, so unable to make submissions."'
    roster = ROSTER.replace("team", "Group").replace(",,", f",{notice},")
    grading = GRADING | {"extensions": dict.fromkeys(["Ben Roe", "Cy Poe"], "2099-01-01")}
    with InProcessServer(class_league(tmp_path, roster, grading=grading)) as server:
        teacher, ann, _, cy, di = server.teacher(), *map(server.person, ["Ann Lee", "Ben Roe", "Cy Poe", "Di Moe"])
        ann.submit()
        assert "came in time" in ann.text("/me")
        di.api("GET", f"/versions/{cy.submit(WORKS + '# Cy')}/source", 404)
        teacher.close()
        assert [row["grade"] for row in grades_from(teacher).values()] == ["10", "", "10", "0"]
        teacher.post("/staff/final/accept", questions=buttons_for_questions(teacher)[0])
        assert grades_from(teacher)["Ben Roe"]["grade"] == "10"


def test_a_new_competition_shows_aliases_unless_it_asks_for_names(tmp_path):
    with InProcessServer(class_league(tmp_path, anonymous=None)) as server:
        server.teacher()
        assert server.wait_for_rank(server.person("Cy Poe").submit())["bot"] != "Cy Poe"
        assert "Cy Poe" not in server.visitor().text("/")
        assert "Cy Poe" not in arena.write_report(server.folder, review=0).index.read_text()


def test_the_final_page_offers_to_grade_again_if_its_outcome_is_damaged(tmp_path):
    with InProcessServer(class_league(tmp_path)) as server:
        teacher = server.teacher()
        server.person("Cy Poe").submit()
        teacher.close()
        write(server.folder / "server/outcome/outcome.json", "{")
        assert 'action="/staff/close"' in teacher.get("/staff/final").text
        teacher.close()
        assert grades_from(teacher)["Cy Poe"]["grade"] == "10"
