"""Test that `arena replay --stdin` writes exactly what a stored player's process was sent."""

import hashlib
import json
import re
import shutil
import subprocess
import sys

import pytest

import arena
from arena.sandbox.support import SandboxSupport
from arena.tournament import stored_versions
from tests.support import (
    ARENA,
    RELEASED,
    cli,
    cli_process,
    faults_of,
    needs_linux,
    needs_sandbox,
    row_of,
    run,
    transcript,
    write,
    write_bot,
)

# This bot logs the hash of all its input so far. Its second turn uses the time bank, and it crashes in its third game.
INPUT_HASHING_BOT = """\
import hashlib, json, sys, time
heard, games = hashlib.sha256(), 0
for line in sys.stdin.buffer:
    heard.update(line)
    message = json.loads(line)
    games += message["type"] == "game_start"
    if message["type"] == "hello":
        print('{"ready": true}', flush=True)
    elif message["type"] == "game_end":
        print("heard", heard.hexdigest(), file=sys.stderr, flush=True)
    elif message["type"] == "turn":
        if games == 3:
            sys.exit(f"heard {heard.hexdigest()} and crashed")
        if message["id"] == 2:
            time.sleep(0.4)
        print(json.dumps({"id": message["id"], "action": len(message["legal"]) - 1}), flush=True)
"""


@pytest.fixture(scope="module")
def stored_table(tmp_path_factory):
    """Play one table of four games and delete the bot's file. Return the results folder and the games' ids."""
    folder = tmp_path_factory.mktemp("witnessed")
    rules = {"board": {"star": 6, "squares": {5: "swap", 2: {"green": 4}}}}
    bot = write(folder / "witness.py", INPUT_HASHING_BOT)
    results = run(folder, bot, "builtin:random", games_per_bot=4, rules=rules, limits={"move": "200ms", "bank": "60s"})
    assert [bool(fault) for fault in faults_of(results, "witness")] == [False, False, True, False]
    bot.unlink()
    return folder / "out", [game["id"] for game in results.games()]


def stdin_of(folder, game, *options):
    return transcript(folder, game, *options).stdout.encode()


def message_types(stdin):
    return [json.loads(line)["type"] for line in stdin.splitlines()]


def test_the_transcript_is_the_bots_input_byte_for_byte(stored_table):
    folder, games = stored_table
    logged_hashes = set(re.findall(r"heard (\w{64})", cli("logs", folder, "witness").stdout))
    inputs = [stdin_of(folder, game, "--as", "witness") for game in games]
    assert {hashlib.sha256(stdin).hexdigest() for stdin in inputs} == logged_hashes
    assert [message_types(stdin).count("game_start") for stdin in inputs] == [1, 2, 3, 1]
    assert [message_types(stdin)[-1] for stdin in inputs] == ["game_end", "game_end", "turn", "game_end"]
    assert len(set(re.findall(rb'"bank_ms":(\d+)', inputs[0]))) > 1


def test_the_file_reproduces_a_crash_that_needs_the_earlier_games(stored_table, tmp_path):
    folder, games = stored_table
    output = cli("replay", folder, games[2], "--stdin", "my game", cwd=tmp_path, env={"ARENA_CACHE": "cache"}).stdout
    assert re.search(rf"witness\b.* games {games[0]} to {games[2]}\b", output)
    assert "run < 'my game'" in output
    assert not (tmp_path / "cache").exists()
    with (tmp_path / "my game").open() as stdin:
        completed = subprocess.run(
            [sys.executable, "-c", INPUT_HASHING_BOT], stdin=stdin, capture_output=True, text=True
        )
    assert (completed.returncode, completed.stderr.split()[-1]) == (1, "crashed")


@pytest.mark.parametrize("setup", ["sys.exit(1)", "print('x' * 2_000_000)"])
def test_a_bot_that_failed_to_start_was_sent_only_hello_and_then_nothing(tmp_path, setup):
    # The bot starts normally for its admission, and fails at every later start.
    marker = str(tmp_path / "admitted")
    bot = write_bot(tmp_path / "late.py", setup=f"if os.path.exists({marker!r}): {setup}\nopen({marker!r}, 'w')")
    games = [game["id"] for game in run(tmp_path, bot, "builtin:random", games_per_bot=4, sandbox="off").games()]
    assert message_types(stdin_of(tmp_path / "out", games[1])) == ["hello"]
    assert "was sent nothing" in transcript(tmp_path / "out", games[3], status=2).stderr


