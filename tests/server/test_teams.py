"""Test what happens to uploads, access and grades when the roster changes during a term."""

import json
import re

import pytest

from arena.server.deadlines import set_extension
from arena.server.enrolment import enrol_student, plan_roster
from arena.server.errors import RequestRefusedError
from tests.server.servers import InProcessServer
from tests.server.support import ROSTER, WORKS, class_league, grades_from, text_of
from tests.server.term import (
    account_of,
    competition_of,
    enrol_roster,
    entry_of,
    readable_by,
    send,
    team_of,
    undo,
    write_roster,
)
from tests.support import cli, write

LATE = {"base": 10, "deadline": "2020-01-01 12:00 UTC", "late": {"once": 3}}


@pytest.fixture
def competition(tmp_path):
    return competition_of(tmp_path, "id,name,team\n")


def passed(competition, name):
    return send(competition, name, state="passed").version


def graded(competition, names):
    return [(upload := entry_of(competition, name).graded) and upload.version for name in names]


@pytest.mark.parametrize("labels", [("Group 2", "Group 3"), ("Group 2", "Group 1"), ("group-1", "Blue")])
def test_new_labels_change_nothing_but_the_names(competition, labels):
    enrol_roster(competition, {"A": "Group 1", "B": "Group 1", "C": "Group 2", "D": "Group 2"})
    first, second = passed(competition, "A"), passed(competition, "C")
    before = [team_of(competition, name) for name in "AC"]
    change = enrol_roster(competition, dict(zip("ABCD", sorted(labels * 2, key=labels.index), strict=True)))
    assert (change.needs_confirmation, change.students) == (False, [])
    assert [readable_by(competition, name) for name in "ABCD"] == [{first}, {first}, {second}, {second}]
    after = [team_of(competition, name) for name in "AC"]
    assert [(team.id, team.alias) for team in after] == [(team.id, team.alias) for team in before]
    assert tuple(team.name for team in after) == labels
    undo(competition)
    assert [team_of(competition, name) for name in "AC"] == before


@pytest.mark.parametrize("parted", [{"A": "", "B": ""}, {"A": "Duo", "B": ""}, {"A": "", "B": "Duo"}, "undo"])
def test_students_who_are_parted_again_each_have_their_own(competition, parted):
    enrol_roster(competition, {"A": "", "B": ""})
    own = [passed(competition, "A"), passed(competition, "B")]
    aliases = [team_of(competition, name).alias for name in "AB"]
    assert enrol_roster(competition, {"A": "Duo", "B": "Duo"}).needs_confirmation
    assert graded(competition, "AB") == [own[1]] * 2
    undo(competition) if parted == "undo" else enrol_roster(competition, parted)
    assert graded(competition, "AB") == own
    assert [readable_by(competition, name) for name in "AB"] == [{version} for version in own]
    assert parted == {"A": "Duo", "B": ""} or [team_of(competition, name).alias for name in "AB"] == aliases


def test_one_who_leaves_reads_only_what_they_sent_and_shows_it_to_no_stranger(competition):
    enrol_roster(competition, {"A": "Red", "B": "Red", "C": "Blue"})
    bens, blues, anns = passed(competition, "B"), passed(competition, "C"), passed(competition, "A")
    enrol_roster(competition, {"A": "Blue", "B": "Red", "C": "Blue"})
    assert [readable_by(competition, name) for name in "ABC"] == [{anns, blues}, {anns, bens}, {blues}]
    assert graded(competition, "ABC") == [blues, anns, blues]
    undo(competition)
    enrol_roster(competition, {"A": "", "B": "Red", "C": "Blue"})
    assert (readable_by(competition, "A"), graded(competition, "AB")) == ({anns}, [anns, anns])


def test_an_undo_keeps_later_uploads_and_accounts_but_takes_back_their_access(competition):
    enrol_roster(competition, {"A": "", "B": ""})
    first = passed(competition, "A")
    enrol_roster(competition, {"A": "Duo", "B": "Duo", "C": "Duo", "D": "New", "E": "New"})
    later = passed(competition, "B")
    assert enrol_roster(competition).lines == []  # Making links again leaves the change that can be undone.
    undo(competition)
    assert [readable_by(competition, name) for name in "ABC"] == [{first}, {later}, set()]
    assert team_of(competition, "D") == team_of(competition, "E")
    with pytest.raises(RequestRefusedError, match="no change from the roster"):
        undo(competition)


