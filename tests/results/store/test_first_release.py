"""Test that the stores which commit 067e66c made open completely, and continue exactly as they would have then."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing

import pytest

import arena
from arena.results.store.reader import StoreReader
from arena.results.store.writer import StoreWriter
from tests.released import record
from tests.results.store.stores import REFUSED, copy_store, edit, files_in, read_answers, select
from tests.support import RELEASED, cli, cli_process, needs_linux

EXPECTED = json.loads((RELEASED / "course.json").read_text())
PLAYED_ROWS = ("games", "recordings", "logs", "timings", "tables WHERE state != 'planned'")

KILLED_AT_A_STATEMENT = """
import os, signal, sqlite3, sys
from pathlib import Path
from arena.results.store.writer import StoreWriter
left, connect = int(sys.argv[2]), sqlite3.connect
def count(statement):
    global left
    left -= not statement.startswith("SELECT")
    if left == 0:
        os.kill(os.getpid(), signal.SIGKILL)
def traced(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(count)
    return connection
sqlite3.connect = traced
StoreWriter(Path(sys.argv[1])).close()
"""


def played_rows(folder):
    return [set(select(folder, f"SELECT * FROM {rows}")) for rows in PLAYED_ROWS]


@pytest.mark.slow
@pytest.mark.usefixtures("ratings_with_luck_left_in")
@pytest.mark.parametrize("step", record.STEPS)
@pytest.mark.parametrize("state", record.STATES)
@pytest.mark.parametrize("name", record.FORMATS)
def test_a_store_goes_on_as_under_the_first_release_and_nothing_played_is_rewritten(tmp_path, name, state, step):
    store = f"format-1-{name}-{state}"
    course = record.set_out(tmp_path / "moved", store)
    before = played_rows(course / "out")
    versions = {row["version"] for row in arena.load(course / "out").versions()}
    results = step(course, course / f"{name}.yaml")
    assert record.summary(results, EXPECTED["keys"], by="trueskill") == EXPECTED[f"{store} {step.__name__}"]
    assert all(old_rows <= new_rows for old_rows, new_rows in zip(before, played_rows(course / "out"), strict=True))
    assert versions <= {row["version"] for row in results.versions()}
    assert select(course / "out", "PRAGMA user_version") == [(1 if step is record.read else 3,)]


@pytest.mark.slow
def test_a_source_is_stored_when_it_is_found_again_and_until_then_is_reported_as_not_kept(tmp_path):
    course = record.set_out(tmp_path / "course", "format-1-gauntlet-finished")
    out, league = course / "out", course / "gauntlet.yaml"
    draft, final = (row for row in arena.load(out).versions() if row["bot"] == "ada")
    assert (draft["status"], final["status"], final["author"], final["entry"]) == ("retired", "playing", "ada", None)
    assert "not kept" in cli("versions", out).stdout
    assert "was not kept" in cli("versions", out, "--get", final["version"], tmp_path / "no", status=2).stderr
    game = next(game["id"] for game in arena.load(out).games() if "second" in game["bots"])
    assert "was not kept" in cli("replay", out, game, "--into", "second", status=2).stderr

    results = arena.run(league, out, workers=1)
    kept = {row["version"]: row["entry"] for row in results.versions() if row["source_kept"]}
    assert sorted(kept.values()) == ["ada.py", "ben.py", "cy.py", "staff.py", "start.py"]
    assert draft["version"] not in kept
    assert "chose differently on 0 of" in cli("replay", out, game, "--into", "second").stdout

    shutil.copyfile(course / "drafts/ada.py", course / "in/ada.py")
    arena.run(league, out, workers=1, update=True).write_source(draft["version"], tmp_path / "draft")
    assert (tmp_path / "draft/ada.py").read_bytes() == (course / "drafts/ada.py").read_bytes()


@pytest.fixture(params=["closed", "killed", "killed, and copied without its index"])
def leftover_store(request, format1_folder, tmp_path):
    """Return a store as a run may have left it. A killed run leaves its last changes in the WAL."""
    if request.param == "closed":
        return format1_folder
    with closing(sqlite3.connect(format1_folder / "results.sqlite", isolation_level=None)) as database:
        database.execute("UPDATE league SET settings = json_set(settings, '$.name', 'From the WAL')")
        left = shutil.copytree(format1_folder, tmp_path / "left")
    if "copied" in request.param:
        (left / "results.sqlite-shm").unlink()
    return left


def test_reading_changes_nothing(leftover_store):
    def contents():
        return {name: data for name, data in files_in(leftover_store).items() if not name.endswith("-shm")}

    before = contents()
    assert REFUSED not in read_answers(leftover_store).values()
    assert contents() == before


@needs_linux
@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can mount a folder read-only.")
def test_a_store_opens_completely_on_a_read_only_disk(leftover_store):
    before = files_in(leftover_store)
    mount = ["unshare", "--mount", "sh", "-ec", 'mount --bind -o ro "$0" "$0"; exec "$@"', leftover_store]
    commands = [
        ["standings", leftover_store],
        ["export", leftover_store],
        ["versions", leftover_store],
        ["logs", leftover_store, "ben"],
    ]
    outputs = [cli_process(*command, prefix=mount).stdout for command in commands]
    assert files_in(leftover_store) == before
    assert outputs == [cli(*command).stdout for command in commands]
    assert ("From the WAL" in outputs[0]) == ("results.sqlite-wal" in before)


def test_migration_changes_no_answer_and_adds_checksums(format1_folder):
    expected = read_answers(format1_folder)
    StoreWriter(format1_folder).close()
    assert read_answers(format1_folder) == expected
    assert select(format1_folder, "PRAGMA user_version") == [(3,)]
    edit(format1_folder, "UPDATE league SET settings = replace(settings, 'Dee Poe', 'Dee Roe')")
    assert set(read_answers(format1_folder).values()) == {REFUSED}


@pytest.mark.slow
def test_a_migration_that_is_killed_leaves_one_format_or_the_other(format1_folder, tmp_path):
    expected = read_answers(format1_folder)
    formats = set()
    for statement in range(1, 1000, 23):
        folder = copy_store(format1_folder / "results.sqlite", tmp_path / str(statement))
        status = subprocess.run([sys.executable, "-c", KILLED_AT_A_STATEMENT, folder, str(statement)]).returncode
        assert status in (0, -signal.SIGKILL)
        assert read_answers(folder) == expected
        formats.add((status, StoreReader(folder).format))
        StoreWriter(folder).close()
        assert read_answers(folder) == expected
        if status == 0:
            break
    assert formats >= {(-signal.SIGKILL, 1), (0, 3)}


def test_a_checksum_stays_what_it_always_was(tmp_path):
    released = copy_store(RELEASED / "format-1.sqlite", tmp_path)
    StoreWriter(released).close()
    totals = Counter()
    for part, section, total in select(released, "SELECT * FROM checksums"):
        # Of the parts that have always had a section for each bot or table, only the first is compared.
        if (part != "logs" or section >> 32 == 1) and (part != "recordings" or section == 1):
            totals[part] = (totals[part] + total) % 2**63
    assert {part: totals[part] for part in ("games", "league", "logs", "recordings", "tables", "timings")} == {
        "games": 8692404981069515055,
        "league": 4962392624751786560,
        "logs": 6075513409457407263,
        "recordings": 61788298434260188,
        "tables": 481590272759482729,
        "timings": 4714453502291120711,
    }


def test_a_damaged_store_is_not_migrated(format1_folder):
    edit(format1_folder, "UPDATE games SET places = '[1,1]' WHERE id = 1")
    before = files_in(format1_folder)
    with pytest.raises(arena.InputError, match="damaged"):
        StoreWriter(format1_folder)
    assert files_in(format1_folder) == before


def test_a_writer_does_not_give_damaged_rows_new_checksums(folder):
    store = StoreReader(folder).snapshot()
    edit(folder, "UPDATE schedule SET rotations = 9")
    with closing(StoreWriter(folder)) as writer, pytest.raises(arena.InputError, match="damaged"):
        writer.set_league(store.settings, store.bots(), [], [])
