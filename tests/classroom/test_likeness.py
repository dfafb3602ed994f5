"""Test that a strong likeness holds a grade as a question, and that an innocent one does not."""

import re
import shutil
from random import Random

import pytest

import arena
from arena.classroom.builtin_files import owners_of_weights
from arena.games.registry import find_game
from arena.submissions.languages.kits import kit_tree
from bench.similar import disguises
from bench.similar.classes import written_bots
from tests.classroom.course import read_csv
from tests.released.record_class import STORE
from tests.support import ROOT, cli, league, made_once, write, write_league, write_zip

pytestmark = [pytest.mark.compares_play, pytest.mark.slow]

BOTS = {bot.name: bot.text for bot in written_bots("tuning") + written_bots("held_out")}
TUTORIAL = re.findall(r"```python\n(.*?)```", (ROOT / "docs/tutorials/tutorial.md").read_text(), re.DOTALL)[0]
HEURISTIC = "".join((ROOT / f"arena/games/bouffon/bots/{name}.py").read_text() for name in ("tactics", "heuristic"))
KIT = kit_tree("python")
NOISY_HEURISTIC = """
hidden = __import__("arena.games." + "bouffon.bo" + "ts.heuristic", fromlist=["choose"])
def choose(view, legal):
    return view.rng.choice(legal) if view.rng.random() < 0.1 else hidden.choose(view, legal)
"""
WEIGHTS = next(path for path, owner in owners_of_weights(find_game("bouffon").load()).items() if "expert" in owner)
BORROWERS = {
    "importer": (
        "from arena.games.bouffon.bots.heuristic import choose\n",
        "builtin:heuristic",
        "line 1 of strategy.py",
    ),
    "paster": (re.sub(r"from arena.games.bouffon.bots.*\n", "", HEURISTIC), "builtin:heuristic", "lines"),
    "noisy": (NOISY_HEURISTIC, "builtin:heuristic", "Alike in play"),
    "pupil": (TUTORIAL, "tutorial", "of strategy.py"),
    "idle": ("# Ann Lee\n" + KIT["strategy.py"].decode(), "kit:python", "no code of its own"),
    "weighty": (BOTS["cal"], "builtin:expert", "data/mine.bin holds the built-in weights"),
}
GRADING = {"base": 10, "similar": "all"}


def write_python_bot(folder, strategy):
    for name, data in (KIT | {"strategy.py": strategy}).items():
        write(folder / name, data)


def renamed(text):
    return disguises.renamed("strategy.py", text, Random(0))


def held(book):
    return {question["name"]: question["evidence"] for question in book.questions if question["kind"] == "likeness"}


@pytest.fixture(scope="module")
def shared_class(tmp_path_factory):
    def make(folder):
        sources = {name: source for name, (source, _, _) in BORROWERS.items()}
        sources |= {name: BOTS[name] for name in ("ada", "ray", "juniper")}
        for name, source in (sources | {"copier": renamed(BOTS["ada"])}).items():
            write_python_bot(folder / "in" / name, source)
        write(folder / "in/weighty/data/mine.bin", WEIGHTS.read_bytes())
        arena.run(
            write_league(folder / "league.yaml", "in/*", seats=4, games_per_bot=1, grading=GRADING), folder / "out"
        )

    return made_once(tmp_path_factory, "likeness", make)


@pytest.fixture
def results(shared_class, tmp_path):
    return shutil.copytree(shared_class / "out", tmp_path / "out")


def test_each_borrower_and_both_of_a_pair_wait_with_the_evidence_and_nobody_else_does(results):
    stages = []
    book = arena.grade(results, progress=stages.append)
    assert stages == [], "the run has compared the bots already"
    evidence = held(book)
    assert set(evidence) == {*BORROWERS, "ada", "copier"}
    for name, (_, reference, words) in BORROWERS.items():
        assert f"It is like `{reference}`, which comes with arena." in evidence[name]
        assert words in evidence[name]
    assert {row["proposed"] for row in book.questions} == {"Count the points that it earned in its games (10)."}
    assert re.search(r"like copier\..*lines \d+ to \d+ of strategy.py in ada", evidence["ada"])
    assert {row["bot"]: (row["grade"], row["computed"]) for row in book.rows} == {
        row["bot"]: (None if row["bot"] in evidence else 10, 10) for row in book.rows
    }
    assert [row["bot"] for row in book.rows if "unchanged kit" in (row["flags"] or "")] == ["idle"]
    assert "def best_swap" in (results / "similar.html").read_text()


