"""Test the sentences that tell a team what it is graded on."""

from datetime import datetime

import pytest

from arena.server.deadlines import Calendar, set_deadline, set_extension
from arena.server.grading_summary import summarise_grading
from tests.server.term import competition_of, enrol_roster, entry_of, send

DUE = {"base": 10, "deadline": "2030-07-01 23:59 Europe/Paris"}
EARLY, IN_GRACE, LATE = "2030-06-29 18:00+00:00", "2030-07-01 22:10+00:00", "2030-07-03 10:00+00:00"


def class_with(tmp_path, late=None, **keys):
    competition = competition_of(tmp_path, grading=DUE | ({"late": late} if late else {}), **keys)
    enrol_roster(competition)
    return competition


def summary_at(competition, when):
    now = datetime.fromisoformat(when).timestamp()
    return summarise_grading(competition, entry_of(competition, "Cy Poe"), Calendar(competition), now)


def test_before_and_after_a_deadline_without_a_penalty(tmp_path):
    competition = class_with(tmp_path)
    assert summary_at(competition, EARLY).text == (
        "Nothing will be graded, because there is no upload. The time for new uploads ends in 2 days and 3 hours, on "
        "2030-07-01 23:59 (Europe/Paris). A later upload is refused."
    )
    send(competition, "Cy Poe", EARLY, "passed")
    send(competition, "Cy Poe", EARLY, "rejected")
    summary = summary_at(competition, LATE)
    assert summary.text == (
        "Version 1 will be graded, and it came in time. The deadline was 2030-07-01 23:59 (Europe/Paris). The bot "
        "can no longer be changed."
    )
    assert (summary.may_upload, summary.cost_now) == (False, None)


def test_an_upload_in_the_grace_period_is_in_time(tmp_path):
    competition = class_with(tmp_path, {"once": 2, "grace": "15m"})
    send(competition, "Cy Poe", IN_GRACE, "passed")
    summary = summary_at(competition, IN_GRACE)
    assert summary.text == (
        "Version 1 will be graded, and it came in time. The time for new uploads ends in 4 minutes, on 2030-07-02 "
        "00:14 (Europe/Paris). That includes a grace period after 2030-07-01 23:59. A later upload costs 2 points."
    )
    assert (summary.time.isoformat(), summary.cost_now) == ("2030-07-02T00:14:59+02:00", None)


@pytest.mark.parametrize(
    ("late", "cost"),
    [
        ({"once": 1}, "1 point"),
        ({"once": 1, "per_day": 1.5}, "4 points"),
        ({"per_day": "10%"}, "20% of the grade"),
        ({"per_day": "10%", "at_most": "15%"}, "15% of the grade"),
        ({"once": 1, "per_day": "10%", "at_most": 2}, "1 point and 20% of the grade (at most 2 points)"),
    ],
)
def test_lateness_is_given_with_its_cost(tmp_path, late, cost):
    competition = class_with(tmp_path, late)
    send(competition, "Cy Poe", EARLY, "passed")
    assert summary_at(competition, LATE).cost_now == cost
    send(competition, "Cy Poe", LATE, "passed")
    assert (
        f"Version 2 will be graded, and it came 2 days late, which costs {cost}." in summary_at(competition, LATE).text
    )


def test_uploads_that_were_rejected_or_are_being_checked(tmp_path):
    competition = class_with(tmp_path, {"once": 2})
    send(competition, "Cy Poe", EARLY, "rejected")
    assert summary_at(competition, LATE).text.startswith("No version has passed its check, so version 1 will be graded")
    send(competition, "Cy Poe", EARLY)
    assert summary_at(competition, LATE).text.startswith("Version 2 will be graded once it passes its check")
    send(competition, "Cy Poe", EARLY, "passed")
    assert "Version 2" not in summary_at(competition, LATE).text
    send(competition, "Cy Poe", LATE)
    assert summary_at(competition, LATE).text.startswith(
        "Version 3 will be graded, and it came in time. Version 4 takes its place if it passes its check. It came 2 "
        "days late, which costs 2 points."
    )


@pytest.mark.parametrize("late", [None, {"once": 2}])
def test_an_extension_never_shortens_a_deadline_that_has_moved(tmp_path, late):
    competition = class_with(tmp_path, late)
    set_extension(competition, entry_of(competition, "Cy Poe").members, "2030-07-02 12:00", "illness")
    assert "2030-07-02 12:00 (Europe/Paris), by an extension" in summary_at(competition, EARLY).text
    set_deadline(competition, "2030-07-10 12:00", "Europe/Paris")
    send(competition, "Cy Poe", LATE, "passed")
    text = summary_at(competition, LATE).text
    assert "it came in time" in text and "on 2030-07-10 12:00" in text and "extension" not in text


def test_the_dates_in_the_roster_and_in_an_override_count_as_they_do_in_the_final(tmp_path):
    roster = "id,name,Extension\n1,Cy Poe,2030-07-05 12:00\n2,Di Moe,\n"
    overrides = {"Di Moe": {"submitted": "2030-07-01 10:00", "reason": "Sent by mail"}}
    competition = competition_of(tmp_path, roster, grading=DUE | {"late": {"once": 2}, "overrides": overrides})
    enrol_roster(competition)
    for name in ("Cy Poe", "Di Moe"):
        send(competition, name, LATE, "passed")
        assert entry_of(competition, name).lateness.days == 0
