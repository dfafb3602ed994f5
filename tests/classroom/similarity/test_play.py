"""Another game, other hosts and older stores."""

import json
import shutil

import pytest

import arena
from arena.classroom.similarity.play_likeness import Play
from arena.classroom.similarity.position_job import Answers
from arena.classroom.similarity.positions import make_script
from arena.classroom.similarity.sources import Sources
from arena.classroom.similarity.subjects import Subject
from arena.games.registry import find_game
from tests.support import HAS_SANDBOX, RELEASED, SIMULATED_HOSTS, cli, cli_process, league, write_bot

QUIRK = 'reply(sum(message["view"]["dice"]) * 3 % len(message["legal"]))'
THE_SAME_QUIRK = """
    total = 0
    for die in message["view"]["dice"]:
        total += die + die + die
    reply(divmod(total, len(message["legal"]))[1])
"""
WITHOUT_A_SANDBOX = {"PYTHONPATH": str(SIMULATED_HOSTS / "mac")}


def dice_league(folder, **keys):
    write_bot(folder / "in/ada.py", QUIRK)
    write_bot(folder / "in/ben.py", THE_SAME_QUIRK)
    return arena.run(league(folder / "in/*", game="liars_dice", rules={}, **keys), folder / "out").folder


def test_it_works_for_any_game_and_keeps_bots_in_the_sandbox_even_if_the_league_did_not(tmp_path):
    mark = tmp_path / "escaped"
    escape = f"import contextlib\nwith contextlib.suppress(OSError): open({str(mark)!r}, 'w')"
    write_bot(tmp_path / "in/dan.py", setup=escape)
    write_bot(tmp_path / "in/cy.py", 'reply(len(message["events"]) % len(message["legal"]) if game % 7 else 1 / 0)')
    write_bot(tmp_path / "in/slow.py", "time.sleep(0.25); reply(len(message['legal']) - 1)")
    folder = dice_league(tmp_path, sandbox="off", games_per_bot=1)
    mark.unlink()
    found = arena.similar(folder)
    assert [(flag.bots, flag.play) for flag in found.flags] == [(("ada", "ben"), 1)]
    assert any("too slow" in caution and caution.endswith(": slow.") for caution in found.cautions)
    assert mark.exists() != HAS_SANDBOX


@pytest.mark.other_host
@pytest.mark.parametrize(
    ("sandbox", "pairs", "caution"),
    [("on", [], "Play was not compared"), ("off", [["ada", "ben"]], "the league ran with it off")],
)
def test_with_no_sandbox_bots_run_only_if_the_league_ran_them_so(tmp_path, sandbox, pairs, caution):
    done = cli_process("similar", dice_league(tmp_path, sandbox=sandbox), "--format", "json", env=WITHOUT_A_SANDBOX)
    assert [row["bots"] for row in json.loads(done.stdout)] == pairs
    assert caution in done.stderr


def test_a_store_of_the_first_release_says_what_it_lacks(tmp_path):
    shutil.copy(RELEASED / "format-1.sqlite", tmp_path / "results.sqlite")
    done = cli("similar", tmp_path, "--format", "json")
    assert json.loads(done.stdout) == []
    assert "release 1.0 kept no source: " in done.stderr
    assert "Run the league again" in done.stderr


def test_play_differs_only_between_two_bots_that_answered_and_disagree():
    script = make_script(find_game("liars_dice").load(), [2], secret=1)
    positions = [position for game in script for position in game.positions]
    first, copy, last, silent = (Subject(name, "student", Sources()) for name in ("first", "copy", "last", "silent"))
    firsts, lasts = [0] * len(positions), [len(position.legal) - 1 for position in positions]
    answers = {first: Answers(firsts, firsts), copy: Answers(firsts, firsts), last: Answers(lasts, lasts)}
    play = Play(positions, answers)
    assert [play.differs(first, other) for other in (copy, last, silent)] == [False, True, False]
    assert not play.differs(silent, first)
