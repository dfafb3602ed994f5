"""Test that whatever costs a student points, or gives them another's, is proven or asked."""

import re
import shlex
import stat

import pytest

import arena
from arena.classroom.forfeits import ForfeitLog
from arena.league.grading import Grading
from arena.referee.faults import Fault
from arena.results.store.records import StoredGame
from tests.classroom.course import BROKEN, LATE_WORK, ROSTER, SENSIBLE, WORKS, worksheet
from tests.support import ROOT, bot_source, cli, needs, write

SENT, NOTHING = "Submitted for grading", "No submission"


def test_a_zero_waits_until_it_is_named_and_its_answer_holds_only_for_that_version(course):
    course.send(WORKS, BROKEN)
    assert course.fill_gradebook(accept=["all"]) == ["20", "", "0"]
    assert (course.column("status"), course.column("computed")) == (["graded", "unclear", "missing"], ["20", "0", "0"])
    assert course.printed.splitlines()[-1] == "2 grades written. 1 waits for an answer."
    [question] = course.questions()
    assert list(question) == ["question", "kind", "id", "name", "evidence", "proposed"]
    assert ("SyntaxError" in question["evidence"], question["proposed"]) == (True, "Give 0.")
    assert arena.grade(course.results).questions == [question]
    assert "No grade yet" in course.page_of("Ben Roe")

    [command] = re.findall(r"(?m)^  arena (grades .*)", course.printed)
    assert cli(*shlex.split(command), cwd=course.folder).stderr.endswith("3 grades written. 0 wait for an answer.\n")
    assert course.fill_gradebook(accept=[question["question"]]) == ["20", "0", "0"]
    assert (course.results / "questions.csv").read_text("utf-8-sig") == "question,kind,id,name,evidence,proposed\n"

    course.send(None, BROKEN + "(")
    course.grade()
    assert course.asked() == [("Ben Roe", "zero")]
    assert course.questions()[0]["question"] != question["question"]


def test_a_choice_that_fits_no_open_question_accepts_nothing(course):
    write(course.folder / "in/ann_lee_v2.py", WORKS + "# Another")
    course.send(WORKS, BROKEN)
    assert "Did you mean 'zero'?" in course.grade(accept=["zeros"], status=2)
    assert "is not open" in course.grade(accept=["zero", "zero-12345678"], status=2)
    assert "no answer to propose" in course.grade(accept=["match"], status=2)
    assert "No `likeness` question is open" in course.grade(accept=["likeness"])
    assert "question is open" not in course.grade(accept=["all"])
    assert course.asked() == [("Ann Lee", "match"), ("Cy Poe", "missing"), ("Ben Roe", "zero")]


def test_a_library_that_the_host_lacks_is_not_swept_up_with_the_zeros(course):
    write(course.folder / "in/Ann Lee/main.py", "import arena_absent_library\n" + WORKS)
    write(course.folder / "in/Ann Lee/requirements.txt", "arena-absent-library")
    sometimes = bot_source("__import__('arena_absent_library') if game == 2 else reply()")
    course.send(None, bot_source("import arena_absent_library"), sometimes)
    assert course.fill_gradebook(accept=["zero"]) == ["", "", ""]
    assert course.asked() == [("Cy Poe", "forfeits"), ("Ann Lee", "host"), ("Ben Roe", "host")]
    assert all("arena_absent_library" in question["evidence"] for question in course.questions())


def test_a_lab_group_shares_a_grade_only_once_the_teacher_says_that_it_is_a_team(course):
    roster = "id,name,Group,submitted\n001,Ann Lee,TD 1,2026-11-05 09:00\n002,Ben Roe,TD 1,\n003,Cy Poe,TD 1,\n"
    course.set_up(roster, grading=LATE_WORK | {"extensions": {"Ben Roe": "2026-11-09"}})
    course.send(bot_source("1 / 0 if game == 2 else reply()"), None, BROKEN)
    assert course.fill_gradebook() == ["16", "", ""]
    assert course.asked() == [("Ben Roe", "team"), ("Cy Poe", "team")]
    assert ["ZeroDivisionError" in course.page_of(name) for name in ("Ann Lee", "Ben Roe")] == [True, False]
    course.set_up(teams="off")
    assert course.fill_gradebook() == ["16", "0", ""]
    course.set_up(teams="auto")
    assert course.fill_gradebook(accept=["team"]) == ["20", "20", "20"]


