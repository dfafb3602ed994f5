"""Test what a teacher does after the games: deadlines, overrides, edits, the gradebook and feedback."""

import io
import json
import re
import shutil
import zipfile

import openpyxl
import pytest

import arena
from arena.submissions.languages.kits import kit_tree
from tests.support import ROOT, bot_source, cli, league, write

DEADLINE = "2026-10-24 23:59 Europe/Paris"
SUBMISSION_TIMES = {
    "Ann Lee": "Oct 24, 2026 1159 PM",
    "Ben Roe": "Oct 25, 2026 1210 AM",
    "Cy Poe": "Oct 26, 2026 1159 PM",
}
ROSTER = "id,name,team\n001,Ann Lee,\n002,Ben Roe,\n003,Cy Poe,Owls\n004,Dee Moe,Owls\n005,Eve Noe,\n"


@pytest.fixture(scope="module")
def played_class(tmp_path_factory):
    """Run the class's league once. Return its results folder and its settings."""
    folder = tmp_path_factory.mktemp("class")
    submissions = [
        folder / f"in/{number}-9 - {name} - {time}" for number, (name, time) in enumerate(SUBMISSION_TIMES.items())
    ]
    write(submissions[0] / "ann.py", bot_source("1 / 0 if game == 2 else reply()"))
    write(submissions[1] / "ben.py", bot_source())
    for name, data in kit_tree("python").items():
        write(submissions[2] / name, data)
    roster = write(folder / "roster.csv", ROSTER)
    config = league(folder / "in", staff=["builtin:greedy"], seats=3, games_per_bot=18, roster=str(roster))
    arena.run(config | {"grading": {"base": 20, "similar": "off"}}, folder / "out")
    return folder / "out", config


@pytest.fixture
def results_folder(played_class, tmp_path):
    """Return a copy of the results that this test may change."""
    return shutil.copytree(played_class[0], tmp_path / "out")


@pytest.fixture
def regrade(played_class, results_folder):
    def grade(roster=played_class[1]["roster"], gradebook=None, column=None, **grading):
        config = played_class[1] | {"roster": roster, "grading": {"base": 20, "similar": "off", **grading}}
        return arena.grade(results_folder, league=config, gradebook=gradebook, column=column, accept=["zero"])

    return grade


def grade_values(book):
    return [row["grade"] for row in book.rows]


@pytest.mark.parametrize(
    ("grading", "grades"),
    [
        ({}, [20, 20, 20, 20, 0]),
        ({"late": {"per_day": "10%"}}, [20, 18, 16, 16, 0]),
        ({"late": {"once": 1, "per_day": 2, "at_most": "20%"}}, [20, 17, 16, 16, 0]),
        ({"late": {"per_day": 15, "grace": "15min"}}, [20, 20, 0, 0, 0]),
        ({"late": {"per_day": 1}, "extensions": {"Ann Lee": "2026-10-20"}}, [20, 19, 18, 18, 0]),
        ({"late": {"per_day": 1}, "extensions": {"4": "2026-10-25"}}, [20, 19, 19, 19, 0]),
        ({"late": {"per_day": 1}, "extensions": {"owls": {"until": "2026-10-26 23:00 UTC"}}}, [20, 19, 20, 20, 0]),
        (
            {"late": {"per_day": 1}, "overrides": {"Roe Ben": {"submitted": "2026-10-24 10:00", "reason": "by mail"}}},
            [20, 20, 18, 18, 0],
        ),
        (
            {
                "overrides": {
                    "Owls": {"add": -2, "reason": "x"},
                    "004": {"grade": 7.5, "reason": "y"},
                    "5": {"grade": 3, "reason": "z"},
                }
            },
            [20, 20, 18, 7.5, 3],
        ),
    ],
)
def test_lateness_and_overrides_come_from_the_league(regrade, grading, grades):
    assert grade_values(regrade(deadline=DEADLINE, **grading)) == grades


def test_an_override_for_an_unknown_student_or_two_for_one_student_are_refused(regrade):
    with pytest.raises(arena.InputError, match=r"nobody is called 'Ann Le'.*'Ann Lee'"):
        regrade(overrides={"Ann Le": {"grade": 1, "reason": "x"}})
    with pytest.raises(arena.InputError, match="'Ann Lee' and '001' are the same"):
        regrade(overrides={student: {"grade": 1, "reason": "x"} for student in ("Ann Lee", "001")})


