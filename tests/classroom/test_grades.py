"""Test `arena grades` on a small class with a strong, an even, a crashing, a broken and a missing bot."""

import csv
import io

import pytest

import arena
from tests.support import cli, write, write_bot, write_league

ROSTER = "id;name\n001;Student Strong\n002;Student Even\n003;Student Crash\n004;Student Broken\n005;=Absent\n"
GRADING = {"base": 8, "beat": {"random": {"points": 5, "share": "50%"}}, "rank_bonus": [2]}
BUILTIN_WRAPPER = "from arena.sdk import builtin, run\nrun(builtin.load({!r}))\n"


@pytest.fixture(scope="module")
def classroom(tmp_path_factory):
    """Run the class's league. Return its folder and the output of `arena run`."""
    folder = tmp_path_factory.mktemp("class")
    write(folder / "in/Student Strong.py", BUILTIN_WRAPPER.format("arena.games.bouffon.bots.heuristic:choose"))
    write(folder / "in/Student Even.py", BUILTIN_WRAPPER.format("arena.sdk.builtin:choose_at_random"))
    write_bot(folder / "in/Student Crash.py", "1 / 0")
    write(folder / "in/Student Broken.py", "oops(")
    write_bot(folder / "in/stray.py")
    write(folder / "roster.csv", ROSTER)
    keys = {"format": "gauntlet", "staff": ["builtin:random"], "roster": "roster.csv", "rules": {}, "games_per_bot": 40}
    write_league(folder / "league.yaml", "in/*", grading=GRADING, **keys)
    write_league(folder / "stricter.yaml", "in/*", grading={"beat": {"random": {"points": 5, "share": 0.99}}}, **keys)
    return folder, cli("run", "league.yaml", "--out", "out", cwd=folder)


def grade_rows(folder, *flags):
    """Run `arena grades`, and return its rows by student id."""
    completed = cli("grades", "out", "--accept", "zero", *flags, cwd=folder)
    assert (folder / "out/grades.csv").read_text(encoding="utf-8-sig") == completed.stdout
    return {row["id"]: row for row in csv.DictReader(io.StringIO(completed.stdout))}


@pytest.mark.slow
def test_the_run_reports_who_is_missing_and_what_is_unmatched(classroom):
    assert "no submission: =Absent" in classroom[1].stderr
    assert "nobody on the roster: stray" in classroom[1].stderr


@pytest.mark.slow
def test_everyone_on_the_roster_gets_a_grade_with_its_evidence(classroom):
    folder, _ = classroom
    rows = grade_rows(folder)
    assert list(rows) == ["001", "002", "003", "004", "005"]
    assert [row["status"] for row in rows.values()] == ["graded", "graded", "graded", "excluded", "unclear"]
    assert [rows[key]["grade"] for key in ("001", "003", "004", "005")] == ["15", "0", "0", ""]
    assert "forfeited every game" in rows["003"]["note"]
    assert rows["003"]["base"] == "0"
    assert [row["flags"] for row in rows.values()] == ["built-in", "built-in", "forfeits", "", ""]
    assert "SyntaxError" in rows["004"]["note"]
    assert rows["005"]["name"] == "'=Absent"
    games = [game for game in arena.load(folder / "out").games() if "Student Even" in game["bots"]]
    ahead = sum(game["places"][game["bots"].index("Student Even")] == 1 for game in games)
    assert (rows["002"]["random_ahead"], rows["002"]["random_games"]) == (str(ahead), "40")
    assert rows["002"]["grade"] == ("13" if ahead >= 20 else "8")
    assert ["random" in rows[key]["within_luck"] for key in ("001", "002", "003")] == [False, True, False]


def test_one_table_accounts_for_every_student_and_every_submission(classroom):
    folder, _ = classroom
    grade_rows(folder)
    with (folder / "out/matching.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["id"], row["status"], row["matched_by"], row["file"]) for row in csv.DictReader(file)]
    assert rows[3:] == [
        ("004", "matched", "name", "Student Broken.py"),
        ("005", "missing", "", ""),
        ("", "unmatched", "", "stray.py"),
    ]
    assert (
        "stray" in cli("run", "league.yaml", "--out", "out", "--dry-run", cwd=folder).stdout.partition("unmatched")[2]
    )


def test_the_grading_can_change_without_playing_again(classroom):
    assert grade_rows(classroom[0], "--league", "stricter.yaml")["001"]["grade"] == "0"


def test_grading_a_bot_that_is_not_there_is_refused_before_play(tmp_path):
    path = write_league(tmp_path / "league.yaml", "builtin:greedy", "builtin:random", grading={"beat": {"gredy": 1}})
    assert "Did you mean 'greedy'?" in cli("run", path, status=2, cwd=tmp_path).stderr


def test_check_gives_one_table_for_the_class(classroom):
    completed = cli("check", "--league", "league.yaml", status=2, cwd=classroom[0])
    results = {line.split("  ")[0]: line for line in completed.stdout.splitlines() if " python " in line}
    assert " ok " in results["Student Strong"]
    assert " crash" in results["Student Crash"]
    assert " startup" in results["Student Broken"]
    assert "4 of 6 bots passed" in completed.stdout
    assert "=Absent" in completed.stderr
