"""Test that a backup is served by itself, with the same bots, and that a killed backup leaves nothing for long."""

import json
import shlex
import shutil
import signal
import sys
import zipfile
from pathlib import Path

import pytest

from arena.common.atomic import creating_private_folder
from arena.common.document.parser import parse_document
from arena.common.document.writer import format_document
from arena.games import liars_dice
from arena.league.loader import load_league
from arena.results.store.database import PLAYED, SET_ASIDE
from arena.results.store.reader import StoreReader
from tests.server.servers import InProcessServer
from tests.server.support import ROSTER, WORKS, class_league
from tests.support import ROOT, cli, cli_process, env_with_startup_code, run, write, write_zip


def back_up(server, destination):
    """Back up the server's folder, and point the server at the copy as the last line says. Return the notes."""
    done = cli("backup", server.folder, destination)
    *command, league, option, out = shlex.split(done.stdout.splitlines()[-1].partition(": ")[2])
    assert [*command, option, out] == ["arena", "serve", "--out", str(destination)]
    server.league, server.folder = Path(league), Path(out)
    return done.stderr


def ladder_of(server):
    """Let the ladder rest. Return its bots and its tables."""
    server.catch_up()
    store = StoreReader(server.folder)
    assert not any(bot.excluded for bot in store.bots()) and store.tables(PLAYED) and not store.tables(SET_ASIDE)
    return {bot.name: bot.version for bot in store.bots()}, store.tables(PLAYED)


def write_bots(folder, *paths):
    for path in paths:
        write(folder / path, f"{WORKS}# {path}\n")


def assert_restored_twice(tmp_path, league, bot_count, out=None):
    """Check that a backup, and then a backup of that one, are each served after all else has been deleted."""
    with InProcessServer(league, out) as server:
        ladder = ladder_of(server)
        assert len(ladder[0]) == bot_count
        students = server.competition.roster.students
        for source, name in [("home", "week 1"), ("week 1", "week 2")]:
            server.stop()
            assert back_up(server, tmp_path / name) == ""
            shutil.rmtree(tmp_path / source)
            server.start()
            assert server.league == tmp_path / name / "league-files" / league.name
            assert ladder_of(server) == ladder
            assert server.competition.roster.students == students


def small_league(folder, **keys):
    return class_league(folder, **{"serve": {"games_per_bot": 2}} | keys)


@pytest.mark.slow
def test_a_backup_of_a_running_server_is_served_in_its_place(tmp_path):
    with InProcessServer(class_league(tmp_path / "class")) as server:
        teacher = server.teacher()
        ann, cy = teacher.enrol("Ann Lee"), teacher.enrol("Cy Poe")
        first = ann.submit()
        server.wait_for_rest(first)
        teacher.post("/staff/freeze")
        with server.paused("job worker"):
            waiting = cy.send()["version"]
            cli("backup", server.folder, tmp_path / "open")
        teacher.close()
        teacher.post("/staff/reveal", steps=99)
        teacher.post("/staff/release")
        frozen = ["/", "/api/standings", "/games/1.html", f"/api/versions/{first}/source"]
        pages = {path: ann.get(path).content for path in [*frozen, "/final/", "/projector", "/me/grade"]}
        grades = teacher.get("/staff/final/files/grades.csv").text
        cli("backup", server.folder, tmp_path / "closed")
        assert "already exists" in cli("backup", server.folder, tmp_path / "closed", status=2).stderr
        server.stop()

        shutil.rmtree(tmp_path / "class")
        server.folder, server.league = tmp_path / "closed", tmp_path / "closed/league-files/league.yaml"
        server.start()
        assert {path: ann.get(path).content for path in pages} == pages
        assert teacher.get("/staff/final/files/grades.csv").text == grades
        teacher.close()
        assert teacher.get("/staff/final/files/grades.csv").text == grades
        # A restored folder is backed up like any other.
        cli("backup", server.folder, tmp_path / "again")
        server.stop()

        server.folder, server.league = tmp_path / "open", tmp_path / "open/league-files/league.yaml"
        server.start()
        assert [ann.get(path).content for path in frozen] == [pages[path] for path in frozen]
        assert cy.verdict(waiting)["status"] == "playing"
        teacher.post("/staff/thaw")
        server.wait_for_rank(waiting)


