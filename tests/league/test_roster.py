"""Test the reading of rosters, as spreadsheets and learning platforms export them."""

import io
import re
from datetime import datetime

import openpyxl
import pytest

from arena.common.document.nodes import from_python
from arena.common.errors import InputError
from arena.league.class_keys import read_roster_keys
from arena.league.roster.reader import read_roster
from arena.league.roster.student import Student
from tests.support import write

CLEAN = "id,name,team\n0012,Élève Un,red\n0345,Student Two,\n"
STUDENTS = (Student("Élève Un", "0012", "red"), Student("Student Two", "0345"))


def read(folder, content, teams=None, **keys):
    teams_node = from_python(teams, "") if teams else None
    _, rules = read_roster_keys(from_python({"file": "x", **keys}, ""), teams_node)
    return read_roster(write(folder / "roster.csv", content), rules)


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell in sheet["A"]:
            cell.number_format = "0000"
    book.save(data)
    return data.getvalue()


ROWS = [["Autumn"], [], ["id", "name", "team"], [12, "Élève Un", "red"], [345.0, "Student Two"]]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r").encode("mac-roman"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Class list, autumn\n,,\n" + CLEAN.replace("\n", "\n\n") + ",,\n",
        CLEAN.replace("id,name,team", " Student ID ,FULL NAME,Group"),
        CLEAN.replace("0012", '"=""0012"""').replace("0345", "'0345"),
        CLEAN + "0345,Student Two,\n---,,\n",
        "Prénom;Nom;N° étudiant;Équipe\nÉlève;Un;0012;red\nStudent;Two;0345\n",
        "Nachname;Vorname;Matrikelnummer;Gruppe\nUn;Élève;0012;red\nTwo;Student;0345;\n",
        "Nombre,Apellido(s),Número de ID,Grupo\nÉlève,Un,0012,red\nStudent,Two,0345,-\n",
        "Name,Surname,OrgDefinedId,Team\nÉlève,Un,#0012,red\nStudent,Two,#0345,Default group\n",
        CLEAN.replace("team\n", "team,TP\n,Points,,20\n") + ",Average,,12.5\n",
        pytest.param(workbook(Notes=[["read me"]], Class=ROWS), id="xlsx"),
        '"First name","Last name","ID number",Groups,Group\nÉlève,Un,0012,,red\nStudent,Two,0345,,\n',
    ],
)
def test_a_roster_reads_the_same_however_it_was_exported(tmp_path, content):
    assert read(tmp_path, content).students == STUDENTS


def test_a_canvas_gradebook(tmp_path):
    text = 'Student,ID,SIS User ID,Section\n    Points Possible,,,\n"One, Student",77,0012,A\n"Student, Test",99,,A\n'
    roster = read(tmp_path, text)
    assert roster.students == (Student("One, Student", "0012", aliases=("77",), platform_ids=(("Canvas", "77"),)),)
    for note, line in zip(roster.notes, (2, 4), strict=True):
        assert note.startswith("roster.csv: ")
        assert re.search(rf"Line {line}\b.*skipped", note)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0012,Student One\n", "no row names the columns"),
        ("", "no row names the columns"),
        ("id,name\n", "no students"),
        (CLEAN + "0012,Somebody Else,\n", r"line 4\b.*id 0012.*line 2\b"),
        ("id,name\n1.23E+11,Student One\n", r"rounded.*1\.23E\+11"),
        ("name,id\nOne, Student,12\n", "more cells than the header"),
        (b"PK\x03\x04", "Save or export it as CSV"),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("Identifier,Full name,Email address\nParticipant 11,Ann Lee,a@x.org\n", ["Participant 11"]),
        ("identifier,github_username,github_id,name\n0012,alee,9,\n0013,,,\n", ["0012", "0013"]),
        ("Last Name,First Name,Username,Student ID\nLee,Ann,alee,\n", ["alee"]),
        ("Tunniste,Koko nimi,Sähköposti\nOsallistuja11,Ann Lee,a@x.org\n", ["Osallistuja11"]),
        ("Etunimi;Sukunimi;Numero\nAnn;Lee;001234\nBen;Roe;001235\n", ["001234", "001235"]),
    ],
)
def test_every_student_keeps_an_id(tmp_path, content, ids):
    students = read(tmp_path, content).students
    assert [student.id for student in students] == ids
    assert students[0].name in ("Ann Lee", "")


