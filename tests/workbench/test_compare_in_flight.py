"""Test process reuse in comparisons, and games in flight: several games that one process plays at once."""

import hashlib
import re

import pytest

import arena
from arena.results.store.reader import StoreReader
from tests.support import SHORT_RULES, cli, transcript, write
from tests.support.probe_bot import REUSABLE, logs_of, write_probe

CHOOSES_BY_SEED = 'reply(seed % len(message["legal"]))'
COUNTS_GAMES_IN_FLIGHT = f"""
    most_games, most_turns = max(most_games, len(seeds)), max(most_turns, 1 + unread.count(b'"turn"'))
    {CHOOSES_BY_SEED}
"""
SDK_BOT = """\
import random, sys
from arena.sdk import Bot, run

class Remembers(Bot):
    def game_start(self, you, players):
        self.turns, self.factor = 0, random.random()

    def choose(self, view, legal):
        self.turns += 1
        return legal[int(self.turns * self.factor + 9 * random.random() + 9 * view.rng.random()) % len(legal)]

def forgets(view, legal):
    return random.choice(legal) if view.rng.random() < 0.5 else legal[0]

run({"class": Remembers, "instance": Remembers(), "function": forgets}[sys.argv[1]], parallel=int(sys.argv[2]))
"""


def compare(out, new, old="builtin:random", games=40, limits=None, **options):
    """Compare two bots, and return the stored games and the text of the notes.

    The margin is tiny, so all the games are played unless one side is far ahead.
    """
    notes = []
    setup = {"bots": ["builtin:random"], "rules": SHORT_RULES, "limits": limits or {"move": "5s"}}
    settings = {"seed": 3, "workers": 1, "margin": 0.001, "raw": True, **options}
    arena.compare(new, old, max_games=games, league=setup, out=out, progress=notes.append, **settings)
    return list(arena.load(out).games(events=True)), "\n".join(note.message for note in notes if note.stage == "note")


def write_parallel_probe(folder, parallel, *code, **parts):
    return write_probe(folder / str(parallel) / "probe.py", {"parallel": parallel}, *code, **parts)


def max_in_flight(out):
    """Return the largest numbers of open games and of unanswered turns that the probe logged."""
    counts = re.findall(r"most (\d+) (\d+)", "\n".join(logs_of(out, "probe").values()))
    return tuple(max(map(int, column)) for column in zip(*counts, strict=True))


@pytest.mark.parametrize("seats", [2, [3, 4]])
def test_games_in_flight_have_the_same_results_and_do_not_exceed_the_promised_number(tmp_path, seats):
    parts = {"on_end": 'log("most", most_games, most_turns)', "setup": "most_games = most_turns = 0"}
    games = {
        parallel: compare(
            tmp_path / f"out{parallel}",
            write_parallel_probe(tmp_path, parallel, COUNTS_GAMES_IN_FLIGHT, **parts),
            seats=seats,
        )[0]
        for parallel in (0, 1, 3)
    }
    assert games[0] == games[1] == games[3]
    assert not any(game["faults"] for game in games[3])
    assert max_in_flight(tmp_path / "out0") == max_in_flight(tmp_path / "out1") == (1, 1)
    most_games, most_turns = max_in_flight(tmp_path / "out3")
    assert most_games == 3
    assert 1 < most_turns <= 3


def test_one_bot_that_does_not_say_parallel_keeps_the_table_to_one_game(tmp_path):
    new = write_parallel_probe(
        tmp_path, 8, COUNTS_GAMES_IN_FLIGHT, 'log("most", most_games, most_turns)', setup="most_games = most_turns = 0"
    )
    compare(tmp_path / "out", new, write_probe(tmp_path / "plain.py", {}, 'assert "game" not in message; reply()'), 8)
    assert max_in_flight(tmp_path / "out") == (1, 1)
    assert logs_of(tmp_path / "out", "plain") == {}


@pytest.mark.parametrize("form", ["class", "instance", "function"])
def test_the_sdk_keeps_each_games_memory_and_random_numbers_apart(tmp_path, form):
    path = str(write(tmp_path / "bot.py", SDK_BOT))
    one_at_a_time, in_flight = (
        compare(tmp_path / f"out{parallel}", {"path": path, "name": "bot", "args": [form, parallel]})
        for parallel in (0, 32)
    )
    assert one_at_a_time == in_flight
    assert not any(game["faults"] for game in one_at_a_time[0])
    assert "several games under way" in transcript(tmp_path / "out32", 1, "--as", "bot").stderr


FAULTS = {"crash": "sys.exit(3)", "illegal_action": "reply(99)", "timeout": "time.sleep(2)", "bad_reply": "reply('x')"}


@pytest.mark.parametrize("kind", FAULTS)
def test_a_fault_in_flight_forfeits_only_its_own_game(tmp_path, kind):
    on_turn = f"if seed % 5 == 0 and message['view']['round'] == 2: {FAULTS[kind]}\n{CHOOSES_BY_SEED}"
    one_at_a_time, in_flight = (
        compare(
            tmp_path / f"out{parallel}",
            write_parallel_probe(tmp_path, parallel, on_turn),
            games=14,
            limits={"move": "250ms"},
        )[0]
        for parallel in (0, 8)
    )
    for game in one_at_a_time + in_flight:
        game["faults"] = [(fault["player"], fault["kind"]) for fault in game["faults"]]
    assert one_at_a_time == in_flight
    assert {fault_kind for game in in_flight for _, fault_kind in game["faults"]} == {kind}


