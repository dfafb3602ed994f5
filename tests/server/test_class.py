"""Accounts, teams and dates, on a real database and with no server running."""

import time
from datetime import UTC, datetime

import pytest

from arena import InputError
from arena.league.loader import load_league
from arena.server import accounts
from arena.server.competition import open_competition
from arena.server.deadlines import Calendar, set_deadline, set_extension
from arena.server.enrolment import enrol_one, enrol_roster, tie_to_row
from arena.server.invitations import invite
from arena.server.refusals import Refused
from arena.server.uploads import take_upload, uploads_in
from tests.server.support import ROSTER, class_league
from tests.support import write

DUE = "2030-07-01 23:59 Europe/Paris"


def competition_of(folder, roster=ROSTER, **keys):
    competition = open_competition(folder / "out", may_be_new=True)
    competition.database.set_fact("league file", str(class_league(folder, roster, **keys)))
    return competition


def teams_of(competition):
    teams = accounts.teams_in(competition.database)
    return {each.full_label: teams[each.team].name for each in accounts.accounts_in(competition.database)}


def send(competition, who, when=None):
    arrived = datetime.fromisoformat(when).timestamp() if when else time.time()
    return take_upload(competition, accounts.account_called(competition.database, who), "bot.py", b"pass", arrived)


def team_of(competition, who):
    return accounts.team_numbered(competition.database, accounts.account_called(competition.database, who).team)


def test_accounts_come_from_the_roster_once_with_their_teams_and_addresses(tmp_path):
    competition = competition_of(tmp_path)
    [ben] = enrol_one(competition, "roe ben").added
    assert (ben.name, ben.student_id) == ("Ben Roe", "770002")
    assert [each.name for each in enrol_roster(competition).added] == ["Ann Lee", "Cy Poe", "Di Moe"]
    assert enrol_roster(competition).added == []
    assert list(teams_of(competition).values()) == ["Red", "Red", "Cy Poe", "Di Moe"]
    [row] = invite(competition, [ben])
    assert (row["email"], row["team"]) == ("ben@example.org", "Red")
    with pytest.raises(Refused, match="already has an account"):
        enrol_one(competition, "770002")


def test_namesakes_are_told_apart_by_id_and_never_by_a_guess(tmp_path):
    competition = competition_of(tmp_path, "id,name\n11,Ann Lee\n12,Ann Lee\n")
    with pytest.raises(Refused, match=r"could be any of Ann Lee \(11\), Ann Lee \(12\)"):
        enrol_one(competition, "Ann Lee")
    enrol_roster(competition)
    assert teams_of(competition) == {"Ann Lee (11)": "Ann Lee", "Ann Lee (12)": "Ann Lee (2)"}
    with pytest.raises(Refused, match="Give an id"):
        accounts.account_called(competition.database, "Ann Lee")

    without_ids = competition_of(tmp_path / "other", "name,team\nAnn Lee,Red\nAnn Lee,Blue\nCy Poe,Blue\n")
    done = enrol_roster(without_ids)
    assert [each.name for each in done.added] == ["Cy Poe"]
    assert "No account was made for Ann Lee, Ann Lee" in done.notes[-1]


def test_teams_that_differ_only_in_symbols_are_asked_about(tmp_path):
    competition = competition_of(tmp_path, "id,name,team\n1,Ann Lee,C++\n2,Ben Roe,C#\n")
    for enrol in (enrol_roster, lambda competition: enrol_one(competition, "Ann Lee")):
        with pytest.raises(Refused, match="differ only in their symbols"):
            enrol(competition)
    write(tmp_path / "roster.csv", "id,name,team\n1,Ann Lee,Team A\n2,Ben Roe,team-a\n")
    enrol_roster(competition)
    assert team_of(competition, "Ann Lee") == team_of(competition, "Ben Roe")


def test_ids_that_differ_only_in_their_zeros_are_two_students(tmp_path):
    competition = competition_of(tmp_path, "id,name\n012,Ann Lee\n12,Ben Roe\n")
    enrol_one(competition, "012")
    enrol_roster(competition)
    assert enrol_roster(competition).added == []
    assert list(teams_of(competition)) == ["Ann Lee (012)", "Ben Roe (12)"]


def test_an_id_that_the_roster_now_gives_to_someone_else_does_not_hand_over_the_account(tmp_path):
    competition = competition_of(tmp_path, "id,name\n1,Ann Lee\n2,Cy Poe\n")
    enrol_roster(competition)
    send(competition, "Cy Poe")
    write(tmp_path / "roster.csv", "id,name\n1,Ann Lee-Moe\n2,Ben Roe\n3,Cy Poe\n")
    done = enrol_roster(competition)
    assert list(teams_of(competition)) == ["Ann Lee-Moe (1)", "Cy Poe (2)"]
    assert "Ben Roe (2), Cy Poe (3)" in " ".join(done.notes)


def test_another_surname_is_another_student_until_the_teacher_says_otherwise(tmp_path):
    competition = competition_of(tmp_path, "id,name\n1,Ann Lee\n2,Cy Poe\n")
    ann, cy = enrol_roster(competition).added
    write(tmp_path / "roster.csv", "id,name\n1,Ann Moe\n2,Cy Poe\n")
    assert "No account was made for Ann Moe (1)" in enrol_roster(competition).notes[0]
    with pytest.raises(Refused, match="already has another account"):
        tie_to_row(competition, ann, cy.student_id)
    tie_to_row(competition, ann, "1")
    assert enrol_roster(competition).notes == []
    assert teams_of(competition) == {"Ann Moe (1)": "Ann Moe", "Cy Poe (2)": "Cy Poe"}


