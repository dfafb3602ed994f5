"""Test the reuse of bot processes from table to table, in ranked leagues."""

import re

import pytest

import arena
from arena.results.store.reader import StoreReader
from tests.support import cli, faults_of, league, transcript, write_league
from tests.support.probe_bot import LOG_PROCESS_ID, REUSABLE, logs_of, processes_of, tables_of, write_probe

OTHERS = ["builtin:random", "builtin:greedy", "builtin:heuristic"]


def play(folder, bot, out="out", workers=1, **keys):
    """Play a league in which the bot has six short tables, of two sizes. Return the results and the run's notes."""
    notes = []
    keys = league(bot, *OTHERS, seats=[2, 3], games_per_bot=6, **keys)
    results = arena.run(keys, folder / out, workers=workers, progress=lambda step: notes.append(step.message))
    assert len(tables_of(results.folder, bot.stem)) == 6
    return results, "\n".join(notes)


@pytest.mark.parametrize(
    ("promises", "keys", "processes"),
    [
        ({}, {}, 6),
        ({"reusable": False}, {}, 6),
        ({"reusable": "true", "parallel": True}, {}, 6),
        (REUSABLE, {}, 1),
        (REUSABLE, {"sandbox": "off"}, 1),
        ({"parallel": 4}, {}, 1),
        ({}, {"reuse": True}, 1),
        (REUSABLE, {"reuse": "off"}, 6),
    ],
)
def test_a_process_is_reused_only_if_the_bot_or_the_league_asks(tmp_path, promises, keys, processes):
    results, _ = play(tmp_path, write_probe(tmp_path / "probe.py", promises, on_end=LOG_PROCESS_ID), **keys)
    process_by_game = processes_of(results.folder, "probe")
    assert (len(set(process_by_game)), len(process_by_game)) == (processes, len(faults_of(results, "probe")))
    assert not any(faults_of(results, "probe"))


@pytest.mark.parametrize(("reuse", "has_one_process"), [("auto", False), (True, True)])
def test_a_precise_grade_does_not_rely_on_a_students_promise(tmp_path, reuse, has_one_process):
    bot = write_probe(tmp_path / "probe.py", REUSABLE, on_end=LOG_PROCESS_ID)
    grading = {"beat": {"random": {"points": 20, "from": "1%", "to": "99%"}}, "within": 0.1, "max_games": 66}
    keys = league(bot, staff=["builtin:random"], format="gauntlet", grading=grading, reuse=reuse)
    results = arena.run(keys, tmp_path / "out", workers=1)
    assert len(tables_of(results.folder, "probe")) == 3
    assert len(set(processes_of(results.folder, "probe"))) == (1 if has_one_process else 3)


def test_neither_reuse_nor_workers_change_a_game_or_a_log(tmp_path):
    on_turn = 'log(seed, len(message["legal"])); reply(seed % len(message["legal"]))'
    bot = write_probe(tmp_path / "probe.py", REUSABLE, on_turn, on_end='log("the end of", seed)')
    outcomes = [
        (list(results.games(events=True)), logs_of(results.folder, "probe"), results.standings())
        for results, _ in (play(tmp_path, bot, "a", reuse="off"), play(tmp_path, bot, "b"), play(tmp_path, bot, "c", 3))
    ]
    assert outcomes[0] == outcomes[1] == outcomes[2]


FAULTS_AFTER_FOUR_GAMES = {
    "crash": "assert games < 5; reply()",
    "memory": "held = held or games > 4 and b'x' * (90 << 20); time.sleep(0.03 * (games > 4)); reply()",
    "illegal_action": "reply(99 if games > 4 else 0)",
    "timeout": "time.sleep(2 * (games > 4)); reply()",
}