def test_a_new_account_needs_confirmation_only_if_it_gets_somebodys_uploads(competition):
    enrol_roster(competition, {"A": "Red"})
    passed(competition, "A")
    assert not enrol_roster(competition, {"A": "Red", "B": "Blue"}).needs_confirmation
    write_roster(competition, {"A": "Red", "B": "Blue", "C": "Red"})
    assert "Gains access to 1 upload by A (770065)" in plan_roster(competition).lines[0]
    assert "Gains access to 1 upload by A (770065)" in " ".join(enrol_student(competition, "C")[1])


def test_an_added_student_joins_their_teammates_and_not_the_team_that_had_their_label(competition):
    enrol_roster(competition, {"A": "Group 1", "B": "Group 2"})
    first, _ = passed(competition, "A"), passed(competition, "B")
    write_roster(competition, {"A": "Group 2", "B": "Group 3", "C": "Group 2"})
    enrol_student(competition, "C")
    assert readable_by(competition, "C") == {first}
    write_roster(competition, {"A": "Group 2", "B": "Group 2", "C": "Group 3", "D": "Group 2"})
    with pytest.raises(RequestRefusedError, match="changed who is in Group 2"):
        enrol_student(competition, "D")


def test_a_corrected_name_on_a_roster_without_ids_drops_nobody(tmp_path):
    competition = competition_of(tmp_path, "name,team\nAnn Lee,Red\nBen Roe,Red\nCy Poe,\n")
    enrol_roster(competition)
    version = passed(competition, "Ann Lee")
    write(tmp_path / "roster.csv", "name,team\nAnn Leigh,Rouge\nBen Roe,Rouge\nDi Moe,\n")
    change = enrol_roster(competition)
    assert [account.name for account in change.added] == ["Di Moe"] and "Ann Leigh" in change.notes[0]
    assert graded(competition, ["Ann Lee", "Ben Roe"]) == [version] * 2
    assert [account_of(competition, name).is_dropped for name in ("Ann Lee", "Cy Poe")] == [False, True]


def test_an_extension_goes_with_the_student(tmp_path):
    competition = competition_of(tmp_path, "id,name,team\n", grading=LATE)
    enrol_roster(competition, {"A": "", "B": ""})
    passed(competition, "A"), passed(competition, "B")
    set_extension(competition, [account_of(competition, "A")], "2099-01-01 12:00", "illness")
    enrol_roster(competition, {"A": "Duo", "B": "Duo"})
    assert entry_of(competition, "B").lateness.days == 0
    change = enrol_roster(competition, {"A": "", "B": ""})
    assert [bool(entry_of(competition, name).lateness.days) for name in "AB"] == [False, True]
    assert re.search(r"Bot before: .*came in time.*Bot after: .*late, which costs 3 points", change.lines[1])


def test_a_large_lab_group_shares_no_source_unless_the_league_says_so(tmp_path):
    competition = competition_of(tmp_path, "id,name,team\n")
    write_roster(competition, dict.fromkeys("ABCDEFG", "Monday") | {"H": "Pair", "I": "Pair"}, title="Group")
    assert "Monday. If they are teams, add `teams: on`" in enrol_roster(competition).notes[-1]
    assert len({team_of(competition, name).id for name in "ABCDEFGHI"}) == 8
    roster = (tmp_path / "roster.csv").read_text()
    class_league(tmp_path, roster, teams="on")
    enrol_roster(competition)
    assert len({team_of(competition, name).id for name in "ABCDEFGHI"}) == 2


@pytest.mark.slow
def test_a_change_after_the_close_is_previewed_needs_a_new_grading_and_can_be_undone(tmp_path):
    with InProcessServer(class_league(tmp_path, grading=LATE)) as server:
        teacher, cy, di = server.teacher(), server.person("Cy Poe"), server.person("Di Moe")
        teacher.post("/staff/teams/1/extension", until="2099-01-01 12:00")
        cys, dis = cy.submit(), di.submit(WORKS + "# Di")
        teacher.close()

        def grades():
            return [(row["grade"], row["version"]) for row in grades_from(teacher).values()][2:]

        assert grades() == [("10", cys), ("7", dis)]
        write(tmp_path / "roster.csv", ROSTER.replace(",,", ",Duo,"))
        teacher.close()
        assert grades() == [("10", cys), ("7", dis)]  # The edit of the file alone moves nobody.

        roster = "accounts", server.folder, "roster"
        for preview in (cli(*roster, status=2).stderr, cli(*roster, "--dry-run", "--yes").stdout):
            assert "Gains access to 1 upload by Di Moe (770004)" in " ".join(preview.split())
        rows = json.loads(cli(*roster, "--dry-run", "--format", "json").stdout)
        assert [row["name"] for row in rows if row["affects_uploads"]] == ["Cy Poe", "Di Moe"]
        assert "Gains access to" in text_of(teacher.post("/staff/accounts/roster"))
        cy.api("GET", f"/versions/{dis}", 404)

        show_grades = teacher.form("/staff/final", "Show each student")
        assert "Grade again" in cli(*roster, "--yes").stderr
        cy.api("GET", f"/versions/{dis}")
        assert "Grade again before you show or download" in teacher.text("/staff/final")
        assert "Grade again" in teacher.text("/staff/final/files/grades.csv", 409)
        assert "The accounts were changed" in cli("grades", server.folder / "final", status=2).stderr
        show_grades(409)
        teacher.close()
        assert grades() == [("10", dis)] * 2

        assert "Loses access to" in cli("accounts", server.folder, "undo").stdout
        cy.api("GET", f"/versions/{dis}", 404)
        teacher.close()
        assert grades() == [("10", cys), ("7", dis)]
        log = teacher.text("/staff/log")
        assert re.search("Undid the last.*Updated the accounts.*Closed the competition.*an extension", log)


