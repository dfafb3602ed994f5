"""Test the comparison of play with another game, on other hosts and with older stores."""

import json
import re
import shutil

import pytest

import arena
from arena.classroom.similarity.compared_bots import ComparedBot
from arena.classroom.similarity.play_likeness import PlayComparison
from arena.classroom.similarity.position_job import Answers
from arena.classroom.similarity.positions import make_script
from arena.classroom.similarity.sources import Sources
from arena.games.registry import find_game
from tests.support import HAS_SANDBOX, RELEASED, SIMULATED_HOSTS, cli, cli_process, league, write_bot

pytestmark = pytest.mark.compares_play

UNUSUAL_STRATEGY = 'reply(sum(message["view"]["dice"]) * 3 % len(message["legal"]))'
REWRITTEN_STRATEGY = """
    total = 0
    for die in message["view"]["dice"]:
        total += die + die + die
    reply(divmod(total, len(message["legal"]))[1])
"""
WITHOUT_A_SANDBOX = {"PYTHONPATH": str(SIMULATED_HOSTS / "mac")}


def run_dice_league(folder, **keys):
    write_bot(folder / "in/ada.py", UNUSUAL_STRATEGY)
    write_bot(folder / "in/ben.py", REWRITTEN_STRATEGY)
    return arena.run(league(folder / "in/*", game="liars_dice", rules={}, **keys), folder / "out").folder


@pytest.mark.slow
def test_it_works_for_any_game_and_keeps_bots_in_the_sandbox_even_if_the_league_did_not(tmp_path):
    escape_marker = tmp_path / "escaped"
    escape = f"import contextlib\nwith contextlib.suppress(OSError): open({str(escape_marker)!r}, 'w')"
    write_bot(tmp_path / "in/dan.py", setup=escape)
    write_bot(tmp_path / "in/cy.py", 'reply(len(message["events"]) % len(message["legal"]) if game % 7 else 1 / 0)')
    write_bot(tmp_path / "in/slow.py", "time.sleep(0.25); reply(len(message['legal']) - 1)")
    folder = run_dice_league(tmp_path, sandbox="off", games_per_bot=1)
    escape_marker.unlink()
    similarity = arena.similar(folder)
    assert [(flag.bots, flag.play) for flag in similarity.flags] == [(("ada", "ben"), 1)]
    assert any("too slow" in caution and caution.endswith(": slow.") for caution in similarity.cautions)
    assert escape_marker.exists() != HAS_SANDBOX


@pytest.mark.other_host
@pytest.mark.parametrize(
    ("sandbox", "pairs", "caution"),
    [("on", [], "Play was not compared"), ("off", [["ada", "ben"]], "as they did in the league")],
)
def test_on_a_host_without_a_sandbox_bots_run_only_if_the_league_had_it_off(tmp_path, sandbox, pairs, caution):
    completed = cli_process(
        "similar", run_dice_league(tmp_path, sandbox=sandbox), "--format", "json", env=WITHOUT_A_SANDBOX
    )
    assert [row["bots"] for row in json.loads(completed.stdout)] == pairs
    assert caution in completed.stderr


def test_a_store_of_the_first_release_says_what_it_lacks(tmp_path):
    shutil.copy(RELEASED / "format-1.sqlite", tmp_path / "results.sqlite")
    completed = cli("similar", tmp_path, "--format", "json")
    assert json.loads(completed.stdout) == []
    assert re.search(
        r"Release 1\.0.* no source of these bots, so they were checked only for identical files: \w", completed.stderr
    )
    assert "run the league again" in completed.stderr


def test_play_differs_only_between_two_bots_that_answered_and_disagree():
    script = make_script(find_game("liars_dice").load(), [2], secret=1)
    positions = [position for game in script for position in game.positions]
    first, copy, last, silent = (
        ComparedBot(name, "student", Sources()) for name in ("first", "copy", "last", "silent")
    )
    firsts, lasts = [0] * len(positions), [len(position.legal) - 1 for position in positions]
    answers = {first: Answers(firsts, firsts), copy: Answers(firsts, firsts), last: Answers(lasts, lasts)}
    play = PlayComparison(positions, answers)
    assert [play.differs(first, other) for other in (copy, last, silent)] == [False, True, False]
    assert not play.differs(silent, first)
