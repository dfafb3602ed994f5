"""Test the output of run, standings and export, for scripts and for people."""

import csv
import io
import json
import os
import pty
import re
import select
import subprocess
from collections import Counter

import pytest

import arena
from arena.cli import cli as group
from tests.support import ARENA, cli, cli_process, needs, write, write_bot, write_league

NAMES = ["=1+1", "[bold]x[/]", "Zoë :smile:"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    write_bot(folder / "crash.py", "raise ValueError('\\x1b[2Jgone')")
    write(folder / "broken.py", "print('\\x1b[31m'); 1 / 0")
    bots = [{"name": name, "path": "builtin:greedy"} for name in NAMES]
    write_league(folder / "spring.yaml", *bots, "crash.py", "broken.py", seats=[2, 3], games_per_bot=6, seed=42)
    return folder, cli_process("run", "spring.yaml", cwd=folder)


@pytest.mark.slow
def test_results_go_to_stdout_and_progress_to_stderr(finished):
    _, result = finished
    assert result.stdout.endswith("The results are in results/spring\n")
    assert "games/s" in result.stderr
    assert "small seed" in result.stderr
    assert re.search(r"crash: \d+ crash", result.stdout)
    assert all(name in result.stdout for name in NAMES)
    assert "\x1b" not in result.stdout + result.stderr


def test_standings_agree_with_the_export(finished):
    out = finished[0] / "results/spring"
    games = [json.loads(line) for line in cli("export", out).stdout.splitlines()]
    assert [game["id"] for game in games] == list(range(1, len(games) + 1))
    assert all(list(game) == ["id", "bots", "places", "faults"] for game in games)
    for seats in (None, 2, 3):
        seats_option = ["--seats", seats] if seats else []
        *rows, broken = json.loads(cli("standings", out, "--format", "json", *seats_option).stdout)
        placings = []
        for game in games:
            if seats in (None, len(game["bots"])):
                placings += zip(game["bots"], game["places"], strict=True)
        assert {row["bot"]: row["games"] for row in rows} == Counter(bot for bot, _ in placings)
        assert {row["bot"]: row["wins"] for row in rows if row["wins"]} == Counter(
            bot for bot, place in placings if place == 1
        )
        ratings = [row["mu"] - 3 * row["sigma"] for row in rows]
        assert ratings == sorted(ratings, reverse=True)
        assert (rows[-1]["bot"], rows[-1]["faults_by_kind"]) == ("crash", {"crash": rows[-1]["games"]})
        assert (broken["bot"], broken["mu"], broken["sigma"]) == ("broken", None, None)
        assert "ZeroDivisionError" in broken["excluded"]


def test_csv_keeps_a_formula_as_text(finished):
    rows = list(csv.DictReader(io.StringIO(cli("standings", finished[0] / "results/spring", "--format", "csv").stdout)))
    assert {row["bot"] for row in rows} == {"'=1+1", *NAMES[1:], "crash", "broken"}


def test_times_and_head_to_head(finished):
    out = finished[0] / "results/spring"
    best = json.loads(cli("standings", out, "--times", "--format", "json").stdout)[0]
    assert 0 < best["mean_move_ms"] <= best["slowest_move_ms"]
    assert best["peak_memory_mb"] > 1
    pairs = json.loads(cli("standings", out, "--head-to-head", "--format", "json").stdout)
    assert {pair["score"] for pair in pairs if pair["opponent"] == "crash"} == {1.0}
    assert "100" in cli("standings", out, "--head-to-head").stdout
    assert "peak memory" in cli("standings", out, "--times").stdout


def test_wrong_arguments_get_the_fix(finished):
    folder, _ = finished
    assert "results/spring" in cli("standings", "spring.yaml", status=2, cwd=folder).stderr
    assert "2, 3" in cli("standings", "results/spring", "--seats", 4, status=2, cwd=folder).stderr
    assert "from 1 to" in cli("run", "spring.yaml", "--workers", 0, status=2, cwd=folder).stderr
    assert "Cannot write" in cli("run", "spring.yaml", "--out", "crash.py/x", status=2, cwd=folder).stderr
    assert "arena init" in cli("run", "autumn.yaml", status=2, cwd=folder).stderr


def test_a_closed_pipe_ends_the_export_quietly(finished):
    read_end, write_end = os.pipe()
    os.close(read_end)
    result = subprocess.run(
        [*ARENA, "export", finished[0] / "results/spring", "--events"], stdout=write_end, stderr=subprocess.PIPE
    )
    os.close(write_end)
    assert result.stderr == b""


def test_a_terminal_gets_a_bar(tmp_path):
    write_league(tmp_path / "league.yaml", "builtin:random", "builtin:greedy")
    terminal, child_terminal = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    subprocess.run(
        [*ARENA, "run", "league.yaml"],
        cwd=tmp_path,
        stderr=child_terminal,
        stdout=subprocess.DEVNULL,
        env=env,
        check=True,
    )
    output = ""
    while select.select([terminal], [], [], 0.5)[0]:
        output += os.read(terminal, 1 << 16).decode(errors="replace")
    os.close(terminal)
    os.close(child_terminal)
    assert "━" in output
    assert "games/s" in output


def test_a_dry_run_shows_the_plan_and_writes_nothing(tmp_path):
    write_league(tmp_path / "league.yaml", *["builtin:random"] * 5, seats=4, games_per_bot=7)
    output = cli("run", "league.yaml", "--dry-run", "--workers", 8, cwd=tmp_path).stdout
    assert re.search(r"\b20 games.*\b5 tables", output)
    assert "8 workers" in output
    assert not (tmp_path / "results").exists()


def test_fewer_bots_than_seats_is_refused_with_its_line(tmp_path):
    write(tmp_path / "league.yaml", "bots: [builtin:random, builtin:greedy]\nseats: 4\n")
    stderr = cli("run", "league.yaml", cwd=tmp_path, status=2).stderr
    assert "league.yaml, line 2:" in stderr
    assert "4 bots" in stderr


def test_a_league_goes_on_at_a_smaller_table_when_a_bot_is_left_out(tmp_path):
    write(tmp_path / "broken.py", "oops(")
    write_league(tmp_path / "league.yaml", "broken.py", "builtin:random", "builtin:greedy", seats=3)
    assert "2 seats" in cli("run", "league.yaml", cwd=tmp_path).stderr
    write_league(tmp_path / "pair.yaml", "broken.py", "builtin:random")
    assert "SyntaxError" in cli("run", "pair.yaml", cwd=tmp_path, status=2).stderr
    write_bot(tmp_path / "broken.py")
    assert "Left out" not in cli("run", "pair.yaml", cwd=tmp_path).stdout


@needs("c")
def test_a_compilers_message_reaches_the_author(tmp_path):
    write(tmp_path / "typo.c", "int main(void) { return 0 }\n")
    write_league(tmp_path / "league.yaml", "typo.c", "builtin:random", "builtin:greedy")
    cli("run", "league.yaml", cwd=tmp_path)
    reason = arena.load(tmp_path / "results/league").standings()[-1]["excluded"]
    assert reason.startswith("build:")
    assert "not compile" in reason
    assert reason.splitlines()[1].startswith("typo.c")


@pytest.mark.slow
def test_a_missing_toolchain_stops_a_named_bot_and_excludes_a_globbed_one(tmp_path):
    write(tmp_path / "bots/native.c", "int main(void) {}\n")
    without_compiler = {"cwd": tmp_path, "env": {"PATH": str(tmp_path / "nothing")}}
    write_league(tmp_path / "named.yaml", "bots/native.c", "builtin:random", "builtin:greedy")
    assert "apt install gcc" in cli_process("run", "named.yaml", status=1, **without_compiler).stderr
    write_league(tmp_path / "globbed.yaml", "bots/*", "builtin:random", "builtin:greedy")
    assert "apt install gcc" in cli_process("run", "globbed.yaml", **without_compiler).stdout


def test_every_command_has_help_without_loading_the_engine():
    assert cli_process("--version").stdout == f"arena {arena.__version__}\n"
    listing = cli_process("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert all(name in listing.stdout for name in group.commands)
    assert not any(module in listing.stderr for module in ("numpy", "rich", "sqlite3", "yaml"))
    assert all("Example" in command.help for name, command in group.commands.items() if name != "doctor")
