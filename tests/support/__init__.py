"""Run commands, and write small bots and leagues, for all the tests."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent, indent

import psutil
import pytest
from click.testing import CliRunner

import arena
from arena.cli import cli as commands
from arena.common.system.locks import locking
from arena.sandbox.host import sandbox_support
from arena.submissions.languages.registry import LANGUAGES

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests/released"
SIMULATED_HOSTS = ROOT / "tests/other_hosts/simulated"
ARENA = [sys.executable, "-P", "-m", "arena"]
SEED = 2**100 + 7
SHORT_RULES = {"board": {"star": 4}}
"""Under these rules, a game takes two or three rounds."""
TINY_RULES = {"max_rounds": 1, "hand_size": 2}
"""Under these rules, a game takes only a few turns. They suit a test that needs many games."""

HAS_SANDBOX = sandbox_support().isolation is not None
NO_SANDBOX = f"this needs the sandbox: {sandbox_support().obstacle}"
SANDBOX_KEYS = {} if HAS_SANDBOX else {"sandbox": "off"}
"""A league needs these keys to play on this host: none if it has a sandbox."""
needs_sandbox = pytest.mark.skipif(not HAS_SANDBOX, reason=NO_SANDBOX)
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="this needs Linux")

# A traceback is arena's own unless it follows one of the headings under which a fault quotes the bot.
OWN_TRACEBACK = re.compile(r"(?<!The end of its stderr:\n)(?<!The build said:\n)Traceback \(most|Exception ignored")

BOT = """\
import json, os, sys, time
{setup}
def reply(action=0):
    print(json.dumps({{"id": message["id"], "action": action}}))
game = 0
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({{"ready": True}}))
    elif message["type"] == "game_start":
        game += 1
    elif message["type"] == "turn":
        turn = message["id"]
{on_turn}
"""


def bot_source(on_turn="reply()", setup=""):
    return BOT.format(setup=dedent(setup), on_turn=indent(dedent(on_turn), " " * 8))


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_bot(path, on_turn="reply()", setup=""):
    return write(path, bot_source(on_turn, setup))


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def write_zip(path, files):
    return write(path, zipped(files))


def league(*bots, **keys):
    """Return a league of a few short games, with no time spent on luck, as `arena.run` takes it.

    The tests' bots are often alike, so a grading compares none of them unless it says so.
    """
    if isinstance(keys.get("grading"), dict):
        keys["grading"] = {"similar": "off"} | keys["grading"]
    entries = [str(bot) if isinstance(bot, Path) else bot for bot in bots]
    small = {"seats": 2, "games_per_bot": 2, "seed": SEED, "rules": SHORT_RULES, "luck": "off"}
    return {"bots": entries, **small, **SANDBOX_KEYS, **keys}


def write_league(path, *bots, **keys):
    return write(path, json.dumps(league(*bots, **keys), indent=1))


def run(folder, *bots, **keys):
    return arena.run(league(*bots, **keys), folder / "out")


def faults_of(results, name):
    """Return one entry for each of the bot's games: its fault, or None."""
    return [
        next((fault for fault in game["faults"] if game["bots"][fault["player"]] == name), None)
        for game in results.games()
        if name in game["bots"]
    ]


def made_once(tmp_path_factory, name, make):
    """Return a folder that `make(folder)` fills once, for all the processes that run tests."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    folder, is_made = shared / name, shared / f"{name}.made"
    with locking(shared / f"{name}.lock"):
        if not is_made.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            is_made.touch()
    return folder


def stored_games(folder):
    with suppress(arena.InputError):
        return sum(1 for _ in arena.load(folder).games())
    return 0


def row_of(results, name):
    return next(row for row in results.standings() if row["bot"] == name)


def invoke(*arguments, cwd=".", env=None, input=None):
    """Run a command in this process."""
    assert not {"PATH", "PYTHONPATH"} & set(env or ()), "This process has read those already. Use cli_process."
    with chdir(cwd):
        result = CliRunner().invoke(commands, [*map(str, arguments)], input, env, False, prog_name="arena")
    return subprocess.CompletedProcess(arguments, result.exit_code, result.stdout, result.stderr)


def cli(*arguments, status=0, **options):
    """Run a command in this process, and check how it ended."""
    return check_outcome(invoke(*arguments, **options), status)


def cli_process(*arguments, status=0, prefix=(), env=None, **options):
    """Run a command in a new process, for a test that needs another host, another PATH or real streams."""
    command = [*prefix, *ARENA, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}), **options)
    return check_outcome(done, status)


def check_outcome(done, status):
    assert done.returncode == status, done.stdout + done.stderr
    assert "arena itself failed" not in done.stderr
    assert not OWN_TRACEBACK.search(done.stderr), done.stderr
    return done


def env_with_startup_code(folder, code):
    """Return the environment variables that make arena and its workers run this code when they start."""
    return {"PYTHONPATH": str(write(folder / "site/sitecustomize.py", code).parent)}


def transcript(folder, game, *options, status=0):
    """Run `arena replay --stdin`. Return what the bot was sent as `stdout`, and the command's notes as `stderr`."""
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "input")
        done = cli("replay", folder, game, "--stdin", file, *options, status=status)
        done.stdout = file.read_text() if status == 0 else ""
    return done


def grades_of(folder):
    """Return the status and the grade of each bot, by its name, once the zeros that are a bot's fault are accepted."""
    rows = csv.DictReader(cli("grades", folder, "--accept", "zero").stdout.splitlines())
    return {row["bot"]: (row["status"], row["grade"]) for row in rows}


def start_cli(*arguments, prefix=(), **options):
    """Start a command in a process group of its own, as a shell starts a job."""
    command = [*prefix, *ARENA, *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, process_group=0, **options
    )


def wait_until(condition, seconds=60, what="it", pause=0.02):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(pause)
    return value


def processes_with(marker):
    """Return the ids of the live processes whose command line contains a marker that the test invented."""
    return [
        process.pid for process in psutil.process_iter(["cmdline"]) if marker in " ".join(process.info["cmdline"] or ())
    ]


def think_for_long(marker):
    """Return a bot's code for a turn that goes on while `processes_with(marker)` finds its child."""
    return f"import subprocess; subprocess.run([sys.executable, '-Sc', 'import time; time.sleep(100)', '{marker}'])"


def is_stopped(pid):
    """Return whether a signal has stopped every thread of this process. It needs Linux."""
    return all("\nState:\tT" in status.read_text() for status in Path(f"/proc/{pid}/task").glob("*/status"))


def children_of(parent):
    return [process.pid for process in psutil.process_iter(["ppid"]) if process.info["ppid"] == parent]


def needs(language):
    """Mark a test that needs this language's toolchain."""
    return pytest.mark.needs_programs(*LANGUAGES[language].tool_names)
