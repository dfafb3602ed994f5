import pytest

from arena.bots.author import author_of
from arena.errors import InputError
from arena.roster.matching import match_roster
from arena.roster.reading import Student, read_roster
from arena.store.records import StoredBot
from tests.support import write

CLEAN = "id,name,team\n0012,Élève Un,red\n0345,Student Two,\n"
STUDENTS = (Student("Élève Un", "0012", "red"), Student("Student Two", "0345"))


@pytest.mark.parametrize(
    "saved",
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
        '"First name","Last name","ID number",Groups,Group\nÉlève,Un,0012,,red\nStudent,Two,0345,,\n',
    ],
)
def test_a_roster_reads_the_same_however_it_was_exported(tmp_path, saved):
    assert read_roster(write(tmp_path / "roster.csv", saved)) == STUDENTS


def test_a_canvas_gradebook(tmp_path):
    text = 'Student,ID,SIS User ID,Section\n    Points Possible,,,\n"One, Student",77,0012,A\n"Student, Test",99,,A\n'
    assert read_roster(write(tmp_path / "roster.csv", text)) == (Student("One, Student", "0012", aliases=("77",)),)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("0012,Student One\n", "no row names the columns"),
        ("", "no row names the columns"),
        ("id,name\n", "no students"),
        (CLEAN + "0012,Somebody Else,\n", "line 4: the id 0012 is on line 2 too"),
        ("id,name\n1.23E+11,Student One\n", "rounded the id"),
        ("name,id\nOne, Student,12\n", "more cells than the header"),
        (b"PK\x03\x04", "Save or export it as CSV"),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused(tmp_path, saved, message):
    with pytest.raises(InputError, match=message):
        read_roster(write(tmp_path / "roster.csv", saved))


def submission(label, platform_id=None, name=None):
    origin = f"/class/{label}.zip"
    author, named_by = author_of(origin, label, platform_id or ""), "itself" if name else "file"
    return StoredBot("v", "fingerprint", name or label, author, "python", origin, named_by=named_by)


@pytest.mark.parametrize(
    ("student", "bot"),
    [
        (Student("Élève Un"), submission("Eleve UN", "5")),
        (Student("Un, Élève"), submission("Élève Un", "5")),
        (Student("Student One"), submission("onestudent", "77")),
        (Student("Renamed", "0012", aliases=("7777",)), submission("onestudent", "7777")),
        (Student("Student One", "001234"), submission("1234")),
        (Student("Student One", "1234"), submission("tp3_1234_final")),
        (Student("Student One"), submission("student_one_v2")),
        (Student("Student One", aliases=("sone@example.org",)), submission("sone")),
        (Student("Student One", team="Red Team"), submission("red-team")),
        (Student("Student One", bot="mystery.zip"), submission("mystery")),
    ],
)
def test_a_student_is_matched(student, bot):
    matching = match_roster([Student("Student Nine", "9999"), student], [bot, submission("stray")])
    assert list(matching.bots.values()) == [None, bot.name]
    assert matching.unmatched == ["stray"]


def test_one_members_submission_counts_for_the_team():
    roster = [
        Student("Student One", team="red"),
        Student("Student Two", team="Red"),
        Student("Student Three", team="blue"),
    ]
    assert list(match_roster(roster, [submission("Student Two")]).bots.values()) == ["Student Two", "Student Two", None]


def test_namesakes_are_told_apart_by_id_or_not_guessed():
    bots = [submission("Student One", "11", "first"), submission("Student One", "22", "second")]
    known = [Student("Student One", "b", aliases=("Participant 22",)), Student("Student One", "a", aliases=("11",))]
    assert list(match_roster(known, bots).bots.values()) == ["second", "first"]
    for some in (bots, bots[:1]):
        unknown = match_roster([Student("Student One", "a"), Student("Student One", "b")], some)
        assert list(unknown.bots.values()) == [None, None]
        assert "unclear" in unknown.problems()[0]


def test_a_bot_cannot_claim_a_classmate_by_its_name():
    roster = [Student("Student One"), Student("Student Two")]
    matching = match_roster(roster, [submission("Student Two", name="Student One")])
    assert list(matching.bots.values()) == [None, "Student One"]


def test_a_bot_cannot_claim_the_file_that_the_roster_names_for_a_classmate():
    roster = [Student("Student One", bot="mystery.zip"), Student("Student Two", bot="Deep Blue")]
    bots = [submission("mystery"), submission("thief", name="mystery.zip"), submission("other", name="Deep Blue")]
    assert list(match_roster(roster, bots).bots.values()) == ["mystery", "Deep Blue"]


def test_a_bot_that_is_one_students_is_not_given_to_an_absent_one_by_the_name_that_it_chose():
    roster = [Student("Student One", bot="one"), Student("Student Two")]
    assert list(match_roster(roster, [submission("Student Two", name="one")]).bots.values()) == [None, "one"]
