"""Test that a resumed run loses no game, and never mixes games from different settings or versions."""

import json
import os
import resource
import signal
import sqlite3
import time
import uuid
from contextlib import closing
from random import Random

import pytest

import arena
from arena.results.store.database import PLAYED
from arena.results.store.reader import StoreReader
from tests.support import (
    children_of,
    cli,
    cli_process,
    env_with_startup_code,
    league,
    processes_with,
    start_cli,
    stored_games,
    wait_until,
    write,
    write_bot,
    write_league,
)

BOTS = ("builtin:random", "builtin:greedy", "builtin:heuristic", "flaky.py")


def outputs(folder):
    return cli("export", folder, "--events").stdout, cli("standings", folder, "--format", "json").stdout


@pytest.fixture(scope="module")
def uninterrupted_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    write_bot(folder / "flaky.py", "assert turn < 40; reply(hash('a string') % 2)")
    path = write_league(folder / "league.yaml", *BOTS, seats=[2, 3], games_per_bot=30, luck="auto")
    cli("run", path, "--out", folder / "out", "--workers", 1)
    assert "AssertionError" in outputs(folder / "out")[0]
    return path, outputs(folder / "out")


@pytest.mark.slow
def test_the_number_of_workers_changes_nothing(uninterrupted_run, tmp_path):
    path, expected = uninterrupted_run
    cli_process("run", path, "--out", tmp_path, "--workers", 5, env={"ARENA_CACHE": str(tmp_path / "elsewhere")})
    assert outputs(tmp_path) == expected


@pytest.fixture
def held_env(tmp_path):
    """Return an environment in which the first table waits while the file `hold` exists.

    This keeps a fast host from finishing the run before the test can interrupt it.
    """
    patch = f"""
import os, time
from arena.tournament.workers.jobs import PlayTable
play = PlayTable.run
def run(table):
    for _ in range(3000 if table.first_game == 1 else 0):
        if os.path.exists({str(write(tmp_path / "hold", ""))!r}):
            time.sleep(0.1)
    return play(table)
PlayTable.run = run
"""
    return os.environ | env_with_startup_code(tmp_path, patch)


