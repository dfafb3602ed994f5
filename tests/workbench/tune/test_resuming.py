"""Test that a tuning continues after an interruption, with a larger budget, and from a damaged journal."""

import json
import os
import signal
from dataclasses import replace

import pytest

import arena
from tests.support import cli, start_cli, wait_until
from tests.workbench.tune.dial import write_bot

TWO_PARAMETERS = {"X": (1, 0, 10), "Y": (0.5, 0, 1)}


def interrupt_at(stage, games):
    def listener(progress):
        if progress.stage == stage and progress.done >= games:
            raise KeyboardInterrupt

    return listener


def test_interruptions_change_nothing(dial):
    uninterrupted = dial.tune(TWO_PARAMETERS, out=dial.folder / "whole")
    for stage, games in ("building", 0), ("tuning", 100), ("testing", 0):
        with pytest.raises(arena.TuningInterrupted) as interrupt:
            dial.tune(TWO_PARAMETERS, progress=interrupt_at(stage, games))
        assert interrupt.value.so_far.verdict == "undecided"
        assert interrupt.value.so_far.games >= games
    assert interrupt.value.so_far.best == uninterrupted.best
    resumed = dial.tune(dict(reversed(TWO_PARAMETERS.items())), seed=None)
    assert replace(resumed, folder=uninterrupted.folder, test_folder=uninterrupted.test_folder) == uninterrupted


@pytest.mark.slow
def test_it_continues_after_ctrl_c_and_after_a_kill(dial):
    command = dial.command("--out", dial.out, "--format", "json", param="X=1:0:10")
    journal, lines = dial.out / "tuning.journal", 0
    for signal_number, status in (signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL):
        process = start_cli(*command, "--for", "1h")
        wait_until(lambda before=lines: journal.exists() and journal.read_text().count("\n") > before + 5)
        os.killpg(process.pid, signal_number)
        output, _ = process.communicate()
        assert process.returncode == status
        assert not output or json.loads(output)["verdict"] == "undecided"
        lines = journal.read_text().count("\n")
    kept = journal.read_text().splitlines()[:lines]
    completed = cli(*command, "--max-games", 200 + 48 * lines)
    assert "Continuing from" in completed.stderr
    assert json.loads(completed.stdout)["verdict"] == "better"
    assert journal.read_text().splitlines()[:lines] == kept


def test_a_larger_budget_continues_the_search_and_tests_on_new_deals(dial):
    first = dial.tune(TWO_PARAMETERS, max_games=100)
    assert dial.tune(TWO_PARAMETERS, max_games=100) == first == dial.tune(TWO_PARAMETERS, max_games=50)
    second = dial.tune(TWO_PARAMETERS, max_games=250)
    assert second.search_games > first.search_games
    assert second.games == second.search_games + first.test.games + second.test.games <= 250
    assert second.test.seed not in (first.test.seed, first.seed)
    assert ["tested 2 sets of values" in caution for caution in second.cautions].count(True) == 1


def test_the_same_values_get_no_second_try(dial):
    write_bot(dial.bot, "pick=$((X * 10))")
    first, second = (dial.tune({"X": (0, 0, 1)}, max_games=games) for games in (100, 200))
    assert second.search_games > first.search_games
    assert (second.best, second.test) == (first.best, first.test)


def test_a_different_tuning_in_the_same_folder_is_refused_without_fresh(dial):
    first = dial.tune(max_games=100)
    for change, message in [
        ({"params": {"X": (1, 0, 9)}}, "parameter X .*1:0:10.* 1:0:9"),
        ({"params": {"X": (1.0, 0, 10)}}, "is now 1.0:0.0:10.0"),
        ({"params": {"Z": (1, 0, 10)}}, "X is gone\n  - the parameter Z is new"),
        ({"against": dial.bot}, "the opponents changed"),
        ({"seats": 3}, r"seats\D+\[2\]\D+\[3\]"),
        ({"move": "2s"}, r"limits.move_ms\D+1000\D+2000"),
        ({"game": None}, "game .*dial.* bouffon"),
        ({"seed": 2}, "the seed was 1"),
    ]:
        with pytest.raises(arena.InputError, match=message):
            dial.tune(**change)
    write_bot(dial.bot, "pick=$X")
    with pytest.raises(arena.InputError, match="the files of bot changed"):
        dial.tune()
    assert dial.tune(max_games=100, fresh=True).games <= 100
    assert {path.name for path in (dial.out / "previous-1").iterdir()} == {"tuning.journal", first.test_folder.name}


def test_a_tuning_folder_inside_the_bot_does_not_count_as_a_change(dial, monkeypatch):
    monkeypatch.chdir(dial.bot)
    assert dial.tune(max_games=40, out=None) == dial.tune(max_games=40, out=None)


def test_a_damaged_journal_is_truncated_and_gives_the_same_result(dial):
    uninterrupted, journal = dial.tune(TWO_PARAMETERS, max_games=100), dial.out / "tuning.journal"
    intact = journal.read_bytes()
    lines = intact.splitlines(keepends=True)
    altered = lines[6].replace(b'"score":', b'"score":1')
    for damaged in intact[:-3], b"".join([*lines[:6], altered, *lines[7:]]), b"".join(lines[:8] + lines[9:]):
        journal.write_bytes(damaged)
        updates = []
        assert dial.tune(TWO_PARAMETERS, max_games=100, progress=updates.append) == uninterrupted
        assert "damaged at line" in updates[0].message
        assert journal.read_bytes() == intact
    for damaged in b"", b"\0" + intact:
        journal.write_bytes(damaged)
        with pytest.raises(arena.InputError, match="damaged in its first line"):
            dial.tune(TWO_PARAMETERS)
