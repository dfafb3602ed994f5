"""Test that a class, a first league and a ladder follow their game, by the commands that arena prints."""

import csv
import io
import re
import shutil
import zipfile

import pytest

import arena
from arena.league.loader import load_league
from tests.docs.test_pages import blocks, shell
from tests.server.servers import InProcessServer
from tests.server.support import grades_from
from tests.support import cli, needs, write, write_bot, zipped
from tests.support.games import HIGH_CARD, RACE, write_game

ROSTER = "id,name,Grade\n770001,Ann Lee,\n770002,Ben Roe,\n"
STRATEGIES = {
    "high_card": ("int(view.card <= 10)", 'json_int(turn->view, "card", 0) <= 9'),
    "connect_four": (
        "len(legal) // 2",
        "json_text(turn->view, \"observation\")[3] == '.' ? 1 % turn->legal->count : 0",
    ),
}


def init_class(folder, name):
    """Make a class as a teacher would, and then make its grading quick."""
    if name == "connect_four":
        pytest.importorskip("pyspiel")
    game = write_game(folder, HIGH_CARD)["game"] if name == "high_card" else f"openspiel:{name}"
    cli("init", "class", "--classroom", "--game", game, cwd=folder)
    file = folder / "class/league.yaml"
    quick = re.sub(r"(?m)^  within.*|^    mcts.*|, builtin:mcts", "", file.read_text()).replace(": 96", ": 24")
    write(file, quick + "serve: {games_per_bot: 8}\n")
    write(folder / "class/roster.csv", ROSTER)
    cli("init", "class", "--classroom", cwd=folder)
    return folder / "class"


def improve(kit, strategy):
    [file] = kit.glob("strategy.*")
    write(file, re.sub(r"return (view|rand)[^;\n]*", lambda _: f"return {strategy}", file.read_text()))


