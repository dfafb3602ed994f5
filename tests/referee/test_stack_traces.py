"""Test that a crash is shown with the author's frames, and without those of the SDK or of the language's runtime."""

import re

import pytest

from arena.sandbox.traces import without_runtime_frames
from tests.support import cli, write

CRASHING_BOT = """
from arena.sdk import run

def highest(cards):
    return cards[17]

def choose(view, legal):
    return highest(view.hand)

run(choose)
"""


def test_a_crash_in_an_sdk_bot_shows_the_authors_frames(tmp_path):
    done = cli("check", write(tmp_path / "bot.py", CRASHING_BOT), status=2)
    frames = re.findall(r'File "(.*)", line \d+, in (\S+)', done.stdout + done.stderr)
    assert frames == [("bot.py", "<module>"), ("bot.py", "choose"), ("bot.py", "highest")]


@pytest.mark.parametrize(
    ("own_frame", "runtime_frame"),
    [
        ("    at choose (strategy.js:10:3)", "    at [_onLine] [as _onLine] (node:internal/readline/interface:419:12)"),
        ("    at main.js:30:20", "    at node:internal/main/run_main_module:28:49"),
        ("\tat Strategy.choose(Strategy.java:7)", "\tat java.base/java.util.ArrayList.get(ArrayList.java:427)"),
        ("   at Strategy.Choose(View view)", "   at System.Linq.Enumerable.First[TSource](IEnumerable`1 source)"),
    ],
)
def test_the_frames_of_other_runtimes_are_left_out_too(own_frame, runtime_frame):
    assert without_runtime_frames(f"Error\n{runtime_frame}\n{own_frame}\n{runtime_frame}\n") == f"Error\n{own_frame}\n"
