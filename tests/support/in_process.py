"""Run the pool's jobs in the test's own process. This module is a pytest plugin.

Starting the workers and the built-in bots takes longer than all the games of a small league, so both are left out. Each
job and its result are still pickled, and every other bot is still a real process in the sandbox. A test with the mark
`real_workers` starts all the processes that a user's run does.

A graded run also compares the bots' play with that of every example and built-in bot, which takes ten seconds. That is
left out too, unless a test has the mark `compares_play`.
"""

import pickle
from random import Random

import pytest

from arena.classroom.similarity import api as similarity
from arena.classroom.similarity.play_comparison import PlayResult
from arena.sandbox import host
from arena.sdk.builtin import ships_with_arena
from arena.tournament.workers import jobs, sample_check
from arena.tournament.workers.idle_processes import IDLE_PROCESSES
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import Task, seconds_until
from arena.tournament.workers.worker import run_pickled_job
from tests.support.builtin_transport import BuiltinTransport

finishing_order = Random()
"""This generator chooses which job finishes first, as several workers would. It is seeded again for each test."""


def submit(pool, job):
    return Task(job)


def wait(pool, tasks, until=None):
    task = finishing_order.choice([*tasks][: pool.size])
    IDLE_PROCESSES.workers = pool.size
    while not task.done:
        if seconds_until(until) == 0:
            return None
        task.record_attempt(pickle.loads(run_pickled_job(pickle.dumps(task.job))))
    return task


def close(pool):
    """End the idle bots and forget the builds, as a worker does when it exits."""
    IDLE_PROCESSES.clear()
    jobs._builds.clear()
    sample_check._built_in_this_run.clear()


def start(command, start_process=host.start):
    match command.argv:
        case [*_, "-c", program, target] if "builtin.main" in program and ships_with_arena(target):
            return BuiltinTransport(target)
    return start_process(command)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """This is a hook, because a fixture would start too late for the fixtures that a whole module shares."""
    finishing_order.seed(0)
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("real_workers"):
            for method in (submit, wait, close):
                patch.setattr(LocalPool, method.__name__, method)
            patch.setattr(host, "start", start)
        if not item.get_closest_marker("compares_play"):
            patch.setattr(similarity, "compare_play", lambda *_: PlayResult())
        return (yield)
