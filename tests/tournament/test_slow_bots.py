"""Test that no quick table of a ladder waits for a slow one."""

import json
import signal
import time
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

import arena
from arena.league.schedule.tables import Table
from arena.referee.results import TableResult
from arena.referee.timing import Timing
from arena.results.store.records import PlayedTable
from arena.tournament.matchmakers.ladder import Ladder, Round
from arena.tournament.paces import Paces
from arena.tournament.workers import local
from arena.tournament.workers.jobs import ProbeHost
from arena.tournament.workers.local import LocalPool
from tests.support import SANDBOX_KEYS, league, start_cli, stored_games, wait_until, write, write_bot

pytestmark = pytest.mark.slow

ONE_WORKER = SimpleNamespace(capacity=2, long_task_slots=1)
SECONDS_PER_MOVE = {"a": 0.0001, "b": 0.003, "new": 0.0001, "slow": 1.0}


class ScriptedField:
    """This field gives the rounds that a test lists, and learns a version's pace when it is admitted."""

    def __init__(self, *rounds):
        self.paces, self.changed, self.planned_beside = Paces(), False, []
        self._rounds = iter(rounds)
        self._next_id = 0

    def has_changed(self):
        return self.changed

    def next_round(self, under_way):
        self.changed = False
        self.planned_beside.append(sorted(" ".join(table.bots) for table in under_way))
        pairs = next(self._rounds, [])
        self._next_id += 100
        return Round([Table(self._next_id + 2 * index, tuple(pair.split()), 1) for index, pair in enumerate(pairs)])

    def admit(self, table, later_tables):
        for version in table.bots:
            if version not in self.paces:
                self.paces.add(version, 1, SECONDS_PER_MOVE[version])
        return True


def start_ladder(*rounds):
    field = ScriptedField(*rounds)
    return Ladder(field, field.next_round(()), 0, ONE_WORKER), field


def hand_out(ladder):
    assert not ladder.finished
    return {" ".join(table.bots): table for table in iter(ladder.next_table, None)}


def finish(ladder, table):
    timings = [Timing(moves=1, seconds=SECONDS_PER_MOVE[version]) for version in table.bots]
    ladder.accept(PlayedTable(table, TableResult([], b"", timings, [])))


def test_rounds_of_quick_tables_go_on_while_one_slow_table_is_played():
    ladder, field = start_ladder(["a slow", "b slow", "a b"], ["b slow", "a b"], ["b slow"])
    first = hand_out(ladder)
    assert first.keys() == {"a slow", "a b"}
    finish(ladder, first["a b"])
    second = hand_out(ladder)
    assert second.keys() == {"a b"}
    finish(ladder, second["a b"])
    assert hand_out(ladder) == hand_out(ladder) == {}
    assert field.planned_beside == [[], ["a slow"], ["a slow"]]  # With nothing new, it does not plan again.
    finish(ladder, first["a slow"])
    finish(ladder, hand_out(ladder)["b slow"])
    assert ladder.finished


def test_a_round_waits_for_all_its_quick_tables_so_that_their_order_changes_no_plan():
    ladder, field = start_ladder(["a b", "a new", "b new"], ["a b"])
    running = hand_out(ladder)
    assert len(running) == 2
    finish(ladder, running["a new"])
    finish(ladder, hand_out(ladder)["b new"])
    assert (hand_out(ladder), field.planned_beside) == ({}, [[]])
    finish(ladder, running["a b"])
    assert hand_out(ladder).keys() == {"a b"}


def test_a_newcomer_does_not_wait_for_tables_that_were_wrongly_thought_to_be_quick():
    ladder, field = start_ladder(["a b", "b a"], ["a new", "b new"])
    assert len(hand_out(ladder)) == 2
    field.changed = True
    assert hand_out(ladder).keys() == {"a new", "b new"}


def test_quick_versions_all_cost_the_same_whatever_the_load():
    paces = Paces()
    for version, seconds in SECONDS_PER_MOVE.items():
        paces.add(version, 10, 10 * seconds)
    a, b, unknown, slow = paces.seconds_per_game(["a", "b", "unknown", "slow"])
    assert a == b == unknown < slow / 1000


@dataclass
class BusyPool:
    """This wraps a pool, and gives it a short job whenever a table is being waited for, so that tables are paused."""

    pauses: int = 0

    def install(self, patch):
        wait, collect = LocalPool.wait, LocalPool._collect

        def wait_with_a_queue(pool, tasks, until=None):
            pool.share_time()
            if not pool._queue:
                pool.submit(ProbeHost())
            return wait(pool, tasks, until)

        def count_pauses(pool, worker):
            collect(pool, worker)
            self.pauses += worker in pool._paused

        patch.setattr(LocalPool, "wait", wait_with_a_queue)
        patch.setattr(LocalPool, "_collect", count_pauses)
        patch.setattr(local, "_LONG_TASK_SECONDS", 0.0)
        patch.setattr(local, "_LONG_TASKS_TURN_SECONDS", 0.0)


@pytest.mark.real_workers
def test_a_pause_changes_no_game_and_costs_a_bot_no_time(tmp_path, monkeypatch):
    bot = write_bot(tmp_path / "bot.py", "time.sleep(0.03); reply()")
    keys = league(bot, "builtin:greedy", games_per_bot=6, limits={"move": "200ms"})
    undisturbed = list(arena.run(keys, tmp_path / "undisturbed", workers=1).games(events=True))
    busy_pool = BusyPool()
    busy_pool.install(monkeypatch)
    send = local._Worker.send

    def send_resume_late(worker, message):
        time.sleep(0.3 * (message == local.RESUME))
        send(worker, message)

    monkeypatch.setattr(local._Worker, "send", send_resume_late)
    assert list(arena.run(keys, tmp_path / "paused", workers=1).games(events=True)) == undisturbed
    assert busy_pool.pauses > 0
    assert not any(game["faults"] for game in undisturbed)


def test_with_one_worker_a_newcomer_is_ranked_while_a_slow_bots_first_table_is_still_going(tmp_path):
    """The slow bot's first table is two whole games, which take it minutes."""
    slow = write_bot(tmp_path / "slow.py", "time.sleep(0.9); reply()")
    keys = {"format": "ladder", "seats": 2, "bots": ["builtin:greedy", str(slow)], "luck": "off"}
    file = write(tmp_path / "lad/league.yaml", json.dumps(keys | SANDBOX_KEYS))
    run = start_cli("run", file, "--out", file.parent, "--workers", 1)
    try:
        next(line for line in run.stderr if line.startswith("playing"))
        arena.submit(write_bot(tmp_path / "new.py"), file.parent)
        wait_until(lambda: stored_games(file.parent))
    finally:
        run.send_signal(signal.SIGINT)
        run.communicate()
    scored = {row["bot"] for row in arena.load(file.parent).standings() if row["score"] is not None}
    assert scored == {"greedy", "new"}