def test_the_files_inside_the_leagues_folder_keep_their_places(tmp_path):
    folder = tmp_path / "home/class"
    write_bots(folder, "main.py", "staff/one/main.py", "pool/a/bot.py", "pool/b/bot.py")
    write(folder / "staff/one/.git/HEAD", "")
    write(folder / "staff/one/data/table.txt", "1")
    (folder / "staff/one/inside").symlink_to(folder / "staff/one/data")
    (folder / "staff/one/outside").symlink_to("../../private.txt")
    write(folder / "private.txt", "")
    write_zip(folder / "packed.zip", {"main.py": WORKS})
    staff = ["main.py", {"name": "First", "path": "staff\\one"}, "pool/*/bot.py", "packed.zip"]
    league = small_league(folder, staff=staff).rename(folder / "cs 101.yaml")
    text = write(league, "# A comment\n" + league.read_text().replace("roster.csv", "lists/class.csv")).read_text()
    write(folder / "lists/class.csv", ROSTER)

    assert_restored_twice(tmp_path, league, 5)
    copy = tmp_path / "week 2/league-files"
    assert (copy / league.name).read_text() == text
    assert not any((copy / name).exists() for name in ("private.txt", "roster.csv", "staff/one/.git", "out"))


@pytest.mark.slow
def test_the_files_outside_the_leagues_folder_are_brought_in(tmp_path, monkeypatch):
    home = tmp_path / "home"
    monkeypatch.setenv("HOME", str(home))
    write_bots(home, "a/bot.py", "b/bot.py", "far/c/bot.py", "mine/d.py", "pool [1]/e/main.py", "linked/main.py")
    write_bots(home, "class/f.py")
    (home / "class/link").symlink_to(home / "linked")
    write_zip(home / "many.zip", {"g/main.py": WORKS, "h/main.py": "1 / 0"})
    staff = ["../a/bot.py", "../b/bot.py", str(home / "far/c/bot.py"), "~/mine/d.py", "../pool*/*/", "link"]
    league = small_league(home / "class", staff=[*staff, "../many.zip/g", str(home / "class/f.py")], bots=["*.py"])
    write(league, json.dumps(json.loads(league.read_text()) | {"roster": {"file": "../lists/league.csv"}}))
    write(home / "lists/league.csv", ROSTER)
    assert_restored_twice(tmp_path, league, 8)


def test_a_game_file_is_copied(tmp_path):
    write(tmp_path / "home/games/dice.py", Path(liars_dice.__file__).read_text())
    league = small_league(tmp_path / "home/class", game="../games/dice.py", rules=None, staff=["builtin:random"] * 2)
    assert_restored_twice(tmp_path, league, 2)


@pytest.mark.parametrize(
    ("staff", "out"), [(".", "class/results/league"), ("..", "class/out"), ("../*/main.py", "out")]
)
def test_a_bot_may_hold_the_league_and_its_results(tmp_path, staff, out):
    write_bots(tmp_path / "home", "class/main.py")
    league = small_league(tmp_path / "home/class", staff=[staff, "builtin:random"])
    assert_restored_twice(tmp_path, league, 2, tmp_path / "home" / out)


def test_a_backup_into_a_bots_folder_does_not_become_part_of_the_bot(tmp_path):
    write_bots(tmp_path, "class/own/main.py")
    with InProcessServer(small_league(tmp_path / "class", staff=["own", "builtin:random"])) as server:
        ladder = ladder_of(server)
        server.stop()
        assert back_up(server, tmp_path / "class/own/backups/first") == ""
        server.start()
        assert ladder_of(server) == ladder


