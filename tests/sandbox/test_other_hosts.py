"""Test arena on hosts that have no sandbox."""

import os
import shutil
import sys
import uuid

import pytest

import arena
from tests.support import (
    ROOT,
    SIMULATED_HOSTS,
    cli_process,
    needs_linux,
    processes_with,
    start_cli,
    wait_until,
    write_bot,
    write_league,
)

pytestmark = pytest.mark.other_host

MAC = {"env": {"PYTHONPATH": str(SIMULATED_HOSTS / "mac")} if sys.platform == "linux" else {}}
NO_SANDBOX = {
    "an old kernel": {"prefix": [sys.executable, str(SIMULATED_HOSTS / "without.py"), "landlock"]},
    "macOS": MAC,
}


@pytest.fixture(params=[pytest.param("an old kernel", marks=needs_linux), "macOS"])
def cli_without_sandbox(request, tmp_path):
    write_bot(tmp_path / "mine.py")
    host = NO_SANDBOX[request.param]

    def run_there(*arguments, env=None, **options):
        env = host.get("env", {}) | (env or {})
        return cli_process(*arguments, cwd=tmp_path, prefix=host.get("prefix", ()), env=env, **options)

    return run_there


def test_outside_bots_are_refused_until_the_sandbox_is_off(cli_without_sandbox, tmp_path):
    write_league(tmp_path / "league.yaml", "mine.py", "builtin:random", sandbox="auto")
    refusal = cli_without_sandbox("run", "league.yaml", status=1).stderr
    assert "`sandbox: off`" in refusal
    assert "docker run" in refusal
    assert not (tmp_path / "results").exists()
    write_league(tmp_path / "league.yaml", "mine.py", "builtin:random", sandbox="off")
    result = cli_without_sandbox("run", "league.yaml")
    assert "not isolated" in result.stderr
    assert "Sandbox: none" in result.stdout


def test_built_in_bots_and_an_authors_own_bot_run_after_a_one_line_warning(cli_without_sandbox, tmp_path):
    write_league(tmp_path / "league.yaml", "builtin:greedy", "builtin:random")
    assert "not isolated" in cli_without_sandbox("run", "league.yaml").stderr
    for command in (["match", "mine.py", "builtin:random"], ["check", "mine.py"]):
        [warning] = cli_without_sandbox(*command).stderr.splitlines()
        assert "not isolated" in warning


def test_a_sleeping_bot_still_times_out(cli_without_sandbox, tmp_path):
    write_bot(tmp_path / "sleeper.py", "time.sleep(30)")
    write_league(tmp_path / "league.yaml", "sleeper.py", "builtin:random", sandbox="off", limits={"move": "200ms"})
    assert "sleeper: 2 timeout" in cli_without_sandbox("run", "league.yaml").stdout


def test_doctor_says_what_is_missing_and_how_to_get_it(cli_without_sandbox, tmp_path):
    # With the toolchains on its PATH, it would spend a minute on building the samples.
    stdout = cli_without_sandbox("doctor", env={"PATH": str(tmp_path)}).stdout
    assert "no sandbox" in stdout
    assert "docker run" in stdout


def test_the_demo_runs_with_no_edit_until_one_of_its_bots_is_changed(cli_without_sandbox, tmp_path):
    for part in ("bots", "configs"):
        shutil.copytree(ROOT / part, tmp_path / part)
    assert "not isolated" in cli_without_sandbox("run", "configs/league.yaml", "--for", "1s").stderr
    with (tmp_path / "bots/watcher.py").open("a") as file:
        file.write("# changed\n")
    assert "`sandbox: off`" in cli_without_sandbox("run", "configs/league.yaml", "--out", "new", status=1).stderr


@pytest.mark.parametrize(
    ("on_turn", "kind"),
    [
        ("while time.process_time() < 30: pass", "timeout"),
        ("subprocess.run([sys.executable, '-c', 'for _ in range(10**9): pass'])", "timeout"),
        ("kept = b'x' * (200 << 20); time.sleep(0.1); reply()", "memory"),
        ("subprocess.run([sys.executable, '-c', 'import time; x = b\"x\" * (200 << 20); time.sleep(9)'])", "memory"),
    ],
)
def test_limits_hold_on_a_mac(tmp_path, on_turn, kind):
    write_bot(tmp_path / "bad.py", on_turn, "import subprocess")
    limits = {"move": "300ms" if kind == "timeout" else "9s", "memory": "100MB"}
    write_league(tmp_path / "league.yaml", "bad.py", "builtin:random", sandbox="off", limits=limits)
    assert f"bad: 2 {kind}" in cli_process("run", "league.yaml", cwd=tmp_path, **MAC).stdout


def test_a_busy_mac_causes_no_timeout(tmp_path):
    """Twelve tables share two cores or so, and each turn takes more than half of its limit."""
    think = "start = time.process_time()\nwhile time.process_time() - start < 0.06: pass\nreply()"
    bots = [write_bot(tmp_path / f"thinker{number}.py", think).name for number in range(6)]
    keys = {"rules": {"max_rounds": 1, "hand_size": 2}, "limits": {"move": "100ms"}, "games_per_bot": 10}
    write_league(tmp_path / "league.yaml", *bots, sandbox="off", **keys)
    cli_process("run", "league.yaml", "--out", "out", "--workers", 12, cwd=tmp_path, **MAC)
    assert [game["faults"] for game in arena.load(tmp_path / "out").games()] == [[]] * 30


def test_no_bot_outlives_a_killed_run_on_a_mac(tmp_path):
    marker = uuid.uuid4().hex
    write_bot(tmp_path / "slow.py", "time.sleep(200)")
    bots = [{"path": "slow.py", "name": name, "args": marker} for name in "ab"]
    write_league(tmp_path / "league.yaml", *bots, sandbox="off", limits={"move": "200s"})
    with start_cli("run", "league.yaml", "--workers", 1, cwd=tmp_path, env=os.environ | MAC["env"]) as process:
        try:
            wait_until(lambda: len(processes_with(marker)) == 2)
        finally:
            process.kill()
        wait_until(lambda: not processes_with(marker))