def test_a_guess_a_merge_and_an_unread_column_each_get_a_note(tmp_path):
    rows = [f"{1000 + number};Pupil {letter};pari {number // 2}" for number, letter in enumerate("abcdef")]
    roster = read(tmp_path, "\n".join(["Numero;Nimi;Ryhmä", *rows]))
    assert [student.name for student in roster.students][:1] == ["Pupil a"]
    assert [note.split("'")[1] for note in roster.notes] == ["Numero", "Nimi", "Ryhmä"]
    [note] = read(tmp_path, CLEAN + "0345,Student Two,").notes
    assert re.search(r"^roster\.csv: Line 4 repeats line 3\b.*Student Two", note)


def test_students_with_the_same_name_and_no_id_stay_two_rows(tmp_path):
    assert read(tmp_path, "name\nAnn Lee\nAnn Lee\n").students == (Student("Ann Lee"),) * 2


def test_the_league_names_columns_and_sheets(tmp_path):
    content = workbook(Old=ROWS, New=[["id", "X", "Y", "Z", "Group"], [1, "Lee", "Ann", "red", "lab"]])
    roster = read(tmp_path, content, teams="Z", sheet="new", columns={"name": ["Y", "X"]})
    assert roster.students == (Student("Ann Lee", "0001", "red"),)
    assert "and not New" in read(tmp_path, content).notes[0]
    assert [student.team for student in read(tmp_path, CLEAN, teams="off").students] == ["", ""]
    with pytest.raises(InputError, match=r"no column 'Teem'.*mean 'team'"):
        read(tmp_path, CLEAN, teams="Teem")
    with pytest.raises(InputError, match=r"`matches`.*nobody.*'Student Too'"):
        read(tmp_path, CLEAN, matches={"Student Too": "x.zip"})


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "mac-roman") for name in ("Zoé Roy", "Léa Roy", "Max Müller", "Ana Suárez", "Élise Roy")),
        ("Ann Lee", "utf-16-le"),
        ("Ann Lee", "utf-16-be"),
    ],
)
def test_an_encoding_that_would_garble_a_name_is_refused(tmp_path, name, encoding):
    with pytest.raises(InputError, match="CSV UTF-8"):
        read(tmp_path, f"id,name\n1,{name}\n".encode(encoding))


@pytest.mark.parametrize("name", ["Žiga Šuštar", "ŽIGA ŠUŠTAR", "Éloïse Cœur", "Seán O\u2019Brien", "ÉLOÏSE CŒUR"])
def test_rare_letters_of_windows_1252_are_read(tmp_path, name):
    [student] = read(tmp_path, f"id,name\n1,{name}\n".encode("cp1252")).students
    assert student.name == name


@pytest.mark.parametrize(
    "notice",
    [
        "Not a member of any group, so unable to make submissions.",
        "Member of more than one group, so unable to make submissions.",
        "Ne fait partie d'aucun groupe et ne peut donc rien remettre",
        "In keiner Gruppe. Die Abgabe ist nicht möglich.",
        "Не состоит ни в одной группе, поэтому не может отправлять ответы.",  # noqa: RUF001
        "どのグループのメンバーでもないため提出できません。",
        "Gruppo di default",
    ],
)
def test_a_notice_in_the_column_of_groups_is_no_team(tmp_path, notice):
    names = [notice, "The Owls of St. Mary", "les rois du bluff", "第一组"]
    rows = "".join(f'{number},Pupil,"{name}"\n' for number, name in enumerate(names, 1))
    assert [student.team for student in read(tmp_path, f"id,name,Group\n{rows}").students] == ["", *names[1:]]


@pytest.mark.parametrize(
    ("title", "teams", "is_stated"),
    [("Team", None, True), ("Équipe", None, True), ("Group", None, False), ("Group", "on", True), ("TD", "TD", True)],
)
def test_only_a_title_or_the_teacher_says_that_groups_are_teams(tmp_path, title, teams, is_stated):
    assert read(tmp_path, CLEAN.replace("team", title), teams).students[0].team_is_stated == is_stated