@needs("c")
@pytest.mark.parametrize("game", STRATEGIES)
def test_a_class_goes_from_its_handout_to_a_filled_gradebook(tmp_path, game):
    folder = init_class(tmp_path, game)
    (_, steps), (_, estimate) = blocks(folder / "handout/README.md", "sh")
    for student, language, strategy in zip(("Ann Lee", "Ben Roe"), ("python", "c"), STRATEGIES[game], strict=True):
        home = shutil.copytree(folder / "handout", tmp_path / student)
        script = steps.replace("python", language).replace("arena compare", "arena compare --max-games 8")
        done = shell(script + estimate, home)
        assert done.returncode == 0, done.stderr
        assert [word for word in ("passed", "Result", "verdict", "Grade:") if word not in done.stdout] == []
        improve(home / "my_bot", strategy)
        shutil.copytree(home / "my_bot", folder / "submissions" / student)
    cli("run", "league.yaml", cwd=folder)
    cli("grades", "results/league", "--gradebook", "roster.csv", "--out", "import.csv", cwd=folder)
    rows = csv.DictReader(io.StringIO((folder / "import.csv").read_text()))
    assert [float(row["Grade"]) >= 4 for row in rows] == [True, True]
    if game == "connect_four":
        pages = [*folder.glob("handout/*"), *folder.glob("results/league/student-feedback/*.html")]
        texts = [re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", "", page.read_text()) for page in pages]
        assert re.findall(r"(?i)\bcards\b|bouffon du|greedy|macaron", " ".join(texts)) == []


@needs("c")
@pytest.mark.parametrize("game", STRATEGIES)
def test_a_live_competition_hands_out_its_games_kits_and_grades_them(tmp_path, game):
    folder = init_class(tmp_path, game)
    with InProcessServer(folder / "league.yaml") as server:
        teacher = server.teacher()
        for student, language, strategy in zip(("Ann Lee", "Ben Roe"), ("python", "c"), STRATEGIES[game], strict=True):
            person = server.person(student)
            assert f"/kits/{language}.zip" in person.get("/me").text
            zipfile.ZipFile(io.BytesIO(person.get(f"/kits/{language}.zip").content)).extractall(tmp_path / student)
            kit = tmp_path / student / "my_bot"
            improve(kit, strategy)
            assert "passed" in cli("check", ".", "--league", "../practice.yaml", cwd=kit).stdout
            version = person.submit(zipped({file.name: file.read_bytes() for file in kit.iterdir()}), "bot.zip")
            assert server.wait_for_rank(version)["games"] > 0
        teacher.close()
        assert [float(row["grade"]) >= 4 for row in grades_from(teacher).values()] == [True, True]


@pytest.mark.slow
def test_a_game_for_four_gets_a_class_that_runs(tmp_path):
    game = write_game(tmp_path, RACE.replace('"race"\n', '"race"\n    min_players = 4\n'))["game"]
    cli("init", "class", "--classroom", "--game", game, cwd=tmp_path)
    file = tmp_path / "class/league.yaml"
    write(file, file.read_text().replace("2000", "8"))
    cli("init", "class", "--classroom", cwd=tmp_path)
    script = "".join(code for _, code in blocks(tmp_path / "class/handout/README.md", "sh"))
    done = shell(script.replace("arena compare", "arena compare --max-games 8"), tmp_path / "class/handout")
    assert (done.returncode, "Grade:" in done.stdout) == (0, True), done.stderr


def test_a_short_strategy_of_ones_own_is_not_called_the_kit(tmp_path):
    race = write_game(tmp_path, RACE)
    for name in ("kit", "own"):
        cli("new", tmp_path / "in" / name, "--game", race["game"])
    improve(tmp_path / "in/own", "legal[0]")
    config = {"bots": [str(tmp_path / "in/*")], "staff": ["builtin:random"], "games_per_bot": 4, "grading": {"base": 4}}
    rows = arena.grade(arena.run(config | race | {"seats": 2}, tmp_path / "out").folder).rows
    assert {row["bot"]: "unchanged kit" in (row["flags"] or "") for row in rows} == {"kit": True, "own": False}


def test_a_league_file_that_was_switched_to_another_game_gets_no_false_handout(tmp_path):
    cli("init", tmp_path, "--classroom")
    write(tmp_path / "race.py", RACE)
    file = write(tmp_path / "league.yaml", (tmp_path / "league.yaml").read_text() + "game: race.py\n")
    assert "no built-in bot 'greedy' for race" in cli("init", tmp_path, "--classroom", status=2).stderr
    write(file, "game: race.py\nbots: [builtin:random]\n")
    assert "`openings: 4`" in cli("init", tmp_path, "--classroom").stdout
    assert "plays race." in (tmp_path / "handout/README.md").read_text()
    assert "already plays" in cli("init", tmp_path, "--classroom", "--game", "liars_dice", status=2).stderr


@pytest.mark.parametrize(("source", "openings"), [(RACE, 4), (HIGH_CARD, 0)])
def test_a_first_league_has_openings_only_if_its_game_has_no_chance(tmp_path, source, openings):
    write(tmp_path / "my game.py", source)
    printed = cli("init", ".", "--game", "my game.py", cwd=tmp_path).stdout
    assert load_league(tmp_path / "league.yaml").setup.game.openings == openings
    for command in re.findall(r"  arena (.*)", printed):
        assert "my_bot" in cli(*command.split(), cwd=tmp_path).stdout


def test_a_new_ladder_takes_its_game_from_submit(tmp_path):
    game = write_game(tmp_path, RACE)["game"]
    cli("new", tmp_path / "bot", "--game", game)
    submit = ["submit", tmp_path / "bot", "--to", tmp_path / "ladder"]
    assert "This bot plays race, but the new ladder would play bouffon" in cli(*submit, status=2).stderr
    assert not (tmp_path / "ladder").exists()
    cli(*submit, "--game", game)
    cli(*submit, "--name", "again")
    assert "already plays" in cli(*submit, "--game", "liars_dice", status=2).stderr
    crashes = cli("submit", write_bot(tmp_path / "other.py", "1 / 0"), "--to", tmp_path / "ladder", status=2)
    assert "This ladder plays race" in crashes.stderr
    file = tmp_path / "ladder/league.yaml"
    write(file, file.read_text().replace("5000", "8"))
    assert {row["bot"] for row in arena.run(file, tmp_path / "ladder").standings()} == {"bot", "again", "random"}
