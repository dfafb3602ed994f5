"""Test each starter kit as `arena new` writes it."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

import arena
from arena.games.bouffon.game import Bouffon
from arena.kits.bouffon.python.strategy import choose
from arena.submissions.languages import KIT_LANGUAGES
from arena.submissions.languages.registry import LANGUAGES
from arena.submissions.languages.toolchains import find_tool
from tests.support import HAS_SANDBOX, ROOT, cli, needs, write_league

PROBES = Path(__file__).with_name("probes")
SEED, TIMES = 2**31 - 1, {"time_ms": 750, "bank_ms": 420}
QUICK_SEED = 8
"""This seed gives a verdict early. Another test checks the strategy's strength, in-process."""
RULES = {
    "deck": {"values": 12, "copies": 4, "jokers": 7},
    "hand_size": 6,
    "joker_max": 9,
    "returned_cards": "bottom",
    "orphan_lead": "last_position",
    "board": {"star": 21, "squares": {**dict.fromkeys(range(1, 20, 2), "swap"), 4: {"green": 14}, 8: {"purple": 0}}},
    "max_tricks": 150,
    "max_rounds": 99,
}
UNKNOWN = {"later": [{"type": 'a "quoted" ]}, \\ é\n', "id": -1.5e-3, "hand": None}, [], {}, True, ""]}
STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Werror"
DOTNET = "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 '{tool}'"
# C# 12 is the language of .NET 8.
CSPROJ = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework><LangVersion>12</LangVersion>
<OutputType>Exe</OutputType><UseAppHost>false</UseAppHost><WarningLevel>9999</WarningLevel>
</PropertyGroup></Project>"""
# For each language, the first command builds with warnings as errors, and the second runs the bot.
BUILD_AND_RUN_COMMANDS = {
    "python": ("", f"'{sys.executable}' main.py"),
    "javascript": ("", "'{tool}' main.js"),
    "java": ("'{tool}' -Xlint:all -Werror *.java", "'{java}' Main"),
    "csharp": (
        f"echo '{CSPROJ}' >bot.csproj && {DOTNET} build -warnaserror --source . --disable-build-servers -o out",
        f"{DOTNET} out/bot.dll",
    ),
    "c": (f"'{{tool}}' -std=c11 {STRICT} -o bot *.c", "./bot"),
    "cpp": (f"'{{tool}}' -std=c++20 {STRICT} -o bot *.cpp", "./bot"),
    "rust": ("'{tool}' --edition=2021 -D warnings -o bot main.rs", "./bot"),
    "go": ("'{tool}' build -buildvcs=false -o bot .", "./bot"),
}


@pytest.fixture(params=[pytest.param(language, marks=needs(language)) for language in KIT_LANGUAGES])
def kit(request, tmp_path):
    cli("new", tmp_path / request.param, "--lang", request.param)
    return tmp_path / request.param


def test_a_kit_passes_its_check_in_the_sandbox(kit, tmp_path):
    league = write_league(tmp_path / "league.yaml", "builtin:random", seats=3, rules={"board": {"star": 8}})
    checked = cli("check", kit, "--league", league, "--workers", 1)
    assert "passed" in checked.stdout
    assert ("sandbox" not in checked.stderr) == HAS_SANDBOX  # It warns when it has to do without.


@pytest.mark.slow
def test_a_kit_beats_random_with_the_same_games_as_the_python_strategy(kit):
    done = cli("compare", kit, "builtin:random", "--seed", QUICK_SEED, "--workers", 1, "--format", "json")
    result, expected = json.loads(done.stdout), arena.compare(choose, "builtin:random", seed=QUICK_SEED)
    assert (result["verdict"], result["faults"]["new"]) == ("better", 0)
    assert (result["games"], result["score"]) == (expected.games, expected.score)


@pytest.mark.slow
@pytest.mark.parametrize("seats", [2, 4])
def test_the_strategy_beats_random_and_leaves_greedy_to_be_beaten(seats):
    assert arena.compare(choose, "builtin:random", seats=seats, seed=1).verdict == "better"
    assert arena.compare(choose, "builtin:greedy", seats=seats, seed=1).verdict == "worse"


def test_a_kit_builds_without_warnings_parses_every_field_and_ignores_the_unknown(kit):
    game = Bouffon(RULES)
    turns = list(turns_of_a_game(game))
    assert {game.decision_kind(turn["view"], turn["legal"]) for turn in turns} == set(game.decisions)
    messages = [
        {"type": "hello", "protocol": 1, "game": "bouffon", "rules": game.rules, "limits": {}, **UNKNOWN},
        {"type": "news", "view": "of another shape", "id": [], "seed": "none"},
        {"type": "game_start", "you": 1, "players": 4, "seed": SEED},
        *({**UNKNOWN, **turn, "view": UNKNOWN | turn["view"]} for turn in turns),
        {"type": "game_end", "places": [1, 2, 3, 4], "events": []},
    ]
    [strategy] = [path for path in kit.iterdir() if path.stem.lower() == "strategy"]
    shutil.copyfile(PROBES / strategy.name, strategy)

    done = build_and_run(kit, "".join(json.dumps(message) + "\n" for message in messages))

    replies = [json.loads(line) for line in done.stdout.splitlines() if line]
    ready = {"ready": True, "reusable": True}
    assert replies == [ready, *({"id": turn["id"], "action": len(turn["legal"]) - 1} for turn in turns)]
    seed = [] if kit.name == "python" else [SEED]  # The SDK hands over a seeded generator instead.
    expected = [words(str([*expected_words(turn, game.rules), *seed])[1:-1]) for turn in turns]
    assert [words(line) for line in done.stderr.splitlines()] == expected


def test_one_line_makes_a_kit_parallel_and_each_game_keeps_its_seed(kit):
    make_kit_parallel(kit)
    [strategy] = [path for path in kit.iterdir() if path.stem.lower() == "strategy"]
    shutil.copyfile(PROBES / strategy.name, strategy)

    done = build_and_run(kit, games_in_flight([1, 2, 1, 2, 3, 2, 3]))

    ready, *replies = [json.loads(line) for line in done.stdout.splitlines() if line]
    assert (ready, len(replies)) == ({"ready": True, "reusable": True, "parallel": 2}, 7)
    if kit.name != "python":  # The SDK's generators are tested with the SDK.
        assert [words(line)[-1] for line in done.stderr.splitlines()] == ["11", "22", "11", "22", "33", "22", "33"]


@needs("c")
def test_each_game_of_the_c_kit_has_its_own_rand(tmp_path):
    cli("new", kit := tmp_path / "c", "--lang", "c")
    make_kit_parallel(kit)
    choose = "int choose(const View *view, const Action *legal, int count) { (void)view, (void)legal, (void)count;"
    (kit / "strategy.c").write_text(f'#include <stdlib.h>\n#include "game.h"\n{choose} return rand(); }}\n')

    def draws(order, numbered=True):
        replies = build_and_run(kit, games_in_flight(order, numbered)).stdout.splitlines()[1:]
        return sorted(zip(order, (json.loads(reply)["action"] for reply in replies), strict=True))

    one_game_at_a_time = [1, 1, 2, 2, 2, 3, 3]
    assert draws([1, 2, 1, 2, 3, 2, 3]) == draws(one_game_at_a_time) == draws(one_game_at_a_time, numbered=False)


def make_kit_parallel(kit):
    [main] = [path for path in kit.iterdir() if path.stem.lower() in ("main", "program")]
    text, lines = re.subn(r"""(, ?\\?"?)reusable(\\?"?[:=] ?)[Tt]rue""", r"\g<0>\1parallel\g<2>2", main.read_text())
    assert lines == 1
    main.write_text(text)


def games_in_flight(order, numbered=True):
    """Return messages with one turn for each game number in `order`. A game's seed is 11 times its number."""
    game = Bouffon(RULES)
    messages = [{"type": "hello", "protocol": 1, "game": "bouffon", "rules": game.rules, "limits": {}}]
    for position, (number, turn) in enumerate(zip(order, turns_of_a_game(game), strict=False)):
        game_key = {"game": number} if numbered else {}
        if number not in order[:position]:
            messages.append({"type": "game_start", **game_key, "you": 0, "players": 4, "seed": 11 * number})
        messages.append(turn | game_key)
        if number not in order[position + 1 :]:
            messages.append({"type": "game_end", **game_key, "places": [1, 2, 3, 4], "events": []})
    return "".join(json.dumps(message) + "\n" for message in messages)