@pytest.mark.slow
@pytest.mark.parametrize("is_applied", [True, False])
def test_dropping_students_who_uploaded_touches_nobody_else(tmp_path, is_applied):
    with InProcessServer(class_league(tmp_path)) as server:
        teacher, ann, ben, cy = server.teacher(), *map(server.person, ["Ann Lee", "Ben Roe", "Cy Poe"])
        reds, cys = ann.submit(), cy.submit(WORKS + "# Cy")
        write(tmp_path / "roster.csv", re.sub(r"77000[13].*\n", "", ROSTER))
        assert "have left the roster" in teacher.text("/staff")
        if is_applied:
            teacher.apply_roster()
            assert "no longer on this class's roster" in ann.text("/me", 403)
            ann.api("GET", f"/versions/{reds}/source", 403)
            cy.send(status=403)
            assert [row["bot"] for row in server.standings() if row["version"] in (reds, cys)] == ["Red"]
        ben.api("GET", f"/versions/{reds}/source")
        teacher.close()
        rows = grades_from(teacher)
        assert {name: (row["grade"], row["version"]) for name, row in rows.items()} == {
            "Ben Roe": ("10", reds),
            "Di Moe": ("0", ""),
        }
        write(tmp_path / "roster.csv", ROSTER)
        server.accounts("roster", "--yes")
        assert cy.version(cys)["status"] == "playing"


@pytest.mark.slow
def test_a_split_team_is_graded_on_one_bot_and_renumbered_teams_keep_theirs(tmp_path):
    roster = "id,name,team\n1,Ann Lee,Group 1\n2,Ben Roe,Group 1\n3,Cy Poe,Group 2\n4,Di Moe,Group 2\n"
    with InProcessServer(class_league(tmp_path, roster)) as server:
        teacher, ann, _, cy, _ = server.teacher(), *map(server.person, ["1", "2", "3", "4"])
        first, second = ann.submit(), cy.submit(WORKS + "# Cy")
        games = server.wait_for_rank(first)["games"]
        teacher.close()
        teacher.post("/staff/reopen")
        write(
            tmp_path / "roster.csv", roster.replace("p 2", "p 3").replace("p 1", "p 2").replace("Poe,Group 3", "Poe,")
        )
        teacher.apply_roster()
        rows = {row["version"]: row for row in server.standings()}
        assert (rows[first]["bot"], rows[first]["games"], rows[second]["bot"]) == ("Group 2", games, "Group 3")
        projector = server.visitor().text("/projector")
        assert ("Group 1" in projector, "Group 2" in projector, "Group 3" in projector) == (False, True, True)
        assert "Version 1 will be graded" in cy.text("/me")
        teacher.close()
        assert [(row["grade"], row["version"], row["bot"]) for row in grades_from(teacher).values()] == [
            *[("10", first, "Group 2")] * 2,
            *[("10", second, "Group 3")] * 2,
        ]


def test_namesakes_are_told_apart_and_keep_their_names_in_public(tmp_path):
    roster = "id,name,team\n1,Ann Lee,\n2,Ann Lee,\n3,Cy Poe,Red\n4,Cy Poe,Red\n"
    with InProcessServer(class_league(tmp_path, roster)) as server:
        teacher, _, second, cy, _ = server.teacher(), *map(server.person, "1234")
        assert server.wait_for_rank(second.submit())["bot"] == "Ann Lee (2)"
        assert re.search(r"Nothing sent.*Ann Lee \(1\).*Bots.*Ann Lee \(2\)", teacher.text("/staff"))
        assert "Cy Poe (3), Cy Poe (4)" in cy.text("/me")
        assert '"members">Ann Lee (1)' in teacher.text("/staff/teams/1")
