"""Test which column of a gradebook is filled, and what is kept out of it."""

import shutil

import openpyxl
import pytest

import arena
from tests.classroom.course import WORKS, Course, read_csv, worksheet
from tests.support import cli, made_once, write

WORKSHEET = worksheet(("Submitted for grading", 2), ("Submitted for grading", 2), ("No submission", 0))


@pytest.fixture
def played(tmp_path, tmp_path_factory):
    """Return a class in which Ann and Ben have 20 of 20, and Cy has sent nothing."""
    folder = made_once(tmp_path_factory, "gradebook", lambda folder: Course(folder).send(WORKS, WORKS + "# Ben"))
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    return Course(tmp_path)


def export(titles, first_row=""):
    return f"id,name,{titles}\n001,Ann Lee,{first_row}\n002,Ben Roe,\n003,Cy Poe,\n"


@pytest.mark.parametrize(
    ("titles", "first_row", "filled"),
    [
        ("Note,Bouffon", "14,", "Bouffon"),
        ("Note,Bouffon", ",", "Bouffon"),
        ("Note,Bot /20", "14,", "Bot /20"),
        ("Note,Bot feedback", ",", "Note"),
        ("Essay", "14", "Grade"),
        ("Note", "14", None),
        ("Grade", "B+", None),
        ("Note", "=D2*2", None),
        ("Bouffon,Note", "14,", None),
        ("Note,Quiz", "0,", None),
    ],
)
def test_a_column_that_holds_values_is_never_guessed(played, titles, first_row, filled):
    path = write(played.folder / "export.csv", export(titles, first_row))
    if filled is None:
        with pytest.raises(arena.InputError, match=r"already holds values.*--column"):
            arena.grade(played.results, gradebook=path)
    else:
        assert arena.grade(played.results, gradebook=path).gradebook_summary == f"3 grades in the column '{filled}'"


def test_a_column_of_formulas_that_were_never_calculated_is_not_taken_for_empty(played):
    book = openpyxl.Workbook()
    for row in [["Name", "Note"], ["Ann Lee", "=1+1"], ["Ben Roe", "=1+2"]]:
        book.active.append(row)
    book.save(played.folder / "export.xlsx")
    with pytest.raises(arena.InputError, match="formulas"):
        arena.grade(played.results, gradebook=played.folder / "export.xlsx")


def test_arena_fills_its_own_column_again_but_asks_about_a_cell_that_somebody_changed(played):
    played.fill_gradebook(export=export("Grade"))
    played.set_up(grading={"base": 18})
    exported_again = "id,name,Grade\n001,Ann Lee,20.00\n002,Ben Roe,15.00\n003,Cy Poe,0.00\n"
    assert played.fill_gradebook(export=exported_again) == ["18", "15.00", "0.00"]
    assert played.asked() == [("Ben Roe", "cell")]
    assert played.fill_gradebook(export=exported_again, accept=["all"]) == ["18", "15.00", "0.00"]
    assert played.asked() == []


def test_a_named_column_is_replaced_each_time_from_the_same_export(played):
    for _ in range(2):
        assert played.fill_gradebook("--column", "grade", export=export("Grade", "3")) == ["20", "20", "0"]


@pytest.mark.parametrize(
    "text", [WORKSHEET.replace("20.00", "100.00"), export("Grade /100"), export("Grade (100 pts)")]
)
def test_another_maximum_is_one_question_which_proposes_scaling(played, text):
    played.fill_gradebook(export=text)
    assert (played.folder / "import.csv").read_text() == text
    assert played.printed.endswith("0 grades written. 3 wait for an answer.\n")
    [question] = played.questions()
    assert (question["kind"], question["proposed"][-6:]) == ("scale", " by 5.")
    cli("grades", played.results, "--accept", question["question"])
    played.fill_gradebook(export=text)
    cells = [
        cell
        for row in read_csv(played.folder / "import.csv")
        for title, cell in row.items()
        if title[:6] in ("Grade", "Grade ")
    ]
    assert [cell for cell in cells if cell != "Yes"] == ["100", "100", "0"]
    assert played.column("grade") == ["20", "20", "0"]


@pytest.mark.parametrize("titles", ["Grade,Scale", "Arvosana,Asteikko"])
def test_a_scale_of_words_is_refused_before_anything_is_written(played, titles):
    text = WORKSHEET.replace("Grade,Maximum Grade", titles).replace("20.00", '"Fail\nPass\nMerit"')
    write(played.folder / "export.csv", text)
    assert "on a scale (Fail Pass Merit)" in played.grade("--gradebook", "export.csv", status=2)
    assert list(played.results.glob("*.csv")) == []


def test_what_moodle_would_skip_is_not_written(played):
    played.set_up(grading={"base": 20, "overrides": {"001": {"add": 2, "reason": "a fine report"}}})
    text = WORKSHEET.replace('Ben Roe,"Submitted for grading",,20.00,Yes', 'Ben Roe,"Submitted for grading",,20.00,No')
    assert (played.fill_gradebook(export=text), played.asked()) == (["", "", "0"], [("Ann Lee", "cell")])
    assert "Moodle has locked these students' grades" in played.printed
    assert played.fill_gradebook(export=text, accept=["cell"]) == ["20", "", "0"]


def test_a_grade_that_was_entered_on_the_platform_is_not_overwritten_by_a_later_one(played):
    assert played.fill_gradebook(export="id,name,Grade\n001,Ann Lee,\n003,Cy Poe,\n") == ["20", "0"]
    assert played.fill_gradebook(export="id,name,Grade\n001,Ann Lee,20\n002,Ben Roe,9\n003,Cy Poe,0\n")[1] == "9"
    assert played.asked() == [("Ben Roe", "cell")]
