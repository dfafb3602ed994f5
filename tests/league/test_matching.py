"""Whose submission is whose."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

from arena.league.bots.author import author_of
from arena.league.bots.receipt import Receipt, Sender
from arena.league.model import RosterRules
from arena.league.platforms.registry import receipt_in_name
from arena.league.roster.accounting import account_for, problems_in
from arena.league.roster.matching import match_roster
from arena.league.roster.reader import read_roster
from arena.league.roster.student import Roster, Student
from arena.results.store.records import StoredBot
from tests.support import write
from tests.support.platform_exports import table


def submission(label, name=None, receipt=None, folder="class"):
    origin = f"/{folder}/{label}.zip"
    receipt = receipt or receipt_in_name(Path(origin))
    author, named_by = author_of(origin, label), "itself" if name else "file"
    return StoredBot("v", name or label, name or label, author, "python", origin, named_by=named_by, receipt=receipt)


def sent(platform, name, platform_id="", email=""):
    label = f"{name} {platform_id}"
    bot = submission(label, receipt=Receipt(platform, (Sender(name, platform_id, email),)))
    return replace(bot, author=replace(bot.author, label=name))


def paper(label):
    return replace(submission(label), language="unknown", excluded="No bot.", excluded_kind="build")


def known(platform, name, number, **fields):
    return Student(name, platform_ids=((platform, number),), **fields)


def match(students, bots, **fields):
    return match_roster(Roster(tuple(students), **fields), bots)


def owners(students, bots):
    return [each.bot or each.status for each in match(students, bots).matches]


@pytest.mark.parametrize(
    ("student", "bot"),
    [
        (Student("Élève Un"), sent("Moodle", "Eleve UN", "5")),
        (Student("Un, Élève"), sent("Moodle", "Élève Un", "5")),
        (Student("Student One", "0012"), sent("Moodle", "Student One", "77100")),
        (Student("Student One", team="Red"), sent("Moodle", "Red-Student One", "5")),
        (Student("Student One", team="Red"), sent("Moodle", "Red", "9999")),
        (known("Moodle", "", "11"), submission("Teilnehmerin_11_assignsubmission_file_bot")),
        (Student("Student One"), sent("Canvas", "onestudent", "77")),
        (Student("Renamed One", "0012", aliases=("7777",)), sent("Canvas", "onestudent", "7777")),
        (Student("Student One", aliases=("sone",)), sent("Brightspace", "sone Student One")),
        (Student("Student One", "23304308"), sent("Brightspace", "23304308 One")),
        (Student("S. One", aliases=("sone@example.org",)), sent("Gradescope", "Student One", "", "SOne@example.org")),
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
    assert [each.bot for each in matching.matches] == ["", bot.name]
    assert [stray.bot for stray in matching.strays] == matching.open_questions == ["stray"]


@pytest.mark.parametrize(
    ("student", "bot"),
    [
        (Student("Ann Lee"), sent("Moodle", "Mary Ann Lee", "5")),
        (Student("Ann Lee"), sent("Moodle", "Mary-Ann Lee", "5")),
        (Student("Ann Lee"), submission("Mary Ann Lee")),
        (Student("Ann Lee"), submission("ann_lee_smith_v2")),
        (Student("Ann Lee"), submission("ann")),
        (Student("Ann Lee", aliases=("smith",)), submission("mary-smith")),
        (Student("Ann Lee", "20240001"), submission("ann_lee_20240777")),
        (Student("Ann Lee", "20240001"), submission("ann_lee_9999")),
        (Student("Ann Lee", "11"), submission("Participant_11_assignsubmission_file_bot")),
        (Student("Ann Lee", team="2"), submission("bot 2")),
        (Student("Ann Lee", "1234"), sent("Canvas", "leeann", "9999")),
        (known("Canvas", "Ann Lee", "101"), sent("Canvas", "leeann", "555")),
        (known("Moodle", "Ann Lee", "7"), sent("Moodle", "Red Owls", "7")),
        (known("Gradescope", "Ann Lee", "1", aliases=("a@x.org",)), sent("Gradescope", "Ann Lee", "2", "a@x.org")),
    ],
)
def test_part_of_a_name_or_a_conflicting_id_is_no_match(student, bot):
    matching = match([Student("Student Nine", "9999"), student], [bot])
    assert [each.bot for each in matching.matches] == ["", ""]
    assert matching.open_questions == [bot.name]


def test_a_login_is_not_found_within_a_longer_one():
    roster = [known("GitHub Classroom", "", login) for login in ("lee", "bob", "ann-lee", "annlee")]
    bots = [submission(f"the-bot-{login}") for login in ("Ann-Lee", "bob", "mary-lee")]
    assert owners(roster, bots) == ["missing", "the-bot-bob", "the-bot-Ann-Lee", "missing"]


def test_namesakes_are_told_apart_by_id_or_not_guessed():
    bots = [sent("Moodle", "Student One", "11"), sent("Moodle", "Student One", "22")]
    with_ids = [Student("Student One", "b", aliases=("Participant 22",)), Student("Student One", "a", aliases=("11",))]
    assert owners(with_ids, bots) == ["Student One 22", "Student One 11"]
    for some in (bots, bots[:1]):
        assert owners([Student("Student One", "a"), Student("Student One", "b")], some) == ["unclear", "unclear"]
    assert owners([Student("Student One", "a", bot="Student One 22"), Student("Student One", "b")], bots) == [
        "Student One 22",
        "Student One 11",
    ]


def test_two_bots_of_one_student_are_asked_about_but_a_report_is_not():
    assert owners([Student("Ann Lee")], [submission("ann_lee"), submission("ann_lee_final")]) == ["unclear"]
    assert owners([Student("Ann Lee")], [paper("ann_lee"), submission("ann_lee_final")]) == ["ann_lee_final"]


def test_a_team_has_one_bot_and_that_is_said():
    roster = [Student(name, team="Tuesday lab") for name in ("Ann Lee", "Ben Roe", "Cy Poe")]
    bots = [paper("Ann Lee"), submission("Ben Roe")]
    assert owners(roster, bots) == ["Ben Roe"] * 3
    [said] = problems_in(match(roster, bots), bots)
    assert "Tuesday lab (Ben Roe, also for Ann Lee, Cy Poe)" in said
    assert "`teams: off`" in said
    assert owners(roster, [submission("Ann Lee"), submission("Ben Roe")]) == ["Ann Lee", "Ben Roe", "unclear"]


def test_a_groups_submission_holds_back_the_zeros_of_members_that_the_roster_does_not_tell():
    roster = [known("Canvas", "Ann Lee", "101"), known("Canvas", "Ben Roe", "102")]
    matching = match(roster, [sent("Canvas", "redowls", "101")])
    assert ([each.status for each in matching.matches], matching.open_questions) == (
        ["matched", "missing"],
        ["redowls 101"],
    )


def test_an_ignored_submission_is_accounted_for_and_holds_nobody_back():
    matching = match([Student("Ann Lee")], [submission("Mary Poe")], ignored=("mary poe",))
    assert ([stray.status for stray in matching.strays], matching.open_questions) == (["ignored"], [])


def test_a_bot_cannot_claim_a_classmate_by_its_name():
    roster = [Student("Student One"), Student("Student Two")]
    assert owners(roster, [submission("Student Two", name="Student One")]) == ["missing", "Student One"]


def test_a_bot_cannot_claim_the_file_that_the_roster_names_for_a_classmate():
    roster = [Student("Student One", bot="mystery.zip"), Student("Student Two", bot="Deep Blue")]
    bots = [submission("mystery"), submission("thief", name="mystery.zip"), submission("other", name="Deep Blue")]
    assert owners(roster, bots) == ["mystery", "Deep Blue"]


def test_a_bot_that_is_one_students_is_not_given_to_an_absent_one_by_the_name_that_it_chose():
    roster = [Student("Student One", bot="one"), Student("Student Two")]
    assert owners(roster, [submission("Student Two", name="one")]) == ["missing", "one"]


def generated_class(rng):
    """Few names, so that there are namesakes and names within names. The last three people are not on the roster."""
    names = [
        " ".join(rng.sample(["Ann", "Mary", "Lee", "Roe", "Jo", "Ben", "Poe"], rng.choice([2, 2, 3])))
        for _ in range(15)
    ]
    teams = [rng.choice(["", "", "Owls", "Foxes", "Hares"]) for _ in names]
    people = [{"name": name, "id": str(20240100 + at), "team": teams[at]} for at, name in enumerate(names)]
    cells = [{key: value * (rng.random() > 0.15) for key, value in person.items()} for person in people[:-3]]
    return people, [row if row["name"] or row["id"] else people[at] for at, row in enumerate(cells)]


def looks_the_same(row, sender, way):
    """Nothing that arena is given tells them apart."""
    has_no_id = way == "Brightspace" or not row["id"]
    return has_no_id and sorted(row["name"].split()) == sorted(sender["name"].split())


WAYS_TO_SEND = {
    "Gradescope": lambda person: sent("Gradescope", person["name"], person["id"]),
    "Canvas": lambda person: sent("Canvas", "".join(person["name"].split()).lower(), person["id"]),
    "by hand": lambda person: submission(f"{person['name'].replace(' ', '_')}_{person['id']}"),
    "Brightspace": lambda person: sent("Brightspace", person["name"]),
}


@pytest.mark.parametrize("way", WAYS_TO_SEND)
def test_nobody_is_lost_given_anothers_bot_or_given_zero_for_one_that_was_not_matched(tmp_path, way):
    matched = sending = 0
    for seed in range(100):
        rng = random.Random(seed)
        people, cells = generated_class(rng)
        id_title = {"Gradescope": "SID", "Canvas": "canvas_user_id"}.get(way, "id")
        saved = table([["name", id_title, "team"], *(row.values() for row in cells)])
        roster = read_roster(write(tmp_path / "roster.csv", saved), RosterRules())
        senders = [at for at in range(len(people)) if rng.random() < 0.7]
        bots = [replace(WAYS_TO_SEND[way](people[at]), name=str(at), fingerprint=str(at)) for at in senders]
        matching = match_roster(roster, bots)

        accounts = account_for(matching, bots)
        assert [(row["name"], row["id"]) for row in accounts[: len(cells)]] == [
            (row["name"], row["id"]) for row in cells
        ]
        assert {row["bot"] for row in accounts} - {""} == {bot.name for bot in bots}
        shuffled = match_roster(roster, rng.sample(bots, len(bots)))
        assert [each.bot for each in shuffled.matches] == [each.bot for each in matching.matches]

        has_a_lookalike = False
        for row, each in enumerate(matching.matches):
            if each.by == "team":
                assert any(
                    other.own == each.bot and other.student.team == each.student.team for other in matching.matches
                )
            elif each.bot:
                assert int(each.bot) == row or looks_the_same(cells[row], people[int(each.bot)], way), seed
                has_a_lookalike |= int(each.bot) != row
        for row in (row for row in senders if row < len(cells) and not has_a_lookalike):
            assert matching.matches[row].status != "missing" or matching.open_questions, seed
            matched, sending = matched + (matching.matches[row].bot == str(row)), sending + 1
    assert matched / sending > (0.4 if way == "Brightspace" else 0.8)
