"""Reuse and games in flight where no rank counts."""

import hashlib
import re

import pytest

import arena
from arena.results.store.reader import StoreReader
from tests.support import SHORT, cli, transcript, write
from tests.support.probe_bot import REUSABLE, logs_of, write_probe

BY_SEED = 'reply(seed % len(message["legal"]))'
COUNTS = f"""
    most_games, most_turns = max(most_games, len(seeds)), max(most_turns, 1 + unread.count(b'"turn"'))
    {BY_SEED}
"""
SDK_BOT = """\
import random, sys
from arena.sdk import Bot, run

class Remembers(Bot):
    def game_start(self, you, players):
        self.turns, self.whim = 0, random.random()

    def choose(self, view, legal):
        self.turns += 1
        return legal[int(self.turns * self.whim + 9 * random.random() + 9 * view.rng.random()) % len(legal)]

def forgets(view, legal):
    return random.choice(legal) if view.rng.random() < 0.5 else legal[0]

run({"class": Remembers, "instance": Remembers(), "function": forgets}[sys.argv[1]], parallel=int(sys.argv[2]))
"""


def compare(out, new, old="builtin:random", games=40, limits=None, **options):
    """It plays all its games, unless one side is far ahead. Returns them, and its notes."""
    notes = []
    setup = {"bots": ["builtin:random"], "rules": SHORT, "limits": limits or {"move": "5s"}}
    settings = {"seed": 3, "workers": 1, "margin": 0.001, "raw": True, **options}
    arena.compare(new, old, max_games=games, league=setup, out=out, progress=notes.append, **settings)
    return list(arena.load(out).games(events=True)), "\n".join(note.message for note in notes if note.stage == "note")


def probe(folder, parallel, *code, **parts):
    return write_probe(folder / str(parallel) / "probe.py", {"parallel": parallel}, *code, **parts)


def most_in_flight(out):
    figures = re.findall(r"most (\d+) (\d+)", "\n".join(logs_of(out, "probe").values()))
    return tuple(max(map(int, column)) for column in zip(*figures, strict=True))


@pytest.mark.parametrize("seats", [2, [3, 4]])
def test_the_games_are_the_same_as_one_at_a_time_and_as_many_as_it_said(tmp_path, seats):
    parts = {"on_end": 'log("most", most_games, most_turns)', "setup": "most_games = most_turns = 0"}
    games = {
        parallel: compare(tmp_path / f"out{parallel}", probe(tmp_path, parallel, COUNTS, **parts), seats=seats)[0]
        for parallel in (0, 1, 3)
    }
    assert games[0] == games[1] == games[3]
    assert not any(game["faults"] for game in games[3])
    assert most_in_flight(tmp_path / "out0") == most_in_flight(tmp_path / "out1") == (1, 1)
    most_games, most_turns = most_in_flight(tmp_path / "out3")
    assert most_games == 3
    assert 1 < most_turns <= 3


def test_one_bot_that_does_not_say_parallel_keeps_the_table_to_one_game(tmp_path):
    new = probe(tmp_path, 8, COUNTS, 'log("most", most_games, most_turns)', setup="most_games = most_turns = 0")
    compare(tmp_path / "out", new, write_probe(tmp_path / "plain.py", {}, 'assert "game" not in message; reply()'), 8)
    assert most_in_flight(tmp_path / "out") == (1, 1)
    assert logs_of(tmp_path / "out", "plain") == {}


@pytest.mark.parametrize("form", ["class", "instance", "function"])
def test_the_sdk_keeps_each_games_memory_and_random_numbers_apart(tmp_path, form):
    path = str(write(tmp_path / "bot.py", SDK_BOT))
    singly, in_flight = (
        compare(tmp_path / f"out{parallel}", {"path": path, "name": "bot", "args": [form, parallel]})
        for parallel in (0, 32)
    )
    assert singly == in_flight
    assert not any(game["faults"] for game in singly[0])
    assert "several games under way" in transcript(tmp_path / "out32", 1, "--as", "bot").stderr


FAULTS = {"crash": "sys.exit(3)", "illegal_action": "reply(99)", "timeout": "time.sleep(2)", "bad_reply": "reply('x')"}


@pytest.mark.parametrize("kind", FAULTS)
def test_a_fault_in_flight_lands_on_its_own_game(tmp_path, kind):
    on_turn = f"if seed % 5 == 0 and message['view']['round'] == 2: {FAULTS[kind]}\n{BY_SEED}"
    singly, in_flight = (
        compare(tmp_path / f"out{parallel}", probe(tmp_path, parallel, on_turn), games=14, limits={"move": "250ms"})[0]
        for parallel in (0, 8)
    )
    for game in singly + in_flight:
        game["faults"] = [(fault["player"], fault["kind"]) for fault in game["faults"]]
    assert singly == in_flight
    assert {found for game in in_flight for _, found in game["faults"]} == {kind}