def test_an_absent_member_of_a_small_group_with_several_bots_gets_no_zero(course):
    course.set_up("id,name,Group\n001,Ann Lee,G1\n002,Ben Roe,G1\n003,Cy Poe,G1\n")
    course.send(WORKS, WORKS + "# Ben")
    assert (course.fill_gradebook(), course.asked()) == (["20", "20", ""], [("Cy Poe", "missing")])


def test_a_column_that_may_hold_teams_holds_back_a_zero(course):
    others = "004,Di Moe,pari 2\n005,Ed Zoe,pari 3\n006,Flo Yu,pari 3\n"
    course.set_up(f"id,name,Ryhmä\n001,Ann Lee,pari 1\n002,Ben Roe,pari 1\n003,Cy Poe,pari 2\n{others}")
    course.send(WORKS)
    assert course.fill_gradebook() == ["20", "", "0", "0", "0", "0"]


def test_the_worksheet_shows_a_missing_submission_and_an_extension(course):
    extended = f"{SENT} - Extension granted until: Friday, 6 November 2026, 11:59 PM"
    course.set_up(worksheet((SENT, 2), (extended, 5), (SENT, 5)), grading=LATE_WORK)
    course.download_from_moodle(None, WORKS, WORKS + "# Cy")
    assert (course.fill_gradebook(accept=["all"]), course.asked()) == (["", "20", "16"], [("Ann Lee", "missing")])


def test_a_gradebook_that_is_newer_than_the_roster_is_a_record_too(course):
    course.send(WORKS)
    export = "id,name,Bouffon\n001,Ann Lee,\n002,Ben Roe,Needs Grading\n003,Cy Poe,\n"
    assert course.fill_gradebook(export=export) == ["20", "Needs Grading", "0"]
    assert course.fill_gradebook(export=worksheet((SENT, 2), (NOTHING, 0), (SENT, 2))) == ["20", "0", "0"]
    assert course.asked() == [("Cy Poe", "missing")]


def test_a_submission_that_a_new_download_lacks_is_no_zero(course):
    course.download_from_moodle(WORKS, WORKS + "# Ben", WORKS + "# Cy")
    course.download_from_moodle(None, WORKS + "# Ben", WORKS + "# Cy")
    assert (course.fill_gradebook(), course.asked()) == (["", "20", "20"], [("Ann Lee", "missing")])


def test_a_misspelt_match_is_no_zero(course):
    course.send(WORKS)
    course.keys["roster"] = {"file": "roster.csv", "matches": {"Ben Roe": "mistery.zip"}}
    course.set_up()
    assert (course.fill_gradebook(), course.asked()) == (["20", "", "0"], [("Ben Roe", "missing")])


def test_new_work_with_an_old_time_waits_for_the_new_worksheet(course):
    course.set_up(worksheet((SENT, 2), (SENT, 2), (NOTHING, 0)), grading=LATE_WORK)
    course.download_from_moodle(WORKS, WORKS + "# Ben")
    course.download_from_moodle(WORKS + "# Four days late", WORKS + "# Ben")
    assert (course.fill_gradebook(), course.asked()) == (["", "20", "0"], [("Ann Lee", "time")])
    assert "work has changed" in course.printed
    course.set_up(worksheet((SENT, 7), (SENT, 2), (NOTHING, 0)))
    assert (course.fill_gradebook(), course.asked()) == (["12", "20", "0"], [])


def test_a_new_time_with_old_work_waits_for_the_new_download(course):
    course.set_up(worksheet((SENT, 2), (SENT, 2), (NOTHING, 0)), grading=LATE_WORK)
    course.download_from_moodle(WORKS, WORKS + "# Ben")
    course.set_up(worksheet((SENT, 7), (SENT, 2), (NOTHING, 0)))
    assert (course.fill_gradebook(), course.asked()) == (["", "20", "0"], [("Ann Lee", "time")])
    course.download_from_moodle(WORKS + "# Four days late", WORKS + "# Ben")
    assert (course.fill_gradebook(), course.asked()) == (["12", "20", "0"], [])