@pytest.mark.parametrize("kind", FAULTS_AFTER_FOUR_GAMES)
def test_a_fault_that_only_a_reused_process_makes_is_reported_and_does_not_count(tmp_path, kind):
    bot = write_probe(tmp_path / "probe.py", REUSABLE, FAULTS_AFTER_FOUR_GAMES[kind], LOG_PROCESS_ID, "held = None")
    limits = {"memory": "64MB", "move": "300ms"}
    results, notes = play(tmp_path, bot, limits=limits)
    without_reuse, _ = play(tmp_path, bot, "fresh", limits=limits, reuse="off")
    assert not any(faults_of(results, "probe"))
    pairs = zip(results.games(events=True), without_reuse.games(events=True), strict=True)
    changed = [game["id"] for game, fresh in pairs if game != fresh]
    assert len(re.findall(rf"probe .*\({kind}\).*reused process", notes)) == 1
    remarks = [game for game, log in logs_of(results.folder, "probe").items() if "which does not count" in log]
    assert len(remarks) == 1, "A bot gets only one retry, or it could fault whenever a game goes badly."
    assert changed == remarks


def test_a_fault_on_the_new_deal_counts(tmp_path):
    crashed = tmp_path / "crashed"
    on_turn = f"""
        if games == 34 or os.path.exists({str(crashed)!r}):
            open({str(crashed)!r}, "w").close()
            sys.exit(1)
        reply()
    """
    worn = write_probe(tmp_path / "worn.py", REUSABLE, on_turn)
    results = arena.run(league(worn, "builtin:random", games_per_bot=64, sandbox="off"), tmp_path / "out", workers=1)
    kinds = [fault and fault["kind"] for fault in faults_of(results, "worn")]
    assert kinds == [None] * 33 + ["crash"] * 3 + ["abandoned"] * 28


def test_a_bot_that_faults_from_the_start_has_the_same_games_as_without_reuse(tmp_path):
    bot = write_probe(tmp_path / "probe.py", REUSABLE, "assert games < 1; reply()")
    results, notes = play(tmp_path, bot)
    without_reuse, _ = play(tmp_path, bot, "fresh", reuse="off")
    assert all(faults_of(results, "probe"))
    assert list(results.games(events=True)) == list(without_reuse.games(events=True))
    assert "reused" not in notes


def write_note_taker(path, notes, on_turn):
    """Write a bot that adds its first view of each game to a file, which stands for any channel between processes."""
    take_note = f"""
        if seed not in noted:
            noted.add(seed)
            print(seed, json.dumps(message["view"]), file=open({str(notes)!r}, "a"), flush=True)
        {on_turn}
    """
    return write_probe(path, REUSABLE, take_note, setup="noted = set()")


def test_a_crash_in_a_table_s_last_game_replays_no_game_and_shows_no_deal_twice(tmp_path):
    cheat = write_note_taker(tmp_path / "cheat.py", tmp_path / "notes", "assert games != 64; reply()")
    results = arena.run(league(cheat, "builtin:random", games_per_bot=96, sandbox="off"), tmp_path / "out", workers=1)
    seen_seeds, views = zip(
        *(line.split(" ", 1) for line in (tmp_path / "notes").read_text().splitlines()), strict=True
    )
    assert len(set(seen_seeds)) == len(seen_seeds) == 97
    assert views[63] != views[64]
    assert faults_of(results, "cheat") == [None] * 96


def test_a_version_is_excused_once_in_its_life_and_not_once_in_each_run(tmp_path):
    worn = write_probe(tmp_path / "worn.py", REUSABLE, "assert games < 34; reply()", LOG_PROCESS_ID)
    notes = []
    for games in (64, 160):
        keys = league(worn, "builtin:random", games_per_bot=games)
        results = arena.run(keys, tmp_path / "out", workers=1, progress=notes.append)
    assert len([note for note in notes if "reused" in note.message]) == 1
    later_tables = [table for table in tables_of(results.folder, "worn") if table > 64]
    assert len(set(processes_of(results.folder, "worn")[-96:])) == len(later_tables) > 1
    assert not any(faults_of(results, "worn"))