@pytest.mark.slow
@pytest.mark.parametrize("stop_signal", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_run_killed_at_random_moments_finishes_the_same(uninterrupted_run, held_env, tmp_path, stop_signal):
    path, expected = uninterrupted_run
    _, *not_held = StoreReader(path.parent / "out").tables(PLAYED)
    rng = Random(int(stop_signal))
    playable = sum(table.games for table in not_held)
    for attempt in range(3):
        before = stored_games(tmp_path)
        with start_cli("run", path, "--out", tmp_path, "--workers", 2, env=held_env) as process:
            if attempt:
                wait_until(lambda: stored_games(tmp_path) > before or before == playable)  # noqa: B023
            time.sleep(rng.uniform(0, 0.15 if attempt else 1.0))
            kill = os.killpg if attempt % 2 else os.kill
            kill(process.pid, stop_signal)
            process.communicate()
        assert process.returncode != 0
    assert 0 < stored_games(tmp_path) <= playable
    cli("run", path, "--out", tmp_path)
    assert outputs(tmp_path) == expected


@pytest.mark.slow
def test_a_killed_worker_blames_no_bot(uninterrupted_run, held_env, tmp_path):
    path, expected = uninterrupted_run
    with start_cli("run", path, "--out", tmp_path, "--workers", 2, env=held_env) as process:
        wait_until(lambda: stored_games(tmp_path))
        for worker in children_of(process.pid):
            os.kill(worker, signal.SIGKILL)
        (tmp_path / "hold").unlink()
        process.communicate()
    assert process.returncode == 0
    assert outputs(tmp_path) == expected


@pytest.mark.slow
def test_a_full_disk_loses_nothing(uninterrupted_run, tmp_path):
    path, expected = uninterrupted_run

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    failure = cli_process("run", path, "--out", tmp_path, status=1, preexec_fn=small_disk)
    assert "free space" in failure.stderr
    assert stored_games(tmp_path) > 0
    cli_process("run", path, "--out", tmp_path)
    assert outputs(tmp_path) == expected


@pytest.fixture
def run_in_mid_move(tmp_path):
    """Start a run, and yield its process and a marker for its bot once that bot is in the middle of a long move."""
    marker = uuid.uuid4().hex
    think = f"os.execv(sys.executable, [sys.executable, '-c', 'import time; time.sleep(50)', '{marker}'])"
    bot = write_bot(tmp_path / "slow.py", think)
    path = write_league(tmp_path / "league.yaml", bot, "builtin:random", limits={"move": "60s"})
    with start_cli("run", path, "--out", tmp_path / "out") as process:
        try:
            wait_until(lambda: processes_with(marker))
            yield process, marker
        finally:
            process.kill()


def test_ctrl_c_in_mid_move_exits_130_with_no_survivor_or_fault(run_in_mid_move, tmp_path):
    process, marker = run_in_mid_move
    os.killpg(process.pid, signal.SIGINT)
    _, errors = process.communicate(timeout=30)
    assert process.returncode == 130
    assert "Traceback" not in errors
    assert processes_with(marker) == []
    assert cli("export", tmp_path / "out").stdout == ""


def test_a_refused_run_leaves_no_folder_and_removes_none(tmp_path):
    config = league("builtin:random", "builtin:greedy", grading={"beat": {"nobody": 1}})
    (tmp_path / "mine").mkdir()
    for out in ("mine/new/deeper", "mine"):
        with pytest.raises(arena.InputError, match=r"'nobody'.*no bot"):
            arena.run(config, tmp_path / out)
        assert [path for path in tmp_path.rglob("*") if path.is_dir()] == [tmp_path / "mine"]


def test_a_second_run_is_refused_but_standings_work(run_in_mid_move, tmp_path):
    for flags in ([], ["--fresh"]):
        assert "Another run" in cli("run", tmp_path / "league.yaml", "--out", tmp_path / "out", *flags, status=2).stderr
    result = cli("standings", tmp_path / "out", "--format", "json")
    assert len(json.loads(result.stdout)) == 2
    assert "not finished" in result.stderr


@pytest.fixture
def played(tmp_path):
    """Play a league. Return its games, and a function that runs it again with changes and returns the games then."""
    for name in "abc":
        write_bot(tmp_path / f"bots/{name}.py")
    config = league(tmp_path / "bots/*", games_per_bot=8, seed=None)

    def run_again(update=False, fresh=False, **changes):
        return list(arena.run(config | changes, tmp_path / "out", update=update, fresh=fresh).games(events=True))

    return run_again(), run_again


def test_running_again_plays_nothing_and_raising_the_games_keeps_what_was_played(played):
    before, run_again = played
    assert run_again() == before
    more = run_again(games_per_bot=20, name="Renamed")
    assert more[: len(before)] == before
    assert len(more) == 30
    assert run_again(games_per_bot=2) == more


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 5}, "seed changed"),
        ({"rules": {"board": {"star": 4}, "hand_size": 6}}, r"rules.hand_size\D+5\D+6\b"),
        ({"limits": {"bank": "1s"}}, r"limits.bank_ms\D+0\D+1000\b"),
        ({"limits": {"move": "2s"}}, r"limits.move_ms\D+1000\D+2000\b"),
    ],
)
def test_other_settings_are_refused_until_the_results_are_set_aside(played, tmp_path, change, message):
    before, run_again = played
    for update in (False, True):
        with pytest.raises(arena.InputError, match=f"(?s){message}.*--fresh"):
            run_again(update=update, **change)
    assert run_again(fresh=True, **change) != before
    assert list(arena.load(tmp_path / "out/previous-1").games(events=True)) == before


def test_an_update_keeps_the_games_that_count_and_uses_new_deals(played, tmp_path):
    before, run_again = played
    write_bot(tmp_path / "bots/a.py", "reply(1)")
    write_bot(tmp_path / "bots/late.py")
    with pytest.raises(arena.InputError, match=r"(?s)a has changed.*late is new.*--update.*--fresh"):
        run_again()
    after = run_again(update=True)
    kept = [game for game in before if "a" not in game["bots"]]
    assert after[: len(kept)] == kept
    new = after[len(kept) :]
    assert all({"a", "late"} & set(game["bots"]) and game["id"] > before[-1]["id"] for game in new)
    assert not {str(game["events"][0]) for game in new} & {str(game["events"][0]) for game in before}
    assert len({row["games"] for row in arena.load(tmp_path / "out").standings()}) == 1

    (tmp_path / "bots/late.py").unlink()
    assert run_again(update=True) == [game for game in after if "late" not in game["bots"]]
    old = next(game for game in before if "a" in game["bots"])
    assert f"Game {old['id']}," in cli("replay", tmp_path / "out", old["id"]).stdout


def test_an_update_admits_a_fixed_bot(played, tmp_path):
    _, run_again = played
    write(tmp_path / "bots/d.py", "syntax error")
    assert not any("d" in game["bots"] for game in run_again(update=True))
    write_bot(tmp_path / "bots/d.py")
    assert any("d" in game["bots"] for game in run_again(update=True))


def mark_as_newer_format(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(b"not a database" * 100), "damaged"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:12288].ljust(path.stat().st_size, b"\xff")), "damaged"),
        (mark_as_newer_format, "newer arena"),
    ],
)
def test_a_store_that_cannot_be_read_is_left_untouched(played, tmp_path, damage, message):
    _, run_again = played
    path = tmp_path / "out/results.sqlite"
    damage(path)
    before = path.read_bytes()
    with pytest.raises(arena.InputError, match=message):
        run_again()
    for command in ("standings", "export"):
        assert message in cli(command, path.parent, status=2).stderr
    assert path.read_bytes() == before