def test_all_leaves_a_likeness_open_and_naming_it_gives_the_computed_grade(results):
    cli("grades", results, "--accept", "all")
    questions = {row["name"]: row["question"] for row in read_csv(results / "questions.csv")}
    assert set(questions) == {*BORROWERS, "ada", "copier"}
    assert "like" not in (results / "student-feedback/copier.html").read_text().partition("<main>")[2]
    cli("grades", results, "--accept", questions["ada"])
    assert set(held(arena.grade(results))) == {*BORROWERS, "copier"}
    cli("grades", results, "--accept", "likeness")
    assert {row["grade"] for row in arena.grade(results).rows} == {10}


@pytest.mark.parametrize(("which", "expected"), [("classmates", {"ada", "copier"}), ("off", set())])
def test_the_league_says_which_likeness_holds_a_grade(results, which, expected):
    assert set(held(arena.grade(results, league=league("in/*", grading={"base": 10, "similar": which})))) == expected


def test_results_of_an_earlier_release_keep_their_grades_and_say_that_they_were_not_compared(tmp_path):
    shutil.copy(STORE, tmp_path / "results.sqlite")
    book = arena.grade(tmp_path)
    assert held(book) == {}
    assert any("does not ask about copies" in note for note in book.notes)


def run_without_play(folder, *bots, **keys):
    """Run a league whose bots only say that they are ready, and delete its game, so that only code is compared."""
    game = write(folder / "game.py", (ROOT / "arena/games/liars_dice.py").read_bytes())
    entries = [{"path": str(path), "run": """echo '{"ready": true}'; head -n 2"""} for path in bots]
    if "starter" in keys:
        keys["staff"] = [entries[0] | {"path": str(keys.pop("starter"))}]
    config = league(*entries, game=str(game), rules={}, games_per_bot=1, **keys)
    arena.run(config | {"grading": {"base": 10, "similar": "off"}}, folder / "out")
    game.unlink()
    terms = league("in/*", **{key: value for key, value in keys.items() if key != "staff"})
    return lambda **grading: arena.grade(folder / "out", league=terms | {"grading": GRADING | grading})


@pytest.mark.parametrize(
    ("header", "row", "folder_name", "are_teams"),
    [
        ("id,name,team", "{number},{name},{team}", "{name}", True),
        ("Identifier,Full name,Group", "Participant {number},{name},{team}", "{name}", True),
        ("name,group", "{name},{team}", "{team}-{name}", True),
        ("name", "{name}", "Team {team}-{name}", True),
        ("name,group", "{name},{team}", "{name}", False),
    ],
)
def test_a_team_whose_members_each_have_its_bot_is_no_likeness(tmp_path, header, row, folder_name, are_teams):
    teams = {"Ann Lee": "Red", "Ben Roe": "Red", "Cy Poe": "Blue", "Dee Moe": "Blue"}
    members = [{"number": number, "name": name, "team": team} for number, (name, team) in enumerate(teams.items(), 1)]
    roster = write(tmp_path / "roster.csv", "\n".join([header, *(row.format(**member) for member in members)]))
    sources = {"Red": BOTS["ada"], "Blue": BOTS["ray"]}
    path = f"{folder_name}_{{number}}_assignsubmission_file/bot.py"
    write_zip(tmp_path / "all.zip", {path.format(**member): sources[member["team"]] for member in members})
    book = run_without_play(tmp_path, tmp_path / "all.zip", roster=str(roster))()
    assert set(held(book)) == (set() if are_teams else set(teams))
    assert ["identical" in (row["flags"] or "") for row in book.rows] == [not are_teams] * 4
    assert len(arena.similar(tmp_path / "out").flags) == (0 if are_teams else 2)


