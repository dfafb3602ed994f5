"""Test that each bot's lists agree with its games, also after a migration, and that damage to them is refused."""

import shutil
from collections import Counter

import pytest

import arena
from arena.results.store.archive import Archive
from arena.results.store.database import PLANNED, PLAYED, SET_ASIDE
from arena.results.store.reader import StoreReader
from arena.results.store.writer import StoreWriter
from tests.results.store.stores import edit, read_archive
from tests.support import RELEASED


def expected_archive(folder):
    """Work out what the archive must hold, from all the tables and games."""
    store = StoreReader(folder).snapshot()
    tables = sorted([*store.tables(PLAYED), *store.tables(SET_ASIDE)], key=lambda table: -table.first_game)
    all_games = list(store.games([table.first_game for table in tables]))
    answers = {}
    for version in (bot.version for bot in store.versions()):
        games = [game for game in all_games if version in game.versions]
        answers[version] = {
            "tables": [table for table in tables if version in table.bots],
            "games": games,
            "opponents": Counter(opponent for game in games for opponent in set(game.versions)),
            "forfeits": [
                game.id for game in games if any(game.versions[fault.player] == version for fault in game.faults)
            ],
            "logs": list(store.logs(version)),
        }
    return answers


@pytest.mark.slow
def test_the_lists_agree_with_the_games(folder):
    expected = expected_archive(folder)
    assert any(answers["forfeits"] and answers["logs"] for answers in expected.values())
    assert read_archive(folder) == expected


def test_a_migration_from_format_1_makes_the_lists(format1_folder):
    expected = expected_archive(format1_folder)
    StoreWriter(format1_folder).close()
    assert read_archive(format1_folder) == expected


@pytest.mark.parametrize("name", ["finished", "unfinished", "ladder", "competition"])
def test_a_migration_from_format_2_makes_the_lists_and_keeps_the_schedule(tmp_path, name):
    shutil.unpack_archive(RELEASED / f"format-2/{name}.zip", tmp_path)
    folder = min(tmp_path.rglob("results.sqlite"), key=lambda path: len(path.parts)).parent
    store = StoreReader(folder)
    expected = expected_archive(folder)
    tables = {state: store.tables(state) for state in (PLANNED, PLAYED, SET_ASIDE)}
    StoreWriter(folder).close()
    store.verify()
    assert read_archive(folder) == expected
    assert {state: store.tables(state) for state in tables} == tables


@pytest.mark.parametrize(
    "script",
    [
        "DELETE FROM seatings WHERE table_id = (SELECT max(table_id) FROM seatings)",
        "UPDATE seatings SET table_id = table_id + 100000",
        "UPDATE seatings SET rotations = 9",
        "DELETE FROM forfeits",
        "DELETE FROM logs WHERE game_id = (SELECT min(game_id) FROM logs)",
        "DELETE FROM checksums WHERE part = 'logs'",
        "UPDATE meetings SET games = 1",
        "UPDATE games SET places = '[1,1]' WHERE table_id IN (SELECT table_id FROM set_aside)",
        "DELETE FROM games; DELETE FROM checksums WHERE part = 'games'",
    ],
)
def test_the_archive_itself_refuses_damage(folder, script):
    edit(folder, script)
    with pytest.raises(arena.InputError, match="damaged"):
        read_archive(folder)


def test_an_id_that_no_game_has_is_not_damage(folder):
    assert Archive(folder).games([-1, 0, StoreReader(folder).next_game(), 10**30]) == []
