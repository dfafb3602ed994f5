import inspect
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import arena
from arena.games.bouffon.bots import greedy
from arena.sdk import Bot
from tests.support import HAS_SANDBOX, SEED, league, row_of, run, write, write_bot

PAIR = ("builtin:greedy", "builtin:random")


def test_the_public_surface():
    """Scripts rely on these. A parameter may be added at the end, but none removed or renamed."""
    parameters = {
        name: " ".join(inspect.signature(value).parameters)
        for name in arena.__all__
        if inspect.isfunction(value := getattr(arena, name))
    }
    assert parameters == {
        "check_bot": "bot league game sandbox progress",
        "check_game": "game rules games",
        "check_league": "league workers sandbox progress",
        "check_model": "program positions all_rules seed league game sandbox progress",
        "explain": "folder bot seats against versus max_games workers sandbox progress",
        "submit": "bot to name author game progress",
        "retire": "folder versions",
        "grade": "folder league gradebook column edited accept progress",
        "write_report": "folder anonymous review progress",
        "compare": "new old against seats games within duration max_games margin seed workers league game sandbox "
        "progress out fresh move raw openings",
        "load": "folder",
        "play": "bots games seed first_id game rules events",
        "run": "league out workers fresh update cluster progress duration watch",
        "similar": "folder also workers progress",
        "tune": "bot params against max_games duration seats seed workers cluster league game move sandbox out fresh "
        "progress",
    }


@pytest.mark.real_workers
def test_a_run_is_silent_and_leaves_the_caller_as_it_was(tmp_path, capfd, monkeypatch):
    monkeypatch.setenv("KMP_DUPLICATE_LIB_OK", "True")  # Importing threadpoolctl sets it.

    def caller():
        handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD)]
        scheduling = (os.sched_getaffinity(0), os.sched_getscheduler(0)) if sys.platform == "linux" else None
        return handlers, scheduling, dict(os.environ), os.getcwd()

    before, updates = caller(), []
    results = arena.run(league(*PAIR, games_per_bot=70, seed=1), tmp_path, progress=updates.append)
    assert caller() == before
    assert capfd.readouterr() == ("", "")
    opening = ["note", "building"] if HAS_SANDBOX else ["note", "note", "building"]  # One is about the sandbox.
    assert [progress.stage for progress in updates[: len(opening)]] == opening
    assert updates[-1] == arena.Progress("playing", 70, 70)
    assert pd.DataFrame(results.games()).shape == (70, 4)
    assert pd.DataFrame(arena.load(tmp_path).standings()).games.tolist() == [70, 70]


@pytest.mark.real_workers
def test_it_works_from_a_thread_and_while_games_are_half_read(tmp_path):
    with ThreadPoolExecutor() as threads:
        games = threads.submit(run, tmp_path, *PAIR).result().games()
        assert next(games)["id"] == 1
        assert len(list(threads.submit(run, tmp_path, *PAIR, games_per_bot=4).result().games())) == 4


def test_it_works_from_a_script_with_no_main_guard_beside_a_students_file(tmp_path):
    write(tmp_path / "class/pickle.py", "raise SystemExit('a worker imported a file of a student')")
    script = f"import arena\nprint('once')\nprint(len(list(arena.run({league(*PAIR)!r}).games())))"
    done = subprocess.run(
        [sys.executable, write(tmp_path / "script.py", script)], cwd=tmp_path / "class", capture_output=True
    )
    assert (done.stdout, done.stderr) == (b"once\n2\n", b"")


def test_a_callback_that_raises_stops_the_run_and_loses_nothing(tmp_path):
    def stop(progress):
        if progress.stage == "playing" and progress.done:
            raise KeyboardInterrupt

    config = league(*PAIR, games_per_bot=200)
    with pytest.raises(KeyboardInterrupt):
        arena.run(config, tmp_path, progress=stop)
    assert 0 < len(list(arena.load(tmp_path).games())) < 200
    assert len(list(arena.run(config, tmp_path).games())) == 200


@pytest.mark.real_workers
def test_in_process_play_gives_the_referees_games(tmp_path):
    results = run(tmp_path, *PAIR, "builtin:heuristic", seats=3, games_per_bot=6, rules={})
    for game in results.games(events=True):
        bots = [f"builtin:{name}" for name in game["bots"]]
        assert list(arena.play(bots, seed=SEED, first_id=game["id"], events=True)) == [game]


def test_comparing_callables_gives_the_referees_verdict():
    in_process, by_referee = (arena.compare(new, "builtin:random", seed=5) for new in (greedy.choose, "builtin:greedy"))
    assert (in_process.verdict, in_process.games, in_process.score) == ("better", by_referee.games, by_referee.score)


def test_one_source_enters_as_several_variants(tmp_path):
    bot = write_bot(tmp_path / "bot.py", "reply(int(sys.argv[-1]) + int(os.environ.get('SHIFT', 0)))")
    results = run(
        tmp_path,
        {"name": "good", "path": bot, "args": [0]},
        {"name": "by args", "path": bot, "args": "--pick 99"},
        {"name": "by env", "path": bot, "run": "true && python3 bot.py", "args": [0], "env": {"SHIFT": 99}},
    )
    assert [row_of(results, name)["faults_by_kind"] for name in ("good", "by args", "by env")] == [
        {},
        {"illegal_action": 4},
        {"illegal_action": 4},
    ]


class Unfinished(Bot):
    pass


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: arena.run({"bots": PAIR, "seat": 2}), arena.InputError, "Did you mean 'seats'"),
        (lambda: arena.run(7), arena.InputError, "path of a league file"),
        (lambda: arena.load("nowhere"), arena.InputError, "no results in nowhere"),
        (lambda: arena.play([greedy.choose]), arena.InputError, "seats 2 to 8"),
        (lambda: arena.play(["bots/cautious", greedy.choose]), arena.InputError, "cannot play in this process"),
        (lambda: list(arena.play([Unfinished] * 2)), arena.BotError, "needs a method choose"),
        (lambda: list(arena.play([lambda view, legal: None] * 2)), arena.BotError, "without a `return`"),
        (lambda: arena.compare(*PAIR, max_games=1), arena.InputError, "at least 2 games"),
    ],
)
def test_failures_are_the_projects_own_exceptions(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_checks_grades_and_reports_need_no_command_line(tmp_path, capfd):
    write_bot(tmp_path / "in/ann.py")
    crash = write_bot(tmp_path / "in/bob.py", "1 / 0")
    config = league(tmp_path / "in/*", staff=["builtin:random"], grading={"base": 3})
    checks = arena.check_league(config)
    assert [(check.bot, check.passed, check.fault) for check in checks] == [
        ("random", True, None),
        ("ann", True, None),
        ("bob", False, "crash"),
    ]
    assert "ZeroDivisionError" in arena.check_bot(crash).detail
    folder = arena.run(config, tmp_path / "out").folder
    assert [(row["name"], row["grade"]) for row in arena.grade(folder).rows] == [("ann", 3), ("bob", None)]
    assert not (folder / "grades.csv").exists()
    arena.grade(folder, league=config | {"grading": {"base": 5, "similar": "off"}}, accept=["zero"]).write(
        tmp_path / "marks.csv"
    )
    assert pd.read_csv(tmp_path / "marks.csv").grade.tolist() == [5, 0]
    report = arena.write_report(arena.load(folder), anonymous=True)
    assert ">ann<" not in report.index.read_text()
    assert "ZeroDivisionError" in (report.feedback / "bob.txt").read_text()
    assert capfd.readouterr() == ("", "")
