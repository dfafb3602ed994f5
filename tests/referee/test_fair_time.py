"""Test with real processes that a busy or suspended host causes no timeout, and that no trick gains a bot time."""

import os
import re
import signal
import sys
import uuid
from contextlib import contextmanager
from textwrap import dedent
from types import SimpleNamespace

import pytest

import arena
from arena.common.errors import HostError
from arena.referee.output import BotOutput
from arena.sandbox.clock import Stopwatch, TimeLimit
from arena.sandbox.output import Log
from arena.sandbox.transport import Usage
from tests.referee.scripted import FakeClock
from tests.support import (
    cli,
    faults_of,
    league,
    needs,
    processes_with,
    run,
    start_cli,
    wait_until,
    write,
    write_bot,
    write_league,
)

ONE_ROUND = {"max_rounds": 1, "hand_size": 3}


@contextmanager
def on_one_core():
    """Make the processes that start inside the block share one core. Only Linux can do that."""
    if sys.platform != "linux":
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def compute_then_reply(seconds):
    return f"end = time.process_time() + {seconds}\nwhile time.process_time() < end: pass\nreply()"


@pytest.mark.slow
@pytest.mark.real_workers
def test_far_more_workers_than_cores_cause_no_timeout(tmp_path):
    """Six tables share one core, so each turn takes about three times its limit by the wall clock."""
    bot = write_bot(tmp_path / "half.py", compute_then_reply(0.04))
    config = league(*[bot] * 4, rules=ONE_ROUND, limits={"move": "80ms"}, games_per_bot=6)
    with on_one_core():
        results = arena.run(config, tmp_path / "out", workers=6)
    assert [game["faults"] for game in results.games()] == [[]] * 12


@pytest.mark.parametrize("work", ["time.sleep(1.2)", "while time.process_time() < 1.4: pass"])
def test_a_suspension_causes_no_timeout_whatever_the_bot_does_after_its_reply(tmp_path, work):
    suspended, asked, overdue = tmp_path / "suspended", uuid.uuid4().hex, uuid.uuid4().hex
    on_turn = f"""
        if os.path.exists({str(suspended)!r}):
            reply()
            continue
        subprocess.Popen(["sh", "-c", "sleep 60; true", "{asked}"])
        while not os.path.exists({str(suspended)!r}):
            time.sleep(0.01)
        reply()
        {work}
        subprocess.Popen(["sh", "-c", "sleep 60; true", "{overdue}"])
    """
    bot = write_bot(tmp_path / "bot.py", on_turn, "import subprocess")
    path = write_league(tmp_path / "league.yaml", bot, "builtin:random", limits={"move": "1s"})
    with start_cli("run", path, "--out", tmp_path / "out", "--workers", 1) as process:
        wait_until(lambda: processes_with(asked))
        os.killpg(process.pid, signal.SIGSTOP)
        try:
            suspended.touch()
            wait_until(lambda: processes_with(overdue))
        finally:
            os.killpg(process.pid, signal.SIGCONT)
        process.communicate()
    assert faults_of(arena.load(tmp_path / "out"), "bot") == [None, None]


def test_a_suspension_in_the_middle_of_a_sample_causes_no_timeout():
    clock = FakeClock()
    usages = [Usage(0.1, awake=True), Usage(1.4, awake=True, has_output=True)]

    def inspect():
        if len(usages) == 2:  # The bot replies and computes on, just after its usage was read.
            clock.resumed_at, clock.time = 2.0, 2.001
        return usages.pop(0)

    stopwatch = Stopwatch(clock, SimpleNamespace(inspect=inspect, unsent=b""), TimeLimit(1.0), 0.0, 0.0)
    clock.time = 0.1
    stopwatch.sample()
    with pytest.raises(HostError, match="suspended"):
        stopwatch.stop()


