"""Test the matching of submissions to the students on a roster."""

import random
import re
from dataclasses import replace
from pathlib import Path

import pytest

from arena.league.bots.author import infer_author
from arena.league.bots.receipt import Receipt, Sender
from arena.league.model import RosterRules
from arena.league.platforms.registry import receipt_from_file_name
from arena.league.roster.matching import match_roster
from arena.league.roster.matching_report import describe_matching_problems, matching_rows
from arena.league.roster.reader import read_roster
from arena.league.roster.student import Roster, Student
from arena.results.store.records import StoredBot
from tests.support import write
from tests.support.platform_exports import table


def submission(label, name=None, receipt=None, folder="class"):
    origin = f"/{folder}/{label}.zip"
    receipt = receipt or receipt_from_file_name(Path(origin))
    author, named_by = infer_author(origin, label), "itself" if name else "file"
    return StoredBot("v", name or label, name or label, author, "python", origin, named_by=named_by, receipt=receipt)


def platform_submission(platform, name, platform_id="", email=""):
    label = f"{name} {platform_id}"
    bot = submission(label, receipt=Receipt(platform, (Sender(name, platform_id, email),)))
    return replace(bot, author=replace(bot.author, label=name))


def report_only(label):
    return replace(submission(label), language="unknown", excluded="No bot.", excluded_kind="build")


def platform_student(platform, name, number, **fields):
    return Student(name, platform_ids=((platform, number),), **fields)


def match(students, bots, **fields):
    return match_roster(Roster(tuple(students), **fields), bots)


def matched_bots(students, bots):
    """Return the name of each student's bot, or the status of a student who has none."""
    return [student_match.bot or student_match.status for student_match in match(students, bots).matches]


@pytest.mark.parametrize(
    ("student", "bot"),
    [
        (Student("Élève Un"), platform_submission("Moodle", "Eleve UN", "5")),
        (Student("Un, Élève"), platform_submission("Moodle", "Élève Un", "5")),
        (Student("Student One", "0012"), platform_submission("Moodle", "Student One", "77100")),
        (Student("Student One", team="Red"), platform_submission("Moodle", "Red-Student One", "5")),
        (Student("Student One", team="Red"), platform_submission("Moodle", "Red", "9999")),
        (platform_student("Moodle", "", "11"), submission("Teilnehmerin_11_assignsubmission_file_bot")),
        (Student("Student One"), platform_submission("Canvas", "onestudent", "77")),
        (Student("Renamed One", "0012", aliases=("7777",)), platform_submission("Canvas", "onestudent", "7777")),
        (Student("Student One", aliases=("sone",)), platform_submission("Brightspace", "sone Student One")),
        (Student("Student One", "23304308"), platform_submission("Brightspace", "23304308 One")),
        (
            Student("S. One", aliases=("sone@example.org",)),
            platform_submission("Gradescope", "Student One", "", "SOne@example.org"),
        ),
        (Student("Student One", "001234"), submission("1234")),
        (Student("Student One", "1234"), submission("tp3_1234_final")),
        (Student("Student One"), submission("student_one_v2")),
        (Student("Student One"), submission("Student One - deep thought (1)")),
        (Student("Student One"), submission("bot", folder="Student One")),
        (Student("Student One", aliases=("sone@example.org",)), submission("sone")),
        (Student("Student One", team="Red Team"), submission("red-team")),
        (Student("Student One", team="2"), submission("group_2_final")),
        (Student("Student One", bot="mystery.zip"), submission("mystery")),
    ],
)
def test_a_student_is_matched(student, bot):
    matching = match([Student("Student Nine", "9999"), student], [bot, submission("stray")])
    assert [student_match.bot for student_match in matching.matches] == ["", bot.name]
    assert [unused.bot for unused in matching.unused_submissions] == matching.unresolved_submissions == ["stray"]


@pytest.mark.parametrize(
    ("student", "bot"),
    [
        (Student("Ann Lee"), platform_submission("Moodle", "Mary Ann Lee", "5")),
        (Student("Ann Lee"), platform_submission("Moodle", "Mary-Ann Lee", "5")),
        (Student("Ann Lee"), submission("Mary Ann Lee")),
        (Student("Ann Lee"), submission("ann_lee_smith_v2")),
        (Student("Ann Lee"), submission("ann")),
        (Student("Ann Lee", aliases=("smith",)), submission("mary-smith")),
        (Student("Ann Lee", "20240001"), submission("ann_lee_20240777")),
        (Student("Ann Lee", "20240001"), submission("ann_lee_9999")),
        (Student("Ann Lee", "11"), submission("Participant_11_assignsubmission_file_bot")),
        (Student("Ann Lee", team="2"), submission("bot 2")),
        (Student("Ann Lee", "1234"), platform_submission("Canvas", "leeann", "9999")),
        (platform_student("Canvas", "Ann Lee", "101"), platform_submission("Canvas", "leeann", "555")),
        (platform_student("Moodle", "Ann Lee", "7"), platform_submission("Moodle", "Red Owls", "7")),
        (
            platform_student("Gradescope", "Ann Lee", "1", aliases=("a@x.org",)),
            platform_submission("Gradescope", "Ann Lee", "2", "a@x.org"),
        ),
    ],
)
def test_part_of_a_name_or_a_conflicting_id_is_no_match(student, bot):
    matching = match([Student("Student Nine", "9999"), student], [bot])
    assert [student_match.bot for student_match in matching.matches] == ["", ""]
    assert matching.unresolved_submissions == [bot.name]


