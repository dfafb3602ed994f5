"""Test that damaged data is computed again if that is possible, and is otherwise refused."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

import arena
from arena.referee.results import TableResult
from arena.referee.timing import Timing
from arena.results.store.database import PLAYED
from arena.results.store.reader import StoreReader
from arena.results.store.records import PlayedTable
from arena.results.store.writer import StoreWriter
from tests.results.store.stores import REFUSED, edit, files_in, flip_bit, read_answers, select, wrong_answers
from tests.support import cli, write

LAST_TABLE = "(SELECT max(id) FROM tables)"
LAST_GAME = "(SELECT max(id) FROM games)"


def set_setting(path, value):
    return f"UPDATE league SET settings = json_set(settings, '$.{path}', {value})"


CONTRADICTIONS = {
    "a state": f"UPDATE tables SET state = 'plaxed' WHERE id = {LAST_TABLE}",
    "played to planned": f"UPDATE tables SET state = 'planned' WHERE id = {LAST_TABLE}",
    "played to set aside": f"UPDATE tables SET state = 'set aside' WHERE id = {LAST_TABLE}",
    "rotations": f"UPDATE tables SET rotations = rotations + 1 WHERE id = {LAST_TABLE}",
    "a missing table": f"DELETE FROM tables WHERE id = {LAST_TABLE}",
    "a table gone with all that it had": f"""
        DELETE FROM logs WHERE game_id >= {LAST_TABLE}; DELETE FROM games WHERE table_id = {LAST_TABLE};
        DELETE FROM timings WHERE table_id = {LAST_TABLE}; DELETE FROM recordings WHERE table_id = {LAST_TABLE};
        DELETE FROM tables WHERE id = {LAST_TABLE}""",
    "places": "UPDATE games SET places = '[1,2]' WHERE places = '[2,1]' AND faults = '[]'",
    "places as bytes": "UPDATE games SET places = CAST(places AS BLOB)",
    "a game's bots": "UPDATE games SET bots = json_array(bots ->> 1, bots ->> 0) WHERE json_array_length(bots) = 2",
    "lost faults": "UPDATE games SET faults = '[]'",
    "a fault's kind": "UPDATE games SET faults = replace(faults, 'illegal_action', 'illegal_actioo')",
    "a fault's player": "UPDATE games SET faults = json_set(faults, '$[0].player', 7) WHERE faults != '[]'",
    "a missing game": f"DELETE FROM games WHERE id = {LAST_GAME}",
    "no games": "DROP TABLE games",
    "a missing recording": f"DELETE FROM recordings WHERE table_id = {LAST_TABLE}",
    "another recording": f"UPDATE recordings SET data = (SELECT data FROM recordings WHERE table_id = {LAST_TABLE})",
    "a cut recording": "UPDATE recordings SET data = substr(data, 1, 40)",
    "a bot's name": "UPDATE bots SET name = 'bem' WHERE name = 'ben'",
    "a retired bot": "UPDATE bots SET current = 0 WHERE name = 'ben'",
    "a revived bot": "UPDATE bots SET current = 1",
    "a missing bot": "DELETE FROM bots WHERE name = 'cy'",
    "an exclusion": "UPDATE bots SET details = json_set(details, '$.excluded', 'x', '$.excluded_kind', 'build')",
    "the seed": set_setting("seed", "'12345'"),
    "the sizes": set_setting("seats", "json('[2]')"),
    "a rule": set_setting("rules.hand_size", 6),
    "a key of the grading": "UPDATE league SET settings = replace(settings, '\"base\"', '\"basf\"')",
    "a missing league": "DELETE FROM league",
    "a lower next game": "UPDATE league SET next_game = 2",
    "missing timings": f"DELETE FROM timings WHERE table_id = {LAST_TABLE}",
    "moves": "UPDATE timings SET moves = moves + 1",
    "an unknown protection": "UPDATE tables SET protections = '[\"seccomq\"]' WHERE state = 'played'",
    "a cut log": "UPDATE logs SET text = substr(text, 1, 8)",
    "a log of another game": "UPDATE logs SET game_id = game_id + 1000",
}

DETECTED_ONLY_BY_CHECKSUMS = {
    "the grading": set_setting("grading.base", 9),
    "the roster": set_setting("roster[0].id", "'7'"),
    "a bot's details": "UPDATE bots SET details = json_set(details, '$.staff', json('true')) WHERE name = 'ben'",
    "a fault's detail": "UPDATE games SET faults = replace(faults, 'On turn', 'In turn')",
    "a higher next game": "UPDATE league SET next_game = next_game + 1",
    "peak memory": "UPDATE timings SET peak_memory = 1",
    "protections": "UPDATE tables SET protections = '[\"none\"]'",
    "a missing log": "DELETE FROM logs WHERE game_id = (SELECT max(game_id) FROM logs)",
    "set aside to played": "DELETE FROM set_aside",
    "a cut source": "UPDATE sources SET data = substr(data, 1, 40)",
    "a missing source": "DELETE FROM sources WHERE id = 1",
    "another's source": "UPDATE sources SET hash = (SELECT max(hash) FROM sources)",
    "a scheduled table's rotations": "UPDATE schedule SET rotations = rotations + 1",
    "a table missing from the schedule": f"DELETE FROM schedule WHERE id = {LAST_TABLE}",
    "a table back in the schedule": "INSERT OR IGNORE INTO schedule SELECT * FROM tables",
    "a scheduled table's protections": "UPDATE schedule SET protections = '[]'",
    "a table missing from a bot's list": f"DELETE FROM seatings WHERE table_id = {LAST_TABLE}",
    "a table in another bot's list": "UPDATE seatings SET bot_id = bot_id + 100",
    "missing forfeits": "DELETE FROM forfeits",
    "a count of games": "UPDATE meetings SET games = games + 1",
    "an earlier format": "PRAGMA user_version = 1",
    "emptied checksums": "DELETE FROM checksums",
    "dropped checksums": "DROP TABLE checksums",
    "games gone with their checksum": "DELETE FROM games; DELETE FROM checksums WHERE part = 'games'",
}


def assert_noticed(folder, script):
    expected = read_answers(folder)
    assert REFUSED not in expected.values()
    edit(folder, script)
    before = files_in(folder)
    answers = read_answers(folder)
    assert wrong_answers(answers, expected) == []
    assert REFUSED in answers.values()
    assert files_in(folder) == before


@pytest.mark.parametrize("damage", CONTRADICTIONS | DETECTED_ONLY_BY_CHECKSUMS)
def test_an_edit_is_refused(folder, damage):
    assert_noticed(folder, (CONTRADICTIONS | DETECTED_ONLY_BY_CHECKSUMS)[damage])


@pytest.mark.parametrize("script", [*CONTRADICTIONS.values(), "UPDATE tables SET state = 'played'"])
def test_a_contradiction_is_refused_without_checksums(format1_folder, script):
    assert_noticed(format1_folder, script)


@pytest.mark.parametrize("table", ["ratings", "tallies"])
@pytest.mark.parametrize(
    "script",
    ["UPDATE {} SET data = substr(data, 2)", "UPDATE {} SET data = 'text'", "DELETE FROM {}", "DROP TABLE {}"],
)
def test_damaged_ratings_are_computed_again(folder, config, script, table):
    expected = read_answers(folder)
    _, ratings = StoreReader(folder).saved_ratings()
    edit(folder, script.format(table))
    assert read_answers(folder) == expected
    assert StoreReader(folder).saved_ratings() == ([], None)
    arena.run(config, folder, workers=1)
    assert read_answers(folder) == expected
    assert StoreReader(folder).saved_ratings()[1] == ratings


@pytest.mark.parametrize("script", ["UPDATE meetings SET games = 1", "UPDATE schedule SET rotations = 9"])
def test_replacing_damaged_rows_does_not_hide_the_damage(folder, script):
    store = StoreReader(folder).snapshot()
    table = store.tables(PLAYED)[0]
    planned = replace(table, first_game=store.next_game())
    timings = [Timing(moves=1, seconds=1, slowest=1, peak_memory=1)] * len(table.bots)
    with closing(StoreWriter(folder)) as writer:
        writer.set_planned_tables([planned])
        edit(folder, script + (" WHERE state = 'planned'" if "schedule" in script else ""))
        writer.add_tables([PlayedTable(planned, TableResult([], b"", timings, []))])
    with pytest.raises(arena.InputError, match=f"checksum of its {script.split()[1]}"):
        StoreReader(folder).verify()


def test_a_run_refuses_damage_to_a_table_that_no_longer_counts(folder, config):
    edit(folder, "UPDATE tables SET rotations = 9 WHERE id IN (SELECT table_id FROM set_aside)")
    with pytest.raises(arena.InputError, match="damaged"):
        arena.run(config, folder, workers=1)


def test_impossible_rules_are_damage(format1_folder):
    assert_noticed(format1_folder, set_setting("rules.hand_size", 0))


def test_the_first_releases_stored_ratings_are_not_trusted(format1_folder):
    expected = read_answers(format1_folder)
    edit(format1_folder, "UPDATE cache SET value = json_set(value, '$[#-1].mu[0]', 99.0)")
    assert read_answers(format1_folder) == expected


def test_tidying_the_file_is_not_damage(folder):
    expected = read_answers(folder)
    edit(folder, "CREATE INDEX mine ON games (table_id); ANALYZE; VACUUM")
    assert read_answers(folder) == expected


def test_every_command_refuses_a_flipped_state_until_it_is_set_aside(folder, config, tmp_path):
    path = folder / "results.sqlite"
    league = write(tmp_path / "league.yaml", json.dumps(config))
    edit(folder, "VACUUM")  # This leaves no stale copy of a row in the file.
    [(page, size)] = select(
        folder, "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'schedule'"
    )
    path.write_bytes(flip_bit(path.read_bytes(), path.read_bytes().index(b"played", (page - 1) * size)))
    before = files_in(folder)
    reading_commands = [["standings"], ["export"], ["grades"], ["report"], ["logs", "ben"], ["replay", 1]]
    commands = [[name, folder, *rest] for name, *rest in reading_commands]
    commands.append(["run", league, "--out", folder])
    for arguments in commands:
        refusal = cli(*arguments, status=2)
        assert "damaged" in refusal.stderr
        assert "--fresh" in refusal.stderr
        assert refusal.stdout == ""
    assert files_in(folder) == before
    cli("run", league, "--out", folder, "--fresh")
    assert files_in(folder / "previous-1") == before


def test_a_refusal_does_not_quote_the_seed(folder):
    seed = StoreReader(folder).settings.seed
    edit(folder, f"UPDATE league SET settings = '{seed}' || CAST(x'ff' AS TEXT)")
    with pytest.raises(arena.InputError, match="damaged") as refusal:
        arena.load(folder)
    assert seed not in str(refusal.value)