def test_a_bot_that_fails_only_in_flight_is_told_so_and_then_plays_singly(tmp_path):
    games, notes = compare(tmp_path / "out", probe(tmp_path, 8, f"assert len(seeds) == 1; {BY_SEED}"))
    assert games == compare(tmp_path / "singly", probe(tmp_path, 0, BY_SEED))[0]
    assert notes.count("probe faulted (crash) with several games under way, but not one game at a time") == 1


def test_a_bot_that_cannot_start_again_forfeits_as_it_would_singly(tmp_path):
    once = f"flag = {str(tmp_path / 'flag')!r}\nif os.path.exists(flag): sys.exit(1)\nopen(flag, 'w')"
    games, _ = compare(tmp_path / "out", probe(tmp_path, 8, setup=once), seats=4, games=4, sandbox=False)
    assert [[fault["kind"] for fault in game["faults"]] for game in games] == [["startup"]] * 3 + [["abandoned"]]


def test_what_it_prints_in_flight_goes_to_its_own_games_log_or_says_that_it_may_not(tmp_path):
    games, _ = compare(tmp_path / "out", probe(tmp_path, 8, f'log("seed", seed); {BY_SEED}'))
    logs = logs_of(tmp_path / "out", "probe")
    mixed = {game: log for game, log in logs.items() if len(set(re.findall(r"seed \d+", log))) > 1}
    assert len(logs) == len(games)
    assert len(mixed) == 1
    assert re.match(r"\[printed while it answered games \d+, \d+ at once\]", *mixed.values())


def test_turns_that_overfill_the_pipe_are_all_answered(tmp_path):
    rules = {"deck": {"values": 60, "copies": 4, "jokers": 20}, "hand_size": 60, "joker_max": 60, "max_rounds": 1}
    setup = {"bots": ["builtin:random"], "rules": rules | {"max_tricks": 3}}
    on_turn = f"most = max(most, len(line)); {BY_SEED}"
    new, notes = probe(tmp_path, 32, on_turn, "assert most > 16_000", setup="most = 0"), []
    options = {"margin": 0.001, "seed": 1, "raw": True, "workers": 1, "max_games": 120}
    result = arena.compare(new, new, league=setup, progress=notes.append, **options)
    assert (result.games, result.faults) == (120, {"new": 0, "old": 0})
    assert [note.message for note in notes if note.stage == "note" and "isolated" not in note.message] == []


@pytest.fixture(scope="module")
def worn_out(tmp_path_factory):
    """It crashes in its process's 15th game, at the fourth table, and says what it has heard."""
    folder = tmp_path_factory.mktemp("worn")
    on_turn = f"if games == 15: sys.exit('heard ' + heard.hexdigest())\n{BY_SEED}"
    games, notes = compare(folder / "out", write_probe(folder / "probe.py", REUSABLE, on_turn), games=20)
    [crash] = [game for game in games if game["faults"]]
    assert crash["id"] == 15 > next(game.table for game in StoreReader(folder / "out").games() if game.id == 15) - 1 > 8
    return folder, crash["faults"][0]["detail"], notes


def test_a_crash_that_earlier_tables_led_to_stands_and_its_command_reproduces_it(worn_out):
    folder, detail, notes = worn_out
    [command] = re.findall(r"To reproduce it: arena (.*)", notes)
    for arguments in (command.split(), ["replay", folder / "out", 15, "--into", folder / "probe.py"]):
        done = cli(*arguments)
        assert f"It faults (crash). {detail}" in done.stdout
        assert "Its process had played 14 games at earlier tables" in done.stderr


def test_stdin_holds_the_earlier_tables_byte_for_byte(worn_out):
    folder, detail, _ = worn_out
    cli("replay", folder / "out", 15, "--stdin", folder / "input")
    assert f"heard {hashlib.sha256((folder / 'input').read_bytes()).hexdigest()}" in detail


def test_earlier_tables_are_not_fed_to_a_bot_that_plays_the_same_without_them(worn_out):
    done = cli("replay", worn_out[0] / "out", 14, "--into", "probe")
    assert "chose otherwise on 0" in done.stdout
    assert "earlier tables" not in done.stderr


def test_the_games_of_a_process_that_began_after_a_fault_start_there(worn_out):
    done = transcript(worn_out[0] / "out", 20, "--as", "probe")
    assert done.stdout.count('"game_start"') == 5
    assert "not stored" not in done.stderr
