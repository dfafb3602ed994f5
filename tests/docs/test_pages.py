"""Run the manual's commands and code exactly as they are printed."""

import csv
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import arena
from arena.classroom.questions import KINDS
from arena.league.loader import load_league
from arena.league.model import RosterRules
from tests.support import ROOT, SHORT_RULES, bot_source, cli, needs, write, write_zip, zipped


def blocks(page, *languages):
    found = re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return [(language, code) for language, code in found if language in languages]


def shell(script, folder):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(["bash", "-ec", script], cwd=folder, env=env, capture_output=True, text=True)


@pytest.mark.timeout(900)
@pytest.mark.other_host  # It installs arena from the package index.
def test_the_tutorial_goes_from_install_to_three_rated_versions_and_a_tuned_one(tmp_path):
    (tmp_path / "arena").symlink_to(ROOT)
    writes = iter([">", ">>"])
    steps = [
        code if language == "sh" else f"cat {next(writes)} my_bot/strategy.py <<'END'\n{code}END\n"
        for language, code in blocks("docs/tutorials/tutorial.md", "sh", "python")
    ]
    done = shell("".join(steps) + "command -v arena", tmp_path)
    assert done.returncode == 0, done.stderr
    assert re.findall(r"verdict +(\w+)", done.stdout) == ["better", "worse", "better", "better", "better", "better"]
    [(_, printed)] = [block for block in blocks("docs/tutorials/tutorial.md", "text") if "Elo" in block[1]]
    assert all(line in done.stdout for line in printed.splitlines())
    scores = {row["bot"]: row["score"] for row in arena.load(tmp_path / "ladder").standings()}
    assert scores.keys() == {"v1", "v2", "v3", "tuned", "greedy", "heuristic"}
    assert all(0 < score < 1 for score in scores.values())
    assert "Its choices in" in done.stdout
    assert "From version to version" in (tmp_path / "ladder/report/index.html").read_text()
    assert done.stdout.endswith("env/bin/arena\n")
    assert "improved had no faults" in done.stdout


def test_the_sample_bot_gives_the_printed_transcript(tmp_path):
    [(_, sample)] = blocks("docs/reference/protocol.md", "python")
    write(tmp_path / "bot/bot.py", sample)
    write(tmp_path / "bot/bot.yaml", "run: tee /dev/stderr | python3 bot.py")
    rules = "{hand_size: 2, max_rounds: 1, board: {star: 3, squares: {2: swap}}}"
    write(tmp_path / "short.yaml", f"rules: {rules}\nbots: [bot]")
    match = ["match", "bot", "builtin:random", "builtin:random", "--seed", 1003, "--league", "short.yaml"]
    bot_input = re.findall(r"\| bot printed: (.*)", cli(*match, cwd=tmp_path).stdout)
    transcript = "".join(code for _, code in blocks("docs/reference/protocol.md", "text"))
    assert bot_input == re.findall(r"(?m)^> (.*)", transcript)
    bot_run = subprocess.run([sys.executable, "-c", sample], input="\n".join(bot_input), capture_output=True, text=True)
    assert bot_run.stdout.splitlines() == re.findall(r"(?m)^< (.*)", transcript)


def test_the_protocol_page_has_every_event_with_its_keys():
    page = (ROOT / "docs/reference/protocol.md").read_text().partition("### Events")[2]
    for game in arena.play(["builtin:random"] * 4, games=20, seed=0, events=True):
        for kind, *keys in {(event["type"], *event) for event in game["events"]}:
            row = re.search(rf"\| `{kind}` \|.*", page)[0]
            assert all(f"`{key}`" in row for key in keys if key != "type")


@pytest.mark.slow
def test_the_readmes_path_for_authors_runs(tmp_path):
    _, _, (_, author), _, _ = blocks("README.md", "sh")
    done = shell(author, tmp_path)
    assert done.returncode == 0, done.stderr
    assert re.findall(r"verdict +(\w+)", done.stdout) == ["better"]


def test_the_readmes_paths_for_teachers_are_steps_of_their_tutorials():
    *_, (_, grading), (_, competition) = blocks("README.md", "sh")
    for code, page in ((grading, "docs/tutorials/teachers.md"), (competition, "docs/tutorials/competition.md")):
        steps = "".join(step for _, step in blocks(page, "sh")).splitlines()
        commands = [line.partition("#")[0].strip() for line in code.splitlines()]
        assert [command for command in commands if command and command not in steps] == []


@pytest.mark.slow
def test_the_api_page_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(code for _, code in blocks("docs/reference/api.md", "python")), names := {})
    printed = capsys.readouterr().out
    assert [text for text in ("better", "playing [", "It chose differently from") if text not in printed] == []
    assert names["wins"] == 19
    assert all(name in (ROOT / "docs/reference/api.md").read_text() for name in arena.__all__)


def test_the_api_page_has_the_signature_of_every_function():
    [(_, printed)] = blocks("docs/reference/api.md", "text")
    exec("".join(f"def {line}: pass\n" for line in printed.replace("\n ", "").splitlines()), documented := {})

    def parameters(function):
        return [(name, each.kind, each.default) for name, each in inspect.signature(function).parameters.items()]

    for name in arena.__all__:
        if inspect.isfunction(function := getattr(arena, name)):
            assert parameters(documented[name]) == parameters(function), name


