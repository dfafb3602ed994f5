"""Test that a toolchain that fails on arena's own starter kit counts as the host's failure."""

import json
import os
import re
import shutil

import pytest

import arena
from tests.support import (
    HAS_SANDBOX,
    ROOT,
    cli,
    cli_process,
    env_with_startup_code,
    grades_of,
    needs,
    row_of,
    write,
    write_bot,
    write_league,
)

C_BOT = (ROOT / "bots/shedder.c").read_text()


def env_with_fake_tool(tmp_path, program, script):
    """Return an environment in which this script comes first on PATH, under the name of the program."""
    write(tmp_path / "toolchain/bin" / program, f"#!/bin/sh\n{script}\n").chmod(0o755)
    return {"PATH": f"{tmp_path / 'toolchain/bin'}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture
def broken_cc(tmp_path):
    return env_with_fake_tool(tmp_path, "cc", "echo 'stdio.h: Permission denied' >&2; exit 1")


@needs("c")
def test_a_broken_compiler_withholds_grades_until_an_update(tmp_path, broken_cc):
    write(tmp_path / "class/good.c", C_BOT)
    write(tmp_path / "class/bad.c", "oops")
    write(tmp_path / "class/made/bot.c", C_BOT)
    write(tmp_path / "class/made/bot.yaml", "build: cc -o bot bot.c\nrun: ./bot\n")
    write(tmp_path / "class/typo.py", "oops(")
    write_league(tmp_path / "league.yaml", "class/*", "builtin:random", "builtin:greedy", grading={"base": 8})
    cli_process("run", "league.yaml", "--out", "out", cwd=tmp_path, env=broken_cc)
    row = row_of(arena.load(tmp_path / "out"), "good")
    assert "cannot build" in row["excluded"]
    assert "C kit" in row["excluded"]
    assert "stdio.h: Permission denied" in row["excluded"]
    assert row["faults"] == 0
    ungraded = dict.fromkeys(["good", "bad", "made"], ("unclear", ""))
    assert grades_of(tmp_path / "out") == ungraded | {"typo": ("excluded", "0")}
    assert "this host may be the cause" in cli("grades", tmp_path / "out").stderr

    cli("run", "league.yaml", "--out", "out", "--update", cwd=tmp_path)
    graded = dict.fromkeys(["good", "made"], ("graded", "8"))
    assert grades_of(tmp_path / "out") == graded | dict.fromkeys(["bad", "typo"], ("excluded", "0"))


@pytest.mark.slow
def test_a_bot_that_was_named_stops_the_command_instead(tmp_path, broken_cc):
    write(tmp_path / "good.c", C_BOT)
    write_league(tmp_path / "league.yaml", "good.c", "builtin:random", "builtin:greedy")
    for command in (["run", "league.yaml"], ["check", "good.c"], ["match", "good.c", "builtin:random"]):
        assert "arena's own C kit" in cli_process(*command, cwd=tmp_path, env=broken_cc, status=1).stderr


@needs("javascript")
def test_a_runtime_that_breaks_later_forfeits_nothing(tmp_path):
    switch = tmp_path / "toolchain/lib/broken"
    switch.parent.mkdir(parents=True)
    script = f'[ "$1" = -p ] && echo {tmp_path}/toolchain && exit\n[ -e {switch} ] && exit 13\nexec {{}} "$@"'
    node = os.path.realpath(shutil.which("node"))
    env = env_with_fake_tool(tmp_path, "node", script.format(node))
    settings = {"allow_read": [os.path.dirname(os.path.dirname(node))] if not node.startswith("/usr/") else []}
    command = ["run", tmp_path / "league.yaml", "--out", tmp_path / "out"]
    write_league(tmp_path / "league.yaml", ROOT / "bots/lowest.js", "builtin:random", **settings)
    cli_process(*command, env=env)
    switch.touch()
    write_league(tmp_path / "league.yaml", ROOT / "bots/lowest.js", "builtin:random", games_per_bot=6, **settings)
    assert "cannot start arena's own JavaScript kit" in cli_process(*command, env=env, status=1).stderr
    assert [game["faults"] for game in arena.load(tmp_path / "out").games()] == [[], []]


def test_a_missing_toolchain_is_not_graded_even_behind_a_script(tmp_path):
    write(tmp_path / "class/plain.go", "package main\nfunc main() {}")
    write(tmp_path / "class/scripted/run.sh", "#!/bin/sh\nPATH=/nowhere\nrustc main.rs\n")
    write_league(tmp_path / "league.yaml", "class/*", "builtin:random", "builtin:greedy", grading={"base": 8})
    cli_process("run", "league.yaml", "--out", "out", cwd=tmp_path, env={"PATH": str(tmp_path / "nothing")})
    assert grades_of(tmp_path / "out") == dict.fromkeys(["plain", "scripted"], ("unclear", ""))


@needs("java")
def test_limits_that_the_kit_cannot_start_under_are_named(tmp_path):
    cli("new", tmp_path / "class/kit", "--lang", "java")
    write_bot(tmp_path / "class/other.py")
    write_league(tmp_path / "league.yaml", "class/*", "builtin:random", limits={"memory": "20MB"})
    cli("run", "league.yaml", "--out", "out", cwd=tmp_path)
    rows = json.loads(cli("standings", tmp_path / "out", "--format", "json").stdout)
    assert "10 s" in rows[-1]["excluded"]
    assert "20 MB" in rows[-1]["excluded"]


@pytest.mark.slow
def test_doctor_says_no_to_a_toolchain_that_is_there_but_fails(tmp_path, broken_cc):
    output = cli_process("doctor", env={"PATH": broken_cc["PATH"].split(os.pathsep)[0]}).stdout
    assert re.search(r"\nPython +yes", output)
    assert re.search(r"\nC +NO", output)
    assert re.search(r"\nbuild.sh +NO", output)
    assert bool(re.search(r"\nNode +NO +This host has no `npm`", output)) == HAS_SANDBOX
    assert "stdio.h: Permission denied" in output


def test_doctor_says_no_where_no_league_can_be_played(tmp_path):
    nothing_readable = env_with_startup_code(
        tmp_path, "from arena.submissions.building import runtime\nruntime.base_paths = tuple\n"
    )
    output = cli_process("doctor", env=nothing_readable, status=1).stdout
    assert "No league can be played on this host" in output
    assert "yes" not in output.split()


@pytest.mark.parametrize("recipe", ["run: no-such-program", "build: echo 'rustc: not found'; exit 1"])
def test_a_tool_that_only_a_submission_reports_missing_does_not_stop_the_league(tmp_path, recipe):
    write_bot(tmp_path / "odd/main.py")
    write(tmp_path / "odd/bot.yaml", json.dumps(dict([recipe.split(": ", 1)])))
    write_league(tmp_path / "league.yaml", "odd", "builtin:random", "builtin:greedy", grading={"base": 8})
    cli_process("run", "league.yaml", "--out", "out", cwd=tmp_path, env={"PATH": str(tmp_path / "nothing")})
    assert grades_of(tmp_path / "out") == {"odd": ("unclear", "")}


@pytest.mark.slow
def test_doctor_names_a_missing_toolchain(tmp_path):
    assert "apt install default-jdk-headless" in cli_process("doctor", env={"PATH": str(tmp_path)}).stdout