def test_a_time_is_asked_about_only_where_it_decides_a_penalty(course):
    course.send(WORKS, WORKS + "# Ben")
    for first, second, grading, grade, computed in [
        ("05/11/2026 10:00", "13/11/2026 10:00", {}, 16, 16),
        ("05/11/2026 10:00", "06/11/2026 10:00", {}, None, 16),
        ("02/10/2026 10:00", "", {}, 20, 20),
        ("2026-11-05", "", {}, 16, 16),
        ("2026-11-03", "", {"deadline": "2026-11-03 12:00 UTC"}, None, 20),
        ("26/11/05 10:00", "", {}, None, 20),
        ("soon", "", {}, None, 20),
        ("", "", {}, None, 20),
        ("", "", {"late": {"grace": "1h"}}, 20, 20),
        ("", "", {"overrides": {"001": {"submitted": "2026-11-04", "reason": "by mail"}}}, 18, 18),
    ]:
        course.set_up(f"id,name,submitted\n001,Ann Lee,{first}\n002,Ben Roe,{second}\n", grading=LATE_WORK | grading)
        row = arena.grade(course.results, league=course.folder / "league.yaml").rows[0]
        assert (row["grade"], row["computed"]) == (grade, computed), first


def test_canvas_proves_that_work_is_late_but_not_by_how_much(course):
    write(course.folder / "in/leeann_LATE_101_5001_bot.py", WORKS)
    write(course.folder / "in/roeben_102_5002_bot.py", WORKS + "# Ben")
    course.set_up(grading=LATE_WORK)
    course.run()
    assert (course.fill_gradebook(), course.asked()) == (["", "20", "0"], [("Ann Lee", "time")])
    course.set_up(grading=LATE_WORK | {"late": {"once": 3}})
    assert course.fill_gradebook() == ["17", "20", "0"]


@needs("c")
def test_a_grade_from_a_fallback_build_waits(course):
    write(course.folder / "in/Ann Lee/main.c", (ROOT / "bots/shedder.c").read_bytes())
    write(course.folder / "in/Ann Lee/Makefile", "bot:\n\tfalse\n")
    course.run()
    assert (course.fill_gradebook(), course.asked()) == (["", "0", "0"], [("Ann Lee", "fallback")])
    assert course.fill_gradebook(accept=["all"])[0] == "20"


@pytest.mark.parametrize(
    ("games_and_forfeits", "is_asked"),
    [
        ({"one": (8, 8), "two": (8, 0)}, True),
        ({"one": (100, 90), "two": (100, 1)}, True),
        ({"one": (8, 8), "two": (0, 0)}, True),
        ({"one": (8, 3), "two": (8, 5)}, False),
        ({"one": (8, 3)}, False),
        ({"one": (8, 0), "two": (8, 0)}, False),
    ],
)
def test_forfeits_are_in_doubt_if_only_some_workers_saw_them(games_and_forfeits, is_asked):
    log = ForfeitLog({"mine": "program"}, dict(enumerate(games_and_forfeits)))
    for table, (games, forfeits) in enumerate(games_and_forfeits.values()):
        log.add(StoredGame(0, table, ["other", "staff"], [], [1, 2], []))
        for game in range(games):
            log.add(
                StoredGame(0, table, ["mine", "staff"], [], [2, 1], [Fault(0, "crash", "", 0, 0)] * (game < forfeits))
            )
    assert bool(log.evidence_against_host("mine")) == is_asked


@pytest.mark.parametrize("how", ["edit", "override"])
def test_a_grade_that_was_set_for_a_broken_bot_is_asked_about_when_a_new_version_comes(course, how):
    if how == "override":
        course.set_up(grading={"base": 20, "overrides": {"001": {"grade": 6, "reason": "read by hand"}}})
    course.send(BROKEN, WORKS)
    if how == "edit":
        course.grade()
        course.type_in("Ann Lee", grade="6")
        course.grade()
        assert (course.column("grade"), course.asked()) == (["6", "20", "0"], [])
    course.send(WORKS + "# Fixed")
    for _ in range(2):
        assert (course.fill_gradebook(), course.asked()) == (["", "20", "0"], [("Ann Lee", "outdated")])
    assert course.fill_gradebook(accept=["outdated"]) == course.fill_gradebook() == ["20", "20", "0"]