def test_a_student_without_a_team_does_not_join_their_lab_group(tmp_path):
    roster = read(tmp_path, "id,name,Group,Team\n1,Ann Lee,TD 1,Owls\n2,Ben Roe,TD 1,\n")
    assert [student.team for student in roster.students] == ["Owls", ""]


@pytest.mark.parametrize(
    ("cells", "times"),
    [
        (["05/11/2026 10:00", "13/11/2026 10:00"], ["2026-11-05 10:00"]),
        (["05/11/2026 10:00", "11/13/2026 10:00"], ["2026-05-11 10:00"]),
        (["11/5/26 10:00 PM", "11/13/26 10:00"], ["2026-11-05 22:00"]),
        (["05/11/2026 10:00", "06/11/2026 10:00"], ["2026-05-11 10:00", "2026-11-05 10:00"]),
        (["05/11/2026 10:00", "13/11/2026", "11/13/2026"], ["2026-05-11 10:00", "2026-11-05 10:00"]),
        (["05.11.26 10:00"], ["2026-11-05 10:00"]),
        (["2026-11-05"], ["2026-11-05 00:00", "2026-11-05 23:59"]),
        ([datetime(2026, 11, 5)], ["2026-11-05 00:00", "2026-11-05 23:59"]),
        ([datetime(2026, 11, 5, 10)], ["2026-11-05 10:00"]),
        ([46331.416666666664], ["2026-11-05 10:00"]),
        (["46331,75"], ["2026-11-05 18:00"]),
        ([46331], ["2026-11-05 00:00", "2026-11-05 23:59"]),
        (["yesterday"], []),
    ],
)
def test_a_column_of_times_is_read_as_a_whole(tmp_path, cells, times):
    rows = [["id", "name", "submitted"], *([number, "Pupil", cell] for number, cell in enumerate(cells, 1))]
    assert read(tmp_path, workbook(Class=rows)).students[0].listed_times == tuple(map(datetime.fromisoformat, times))


@pytest.mark.parametrize(
    ("status", "has_sent", "extended_to"),
    [
        ("No submission - Assignment is overdue by: 2 days 3 hours", False, None),
        ("Submitted for grading - 2 days 3 hours late", True, None),
        ("Draft (not submitted)", True, None),
        ("Enrolled", False, None),
        ("Submitted - 5 November 2026, 10:00", True, None),
        ("Submitted \u2013 Extension until 6 November 2026", True, "2026-11-06 23:59"),
        (
            "Submitted for grading - Extension granted until: Friday, 6 November 2026, 11:59 PM",
            True,
            "2026-11-06 23:59",
        ),
        ("Keine Abgabe - Verlängertes Abgabeende bis: Freitag, 6. November 2026, 18:00", False, "2026-11-06 18:00"),
        (
            "Remis pour évaluation - Prolongation accordée jusqu'au mardi 1 décembre 2026, 08:00",
            True,
            "2026-12-01 08:00",
        ),
    ],
)
def test_a_status_shows_a_submission_and_an_extension(tmp_path, status, has_sent, extended_to):
    [student] = read(tmp_path, f'id,name,Status\n1,Ann Lee,"{status}"\n').students
    assert bool(student.record_of_submission) == has_sent
    assert student.extended_to == (extended_to and datetime.fromisoformat(extended_to))


def test_a_roster_without_names_is_blamed_for_a_name_that_it_lacks(tmp_path):
    with pytest.raises(InputError, match="roster has no column of names"):
        read(tmp_path, "id\n0012\n0345\n", matches={"Ann Lee": "x.zip"})


@pytest.mark.parametrize(
    ("title", "cells"), [("Extension", ["2026-11-06", ""]), ("Due date", ["6 November 2026 23:59", "3 November 2026"])]
)
def test_a_column_gives_extensions(tmp_path, title, cells):
    roster = read(tmp_path, f"id,name,{title}\n1,Ann Lee,{cells[0]}\n2,Ben Roe,{cells[1]}\n")
    assert [student.extended_to for student in roster.students] == [datetime(2026, 11, 6, 23, 59), None]
    with pytest.raises(InputError, match=r"line 2: `06/11/2026` could be two different days"):
        read(tmp_path, f"id,name,{title}\n1,Ann Lee,06/11/2026\n2,Ben Roe,\n")
