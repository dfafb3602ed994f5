"""Going on after an interruption, with a larger budget, and from a damaged journal."""

import json
import os
import signal
from dataclasses import replace

import pytest

import arena
from tests.support import cli, start_cli, wait_until
from tests.workbench.tune.dial import write_bot

TWO = {"X": (1, 0, 10), "Y": (0.5, 0, 1)}


def interrupting(stage, games):
    def listener(progress):
        if progress.stage == stage and progress.done >= games:
            raise KeyboardInterrupt

    return listener


def test_interruptions_change_nothing(dial):
    whole = dial.tune(TWO, out=dial.folder / "whole")
    for stage, games in ("building", 0), ("tuning", 100), ("testing", 0):
        with pytest.raises(arena.TuningInterrupted) as interrupt:
            dial.tune(TWO, progress=interrupting(stage, games))
        assert interrupt.value.so_far.verdict == "undecided"
        assert interrupt.value.so_far.games >= games
    assert interrupt.value.so_far.best == whole.best
    resumed = dial.tune(dict(reversed(TWO.items())), seed=None)
    assert replace(resumed, folder=whole.folder, test_folder=whole.test_folder) == whole


def test_it_goes_on_after_ctrl_c_and_a_kill(dial):
    command = dial.command("--out", dial.out, "--format", "json", param="X=1:0:10")
    journal, lines = dial.out / "tuning.journal", 0
    for number, status in (signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL):
        process = start_cli(*command, "--for", "1h")
        wait_until(lambda before=lines: journal.exists() and journal.read_text().count("\n") > before + 5)
        os.killpg(process.pid, number)
        output, _ = process.communicate()
        assert process.returncode == status
        assert not output or json.loads(output)["verdict"] == "undecided"
        lines = journal.read_text().count("\n")
    kept = journal.read_text().splitlines()[:lines]
    done = cli(*command, "--max-games", 200 + 48 * lines)
    assert "Going on from" in done.stderr
    assert json.loads(done.stdout)["verdict"] == "better"
    assert journal.read_text().splitlines()[:lines] == kept


def test_a_larger_budget_searches_on_and_tests_on_fresh_deals(dial):
    first = dial.tune(TWO, max_games=100)
    assert dial.tune(TWO, max_games=100) == first == dial.tune(TWO, max_games=50)
    second = dial.tune(TWO, max_games=250)
    assert second.search_games > first.search_games
    assert second.games == second.search_games + first.test.games + second.test.games <= 250
    assert second.test.seed not in (first.test.seed, first.seed)
    assert ["tested 2 sets of values" in caution for caution in second.cautions].count(True) == 1


def test_the_same_values_get_no_second_try(dial):
    write_bot(dial.bot, "pick=$((X * 10))")
    first, second = (dial.tune({"X": (0, 0, 1)}, max_games=games) for games in (100, 200))
    assert second.search_games > first.search_games
    assert (second.best, second.test) == (first.best, first.test)


def test_another_tuning_is_refused_until_it_is_fresh(dial):
    first = dial.tune(max_games=100)
    for change, message in [
        ({"params": {"X": (1, 0, 9)}}, "the parameter X was 1:0:10, and is now 1:0:9"),
        ({"params": {"X": (1.0, 0, 10)}}, "is now 1.0:0.0:10.0"),
        ({"params": {"Z": (1, 0, 10)}}, "X is gone\n  - the parameter Z is new"),
        ({"against": dial.bot}, "the opponents changed"),
        ({"seats": 3}, r"seats was \[2\], and is now \[3\]"),
        ({"move": "2s"}, "limits.move_ms was 1000, and is now 2000"),
        ({"game": None}, "the game was dial, and is now bouffon"),
        ({"seed": 2}, "the seed was 1"),
    ]:
        with pytest.raises(arena.InputError, match=message):
            dial.tune(**change)
    write_bot(dial.bot, "pick=$X")
    with pytest.raises(arena.InputError, match="the files of bot changed"):
        dial.tune()
    assert dial.tune(max_games=100, fresh=True).games <= 100
    assert {path.name for path in (dial.out / "previous-1").iterdir()} == {"tuning.journal", first.test_folder.name}


def test_its_own_folder_is_no_change_to_the_bot(dial, monkeypatch):
    monkeypatch.chdir(dial.bot)
    assert dial.tune(max_games=40, out=None) == dial.tune(max_games=40, out=None)


def test_a_damaged_journal_is_cut_back_to_the_same_answer(dial):
    whole, journal = dial.tune(TWO, max_games=100), dial.out / "tuning.journal"
    sound = journal.read_bytes()
    lines = sound.splitlines(keepends=True)
    altered = lines[6].replace(b'"score":', b'"score":1')
    for damaged in sound[:-3], b"".join([*lines[:6], altered, *lines[7:]]), b"".join(lines[:8] + lines[9:]):
        journal.write_bytes(damaged)
        heard = []
        assert dial.tune(TWO, max_games=100, progress=heard.append) == whole
        assert "is cut short or damaged at line" in heard[0].message
        assert journal.read_bytes() == sound
    for damaged in b"", b"\0" + sound:
        journal.write_bytes(damaged)
        with pytest.raises(arena.InputError, match="damaged in its first line"):
            dial.tune(TWO)