def test_an_edit_settles_a_question_outlives_its_file_and_can_be_taken_back(course):
    course.send(WORKS, BROKEN)
    course.grade()
    course.type_in("Ann Lee", grade="17", report_points="-2")
    course.type_in("Ben Roe", grade="0")
    course.grade()
    assert (course.column("grade"), course.column("report_points")) == (["17", "0", "0"], ["-2", "", ""])
    (course.results / "grades.csv").unlink()
    assert course.fill_gradebook() == ["17", "0", "0"]
    course.type_in("Ann Lee", grade="20")
    course.set_up(grading={"base": 18})
    assert course.fill_gradebook() == course.fill_gradebook() == ["18", "0", "0"]


def test_an_edit_does_not_pass_to_the_teammate_of_a_student_who_left(course):
    course.set_up("name,team\nAnn Lee,Owls\nBen Roe,Owls\n")
    course.send(WORKS)
    course.grade()
    course.type_in("Ben Roe", grade="3")
    course.grade()
    course.set_up("name,team\nAnn Lee,Owls\n")
    assert course.fill_gradebook() == ["20"]


def test_an_override_that_was_removed_from_the_file_does_not_undo_a_later_edit(course):
    course.set_up(grading={"base": 20, "overrides": {"001": {"grade": 6, "reason": "read by hand"}}})
    course.send(WORKS)
    course.set_up(grading={"base": 20})
    course.grade()
    course.type_in("Ann Lee", grade="15")
    cli("grades", course.results)
    assert course.asked() == [("Ann Lee", "league")]
    assert course.fill_gradebook()[0] == "15"


def test_a_league_file_that_has_changed_holds_back_the_grades_that_it_would_change(course):
    course.send(WORKS, WORKS + "# Ben")
    assert arena.grade(course.results).questions == []
    course.set_up(ROSTER + "004,Di Moe\n", grading={"base": 20, "overrides": {"Ben Roe": {"add": -1, "reason": "x"}}})
    book = arena.grade(course.results)
    assert [row["grade"] for row in book.rows] == [20, None, 0]
    assert any("added to the roster after the last run: Di Moe" in note for note in book.notes)
    cli("grades", course.results, "--accept", "league")
    assert [row["grade"] for row in arena.grade(course.results).rows] == [20, 19, 0, 0]


@pytest.mark.parametrize(
    ("step", "points", "grade"),
    [
        (0.25, 11.46, 11.5),
        (0.25, 11.375, 11.5),
        (0.25, 11.37, 11.25),
        (0.1, 11.45, 11.5),
        (1, 19.9, 19),
        (None, 1.23, 1.23),
    ],
)
def test_grades_are_rounded_half_up_but_not_past_the_maximum(step, points, grade):
    assert Grading(base=19.9, rounding_step=step).rounded(points) == grade


def test_rounding_comes_after_the_penalty_and_needs_a_sensible_step(course):
    course.set_up("id,name,submitted\n001,Ann Lee,2026-11-04 10:00\n")
    course.send(WORKS)
    course.set_up(grading=LATE_WORK | {"late": {"once": "7%"}, "round": 0.25})
    assert course.fill_gradebook() == ["18.5"]
    for step in (0, -1, 25, "half"):
        course.set_up(grading={"base": 20, "round": step})
        assert "round" in course.grade(status=2)


def test_a_class_is_private_unless_its_league_asks_for_names(course):
    course.send(SENSIBLE, WORKS)
    write(course.results / "grades.csv", "An earlier file").chmod(0o644)
    course.fill_gradebook()
    files = [*course.results.glob("*.csv"), course.results / "student-feedback.zip", course.folder / "import.csv"]
    assert (len(files), {stat.S_IMODE(file.stat().st_mode) for file in files}) == (7, {0o600})
    for anonymous, shows_names in [("auto", False), (False, True)]:
        course.set_up(anonymous=anonymous)
        course.run()
        assert ("Ann Lee" in arena.write_report(course.results, review=0).index.read_text()) == shows_names


@pytest.mark.parametrize(("keys", "order"), [({}, "score"), ({"rank_by": "trueskill"}, "rating")])
def test_a_graded_league_ranks_by_score_unless_it_says_otherwise(course, keys, order):
    course.set_up(grading={"base": 10, "rank_bonus": [2]}, **keys)
    course.send(SENSIBLE, WORKS)
    assert f"The bots are ordered by {order}" in cli("standings", course.results).stdout
