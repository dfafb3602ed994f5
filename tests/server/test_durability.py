"""Test that nothing acknowledged is lost, whatever happens to the server, its processes or its disk."""

import io
import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import sys
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest

from arena.cli.commands import server as serve_commands
from arena.common.progress import ignore_progress, progress_note
from arena.sandbox.host import sandbox_support
from arena.server import editions, jobs, publisher
from arena.server.database import Database
from arena.server.ladder import play_ladder
from arena.tournament.run import RunOptions
from tests.results.store.stores import files_in
from tests.server.servers import InProcessServer, ServerProcess
from tests.server.support import CRASHES, WORKS, class_league
from tests.support import (
    HAS_SANDBOX,
    bot_source,
    cli,
    cli_process,
    needs_linux,
    stored_games,
    wait_until,
    write,
    zipped,
)
from tests.tournament.clusters import Cluster

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def flags(tmp_path_factory):
    return tmp_path_factory.mktemp("flags")


@pytest.fixture(scope="module")
def server(tmp_path_factory, flags):
    with ServerProcess(class_league(tmp_path_factory.mktemp("class"), allow_read=[str(flags)])) as server:
        yield server


@pytest.fixture(scope="module")
def teacher(server):
    return server.teacher().with_token()


def descendants_of(server):
    return psutil.Process(server.process.pid).children(recursive=True)


