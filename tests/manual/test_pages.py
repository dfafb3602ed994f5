"""The manual, run as it is printed."""

import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import arena
from tests.support import ROOT, bot_source, cli, needs, write, write_zip


def blocks(page, *languages):
    found = re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return [(language, code) for language, code in found if language in languages]


def shell(script, folder):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(["bash", "-ec", script], cwd=folder, env=env, capture_output=True, text=True, timeout=900)


def test_the_tutorial_goes_from_install_to_a_bot_that_beats_greedy(tmp_path):
    (tmp_path / "arena").symlink_to(ROOT)
    steps = [
        code if language == "sh" else f"cat > my_bot/strategy.py <<'END'\n{code}END\n"
        for language, code in blocks("docs/tutorial.md", "sh", "python")
    ]
    done = shell("".join(steps) + "command -v arena", tmp_path)
    assert done.returncode == 0, done.stderr
    assert re.findall(r"verdict +(\w+)", done.stdout) == ["better", "worse", "better", "better"]
    assert done.stdout.endswith("env/bin/arena\n")
    assert "improved had no faults" in done.stdout


def test_the_sample_bot_gives_the_printed_transcript(tmp_path):
    [(_, sample)] = blocks("docs/protocol.md", "python")
    write(tmp_path / "bot/bot.py", sample)
    write(tmp_path / "bot/bot.yaml", "run: tee /dev/stderr | python3 bot.py")
    rules = "{hand_size: 2, max_rounds: 1, board: {star: 3, squares: {2: swap}}}"
    write(tmp_path / "short.yaml", f"rules: {rules}\nbots: [bot]")
    match = ["match", "bot", "builtin:random", "builtin:random", "--seed", 1003, "--league", "short.yaml"]
    heard = re.findall(r"\| (.*)", cli(*match, cwd=tmp_path).stdout)
    transcript = "".join(code for _, code in blocks("docs/protocol.md", "text"))
    assert heard == re.findall(r"(?m)^> (.*)", transcript)
    said = subprocess.run([sys.executable, "-c", sample], input="\n".join(heard), capture_output=True, text=True)
    assert said.stdout.splitlines() == re.findall(r"(?m)^< (.*)", transcript)


def test_the_protocol_page_has_every_event_with_its_keys():
    page = (ROOT / "docs/protocol.md").read_text().partition("### Events")[2]
    for game in arena.play(["builtin:random"] * 4, games=20, seed=0, events=True):
        for kind, *keys in {(event["type"], *event) for event in game["events"]}:
            row = re.search(rf"\| `{kind}` \|.*", page)[0]
            assert all(f"`{key}`" in row for key in keys if key != "type")


def test_the_api_page_runs(tmp_path):
    script = write(tmp_path / "page.py", "\n".join(code for _, code in blocks("docs/api.md", "python")) + "print(wins)")
    done = shell(f"python {script}", tmp_path)
    assert done.returncode == 0, done.stderr
    assert "better" in done.stdout
    assert all(f"`{name}" in (ROOT / "docs/api.md").read_text() for name in arena.__all__)


@needs("c")
def test_the_teachers_guide_goes_from_download_to_grades(tmp_path):
    shutil.copy(ROOT / "configs/classroom.yaml", tmp_path)
    names = ["Student Zip", "Student Native", "Student Broken", "Student Late", "Student Absent"]
    write(
        tmp_path / "roster.csv",
        "ID number;Full name\r\n" + "".join(f"0090{n};{who}\r\n" for n, who in enumerate(names)),
    )

    def submission(number):
        return tmp_path / f"submissions/{names[number]}_7710{number}_assignsubmission_file_"

    write_zip(submission(0) / "bot.zip", {"bot/main.py": bot_source(), "__MACOSX/bot/._main.py": "\0"})
    write(submission(1) / "shedder.c", (ROOT / "bots/shedder.c").read_bytes())
    write(submission(2) / "main.c", "int main(void) { return 0 }")
    for _, step in blocks("docs/teachers.md", "sh"):
        if "--update" in step:
            write(submission(3) / "main.py", (ROOT / "bots/cautious/main.py").read_bytes())
        done = shell(step, tmp_path)
        assert done.returncode == (2 if "check" in step else 0), done.stderr
        assert ("256 games kept, 128 to play" in done.stderr) == ("--update" in step)
    with (tmp_path / "results/classroom/grades.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows] == [f"0090{number}" for number in range(5)]
    assert [row["status"] for row in rows] == ["graded", "graded", "excluded", "graded", "missing"]
    assert [float(row["grade"]) >= 8 for row in rows] == [True, True, False, True, False]
    site = "".join(path.read_text() for path in (tmp_path / "results/classroom/report").rglob("*.html"))
    assert "greedy" in site
    assert not any(name in site for name in names)


def test_sixty_bots_that_use_all_their_time_fit_an_hour_on_eight_cores(tmp_path):
    shutil.copy(ROOT / "configs/classroom.yaml", tmp_path)
    write(tmp_path / "roster.csv", "name\nStudent One")
    for number in range(60):
        write(tmp_path / f"submissions/{number}.py", bot_source())
    plan = cli("run", "classroom.yaml", "--dry-run", "--workers", 8, cwd=tmp_path).stdout
    assert int(re.search(r"about (\d+) min on 8 workers", plan)[1]) <= 60


def test_the_demo_league_puts_greedy_clearly_above_random(tmp_path):
    (tmp_path / "bots").symlink_to(ROOT / "bots")
    write(tmp_path / "configs/league.yaml", (ROOT / "configs/league.yaml").read_text() + "seed: 1\n")
    cli("run", "configs/league.yaml", cwd=tmp_path)
    results = arena.load(tmp_path / "results/league")
    rows = {row["bot"]: row for row in results.standings()}
    assert len(rows) >= 8
    assert not any(row["faults"] for row in rows.values())
    assert rows["greedy"]["rank"] < rows["random"]["rank_range"][0]
    assert {len(game["bots"]) for game in results.games()} >= {2, 8}


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
