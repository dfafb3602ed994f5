"""Test the kits that play any game, and a game's own kits."""

import json
import re
import shutil

import pytest

import arena
from arena.games.registry import find_game
from arena.submissions.languages import KIT_LANGUAGES
from arena.submissions.languages.kits import Kits, is_strategy, is_unchanged_kit_file
from arena.submissions.languages.registry import language_of
from tests.kits.test_kits import PROBES, UNKNOWN, build_and_run
from tests.support import cli, league, needs, run, write
from tests.support.games import HIGH_CARD, RACE, write_game

TEXT = 'x.o\n"é\\\t€\x01/'
LANGUAGES = [pytest.param(language, marks=needs(language)) for language in KIT_LANGUAGES]


def strategy_of(kit):
    return next(path for path in kit.iterdir() if is_strategy(path.name, kit.name))


@pytest.fixture
def race(tmp_path):
    return write_game(tmp_path, RACE)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_kit_plays_its_game_at_random_and_refuses_another(tmp_path, race, language):
    cli("new", kit := tmp_path / language, "--lang", language, "--game", race["game"])
    result = arena.check_bot(kit, league=league("builtin:random", **race))
    assert (result.passed, result.warnings) == (True, []), result.detail
    results = run(tmp_path, kit, "builtin:random", **race, games_per_bot=8)
    seats = [(game["bots"].index(language), game["events"]) for game in results.games(events=True)]
    assert {event["add"] for seat, events in seats for event in events if event["player"] == seat} == {1, 2, 3}
    refused = arena.check_bot(kit, game="liars_dice")
    assert refused.fault == "startup"
    assert "a bot for race, but the game here is liars_dice" in refused.detail


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_kit_builds_without_warnings_and_reads_any_json(tmp_path, race, language):
    cli("new", kit := tmp_path / language, "--lang", language, "--game", race["game"])
    shutil.copyfile(PROBES / "any_game" / strategy_of(kit).name, strategy_of(kit))
    view = {**UNKNOWN, "text": TEXT, "share": 0.25, "debt": -7}
    turn = {
        "type": "turn",
        "view": view,
        "events": [],
        "legal": [{"n": n} for n in range(3)],
        "time_ms": 9,
        "bank_ms": 0,
    }
    lines = [
        json.dumps({"type": "hello", "protocol": 1, "game": "race", "rules": {"size": 5}, "limits": {}}),
        json.dumps({"type": "news", "view": "of another shape", "id": [], "game": {}}),
        json.dumps({"type": "game_start", "you": 1, "players": 2, "seed": 1}),
        json.dumps(turn | {"id": 1}),
        json.dumps(turn | {"id": 2}, ensure_ascii=False),
    ]

    done = build_and_run(kit, "\n".join(lines) + "\n")

    replies = [json.loads(line) for line in done.stdout.splitlines() if line][1:]
    assert replies == [{"id": 1, "action": 2}, {"id": 2, "action": 2}]
    assert done.stderr == f"{TEXT}|0.25|-7|5|9\n" * 2


@pytest.mark.parametrize("language", [pytest.param(key, marks=needs(key)) for key in ("python", "c", "java", "go")])
def test_a_strategy_that_is_sent_alone_gets_the_kit_of_the_leagues_game(tmp_path, race, language):
    cli("new", kit := tmp_path / language, "--lang", language, "--game", race["game"])
    alone = write(tmp_path / "sent" / strategy_of(kit).name, strategy_of(kit).read_bytes())
    result = arena.check_bot(alone, league=league("builtin:random", **race))
    assert result.passed, result.detail


@pytest.mark.parametrize("language", ["python", pytest.param("c", marks=needs("c"))])
def test_the_default_games_kit_refuses_another_game_too(tmp_path, language):
    cli("new", tmp_path / "bot", "--lang", language)
    printed = cli("check", tmp_path / "bot", "--game", "liars_dice", status=2).stdout
    assert "a bot for bouffon, but the game here is liars_dice" in printed


@pytest.mark.parametrize("language", KIT_LANGUAGES)
def test_a_kit_is_known_as_one_whatever_its_game_and_speaks_of_no_other(language):
    files = Kits("jeu d'été", None).tree(language)
    sources = {path: data for path, data in files.items() if language_of(path) or ".h" in path}
    assert [path for path, data in sources.items() if not is_unchanged_kit_file(path, data)] == []
    assert not re.search(rb"(?i)card|bouffon|greedy|\$game", b"".join(files.values()))


def test_the_readme_shows_a_real_turn_and_commands_that_work(tmp_path, race):
    cli("new", tmp_path / "bot", "--game", race["game"])
    readme = (tmp_path / "bot/README.md").read_text()
    turn = json.loads(re.search(r"```json\n(.*?)```", readme, re.DOTALL)[1])
    assert turn["legal"] == [{"add": 1}, {"add": 2}, {"add": 3}]
    assert turn["view"]["total"] >= sum(event["add"] for event in turn["events"]) > 0
    [check, match, _] = re.findall(r"(?m)^arena (.*)", readme)
    assert "passed" in cli(*check.split(), cwd=tmp_path / "bot").stdout
    assert "Result" in cli(*match.split(), cwd=tmp_path / "bot").stdout


def test_a_games_own_kit_is_written_handed_out_and_known_as_the_kit(tmp_path):
    own = '    name = "high_card"\n    kits = __file__.replace("game.py", "kits")\n'
    game = write_game(tmp_path / "mine", HIGH_CARD.replace('    name = "high_card"\n', own))["game"]
    with pytest.raises(arena.GameError, match="not a folder"):
        arena.check_game(game)
    strategy = "def choose(view, legal):\n    return int(view.card < 11)\n"
    write(tmp_path / "mine/kits/python/strategy.py", strategy)
    cli("init", tmp_path / "class", "--classroom", "--game", game)
    cli("new", "bot", "--league", "practice.yaml", cwd=tmp_path / "class/handout")
    assert (tmp_path / "class/handout/bot/strategy.py").read_text() == strategy
    kits = Kits.of(find_game(game).load())
    assert kits.holds_file("strategy.py", strategy.encode())
    assert not kits.holds_file("strategy.py", strategy.replace("11", "12").encode())
    assert kits.tree("c") == Kits("high_card", None).tree("c")