def test_a_login_is_not_found_within_a_longer_one():
    roster = [platform_student("GitHub Classroom", "", login) for login in ("lee", "bob", "ann-lee", "annlee")]
    bots = [submission(f"the-bot-{login}") for login in ("Ann-Lee", "bob", "mary-lee")]
    assert matched_bots(roster, bots) == ["missing", "the-bot-bob", "the-bot-Ann-Lee", "missing"]


def test_students_with_the_same_name_are_matched_by_id_or_not_at_all():
    bots = [platform_submission("Moodle", "Student One", "11"), platform_submission("Moodle", "Student One", "22")]
    with_ids = [Student("Student One", "b", aliases=("Participant 22",)), Student("Student One", "a", aliases=("11",))]
    assert matched_bots(with_ids, bots) == ["Student One 22", "Student One 11"]
    for submitted in (bots, bots[:1]):
        assert matched_bots([Student("Student One", "a"), Student("Student One", "b")], submitted) == [
            "unclear",
            "unclear",
        ]
    assert matched_bots([Student("Student One", "a", bot="Student One 22"), Student("Student One", "b")], bots) == [
        "Student One 22",
        "Student One 11",
    ]


def test_two_bots_of_one_student_are_unclear_but_a_bot_and_a_report_are_not():
    assert matched_bots([Student("Ann Lee")], [submission("ann_lee"), submission("ann_lee_final")]) == ["unclear"]
    assert matched_bots([Student("Ann Lee")], [report_only("ann_lee"), submission("ann_lee_final")]) == [
        "ann_lee_final"
    ]


def test_a_team_shares_its_only_bot():
    roster = [Student(name, team="Owls") for name in ("Ann Lee", "Ben Roe", "Cy Poe")]
    bots = [report_only("Ann Lee"), submission("Ben Roe")]
    assert matched_bots(roster, bots) == ["Ben Roe"] * 3
    assert describe_matching_problems(match(roster, bots), bots) == []
    assert matched_bots(roster, [submission("Ann Lee"), submission("Ben Roe")]) == ["Ann Lee", "Ben Roe", "unclear"]


@pytest.mark.parametrize(
    ("size", "bot", "matched_by"),
    [
        (3, submission("Pupil A"), "group"),
        (3, platform_submission("Moodle", "TD 1", "77"), "team's name"),
        (9, platform_submission("Moodle", "TD 1", "77"), "team's name"),
        (3, submission("td1"), "team's name"),
        (9, submission("td1"), "group"),
    ],
)
def test_a_group_is_a_team_only_if_the_download_shows_it(size, bot, matched_by):
    roster = [Student(f"Pupil {letter}", team="TD 1", team_is_stated=False) for letter in "ABCDEFGHI"[:size]]
    matching = match(roster, [bot])
    assert matching.matches[1].matched_by == matched_by
    problems = describe_matching_problems(matching, [bot])
    assert any(re.search(r"Pupil B \(TD 1\).*`teams: off`", problem) for problem in problems) == (matched_by == "group")


def test_namesakes_are_told_apart_by_their_ids():
    roster = [Student("Ann Lee", "0001"), Student("Lee, Ann", "0002"), Student("Ben Roe", "0003")]
    [problem] = describe_matching_problems(match(roster, []), [])
    assert problem.endswith(": Ann Lee (0001), Ann Lee (0002), Ben Roe.")


def test_a_groups_submission_stays_unresolved_if_the_roster_lists_no_teams():
    roster = [platform_student("Canvas", "Ann Lee", "101"), platform_student("Canvas", "Ben Roe", "102")]
    matching = match(roster, [platform_submission("Canvas", "redowls", "101")])
    assert ([student_match.status for student_match in matching.matches], matching.unresolved_submissions) == (
        ["matched", "missing"],
        ["redowls 101"],
    )