def test_the_folders_that_bots_may_read_stay_on_the_host(tmp_path):
    write(tmp_path / "data/big.bin", "")
    with InProcessServer(small_league(tmp_path / "class", allow_read=["../data"])) as server:
        server.stop()
        assert "allow_read" in back_up(server, tmp_path / "copy")
    assert load_league(server.league).setup.allow_read == (str(tmp_path / "data"),)
    assert not list((tmp_path / "copy").rglob("big.bin"))


@pytest.mark.parametrize("missing", ["league.yaml", "roster.csv", "own.py"])
def test_a_broken_league_does_not_stop_the_backup_of_the_uploads(tmp_path, missing):
    write_bots(tmp_path, "class/own.py")
    with InProcessServer(small_league(tmp_path / "class", staff=["own.py"])) as server:
        (tmp_path / "class" / missing).unlink()
        done = cli("backup", server.folder, tmp_path / "copy")
    assert "cannot be served by itself" in " ".join(done.stderr.split()) and missing in done.stderr
    assert "arena serve" not in done.stdout
    assert (tmp_path / "copy/server/server.sqlite").exists()


def test_a_bot_that_could_not_be_copied_exactly_is_named(tmp_path):
    write_bots(tmp_path, "class/own/main.py", "class/own/.venv/helper.txt")
    (tmp_path / "class/own/helper.txt").symlink_to(".venv/helper.txt")
    with InProcessServer(small_league(tmp_path / "class", staff=["own"])) as server:
        server.stop()
        assert "keep their files too: own." in " ".join(back_up(server, tmp_path / "copy").split())


def test_a_backup_of_the_second_release_is_backed_up_and_served(tmp_path):
    with zipfile.ZipFile(ROOT / "tests/released/format-2/competition.zip") as archive:
        archive.extractall(tmp_path / "old")
    server = InProcessServer(tmp_path / "old/out/league-files/league.yaml", tmp_path / "old/out")
    versions = {bot.version for bot in StoreReader(server.folder).bots()}
    assert back_up(server, tmp_path / "new") == ""
    shutil.rmtree(tmp_path / "old")
    with server:
        assert {row["version"] for row in server.standings()} >= versions


def test_a_rewritten_league_file_keeps_every_other_value():
    text = b"""
name: null
rules: &rules {a: '1', b: 1, c: ~, d: "", e: [x y, "two\\nlines", '*'], "~": 1,5}
more: {<<: *rules, path: "bots\\new", caf\xc3\xa9: it's}
"""
    root = parse_document(text, "league.yaml")
    written = format_document(root, lambda node: "*: new" if node.key == "path" else None)
    expected = root.to_python()
    expected["more"]["path"] = "*: new"
    assert parse_document(written.encode(), "copy.yaml").to_python() == expected


@pytest.mark.skipif(sys.platform == "win32", reason="this needs SIGKILL")
def test_the_next_backup_removes_what_a_killed_one_left_and_nothing_else(tmp_path):
    run(tmp_path, "builtin:random", "builtin:greedy")
    backups = tmp_path / "backups"
    own_files = [write(backups / name, "") for name in (".backup-12345678/notes.txt", ".backup-abcdefgh/new/a.txt")]
    kill_at_flush = env_with_startup_code(tmp_path, "import os\nos.sync = lambda: os.kill(os.getpid(), 9)")
    cli_process("backup", tmp_path / "out", backups / "first", env=kill_at_flush, status=-signal.SIGKILL)
    [leftover] = backups.glob(".backup-*/new/results.sqlite")

    with creating_private_folder(backups / "running", "backup") as draft:
        assert not leftover.parents[1].exists()
        write(draft / "part", "")
        assert "arena serve" not in cli("backup", tmp_path / "out", backups / "second").stdout
    assert {path.name for path in backups.iterdir()} == {".backup-12345678", ".backup-abcdefgh", "running", "second"}
    assert all(file.exists() for file in [*own_files, backups / "running/part"])
    assert (backups / "second").stat().st_mode & 0o777 == 0o700