def test_an_override_beyond_the_scale_is_kept_and_pointed_out(regrade):
    changes = {"001": {"grade": 150}, "002": {"add": -21}, "003": {"grade": 20}, "004": {"grade": 0}}
    book = regrade(overrides={student: change | {"reason": "x"} for student, change in changes.items()})
    assert grade_values(book) == [150, -1, 20, 0, 0]
    assert re.search(r"outside 0 to 20\b.*: Ann Lee, Ben Roe\.", "\n".join(book.problems))


def test_the_unchanged_kit_is_flagged(regrade):
    assert [row["flags"] for row in regrade().rows] == ["forfeits", None, "unchanged kit", "unchanged kit", None]


def test_edits_by_hand_are_kept_and_changes_are_listed(results_folder, regrade):
    cli("grades", results_folder)
    header, *lines = (results_folder / "grades.csv").read_text("utf-8-sig").splitlines()
    lines[0] = lines[0].replace(",20,graded", ",17.5,graded")
    # Save the file as a French spreadsheet would: sorted, without the leading zeros of ids, and with an added column.
    edited = [f"{header},remark", *(f"{line.lstrip('0')},seen {line[2]}" for line in reversed(lines))]
    edited = [
        line.replace(", as", " as").replace(", unch", " unch").replace(",", ";").replace("17.5", "17,5")
        for line in edited
    ]
    write(results_folder / "grades.csv", "\r\n".join(edited).encode("cp1252"))

    book = regrade(base=19)
    assert grade_values(book) == [17.5, 19, 19, 19, 0]
    assert [row["remark"] for row in book.rows] == [f"seen {number}" for number in range(1, 6)]
    assert book.changes == [
        f"{student}: from 20 to 19" for student in ("Ben Roe (002)", "Cy Poe (003)", "Dee Moe (004)")
    ]
    assert book.write(results_folder / "grades.csv").read_bytes() == "\r\n".join(edited).encode("cp1252")

    completed = cli("grades", results_folder)
    assert "Ben Roe (002): from 19 to 20" in completed.stderr
    assert re.search(r"edited by hand.*: Ann Lee\.", completed.stderr)
    assert "17.5 <small>" in (results_folder / "student-feedback/ann-lee-001.html").read_text()
    assert grade_values(regrade(overrides={"001": {"grade": 12, "reason": "appeal"}}))[0] == 12


def test_an_edit_in_a_file_of_the_first_release_is_kept(results_folder, regrade):
    rows = "001,Ann Lee,,Ann Lee,15,graded,8,4,0\n002,Ben Roe,,Ben Roe,12,graded,8,4,0\n009,Gone Away,,,5,missing,,,\n"
    write(results_folder / "grades.csv", "id,name,team,bot,grade,status,base,greedy_points,rank_bonus\n" + rows)
    book = regrade()
    assert grade_values(book)[:2] == [15, 20]
    assert "no longer in the class: Gone Away (5)" in " ".join(book.problems)


@pytest.mark.parametrize("damage", [(b"grade,", b"mark,"), ("Lée".encode(), "Lée".encode("mac_roman"))])
def test_a_grades_file_that_cannot_be_read_is_not_ignored(results_folder, regrade, damage):
    text = "id,name,grade,computed\n001,Ann Lée,15,20\n"
    write(results_folder / "grades.csv", text.encode().replace(*damage))
    with pytest.raises(arena.InputError, match="grades that you typed in it would be lost"):
        regrade()