def test_the_teachers_starter_is_no_likeness_but_a_copy_of_a_trimmed_one_is(tmp_path):
    starter = "from arena.games.bouffon.bots import greedy\n" + BOTS["fay"] + BOTS["ada"]
    trimmed = starter.replace("    if play.size == len(view.hand):\n        score += 100\n", "")
    sources = {
        "idle": starter,
        "idle-too": starter,
        "trimmer": trimmed,
        "copier": f"# Mine.\n{trimmed}",
        "cutter": starter.partition("def best_swap")[0],
        "author": starter + BOTS["ray"],
        "importer": "from arena.games.bouffon.bots import greedy\n" + BOTS["cal"],
    }
    for name, source in sources.items():
        write(tmp_path / f"in/{name}/bot.py", source)
    write(tmp_path / "starter/bot.py", starter)
    grade = run_without_play(tmp_path, tmp_path / "in/*", starter=tmp_path / "starter")
    assert set(held(grade())) == {"trimmer", "copier"}


def test_a_group_that_is_too_large_for_a_ring_is_asked_about(tmp_path):
    names = {f"copy{number}" for number in range(8)}
    for name in names:
        write(tmp_path / f"in/{name}/bot.py", BOTS["ada"])
    write(tmp_path / "in/author/bot.py", BOTS["ray"])
    assert set(held(run_without_play(tmp_path, tmp_path / "in/*")())) == names


def test_another_years_bots_are_compared_with_this_years_and_not_with_each_other(tmp_path):
    years = {
        "2025": {"ann": BOTS["ada"], "ben": BOTS["cal"], "cy": renamed(BOTS["cal"])},
        "2026": {"ann": BOTS["ray"], "dee": renamed(BOTS["ada"])},
    }
    for year, sources in years.items():
        for name, source in sources.items():
            write(tmp_path / f"{year}/in/{name}/bot.py", source)
        grade = run_without_play(tmp_path / year, tmp_path / f"{year}/in/*")
    assert held(grade()) == {}
    book = grade(similar="classmates", earlier_results=[str(tmp_path / "2025/out")])
    assert [(name, text.partition(". ")[0]) for name, text in held(book).items()] == [
        ("dee", "It is like 2025/out:ann")
    ]
    printed = cli("similar", "2026/out", "--also", "2025/out", "2026/out", cwd=tmp_path).stdout
    assert re.search(r"dee +2025/out:ann", printed)
    assert "1 pair flagged among 2 bots" in printed

    book.save()
    shutil.rmtree(tmp_path / "2025")
    assert list(held(grade(earlier_results=[str(tmp_path / "2025/out")]))) == ["dee"]


def test_a_student_is_not_like_their_own_earlier_bot_but_a_namesake_or_a_classmate_is(tmp_path):
    milestones = {
        "first": {"101,Ann Lee": "ada", "102,Ben Roe": "cal", "103,Cy Poe": "ray"},
        "second": {"101,Ann Lee": "ada", "202,Ben Roe": "cal", "104,Dee Fox": "ray"},
    }
    for milestone, students in milestones.items():
        roster = write(tmp_path / milestone / "roster.csv", "id,name\n" + "\n".join(students))
        for student, bot in students.items():
            write(tmp_path / milestone / "in" / student.partition(",")[2] / "bot.py", BOTS[bot])
        grade = run_without_play(tmp_path / milestone, tmp_path / milestone / "in/*", roster=str(roster))
    assert set(held(grade(earlier_results=[str(tmp_path / "first/out")]))) == {"Ben Roe", "Dee Fox"}


def test_a_missing_earlier_folder_stops_the_run_before_any_game(tmp_path):
    grading = {"base": 1, "earlier_results": [str(tmp_path / "gone")]}
    with pytest.raises(arena.InputError, match=r"`earlier_results` cannot be read. There are no results in .*gone"):
        arena.run(league("builtin:random", "builtin:greedy", grading=grading), tmp_path / "out")
    assert not (tmp_path / "out").exists()