def test_an_account_made_before_the_roster_becomes_its_row(tmp_path):
    competition = competition_of(tmp_path, "id,name,team\n")
    assert enrol_one(competition, "Ann Lee").notes == []
    upload = send(competition, "Ann Lee")
    write(tmp_path / "roster.csv", ROSTER)
    enrol_roster(competition)
    assert team_of(competition, "770001") == team_of(competition, "Ben Roe")
    assert team_of(competition, "770001").id == upload.team
    assert "not on the roster" in enrol_one(competition, "Ed Zoe").notes[0]


def test_a_renamed_team_keeps_its_uploads_and_one_who_leaves_does_not_take_them(tmp_path):
    competition = competition_of(tmp_path)
    enrol_roster(competition)
    upload, alias = send(competition, "Ann Lee"), team_of(competition, "Ann Lee").alias
    write(tmp_path / "roster.csv", ROSTER.replace("Red", "Rouge"))
    assert enrol_roster(competition).notes == []
    team = team_of(competition, "Ben Roe")
    assert (team.id, team.name, team.alias) == (upload.team, "Rouge", alias)

    write(tmp_path / "roster.csv", ROSTER.replace("Ann Lee,Red", "Ann Lee,Blue").replace("Red", "Rouge"))
    assert enrol_roster(competition).notes == ["Ann Lee is now in Blue. The uploads of Rouge stay with that team."]
    assert uploads_in(competition.database, team_of(competition, "Ann Lee").id) == []
    with pytest.raises(Refused, match="has uploads"):
        accounts.remove_account(competition.database, accounts.account_called(competition.database, "Ben Roe"))


def test_the_deadline_lasts_its_whole_minute_in_its_own_zone(tmp_path):
    competition = competition_of(tmp_path, grading={"base": 10, "deadline": DUE})
    enrol_roster(competition)
    send(competition, "Cy Poe", "2030-07-01 21:59:59.999+00:00")
    with pytest.raises(Refused, match=r"The deadline was 2030-07-01 23:59 \(Europe/Paris\)"):
        send(competition, "Cy Poe", "2030-07-01 22:00:00+00:00")
    assert len(uploads_in(competition.database)) == 1


def test_an_extension_holds_for_a_team_from_the_file_or_from_the_page(tmp_path):
    grading = {"base": 10, "deadline": DUE, "extensions": {"ben@example.org": "2030-07-03"}}
    competition = competition_of(tmp_path, grading=grading)
    enrol_roster(competition)
    set_extension(competition, team_of(competition, "Cy Poe"), "2030-07-03T12:00", "illness")
    for who in ("Ann Lee", "Cy Poe"):
        send(competition, who, "2030-07-03 10:00:59+00:00")
    for who, when in (("Di Moe", "2030-07-02 10:00"), ("Cy Poe", "2030-07-03 10:01"), ("Ann Lee", "2030-07-03 22:00")):
        with pytest.raises(Refused, match="The deadline was"):
            send(competition, who, f"{when}+00:00")


def test_a_deadline_from_the_page_outranks_the_files_and_keeps_its_penalty(tmp_path):
    competition = competition_of(tmp_path, grading={"base": 10, "deadline": DUE, "late": {"per_day": 2}})
    enrol_roster(competition)
    set_deadline(competition, "2030-06-01T12:00", "UTC")
    upload = send(competition, "Cy Poe", "2030-06-02 13:00+00:00")
    assert Calendar(competition).lateness(team_of(competition, "Cy Poe"), upload.arrived).penalty(10) == 4
    set_deadline(competition, "", "")
    assert Calendar(competition).shown_deadline() == "2030-07-01 23:59 (Europe/Paris)"
    assert Calendar(competition).shown(datetime(2030, 1, 1, tzinfo=UTC).timestamp()) == "2030-01-01 01:00:00 CET"


@pytest.mark.parametrize(
    ("when", "zone", "said"),
    [("soon", "UTC", "no date"), ("03/04/2030 10:00", "UTC", "no date"), ("2030-06-01T12:00", "EST", "no time zone")],
)
def test_a_doubtful_deadline_is_refused(tmp_path, when, zone, said):
    with pytest.raises(Refused, match=said):
        set_deadline(competition_of(tmp_path), when, zone)


def test_an_edit_that_cannot_be_used_leaves_the_last_terms_in_force(tmp_path):
    competition = competition_of(tmp_path, anonymous=True)
    assert competition.league.anonymous
    write(tmp_path / "league.yaml", "anonymuos: true\n")
    assert competition.league.anonymous
    assert "anonymuos" in competition.trouble_with_terms
    class_league(tmp_path, anonymous=False)
    assert (competition.league.anonymous, competition.trouble_with_terms) == (False, "")


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"upload_size": 10}, "Write a size with its unit"),
        ({"upload_size": "1GB"}, "No bot may hold more than 200 MB"),
        ({"uploads_in_all": "1MB"}, "less than `upload_size`"),
        ({"uploads_per_hour": 0}, "uploads_per_hour"),
        ({"upload_sise": "1MB"}, "upload_size"),
    ],
)
def test_a_slip_under_serve_is_named(tmp_path, keys, said):
    with pytest.raises(InputError, match=said):
        load_league(class_league(tmp_path, serve=keys))