def test_an_ignored_submission_is_listed_but_is_not_unresolved():
    matching = match([Student("Ann Lee")], [submission("Mary Poe")], ignored=("mary poe",))
    assert ([unused.status for unused in matching.unused_submissions], matching.unresolved_submissions) == (
        ["ignored"],
        [],
    )


def test_a_bot_cannot_claim_a_classmate_by_its_name():
    roster = [Student("Student One"), Student("Student Two")]
    assert matched_bots(roster, [submission("Student Two", name="Student One")]) == ["missing", "Student One"]


def test_a_bot_cannot_claim_the_file_that_the_roster_names_for_a_classmate():
    roster = [Student("Student One", bot="mystery.zip"), Student("Student Two", bot="Deep Blue")]
    bots = [submission("mystery"), submission("thief", name="mystery.zip"), submission("other", name="Deep Blue")]
    assert matched_bots(roster, bots) == ["mystery", "Deep Blue"]


def test_a_bots_chosen_name_does_not_give_it_to_a_student_who_sent_nothing():
    roster = [Student("Student One", bot="one"), Student("Student Two")]
    assert matched_bots(roster, [submission("Student Two", name="one")]) == ["missing", "one"]


def generated_class(rng):
    """Return some random people, and the roster's rows for them, in which some cells are empty.

    There are few names, so some people have the same name, and some names contain others. The last three people are not
    on the roster.
    """
    names = [
        " ".join(rng.sample(["Ann", "Mary", "Lee", "Roe", "Jo", "Ben", "Poe"], rng.choice([2, 2, 3])))
        for _ in range(15)
    ]
    teams = [rng.choice(["", "", "Owls", "Foxes", "Hares"]) for _ in names]
    people = [
        {"name": name, "id": str(20240100 + position), "team": teams[position]} for position, name in enumerate(names)
    ]
    rows = []
    for person in people[:-3]:
        row = {key: value if rng.random() > 0.15 else "" for key, value in person.items()}
        rows.append(row if row["name"] or row["id"] else person)
    return people, rows


def looks_the_same(row, sender, way):
    """Return whether nothing that arena is given distinguishes this row of the roster from the sender."""
    has_no_id = way == "Brightspace" or not row["id"]
    return has_no_id and sorted(row["name"].split()) == sorted(sender["name"].split())


WAYS_TO_SEND = {
    "Gradescope": lambda person: platform_submission("Gradescope", person["name"], person["id"]),
    "Canvas": lambda person: platform_submission("Canvas", "".join(person["name"].split()).lower(), person["id"]),
    "by hand": lambda person: submission(f"{person['name'].replace(' ', '_')}_{person['id']}"),
    "Brightspace": lambda person: platform_submission("Brightspace", person["name"]),
}


@pytest.mark.parametrize("way", WAYS_TO_SEND)
def test_nobody_is_lost_given_anothers_bot_or_given_zero_for_one_that_was_not_matched(tmp_path, way):
    matched = senders_checked = 0
    for seed in range(100):
        rng = random.Random(seed)
        people, cells = generated_class(rng)
        id_title = {"Gradescope": "SID", "Canvas": "canvas_user_id"}.get(way, "id")
        content = table([["name", id_title, "team"], *(row.values() for row in cells)])
        roster = read_roster(write(tmp_path / "roster.csv", content), RosterRules())
        senders = [position for position in range(len(people)) if rng.random() < 0.7]
        bots = [
            replace(WAYS_TO_SEND[way](people[position]), name=str(position), fingerprint=str(position))
            for position in senders
        ]
        matching = match_roster(roster, bots)

        matching_table = matching_rows(matching, bots)
        assert [(row["name"], row["id"]) for row in matching_table[: len(cells)]] == [
            (row["name"], row["id"]) for row in cells
        ]
        assert {row["bot"] for row in matching_table} - {""} == {bot.name for bot in bots}
        shuffled = match_roster(roster, rng.sample(bots, len(bots)))
        assert [student_match.bot for student_match in shuffled.matches] == [
            student_match.bot for student_match in matching.matches
        ]

        has_a_lookalike = False
        for row, student_match in enumerate(matching.matches):
            if student_match.matched_by == "team":
                assert any(
                    other.own_submission == student_match.bot and other.student.team == student_match.student.team
                    for other in matching.matches
                )
            elif student_match.bot:
                assert int(student_match.bot) == row or looks_the_same(
                    cells[row], people[int(student_match.bot)], way
                ), seed
                has_a_lookalike |= int(student_match.bot) != row
        if has_a_lookalike:
            continue
        for row in senders:
            if row < len(cells):
                assert matching.matches[row].status != "missing" or matching.unresolved_submissions, seed
                matched += matching.matches[row].bot == str(row)
                senders_checked += 1
    assert matched / senders_checked > (0.4 if way == "Brightspace" else 0.8)