@pytest.mark.slow
def test_the_first_releases_games_have_no_bank(tmp_path):
    shutil.copy(RELEASED / "format-1.sqlite", tmp_path / "results.sqlite")
    game = next(game["id"] for game in arena.load(tmp_path).games() if game["faults"])
    before_update = transcript(tmp_path, game)
    assert message_types(before_update.stdout)[-1] == "turn"
    assert "bank_ms" not in before_update.stdout + before_update.stderr
    arena.run(RELEASED / "league.yaml", tmp_path)
    after_update = transcript(tmp_path, game)
    assert after_update.stdout.replace(',"bank_ms":0', "") == before_update.stdout != after_update.stdout
    assert "release 1.0" in after_update.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--stdin file", "Add --as with one of: 0 "),
        ("--stdin file --as nobody", "is not in game"),
        ("--stdin file --into witness", "only with --as"),
        ("--stdin file --html", "only with --as"),
        ("--stdin file other", "only with --as"),
        ("--stdin file --no-sandbox", "only with --as"),
        ("--stdin file --no-time-limit", "only with --as"),
        ("--stdin missing/file --as 0", "Cannot write missing/file"),
        ("--stdin . --as 0", "Is a directory"),
        ("--stdin results.sqlite --as 0", "holds the results themselves"),
    ],
)
def test_a_wrong_option_is_reported_and_nothing_is_written(stored_table, options, message):
    folder, games = stored_table
    assert message in cli("replay", ".", games[0], *options.split(), cwd=folder, status=2).stderr
    assert not (folder / "file").exists()


def test_a_dash_sends_it_to_stdout(stored_table):
    folder, games = stored_table
    assert cli_process("replay", folder, games[2], "--stdin", "-").stdout == transcript(folder, games[2]).stdout


@needs_linux
def test_a_full_stdout_is_reported(stored_table):
    folder, games = stored_table
    with open("/dev/full", "w") as full:
        command = [*ARENA, "replay", folder, str(games[2]), "--stdin", "-"]
        completed = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (completed.returncode, completed.stderr.count("\n")) == (1, 1)
    assert "Cannot write stdout: No space left" in completed.stderr


def test_a_rerun_shows_what_the_bot_prints_beside_each_move(tmp_path):
    bot = write_bot(tmp_path / "talker.py", "print('turn', turn, file=sys.stderr); reply()")
    results = run(tmp_path, bot, "builtin:random")
    lines = cli("replay", results.folder, 1, "--into", "talker").stdout.splitlines()
    first, second = (lines.index(f"  | talker printed: turn {turn}") for turn in (1, 2))
    assert "talker" in lines[first + 1]
    assert second > first + 1


def test_a_rerun_says_when_a_folder_has_the_name_of_the_stored_bot(tmp_path):
    write_bot(tmp_path / "mine/main.py")
    results = run(tmp_path, tmp_path / "mine", "builtin:random")
    write_bot(tmp_path / "mine/main.py", "reply(1)")
    printed = cli("replay", results.folder, 1, "--into", "mine", cwd=tmp_path).stdout
    assert f"give --into {row_of(results, 'mine')['version']}" in printed


@needs_sandbox
@pytest.mark.parametrize("command", [("replay", 1, "--into"), ("explain", "random", "--versus")])
def test_a_version_that_played_in_the_sandbox_does_not_run_without_one_unless_asked(tmp_path, monkeypatch, command):
    results = run(tmp_path, write_bot(tmp_path / "student.py"), "builtin:random")
    monkeypatch.setattr(stored_versions, "sandbox_support", lambda: SandboxSupport(None, "this is a laptop"))
    name, *arguments = command
    assert "add --no-sandbox" in cli(name, results.folder, *arguments, "student", status=1).stderr
    cli(name, results.folder, *arguments, "student", "--no-sandbox")
