"""Test accounts, teams and deadlines, on a real database and with no server running."""

from datetime import UTC, datetime

import pytest

from arena import InputError
from arena.league.loader import load_league
from arena.server import accounts
from arena.server.deadlines import Calendar, set_deadline, set_extension
from arena.server.enrolment import enrol_student, link_to_roster_row, remove_account
from arena.server.errors import RequestRefusedError
from arena.server.invitations import invite
from arena.server.uploads import select_uploads
from tests.server.support import ROSTER, class_league
from tests.server.term import competition_of, enrol_roster, entry_of, send, team_of
from tests.support import write

DUE = "2030-07-01 23:59 Europe/Paris"


def teams_of(competition):
    teams = accounts.teams_by_id(competition.database)
    return {account.full_label: teams[account.team].name for account in accounts.list_accounts(competition.database)}


def test_accounts_come_from_the_roster_once_with_their_teams_and_addresses(tmp_path):
    competition = competition_of(tmp_path)
    ben, _ = enrol_student(competition, "roe ben")
    assert (ben.name, ben.student_id) == ("Ben Roe", "770002")
    assert [account.name for account in enrol_roster(competition).added] == ["Ann Lee", "Cy Poe", "Di Moe"]
    assert enrol_roster(competition).added == []
    assert list(teams_of(competition).values()) == ["Red", "Red", "Cy Poe", "Di Moe"]
    [row] = invite(competition, [ben])
    assert (row["email"], row["team"]) == ("ben@example.org", "Red")
    with pytest.raises(RequestRefusedError, match="Ben Roe") as refusal:
        enrol_student(competition, "770002")
    assert refusal.value.status == 409


def test_students_with_the_same_name_are_told_apart_only_by_id(tmp_path):
    competition = competition_of(tmp_path, "id,name\n11,Ann Lee\n12,Ann Lee\n")
    with pytest.raises(RequestRefusedError, match=r"Ann Lee \(11\), Ann Lee \(12\)"):
        enrol_student(competition, "Ann Lee")
    enrol_roster(competition)
    assert teams_of(competition) == {"Ann Lee (11)": "Ann Lee", "Ann Lee (12)": "Ann Lee (2)"}
    with pytest.raises(RequestRefusedError, match=r"Ann Lee \(11\), Ann Lee \(12\)"):
        accounts.find_account(competition.database, "Ann Lee")

    without_ids = competition_of(tmp_path / "other", "name,team\nAnn Lee,Red\nAnn Lee,Blue\nCy Poe,Blue\n")
    enrolment = enrol_roster(without_ids)
    assert [account.name for account in enrolment.added] == ["Cy Poe"]
    assert "No account is made for Ann Lee, Ann Lee" in enrolment.notes[-1]


def test_teams_that_differ_only_in_symbols_are_refused(tmp_path):
    competition = competition_of(tmp_path, "id,name,team\n1,Ann Lee,C++\n2,Ben Roe,C#\n")
    for enrol in (enrol_roster, lambda competition: enrol_student(competition, "Ann Lee")):
        with pytest.raises(RequestRefusedError, match=r"C\+\+.*C#.*symbols"):
            enrol(competition)
    write(tmp_path / "roster.csv", "id,name,team\n1,Ann Lee,Team A\n2,Ben Roe,team-a\n")
    enrol_roster(competition)
    assert team_of(competition, "Ann Lee") == team_of(competition, "Ben Roe")


def test_ids_that_differ_only_in_their_zeros_are_two_students(tmp_path):
    competition = competition_of(tmp_path, "id,name\n012,Ann Lee\n12,Ben Roe\n")
    enrol_student(competition, "012")
    enrol_roster(competition)
    assert enrol_roster(competition).added == []
    assert list(teams_of(competition)) == ["Ann Lee (012)", "Ben Roe (12)"]


def test_an_id_that_the_roster_now_gives_to_someone_else_does_not_hand_over_the_account(tmp_path):
    competition = competition_of(tmp_path, "id,name\n1,Ann Lee\n2,Cy Poe\n")
    enrol_roster(competition)
    send(competition, "Cy Poe")
    write(tmp_path / "roster.csv", "id,name\n1,Ann Lee-Moe\n2,Ben Roe\n3,Cy Poe\n")
    enrolment = enrol_roster(competition)
    assert list(teams_of(competition)) == ["Ann Lee-Moe (1)", "Cy Poe (2)"]
    assert "Ben Roe (2), Cy Poe (3)" in " ".join(enrolment.notes)


def test_another_surname_is_another_student_until_the_teacher_says_otherwise(tmp_path):
    competition = competition_of(tmp_path, "id,name\n1,Ann Lee\n2,Cy Poe\n")
    ann, cy = enrol_roster(competition).added
    write(tmp_path / "roster.csv", "id,name\n1,Ann Moe\n2,Cy Poe\n")
    assert "No account is made for Ann Moe (1)" in enrol_roster(competition).notes[0]
    with pytest.raises(RequestRefusedError, match=r"Cy Poe.*another account"):
        link_to_roster_row(competition, ann, cy.student_id)
    link_to_roster_row(competition, ann, "1")
    assert enrol_roster(competition).notes == []
    assert teams_of(competition) == {"Ann Moe (1)": "Ann Moe", "Cy Poe (2)": "Cy Poe"}