def test_a_bot_that_fails_only_in_flight_gets_a_note_and_then_plays_one_game_at_a_time(tmp_path):
    games, notes = compare(
        tmp_path / "out", write_parallel_probe(tmp_path, 8, f"assert len(seeds) == 1; {CHOOSES_BY_SEED}")
    )
    assert games == compare(tmp_path / "singly", write_parallel_probe(tmp_path, 0, CHOOSES_BY_SEED))[0]
    assert len(re.findall(r"probe faulted \(crash\).* several games.* one game at a time", notes)) == 1


def test_a_bot_that_cannot_restart_forfeits_as_it_would_without_games_in_flight(tmp_path):
    starts_only_once = f"flag = {str(tmp_path / 'flag')!r}\nif os.path.exists(flag): sys.exit(1)\nopen(flag, 'w')"
    games, _ = compare(
        tmp_path / "out", write_parallel_probe(tmp_path, 8, setup=starts_only_once), seats=4, games=4, sandbox=False
    )
    assert [[fault["kind"] for fault in game["faults"]] for game in games] == [["startup"]] * 3 + [["abandoned"]]


def test_output_in_flight_goes_to_the_right_games_log_or_is_marked_as_mixed(tmp_path):
    games, _ = compare(tmp_path / "out", write_parallel_probe(tmp_path, 8, f'log("seed", seed); {CHOOSES_BY_SEED}'))
    logs = logs_of(tmp_path / "out", "probe")
    mixed = {game: log for game, log in logs.items() if len(set(re.findall(r"seed \d+", log))) > 1}
    assert len(logs) == len(games)
    assert len(mixed) == 1
    assert re.match(r"\[printed while it answered games \d+, \d+ at once\]", *mixed.values())


def test_turns_that_overfill_the_pipe_are_all_answered(tmp_path):
    rules = {"deck": {"values": 60, "copies": 4, "jokers": 20}, "hand_size": 60, "joker_max": 60, "max_rounds": 1}
    setup = {"bots": ["builtin:random"], "rules": rules | {"max_tricks": 3}}
    on_turn = f"most = max(most, len(line)); {CHOOSES_BY_SEED}"
    new, notes = write_parallel_probe(tmp_path, 32, on_turn, "assert most > 16_000", setup="most = 0"), []
    options = {"margin": 0.001, "seed": 1, "raw": True, "workers": 1, "max_games": 120}
    result = arena.compare(new, new, league=setup, progress=notes.append, **options)
    assert (result.games, result.faults) == (120, {"new": 0, "old": 0})
    assert [note.message for note in notes if note.stage == "note" and "isolated" not in note.message] == []


@pytest.fixture(scope="module")
def late_crash(tmp_path_factory):
    """Compare a bot that crashes in its process's 15th game, at the fourth table, and prints a hash of its input.

    Return the folder, the detail of the fault, and the notes.
    """
    folder = tmp_path_factory.mktemp("worn")
    on_turn = f"if games == 15: sys.exit('heard ' + heard.hexdigest())\n{CHOOSES_BY_SEED}"
    games, notes = compare(folder / "out", write_probe(folder / "probe.py", REUSABLE, on_turn), games=20)
    [crash] = [game for game in games if game["faults"]]
    assert crash["id"] == 15 > next(game.table for game in StoreReader(folder / "out").games() if game.id == 15) - 1 > 8
    return folder, crash["faults"][0]["detail"], notes


def test_a_crash_caused_by_earlier_tables_counts_and_its_command_reproduces_it(late_crash):
    folder, detail, notes = late_crash
    [command] = re.findall(r"To reproduce it: arena (.*)", notes)
    for arguments in (command.split(), ["replay", folder / "out", 15, "--into", folder / "probe.py"]):
        completed = cli(*arguments)
        assert f"It faults (crash). {detail}" in completed.stdout
        assert "14 games at earlier tables" in completed.stderr


def test_stdin_holds_the_earlier_tables_byte_for_byte(late_crash):
    folder, detail, _ = late_crash
    cli("replay", folder / "out", 15, "--stdin", folder / "input")
    assert f"heard {hashlib.sha256((folder / 'input').read_bytes()).hexdigest()}" in detail


def test_earlier_tables_are_not_fed_to_a_bot_that_plays_the_same_without_them(late_crash):
    completed = cli("replay", late_crash[0] / "out", 14, "--into", "probe")
    assert "chose differently on 0" in completed.stdout
    assert "earlier tables" not in completed.stderr


def test_the_games_of_a_process_that_began_after_a_fault_start_there(late_crash):
    completed = transcript(late_crash[0] / "out", 20, "--as", "probe")
    assert completed.stdout.count('"game_start"') == 5
    assert "not stored" not in completed.stderr
