"""Test that a failure of the host, the engine, the game or the user's input is blamed on its real cause."""

import re
import signal
import subprocess

import pytest

from arena.common.errors import HostError
from arena.referee.process_seat import ProcessSeat
from arena.sandbox import usage
from arena.sandbox.child_process import ChildProcess
from arena.sandbox.command import Allowance, Command
from tests.support import (
    ARENA,
    ROOT,
    cli,
    cli_process,
    env_with_startup_code,
    invoke,
    needs_linux,
    stored_games,
    wait_until,
    write,
    write_bot,
    write_league,
)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (OSError(5, "Input/output error"), "This host failed: [Errno 5]"),
        (MemoryError(), "This host ran out of memory"),
        (KeyError("oops"), "arena itself failed with KeyError: 'oops' (test_host_failures.py, line "),
    ],
)
@pytest.mark.parametrize("command", ["run league.yaml --out out", "play builtin:random"])
def test_a_failure_in_a_seat_blames_neither_the_game_nor_a_bot(tmp_path, monkeypatch, error, message, command):
    def turn(*_):
        raise error

    monkeypatch.setattr(ProcessSeat, "turn", turn)
    write_league(tmp_path / "league.yaml", "builtin:random", "builtin:greedy")
    result = invoke(*command.split(), cwd=tmp_path, input="1\n" * 100)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith(f"Error: {message}")
    assert "Traceback" not in result.stderr
    assert stored_games(tmp_path / "out") == 0


def test_the_prompt_asks_again_after_a_bad_byte():
    result = subprocess.run(
        ["env", "PYTHONIOENCODING=utf-8:strict", *ARENA, "play"], input=b"\xff\nq\n", capture_output=True
    )
    assert result.returncode == 0
    assert b"Traceback" not in result.stderr
    assert b"number from 1 to" in result.stdout


@pytest.mark.parametrize(
    ("method", "command"),
    [
        ("normalise", "match spelled.py builtin:random"),
        ("decision_kind", "check spelled.py"),
        ("show_view", "play"),
        ("narrate", "play"),
    ],
)
def test_a_games_code_is_blamed_wherever_a_seat_calls_it(tmp_path, method, command):
    dice = (ROOT / "arena/games/liars_dice.py").read_text()
    write(tmp_path / "dice.py", f"{dice}\nLiarsDice.{method} = lambda *_: open('/nowhere')\n")
    write_bot(tmp_path / "spelled.py", "reply(message['legal'][0])")
    failure = cli(*command.split(), "--game", "dice.py", cwd=tmp_path, status=1, input="1\n").stderr
    assert re.search(r"game 'liars_dice' failed.*FileNotFoundError", failure)


@needs_linux
def test_a_bot_that_the_kernel_killed_for_the_hosts_memory_did_not_crash(monkeypatch):
    child = ChildProcess(Command(("sleep", "30"), "/", {"PATH": "/bin:/usr/bin"}, Allowance(64), None))
    try:
        kills = usage.out_of_memory_kills()
        monkeypatch.setattr(usage, "out_of_memory_kills", lambda: kills + 1)
        child.signal(signal.SIGKILL)
        with pytest.raises(HostError, match="out of memory"):
            wait_until(child.returncode)
    finally:
        child.close()


@pytest.mark.slow
def test_a_worker_that_is_stopped_inside_a_finaliser_exits_silently(tmp_path):
    patch = """
import os, signal, time
from arena.tournament.workers.jobs import ProbeHost
class Stopping:
    def __del__(self):
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(5)
probe = ProbeHost.run
def run(job):
    if not os.path.exists("stopped"):
        open("stopped", "w").close()
        Stopping()
    return probe(job)
ProbeHost.run = run
"""
    assert cli_process("check", "builtin:random", cwd=tmp_path, env=env_with_startup_code(tmp_path, patch)).stderr == ""
    assert (tmp_path / "stopped").exists()