THINKING_HELPERS = """
    import signal
    def think(seconds):
        end = time.process_time() + seconds
        while time.process_time() < end: pass
    def think_in_children(wait):
        for _ in range(200):
            done, alive = os.pipe()
            if (child := os.fork()) == 0:
                think(0.002)
                os._exit(0)
            os.close(alive)
            os.waitpid(child, 0) if wait else os.read(done, 1)
            os.close(done)
    def think_below(parents):
        # Each parent's children use less than the step in which the kernel counts their time.
        done, thought = os.pipe()
        for _ in range(parents):
            if os.fork() == 0:
                for _ in range(4):
                    os.fork() or (think(0.001), os._exit(0))
                    os.wait()
                os.write(thought, b".")
                time.sleep(5)
                os._exit(0)
            os.read(done, 1)
"""
TIME_TRICKS = {
    "behind queued lines": 'for _ in range(2): os.write(1, b"{" + b"\\n" * 65535)\nthink(0.4)',
    "behind stderr": "for _ in range(400): os.write(2, b'.' * 5000); think(0.001)",
    "behind stale replies": "for _ in range(400): print('{\"ready\": true}'); think(0.001)",
    "only just": "think(0.055)",
    "in children": "think_in_children(wait=True)",
    "in children that nobody waits for": "signal.signal(signal.SIGCHLD, signal.SIG_IGN); think_in_children(wait=False)",
    "in the children of many parents": "think_below(parents=25)",
    "with the referee's CPU": "os.write(1, b'{\"ready\":1}\\n' * 80_000)",
}


@pytest.mark.parametrize("trick", TIME_TRICKS)
def test_no_trick_gains_more_time(tmp_path, trick):
    if sys.platform != "linux" and "children" in trick:
        pytest.skip("only Linux tells the time of a child that lives for a moment")
    bot = write_bot(tmp_path / "bot.py", f"{TIME_TRICKS[trick]}\nreply()", THINKING_HELPERS)
    faults = faults_of(run(tmp_path, bot, "builtin:random", limits={"move": "50ms"}), "bot")
    assert [(fault["kind"], fault["detail"][:10]) for fault in faults] == [("timeout", "On turn 1 ")] * 2


def test_lines_that_cannot_be_replies_are_not_parsed_one_by_one():
    output = BotOutput(Log())
    output.add_stdout(b"{\n" * 490_000 + b'{"id":1,"action":0}\n')
    assert output.next_line() == b'{"id":1,"action":0}'


def test_the_recorded_time_is_at_least_what_the_bot_computed(tmp_path):
    bot = write_bot(tmp_path / "bot.py", f"{TIME_TRICKS['behind queued lines']}\nreply()", THINKING_HELPERS)
    results = run(tmp_path, bot, "builtin:random", rules=ONE_ROUND, limits={"move": "30s"})
    assert next(row for row in results.standings(times=True) if row["bot"] == "bot")["mean_move_ms"] >= 400


@pytest.mark.slow
def test_the_sdk_sees_the_bank_run_down_and_check_shows_it(tmp_path):
    source = """
        import time
        from arena.sdk import Bot, run
        class SlowStarter(Bot):
            def game_start(self, you, players):
                self.first = True
            def choose(self, view, legal):
                assert view.bank_ms == 5000 if self.first else 0 < view.bank_ms <= 4950, view.bank_ms
                end = time.process_time() + 0.1 * self.first
                while time.process_time() < end: pass
                self.first = False
                return 0
        run(SlowStarter)
    """
    bot = write(tmp_path / "starter.py", dedent(source))
    path = write_league(tmp_path / "league.yaml", bot, "builtin:random", limits={"move": "50ms", "bank": "5s"})
    for shown in (cli("check", bot, "--league", path).stdout, cli("check", "--league", path).stdout):
        assert "bank used" in shown
    assert re.search(r"starter .* ms +([5-9]\d|\d{3}) ms +\d+ MB", shown)


@pytest.mark.real_workers
@needs("java")
def test_a_bank_prevents_timeouts_in_a_jvms_warm_up_and_garbage_collection(tmp_path):
    cli("new", tmp_path / "kit", "--lang", "java")
    strategy = tmp_path / "kit/Strategy.java"
    heavy = """
        System.err.println(String.format("%d", legal.stream().filter(action -> action != null).count()));
        while (SEEN.size() < 400_000) SEEN.put(SEEN.size(), "state " + SEEN.size());
        Action best ="""
    field = "Strategy {\n    static final java.util.Map<Integer, String> SEEN = new java.util.HashMap<>();"
    write(strategy, strategy.read_text().replace("Action best =", heavy).replace("Strategy {", field))
    banked = run(tmp_path / "a", tmp_path / "kit", "builtin:random", limits={"move": "20ms", "bank": "3s"})
    assert faults_of(banked, "kit") == [None, None]
    [fault, _] = faults_of(run(tmp_path / "b", tmp_path / "kit", "builtin:random", limits={"move": "20ms"}), "kit")
    assert "its first turns are slow" in fault["detail"]
    assert "`bank: 500ms`" in fault["detail"]