EXPORT = 'Class of 2026\r\n\r\nNom;Prénom;Numéro étudiant;"Bot\n(sur 12,5)";Avis\r\n' + (
    'Roe;Ben;"002";{};"a; ""b"""\r\n  Lee;Ann;001;{};\r\nOther;Ann;077;9,5;\r\nNoe;Eve;005;EX\r\nMoe;Dee;004{}'
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_only_the_grade_cells_of_an_export_change(tmp_path, regrade, encoding):
    path = write(tmp_path / "export.csv", EXPORT.format("3,5", "", "").encode(encoding))
    book = regrade(gradebook=path, column="bot (sur 12,5)", base=12.5)
    book.write_gradebook(tmp_path / "import.csv")
    assert (tmp_path / "import.csv").read_bytes() == EXPORT.format("12,5", "12,5", ";12,5").encode(encoding)
    problems = "\n".join(book.problems)
    for words in (
        "not changed: Ann Other (077)",
        "not in it: Cy Poe (003)",
        "Eve Noe (EX)",
        "Ben Roe (from 3,5 to 12.5)",
    ):
        assert words in problems


def test_a_workbook_keeps_its_other_cells_and_serves_as_the_roster(tmp_path, regrade):
    book = openpyxl.Workbook()
    for row in [["Name", "Note", "Twice"], ["Ben Roe", None, "=2*B2"], ["Ann Lee", 3, "=2*B3"], ["Eve Noe", 4]]:
        book.active.append(row)
    book.create_sheet("Other")["A1"] = "kept"
    book.save(tmp_path / "export.xlsx")
    regrade(roster=None, gradebook=tmp_path / "export.xlsx", column="Note").write_gradebook(tmp_path / "import.xlsx")
    filled = openpyxl.load_workbook(tmp_path / "import.xlsx")
    # Cy Poe's submission matches nobody here, so Eve Noe's cell is left alone.
    assert list(filled.active.values)[1:] == [("Ben Roe", 20, "=2*B2"), ("Ann Lee", 20, "=2*B3"), ("Eve Noe", 4, None)]
    assert filled["Other"]["A1"].value == "kept"


def test_an_unclear_grade_column_must_be_named_and_its_maximum_is_checked(tmp_path, regrade):
    export = 'Student,ID,SIS User ID,Lab 1 (7),Lab 2 (8)\nPoints Possible,,,20,100\n"Lee, Ann",5,001,3,\n'
    path = write(tmp_path / "export.csv", export)
    with pytest.raises(arena.InputError, match=r"Which column .* --column 'Lab 2'"):
        regrade(gradebook=path)
    with pytest.raises(arena.InputError, match="says who each student is"):
        regrade(gradebook=path, column="ID")
    assert re.search(r"out of 100\D+20\b", regrade(gradebook=path, column="Lab 2").problems[-1])
    with pytest.raises(arena.InputError, match="Which column"):
        regrade(gradebook=write(path, "Student,SIS User ID,Quiz (7)\nAnn Lee,001,3\n"))
    with pytest.raises(arena.InputError, match=r"No student .* roster"):
        regrade(gradebook=write(path, "id,name,grade\n777,Mary Ann Lee,\n"))


def test_a_students_page_has_only_their_own_results_and_a_game_to_watch(results_folder, regrade, page):
    overrides = {"002": {"add": 1, "reason": "<b>a fine report</b>"}}
    grading = {"beat": {"greedy": {"points": 4, "from": "0%", "to": "100%"}}, "deadline": DEADLINE, "late": {"once": 2}}
    book = regrade(overrides=overrides, **grading)
    pack, row = book.write_feedback(), book.rows[1]
    pages = {path.stem: path.read_text() for path in pack.folder.glob("*.html")}
    assert sorted(pages) == ["ann-lee-001", "ben-roe-002", "cy-poe-003", "dee-moe-004", "eve-noe-005"]
    for stem, text in pages.items():
        assert [name for name in SUBMISSION_TIMES if name in text and not stem.startswith(name[:2].lower())] == []
        assert ("ZeroDivisionError" in text, "a fine report" in text) == (stem == "ann-lee-001", stem == "ben-roe-002")
        assert str(ROOT) not in text
    archive = zipfile.ZipFile(io.BytesIO(pack.archive.read_bytes()))
    assert archive.read(f"1-9 - Ben Roe - {SUBMISSION_TIMES['Ben Roe']}/feedback.html").decode() == pages["ben-roe-002"]
    assert pack.problems[0].endswith(": Dee Moe. Send them their pages from the folder.")

    page.goto((pack.folder / "ben-roe-002.html").as_uri())
    page_text = page.inner_text("body")
    for words in (
        f"{row['grade']} out of 24",
        f"from {row['grade_low']} to {row['grade_high']}",
        "ben.py",
        "<b>a fine",
        "day 1 after",
    ):
        assert words in page_text
    replay = page.frame_locator("iframe")
    game = re.search(r"It lost game (\d+) to greedy", page_text)[1]
    assert replay.locator("h1 span").inner_text() == f"Game {game}"
    before = replay.locator("#caption").inner_text()
    replay.locator("#later").click()
    assert replay.locator("#caption").inner_text() != before
    places = replay.locator("#result").text_content()
    assert places.index("greedy") < places.index("Your bot")


def test_the_suggested_command_keeps_give_out(results_folder, played_class, tmp_path):
    terms = write(
        tmp_path / "league.json",
        json.dumps(
            played_class[1] | {"grading": {"similar": "off", "beat": {"greedy": {"points": 1, "share": "100%"}}}}
        ),
    )
    assert "--give-out --accept" in cli("grades", results_folder, "--league", terms, "--give-out").stderr