def alive(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return [*filter(is_alive, processes)]


def source_of(person, version):
    return person.api("GET", f"/versions/{version}/source").text


@pytest.mark.parametrize("victims", ["the server", "all"])
def test_acknowledged_uploads_survive_a_kill(server, teacher, victims):
    person, marker = teacher.enrol(f"Killed with {victims}"), f"m{os.urandom(6).hex()}"
    slow = bot_source(setup=f"import ctypes; ctypes.CDLL(None).prctl(15, b'{marker}'); time.sleep(0.7)")
    sources = [slow, WORKS, CRASHES]
    versions = [person.send(source)["version"] for source in sources]
    wait_until(
        lambda: any(process.info["name"] == marker for process in psutil.process_iter(["name"])),
        what="the check to be under way",
    )
    descendants, background = descendants_of(server), server.background_processes()
    server.kill()
    if victims == "all":
        for process in background.values():
            with suppress(psutil.NoSuchProcess):
                process.kill()
    wait_until(lambda: not alive(descendants), 30, "its processes to end")
    server.start()
    assert [source_of(person, version) for version in versions] == sources
    assert [person.verdict(version)["status"] for version in versions] == ["retired", "playing", "rejected"]
    server.wait_for_rank(versions[1])


def test_a_check_that_was_cut_off_after_its_verdict_is_not_repeated(server, teacher, flags):
    person, flag = teacher.enrol("Cut off"), flags / "fails"
    version = person.submit(bot_source(f"assert not os.path.exists({str(flag)!r}); reply()"))
    server.wait_for_rest(version)
    flag.touch()
    with closing(sqlite3.connect(server.folder / "server/server.sqlite", timeout=60, isolation_level=None)) as database:
        database.execute("UPDATE jobs SET done = 0, clerk = NULL WHERE version = ?", [version])
        wait_until(lambda: not database.execute("SELECT 1 FROM jobs WHERE NOT done").fetchall())
    verdict = person.version(version)
    flag.unlink()
    assert verdict["status"] == "playing" and verdict["check"]["passed"]


def test_killed_background_processes_are_replaced(server, teacher):
    before = wait_until(lambda: len(processes := server.background_processes()) >= 4 and processes)
    descendants = descendants_of(server)
    for process in [*before.values(), *server.practice_workers()]:
        process.kill()
    version = teacher.enrol("Di Moe").submit()
    server.wait_for_rest(version)
    assert server.background_processes().keys() >= before.keys()
    assert not alive(descendants)


def test_a_settled_ladder_plays_and_publishes_nothing_more(tmp_path, monkeypatch):
    editions_at_each_pause = []

    def sleep(seconds):
        editions_at_each_pause.append(max(editions.edition_numbers(server.competition)))
        if len(editions_at_each_pause) == 5:
            raise KeyboardInterrupt

    with InProcessServer(class_league(tmp_path)) as server:
        server.wait_for_rest(server.person("Ann Lee").submit())
        games = stored_games(server.folder)
        play_ladder(server.competition, RunOptions(workers=1), ignore_progress)
        monkeypatch.setattr(publisher, "time", SimpleNamespace(sleep=sleep, process_time=time.process_time))
        with pytest.raises(KeyboardInterrupt):
            publisher.keep_publishing(server.competition)
    assert stored_games(server.folder) == games
    assert len(set(editions_at_each_pause)) == 1


def test_the_sandbox_cannot_be_turned_off_under_a_running_server(server, teacher):
    person, text = teacher.enrol("Unconfined"), server.league.read_text()
    try:
        server.league.write_text(json.dumps(json.loads(text) | {"sandbox": "off"}))
        roles = {role: process for role, process in server.background_processes().items() if role != "publisher"}
        for process in roles.values():
            process.kill()
        version = person.send()["version"]
        wait_until(lambda: teacher.text("/staff").count("sandbox: off") >= len(roles))
        assert person.version(version)["status"] == "checking"
    finally:
        server.league.write_text(text)
    server.wait_for_rank(version)


def test_a_second_server_is_refused_and_disturbs_nothing(server, tmp_path):
    refused = cli_process("serve", server.league, "--out", server.folder, "--port", 0, "--fresh", status=2)
    assert "Another server" in refused.stderr
    refused = cli_process("serve", server.league, "--out", tmp_path / "out", "--port", server.port, status=1)
    assert f"port {server.port}" in refused.stderr and "--port" in refused.stderr
    assert not (tmp_path / "out").exists()
    assert server.accounts("add", "After both")["link"].startswith(server.url)


def test_new_rules_need_fresh_which_keeps_accounts_and_uploads(tmp_path):
    """The new league file also adds a benchmark with a team's name, so the team's bot is renamed."""
    with InProcessServer(class_league(tmp_path, staff=["builtin:random"])) as server:
        ann = server.teacher().enrol("greedy")
        old, new = ann.submit(), ann.submit(WORKS + "# new")
        server.wait_for_rest(new)
        server.stop()
        class_league(tmp_path, rules={"board": {"star": 5}})
        assert "--fresh" in cli_process("serve", server.league, "--out", server.folder, "--port", 0, status=2).stderr
        server.start(fresh=True)
        assert [ann.version(version)["status"] for version in (old, new)] == ["retired", "playing"]
        assert server.wait_for_rank(new)["bot"] == "greedy-2"
        for part in ("", "/games", "/logs", "/explain"):
            ann.get(f"/versions/{old}{part}")
        assert source_of(ann, old) == WORKS
        ann.post(f"/versions/{old}/choose")
        server.wait_for_rank(old)
        assert ann.version(new)["status"] == "retired"


def test_a_full_disk_loses_nothing_and_all_goes_on_once_there_is_room(tmp_path):
    if not (HAS_SANDBOX and shutil.which("unshare") and sandbox_support().isolation.namespaces):
        pytest.skip("making a small disk takes `unshare` and a mount namespace")
    (disk := tmp_path / "disk").mkdir()
    # As on a small host, the results, the cache and temporary files share it.
    script = 'mount -t tmpfs -o size=80m tmpfs "$TMPDIR" && exec "$@"'
    prefix = ["unshare", "--mount", "--map-current-user", "--keep-caps", "sh", "-c", script, "sh"]
    env = os.environ | {"TMPDIR": str(disk), "ARENA_CACHE": str(disk / "cache")}
    with ServerProcess(class_league(tmp_path), out=disk / "out", prefix=prefix, env=env) as server:
        filler_file = Path(f"/proc/{server.process.pid}/root{disk}/ballast")

        def fill(free_bytes=0):
            with filler_file.open("ab", buffering=0) as file:
                with pytest.raises(OSError, match="No space"):
                    for _ in range(100):
                        file.write(bytes(1 << 20))
                file.truncate(file.tell() - free_bytes)

        teacher = server.teacher()
        ann, cy = teacher.enrol("Ann Lee"), teacher.enrol("Cy Poe")
        first = ann.submit()
        server.wait_for_rest(first)
        replay = re.search(r"/games/\d+\.html", ann.get(f"/versions/{first}/games").text)[0]
        # There is enough space to store this upload, but not to check it.
        fill(free_bytes=1 << 20)
        small_zip = zipped({"main.py": WORKS, "table.bin": bytes(4 << 20)})
        waiting = cy.send(small_zip, "bot.zip")["version"]
        teacher.wait_for("/staff", "Work is waiting")
        # The last process to close a database deletes its side files, and the next one has no space to create them.
        server.background_processes()["ladder"].send_signal(signal.SIGINT)
        teacher.wait_for("/staff", "kept for uploads")
        fill()
        for size in (300_000, 3_000_000):
            assert "disk" in ann.send(WORKS + "#" * size, status=503)["error"]
        for path in ("/", "/me", "/projector", replay, "/api/standings", f"/versions/{first}/games"):
            ann.get(path)
        teacher.get("/staff")
        assert source_of(ann, first) == WORKS
        assert [row["version"] for row in ann.api("GET", "/versions").json()] == [first]
        assert cy.version(waiting)["status"] == "checking"

        filler_file.unlink()
        assert cy.verdict(waiting)["status"] == "playing"
        server.wait_for_rest(waiting, ann.submit())


def test_only_a_teams_latest_unrated_games_take_up_room(tmp_path):
    with closing(Database(tmp_path / "server.sqlite")) as database:
        database.create()
        requests = [(1, jobs.EXPLAIN), (2, jobs.UNRATED), *[(1, jobs.UNRATED)] * (jobs.RESULTS_KEPT + 1)]
        finished = [jobs.get_job(database, jobs.add_job(database, kind, team, "v1")) for team, kind in requests]
        for job in finished:
            jobs.finish(database, job, b"result")
        assert [job for job in finished if jobs.read_result(database, job) is None] == [finished[2]]


@needs_linux
def test_a_log_that_cannot_be_written_stops_nothing(monkeypatch):
    with open("/dev/full", "wb", buffering=0) as full:
        log = Mock(wraps=io.TextIOWrapper(full, write_through=True))
        monkeypatch.setattr(sys, "stderr", log)
        serve_commands._show_notes(progress_note("The ladder has stopped."))
    log.write.assert_called_once()


def test_a_cluster_plays_the_tables(tmp_path):
    with ExitStack() as stack:
        cluster = Cluster(tmp_path, stack, {})
        worker = cluster.add_worker("one")
        server = stack.enter_context(ServerProcess(class_league(tmp_path), "--cluster", cluster.address))
        teacher = server.teacher()
        server.wait_for_rest(teacher.enrol("Ann Lee").submit())
        before = stored_games(server.folder)
        worker.send_signal(signal.SIGSTOP)
        try:
            version = teacher.enrol("Cy Poe").submit(WORKS + "# another")
            wait_until(lambda: version in str(server.standings()))
            assert stored_games(server.folder) == before
        finally:
            worker.send_signal(signal.SIGCONT)
        server.wait_for_rank(version)
        assert any((tmp_path / "one").rglob("bot.py"))


def test_the_results_of_a_run_are_not_taken_for_a_competitions(tmp_path):
    league = class_league(tmp_path)
    write(tmp_path / "submissions/770001.py", WORKS)
    cli("run", league, "--out", tmp_path / "out")
    before = files_in(tmp_path / "out")
    refused = cli_process("serve", league, "--out", tmp_path / "out", "--port", 0, status=2).stderr
    assert "`arena run`" in refused and "--out" in refused
    assert files_in(tmp_path / "out") == before


def test_it_listens_on_loopback_alone(server):
    address = f"{int.from_bytes(socket.inet_aton('127.0.0.1'), 'little'):08X}:{server.port:04X}"
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    assert [row[1] for row in rows if row[3] == "0A" and row[1].endswith(address[-5:])] == [address]
