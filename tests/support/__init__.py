"""What many tests need: the command line as a real process, and small bots and leagues."""

import csv
import io
import json
import os
import re
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from textwrap import dedent, indent

import psutil
import pytest

import arena
from arena.languages.registry import LANGUAGES
from arena.languages.toolchains import find_tool
from arena.sandbox.host import support

ROOT = Path(__file__).parents[2]
ARENA = [sys.executable, "-P", "-m", "arena"]
SEED = 2**100 + 7
SHORT = {"board": {"star": 4}}
"""Rules under which a game takes two or three rounds."""

HAS_SANDBOX = support().isolation is not None
NO_SANDBOX = f"this needs the sandbox: {support().obstacle}"
TRUSTING = {} if HAS_SANDBOX else {"sandbox": "off"}
"""The keys with which a league plays on this host."""
needs_sandbox = pytest.mark.skipif(not HAS_SANDBOX, reason=NO_SANDBOX)
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="this needs Linux")

# Anywhere but in a fault's detail, which quotes the bot's stderr under that heading.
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
    """Short games between these bots, as `arena.run` takes them."""
    entries = [str(bot) if isinstance(bot, Path) else bot for bot in bots]
    return {"bots": entries, "seats": 2, "games_per_bot": 2, "seed": SEED, "rules": SHORT, **TRUSTING, **keys}


def write_league(path, *bots, **keys):
    return write(path, json.dumps(league(*bots, **keys), indent=1))


def run(folder, *bots, **keys):
    return arena.run(league(*bots, **keys), folder / "out")


def faults_of(results, name):
    """One entry for each of the bot's games: its fault, or None."""
    return [
        next((fault for fault in game["faults"] if game["bots"][fault["player"]] == name), None)
        for game in results.games()
        if name in game["bots"]
    ]


def stored_games(folder):
    with suppress(arena.InputError):
        return sum(1 for _ in arena.load(folder).games())
    return 0


def row_of(results, name):
    return next(row for row in results.standings() if row["bot"] == name)


def cli(*arguments, status=0, prefix=(), env=None, **options):
    command = [*prefix, *ARENA, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, env=os.environ | (env or {}), **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "arena itself failed" not in done.stderr
    assert not OWN_TRACEBACK.search(done.stderr), done.stderr
    return done


def patched(folder, code):
    """The variables under which arena and its workers run this code as they start."""
    return {"PYTHONPATH": str(write(folder / "site/sitecustomize.py", code).parent)}


def grades_of(folder):
    """By bot: its status and its grade."""
    return {
        row["bot"]: (row["status"], row["grade"]) for row in csv.DictReader(cli("grades", folder).stdout.splitlines())
    }


def start_cli(*arguments, prefix=(), **options):
    """In a process group of its own, as a shell starts a job."""
    command = [*prefix, *ARENA, *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, process_group=0, **options
    )


def wait_until(condition, seconds=60, what="it"):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.02)
    return value


def processes_with(marker):
    """The live processes whose command line holds a marker that the test made up."""
    return [each.pid for each in psutil.process_iter(["cmdline"]) if marker in " ".join(each.info["cmdline"] or ())]


def children_of(parent):
    return [each.pid for each in psutil.process_iter(["ppid"]) if each.info["ppid"] == parent]


def needs(language):
    missing = [tool for tool in LANGUAGES[language].tool_names if not find_tool(tool)]
    return pytest.mark.skipif(bool(missing), reason=f"{language} needs {', '.join(missing)}, which is not installed")