def test_an_account_made_before_the_roster_becomes_its_row(tmp_path):
    competition = competition_of(tmp_path, "id,name,team\n")
    assert enrol_student(competition, "Ann Lee")[1] == []
    upload = send(competition, "Ann Lee")
    write(tmp_path / "roster.csv", ROSTER)
    enrol_roster(competition)
    assert team_of(competition, "770001") == team_of(competition, "Ben Roe")
    assert team_of(competition, "770001").id == upload.sent_for
    assert "not on the roster" in enrol_student(competition, "Ed Zoe")[1][0]


def test_a_renamed_team_keeps_its_uploads_also_when_their_sender_leaves(tmp_path):
    competition = competition_of(tmp_path)
    enrol_roster(competition)
    upload, alias = send(competition, "Ann Lee"), team_of(competition, "Ann Lee").alias
    write(tmp_path / "roster.csv", ROSTER.replace("Red", "Rouge"))
    assert enrol_roster(competition).notes == []
    team = team_of(competition, "Ben Roe")
    assert (team.id, team.name, team.alias) == (upload.sent_for, "Rouge", alias)

    write(tmp_path / "roster.csv", ROSTER.replace("Ann Lee,Red", "Ann Lee,Blue").replace("Red", "Rouge"))
    enrol_roster(competition)
    assert team_of(competition, "Ann Lee").name == "Blue"
    assert team_of(competition, "Ben Roe") == team
    assert entry_of(competition, "Ben Roe").graded.version == upload.version
    with pytest.raises(RequestRefusedError, match="has uploads"):
        remove_account(competition, accounts.find_account(competition.database, "Ben Roe"))


def test_the_deadline_lasts_its_whole_minute_in_its_own_zone(tmp_path):
    competition = competition_of(tmp_path, grading={"base": 10, "deadline": DUE})
    enrol_roster(competition)
    send(competition, "Cy Poe", "2030-07-01 21:59:59.999+00:00")
    with pytest.raises(RequestRefusedError, match=r"deadline.* 2030-07-01 23:59 \(Europe/Paris\)"):
        send(competition, "Cy Poe", "2030-07-01 22:00:00+00:00")
    assert len(select_uploads(competition.database)) == 1


def test_an_extension_holds_for_a_team_from_the_file_or_from_the_page(tmp_path):
    grading = {"base": 10, "deadline": DUE, "extensions": {"ben@example.org": "2030-07-03"}}
    competition = competition_of(tmp_path, grading=grading)
    enrol_roster(competition)
    set_extension(competition, entry_of(competition, "Cy Poe").members, "2030-07-03T12:00", "illness")
    for name_or_id in ("Ann Lee", "Cy Poe"):
        send(competition, name_or_id, "2030-07-03 10:00:59+00:00")
    for name_or_id, when in (
        ("Di Moe", "2030-07-02 10:00"),
        ("Cy Poe", "2030-07-03 10:01"),
        ("Ann Lee", "2030-07-03 22:00"),
    ):
        with pytest.raises(RequestRefusedError, match=r"deadline.* 2030-07-0"):
            send(competition, name_or_id, f"{when}+00:00")


def test_a_deadline_from_the_page_overrides_the_league_file_but_keeps_its_penalty(tmp_path):
    competition = competition_of(tmp_path, grading={"base": 10, "deadline": DUE, "late": {"per_day": 2}})
    enrol_roster(competition)
    set_deadline(competition, "2030-06-01T12:00", "UTC")
    send(competition, "Cy Poe", "2030-06-02 13:00+00:00")
    assert entry_of(competition, "Cy Poe").lateness.penalty(10) == 4
    set_deadline(competition, "", "")
    assert Calendar(competition).format_deadline() == "2030-07-01 23:59 (Europe/Paris)"
    assert Calendar(competition).format_time(datetime(2030, 1, 1, tzinfo=UTC).timestamp()) == "2030-01-01 01:00:00 CET"


@pytest.mark.parametrize(
    ("when", "zone", "message"),
    [
        ("soon", "UTC", "not a date"),
        ("03/04/2030 10:00", "UTC", "not a date"),
        ("2030-06-01T12:00", "EST", "not a time zone"),
    ],
)
def test_an_invalid_or_ambiguous_deadline_is_refused(tmp_path, when, zone, message):
    with pytest.raises(RequestRefusedError, match=message):
        set_deadline(competition_of(tmp_path), when, zone)


def test_an_invalid_edit_leaves_the_last_valid_config_in_use(tmp_path):
    competition = competition_of(tmp_path, anonymous=True)
    assert competition.league.anonymous
    write(tmp_path / "league.yaml", "anonymuos: true\n")
    assert competition.league.anonymous
    assert "anonymuos" in competition.config_error
    class_league(tmp_path, anonymous=False)
    assert (competition.league.anonymous, competition.config_error) == (False, "")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"upload_size": 10}, "size.*unit"),
        ({"upload_size": "1GB"}, "200 MB"),
        ({"uploads_in_all": "1MB"}, "less than `upload_size`"),
        ({"uploads_per_hour": 0}, "uploads_per_hour"),
        ({"upload_sise": "1MB"}, "upload_size"),
    ],
)
def test_a_mistake_under_serve_is_named(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        load_league(class_league(tmp_path, serve=keys))
