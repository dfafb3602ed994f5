"""A pytest plugin that runs the pool's jobs in the test's own process.

Starting two workers takes longer than all the games of a small league. The bots are still real processes in the
sandbox, and each job and its result are still pickled. A test that needs real workers has the mark `real_workers`.
"""

import pickle
from random import Random

import pytest

from arena.workers import jobs, kit_check
from arena.workers.local import LocalPool
from arena.workers.pool import Task, seconds_until
from arena.workers.waiting import ROOM
from arena.workers.worker import answer

finishing_order = Random()
"""Of the jobs that several workers would have, any may finish first. It is seeded again for each test."""


def submit(pool, job):
    return Task(job)


def wait(pool, tasks, until=None):
    task = finishing_order.choice([*tasks][: pool.size])
    ROOM.workers = pool.size
    while not task.done:
        if seconds_until(until) == 0:
            return None
        task.settle(pickle.loads(answer(pickle.dumps(task.job))))
    return task


def close(pool):
    """End the idle bots and forget the builds, as a worker does when it exits."""
    ROOM.clear()
    jobs._builds.clear()
    kit_check._built_in_this_run.clear()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """This is a hook, because a fixture would start too late for the fixtures that a whole module shares."""
    finishing_order.seed(0)
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("real_workers"):
            for method in (submit, wait, close):
                patch.setattr(LocalPool, method.__name__, method)
        return (yield)