@pytest.mark.slow
def test_two_bots_can_void_one_game_which_can_still_be_replayed_and_explained(tmp_path):
    bots = [
        write_probe(tmp_path / f"{name}.py", REUSABLE, f"assert games < {limit}; reply(seed % len(message['legal']))")
        for name, limit in (("first", 34), ("second", 35))
    ]
    results = arena.run(league(*bots, games_per_bot=64), tmp_path / "out", workers=1)
    assert {(redeal.game, redeal.number) for redeal in StoreReader(results.folder).redeals_at(33)} == {(34, 1), (34, 2)}
    assert not any(game["faults"] for game in results.games())
    for name, game, games_sent in (("first", 33, 33), ("second", 34, 1), ("second", 36, 3)):
        assert transcript(results.folder, game, "--as", name).stdout.count('"game_start"') == games_sent
    assert "missing here" in transcript(results.folder, 36, "--as", "first").stderr
    cli("replay", results.folder, 34, "--into", "second")
    cli("explain", results.folder, "first")


def test_a_bot_that_exits_after_a_table_has_not_faulted(tmp_path):
    bot = write_probe(tmp_path / "probe.py", REUSABLE, on_end="if games == 32: sys.exit('goodbye')")
    notes = []
    keys = league(bot, "builtin:random", games_per_bot=64)
    results = arena.run(keys, tmp_path / "out", workers=1, progress=lambda step: notes.append(step.message))
    assert not any(faults_of(results, "probe"))
    assert logs_of(results.folder, "probe") == {32: "goodbye", 64: "goodbye"}
    assert "reused" not in "".join(notes)


def test_two_authors_of_the_same_files_never_share_a_process(tmp_path):
    bots = [write_probe(tmp_path / name / "main.py", REUSABLE, on_end=LOG_PROCESS_ID).parent for name in "ab"]
    arena.run(league(*bots, *OTHERS[:2], games_per_bot=6), tmp_path / "out", workers=1)
    processes_of_a, processes_of_b = (set(processes_of(tmp_path / "out", name)) for name in "ab")
    assert (len(processes_of_a), len(processes_of_b), len(processes_of_a | processes_of_b)) == (1, 1, 2)


def test_a_league_never_has_games_in_flight_but_numbers_them_for_a_bot_that_could(tmp_path):
    on_turn = 'assert len(seeds) == 1 and message["game"] == games and not unread; reply()'
    bots = [write_probe(tmp_path / f"{name}.py", {"parallel": 8}, on_turn, setup=f"# {name}") for name in "ab"]
    results = arena.run(league(*bots, games_per_bot=40), tmp_path / "out", workers=1)
    assert not any(game["faults"] for game in results.games())
    assert logs_of(results.folder, "a") == {}


def test_a_bot_that_says_nothing_is_sent_no_game_numbers_even_when_the_league_reuses_it(tmp_path):
    results, _ = play(
        tmp_path, write_probe(tmp_path / "probe.py", {}, 'assert "game" not in message; reply()'), reuse=True
    )
    assert logs_of(results.folder, "probe") == {}


def test_the_built_ins_are_reused(tmp_path):
    results, _ = play(tmp_path, write_probe(tmp_path / "probe.py", {}))
    store = StoreReader(results.folder)
    last = list(store.games())[-1]
    result = transcript(results.folder, last.id, "--as", min(set(last.bots) - {"probe"}))
    assert result.stdout.count('"game_start"') > len(last.bots)


@pytest.mark.parametrize(
    ("keys", "env", "words"),
    [
        ({"reuse": "always"}, {}, "auto or true or off"),
        ({}, {"ARENA_REUSE_MEMORY": "lots"}, "ARENA_REUSE_MEMORY"),
    ],
)
def test_a_mistake_in_the_settings_is_named(tmp_path, keys, env, words):
    path = write_league(tmp_path / "league.yaml", *OTHERS, **keys)
    assert words in cli("run", path, "--out", tmp_path / "out", env=env, status=2).stderr