@needs("javascript")
@needs("c")
def test_the_league_of_three_languages_plays_without_a_fault(tmp_path):
    cli("run", ROOT / "configs/languages.yaml", "--out", tmp_path, "--workers", 1)
    rows = json.loads(cli("standings", tmp_path, "--format", "json").stdout)
    assert {"collector", "lowest", "shedder"} < {row["bot"] for row in rows}
    assert all(row["games"] and not row["faults"] for row in rows)


def build_and_run(kit, messages):
    names = LANGUAGES[kit.name].tool_names
    tool = find_tool(names[0]) if names else None
    build, run = (
        line.format(tool=tool.path, java=tool.sibling("java")) if tool else line
        for line in BUILD_AND_RUN_COMMANDS[kit.name]
    )
    quiet = os.environ | {"DOTNET_NOLOGO": "1", "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false"}  # On its first use.
    built = subprocess.run(build, shell=True, cwd=kit, env=quiet, capture_output=True, text=True)
    assert (built.returncode, built.stderr) == (0, "")
    done = subprocess.run(run, shell=True, cwd=kit, input=messages, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return done


def turns_of_a_game(game):
    state, rng, events_sent, number = game.start(4, b"kits"), Random(1), [0] * 4, 0
    while (player := state.player) is not None:
        legal = state.legal()
        if len(legal) > 1:
            number += 1
            view, events = state.view(player), game.events_for(state, player, events_sent[player])
            yield {"type": "turn", "id": number, "view": view, "events": events, "legal": legal, **TIMES}
            events_sent[player] = len(state.events)
        state.apply(rng.choice(legal))


def expected_words(turn, rules):
    """The view is walked, not listed, so that a field added to the game fails here until every kit has it."""
    for key, value in turn["view"].items():
        if isinstance(value, dict):
            yield from (key, *value.values())
        elif value is not None:
            yield value
    yield from rules["deck"].values()
    yield from (value for key, value in rules.items() if key not in ("deck", "board"))
    yield rules["board"]["star"]
    yield from (value for square in rules["board"]["squares"] for value in square.values())
    yield from (turn["time_ms"], turn["bank_ms"])
    yield from (event["type"] for event in turn["events"])
    for action in turn["legal"]:
        yield from action.values()
        if action["type"] == "play":
            yield action["cards"].count(0)


def words(line):
    """Split a line into words, leaving out the differences in how the languages print."""
    return re.findall(r"[\w-]+|[][]", line.lower())