@pytest.mark.timeout(900)
@needs("c")
def test_the_teachers_guide_goes_from_download_to_gradebook(tmp_path):
    names = ["Student Zip", "Student Native", "Student Broken", "Student Late", "Student Absent"]
    export = "Identifier,Full name,Grade,Maximum grade\r\n"
    export += "".join(f"Participant 7710{number},{name},,20.00\r\n" for number, name in enumerate(names))
    sent = [
        ("bot.zip", zipped({"bot/main.py": bot_source(), "__MACOSX/bot/._main.py": "\0"})),
        ("shedder.c", (ROOT / "bots/shedder.c").read_bytes()),
        ("main.c", "int main(void) { return 0 }"),
        ("main.py", (ROOT / "bots/cautious/main.py").read_bytes()),
    ]
    files = [
        (f"{names[index]}_7710{index}_assignsubmission_file/{name}", data) for index, (name, data) in enumerate(sent)
    ]
    (_, init), *steps = blocks("docs/tutorials/teachers.md", "sh")
    assert shell(init, tmp_path).returncode == 0
    folder = tmp_path / "class"
    assert (folder / "league.yaml").read_text() == (ROOT / "configs/classroom.yaml").read_text()
    quick = (folder / "league.yaml").read_text().replace("within: 0.5", "within: 2") + f"rules: {SHORT_RULES}\n"
    write(folder / "league.yaml", quick.replace("# similar:", "similar:"))  # Two bots are examples.
    write(folder / "roster.csv", export)
    for _, step in steps:
        write_zip(folder / "submissions/all.zip", dict(files if "--update" in step else files[:3]))
        done = shell(step, tmp_path if step.startswith("cd") else folder)
        assert done.returncode == (2 if "check" in step else 0), done.stderr
        assert ("Student Late (Participant 77103): from 0 to" in done.stderr) == ("--update" in step)
        if "--gradebook" in step:
            assert done.stderr.endswith("1 waits for an answer.\n") == step.startswith("cd")
    with (folder / "results/league/grades.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["status"] for row in rows] == ["graded", "graded", "excluded", "graded", "missing"]
    assert [float(row["grade"]) >= 4 for row in rows] == [True, True, False, True, False]
    assert all(abs(float(row[end]) - float(row["grade"])) < 2.01 for row in rows for end in ("grade_low", "grade_high"))
    filled = export.replace(",,", ",{},").format(*(row["grade"] for row in rows))
    assert (folder / "import.csv").read_bytes() == filled.encode()
    site = "".join(path.read_text() for path in (folder / "results/league/report").rglob("*.html"))
    assert "greedy" in site
    assert not any(name in site for name in names)


@pytest.mark.slow
def test_the_handout_runs_as_printed_and_holds_nothing_secret(tmp_path):
    cli("init", tmp_path, "--classroom")
    league = re.sub(r"(?m)^  # ", "  ", (tmp_path / "league.yaml").read_text())
    write(tmp_path / "league.yaml", league.replace("expert]", "expert, hidden.py]") + "seed: 987654321\n")
    cli("init", tmp_path, "--classroom")
    handout = "".join(path.read_text() for path in (tmp_path / "handout").iterdir())
    assert "due on 2026-11-03 23:59 (Europe/Paris)" in handout
    assert "no points for 38% of your games, and all the points for 55%" in handout
    assert [
        secret for secret in ("987654321", "Ann Lee", "Ben Roe", "hidden", "roster", "last-year") if secret in handout
    ] == []
    (_, steps), (_, estimate) = blocks(tmp_path / "handout/README.md", "sh")
    done = shell(steps, tmp_path / "handout")
    assert (done.returncode, "verdict" in done.stdout) == (0, True), done.stderr
    # The kit's grade is about 5. Knowing it to within 2 points is enough, and takes seconds even on a slow machine.
    practice = tmp_path / "handout/practice.yaml"
    write(practice, practice.read_text().replace("within: 0.5", "within: 2"))
    done = shell(f"{estimate.strip()} --for 5m", tmp_path / "handout")
    assert 4 <= float(re.search(r"Grade: (\S+) out of 20", done.stdout)[1]) < 10, done.stderr


def test_the_grading_and_roster_pages_show_keys_that_load(tmp_path):
    for name in ("class.xlsx", "roster.csv"):
        write(tmp_path / name, "")
    pages = ("reference/grading.md", "reference/rosters.md", "guides/similar.md", "tutorials/teachers.md")
    for _, keys in (block for page in pages for block in blocks(f"docs/{page}", "yaml")):
        league = load_league(write(tmp_path / "league.yaml", f"bots: [builtin:greedy]\n{keys}"))
        assert league.grading or league.roster_rules != RosterRules()


def test_every_kind_of_question_is_documented():
    page = (ROOT / "docs/reference/questions.md").read_text()
    assert sorted(re.findall(r"(?m)^\| `(\w+)` \|", page)) == sorted(KINDS)


@pytest.mark.slow
def test_the_demo_league_plays_at_every_size_without_a_fault(tmp_path):
    """This plays fewer games than the demo does. The tests under conda's Python play the whole demo."""
    (tmp_path / "bots").symlink_to(ROOT / "bots")
    demo = (ROOT / "configs/league.yaml").read_text().replace("games_per_bot: 72", "games_per_bot: 1")
    cli("run", write(tmp_path / "configs/league.yaml", demo + "rules: {max_rounds: 2}\nluck: off\n"), cwd=tmp_path)
    results = arena.load(tmp_path / "results/league")
    assert [(row["excluded"], row["faults"]) for row in results.standings()] == [(None, 0)] * 10
    assert {len(game["bots"]) for game in results.games()} == {2, 3, 4, 6, 8}
