"""Hosts with no sandbox."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import cli, write_bot, write_league

HOSTS = Path(__file__).with_name("hosts")
NO_SANDBOX = {
    "an old kernel": {"prefix": [sys.executable, str(HOSTS / "without.py"), "landlock"]},
    "macOS": {"env": {"PYTHONPATH": str(HOSTS / "mac")}},
}


@pytest.fixture(params=NO_SANDBOX)
def there(request, tmp_path):
    write_bot(tmp_path / "mine.py")
    return lambda *arguments, **options: cli(*arguments, cwd=tmp_path, **NO_SANDBOX[request.param], **options)


def test_outside_bots_are_refused_until_the_sandbox_is_off(there, tmp_path):
    write_league(tmp_path / "league.yaml", "mine.py", "builtin:random")
    refusal = there("run", "league.yaml", status=1).stderr
    assert "`sandbox: off`" in refusal
    assert "docker run" in refusal
    assert not (tmp_path / "results").exists()
    write_league(tmp_path / "league.yaml", "mine.py", "builtin:random", sandbox="off")
    done = there("run", "league.yaml")
    assert "not isolated" in done.stderr
    assert "Sandbox: none" in done.stdout


def test_built_in_bots_and_an_authors_own_run_after_one_line(there, tmp_path):
    write_league(tmp_path / "league.yaml", "builtin:greedy", "builtin:random")
    assert "not isolated" in there("run", "league.yaml").stderr
    for command in (["match", "mine.py", "builtin:random"], ["check", "mine.py"]):
        [warning] = there(*command).stderr.splitlines()
        assert "not isolated" in warning


def test_a_sleeping_bot_still_times_out(there, tmp_path):
    write_bot(tmp_path / "sleeper.py", "time.sleep(30)")
    write_league(tmp_path / "league.yaml", "sleeper.py", "builtin:random", sandbox="off", limits={"move": "200ms"})
    assert "sleeper: 2 timeout" in there("run", "league.yaml").stdout


def test_doctor_says_what_is_missing_and_how_to_get_it(there):
    shown = there("doctor").stdout
    assert "There is no sandbox" in shown
    assert "docker run" in shown


def test_doctor_names_a_missing_toolchain(tmp_path):
    assert "apt install default-jdk-headless" in cli("doctor", env={"PATH": str(tmp_path)}).stdout


def test_native_windows_is_pointed_to_wsl():
    code = (
        "import sys, click; sys.platform = 'win32'; sys.argv[1:] = ['run', 'league.yaml']\n"
        "sys.modules.update(fcntl=None, resource=None, termios=None)\n"
        "from arena.cli import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 1
    assert "WSL2" in done.stderr
    assert "Traceback" not in done.stderr
