"""Test that a grade which was given out follows only its student's work, the grading and the teacher's answers."""

import shutil

import pytest

import arena
from arena.results.store.reader import StoreReader
from tests.classroom.course import BROKEN, LATE_WORK, PARTIAL_CREDIT, SENSIBLE, WORKS, Course, read_csv
from tests.results.store.stores import edit
from tests.support import made_once


@pytest.fixture
def given(tmp_path, tmp_path_factory):
    """Return a class in which only Ann has sent a bot, and whose grades are in the gradebook. `grade_given` is hers."""

    def play(folder):
        course = Course(folder)
        course.set_up(grading=PARTIAL_CREDIT, games_per_bot=14)
        course.send(SENSIBLE)

    shutil.copytree(made_once(tmp_path_factory, "given grades", play), tmp_path, dirs_exist_ok=True)
    course = Course(tmp_path)
    course.set_up(grading=PARTIAL_CREDIT, games_per_bot=14)
    course.grade_given, _, _ = course.fill_gradebook()
    return course


def test_a_classmates_copy_does_not_move_a_grade_until_the_teacher_accepts_it(given):
    given.send(None, SENSIBLE)
    ann, ben, _ = given.fill_gradebook()
    assert (ann, given.column("computed")[0]) == (given.grade_given, ben)
    assert ann != ben
    assert (given.asked(), given.column("grade")[0]) == ([("Ann Lee", "moved")], ann)
    assert "Ben Roe, which is identical" in given.questions()[0]["evidence"]
    assert f"{ann} <small>" in given.page_of("Ann Lee")
    assert "Ben Roe" not in given.page_of("Ann Lee")
    assert f"Ben Roe (002): from 0 to {ben}, because they are now graded on version" in given.printed

    assert given.fill_gradebook(accept=["moved"])[0] == given.fill_gradebook()[0] == ben
    history = [row for row in read_csv(given.results / "given-grades.csv") if row["name"] == "Ann Lee"]
    assert [(row["grade"], row["cause"]) for row in history] == [
        (ann, ""),
        (ben, "you accepted the result of the new games"),
    ]


def test_a_new_grading_applies_at_once_but_does_not_bring_in_new_games(given):
    given.set_up(games_per_bot=30, grading=PARTIAL_CREDIT | {"base": 9})
    given.run()
    for _ in range(2):
        assert float(given.fill_gradebook()[0]) == pytest.approx(float(given.grade_given) + 1)
        assert given.asked() == [("Ann Lee", "moved")]
    assert [row["cause"] for row in read_csv(given.results / "given-grades.csv")][3:] == [
        "the grading or their lateness changed"
    ]


def test_a_grade_follows_its_students_own_work_and_the_teacher(given):
    given.send(WORKS)
    assert given.fill_gradebook()[0] == given.column("computed")[0] != given.grade_given
    given.set_up(grading=PARTIAL_CREDIT | {"overrides": {"001": {"grade": 15, "reason": "appeal"}}})
    assert (given.fill_gradebook()[0], given.asked()) == ("15", [])
    assert "to 15, because of your override (grade 15, appeal)" in given.printed


def test_a_grade_stands_while_a_question_about_new_work_is_open(given):
    given.send(BROKEN, WORKS)
    assert (given.fill_gradebook()[0], given.asked()) == (given.grade_given, [("Ann Lee", "zero")])
    assert given.fill_gradebook(accept=["zero"])[0] == "0"


def test_a_grade_stays_with_its_student_when_the_roster_is_sorted_or_gets_other_ids(given):
    given.set_up("id,name\nc3,Cy Poe\nb2,Ben Roe\na1,Ann Lee\n", games_per_bot=30)
    given.run()
    assert (given.fill_gradebook()[2], given.asked()) == (given.grade_given, [("Ann Lee", "moved")])


def test_a_damaged_history_is_noticed(given):
    edit(given.results, "UPDATE grading_history SET entry = json_set(entry, '$.grade', 1)")
    assert "damaged" in given.grade(status=2)


@pytest.mark.parametrize("options", [(), ("--give-out",)])
def test_a_grade_that_was_only_looked_at_is_free_to_move(course, options):
    course.set_up(grading=PARTIAL_CREDIT, games_per_bot=14)
    course.send(SENSIBLE)
    course.grade(*options)
    course.send(None, SENSIBLE)
    course.grade()
    assert course.asked() == [("Ann Lee", "moved")] * len(options)


def test_the_grades_of_an_unfinished_run_wait_and_are_never_recorded(course):
    def interrupt(progress):
        if progress.stage == "playing" and progress.done > 20:
            raise KeyboardInterrupt

    course.set_up(grading=PARTIAL_CREDIT | {"within": 0.1}, games_per_bot=8)
    (course.folder / "in").mkdir()
    (course.folder / "in/Ann Lee.py").write_text(SENSIBLE)
    with pytest.raises(KeyboardInterrupt):
        course.run(progress=interrupt, workers=1)
    assert (course.fill_gradebook(), course.asked()) == (["", "0", "0"], [("Ann Lee", "imprecise")])
    assert course.fill_gradebook(accept=["all"])[0] == course.column("computed")[0]
    assert [type(entry).__name__ for entry in StoreReader(course.results).grading_history()] == ["Answer"]


def test_an_extension_lifts_a_penalty_that_was_given_out(course):
    course.set_up("id,name,submitted\n001,Ann Lee,2026-11-05 10:00\n", grading=LATE_WORK)
    course.send(WORKS)
    assert course.fill_gradebook() == ["16"]
    course.set_up(grading=LATE_WORK | {"extensions": {"001": "2026-11-06"}})
    book = arena.grade(course.results, league=course.folder / "league.yaml")
    assert book.changes == ["Ann Lee (001): from 16 to 20, because they now count as in time"]
