import gc
import os
import re
import signal
import sys

import pytest

from arena.results.ratings import skill
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.languages.toolchains import find_tool
from tests.support import HAS_SANDBOX, NO_SANDBOX

pytest_plugins = ["tests.support.browsers.fixtures", "tests.support.in_process"]

NO_SANDBOX_MESSAGE = re.compile("cannot be isolated here|started only in the sandbox")


def pytest_configure():
    # Without bytecode, every process that a test starts would compile arena again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # The `arena` command makes the same two settings for its own speed.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)


@pytest.hookimpl(tryfirst=True)  # The marks must be there before `-m` selects the tests.
def pytest_collection_modifyitems(items):
    for item in items:
        if programs_for(item):
            item.add_marker("toolchain")
        if {"browser", "any_page"} & set(item.fixturenames):
            item.add_marker("slow")
    gc.freeze()


def pytest_runtest_setup(item):
    if missing := [program for program in programs_for(item) if not find_tool(program)]:
        pytest.skip(f"this needs {', '.join(missing)}, which is not installed")


def programs_for(item):
    return [program for mark in item.iter_markers("needs_programs") for program in mark.args]


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Give the tests an empty cache, so that they build their bots again and leave the user's cache alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARENA_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("ARENA_DEBUG", raising=False)
        with using_cache():  # While the cache is in use, no command spends time on measuring it.
            yield


@pytest.fixture(scope="session", autouse=True)
def interruptible():
    """Turn Ctrl-C on. A shell starts a background job with it ignored, and the commands under test inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def ratings_with_luck_left_in(monkeypatch):
    """Rate as releases 1.0 and 2.0 did, so that their recorded ratings can be compared. Scores do not change."""
    monkeypatch.setattr(skill, "SKILL_PER_LUCK", 0.0)


def skip_if_refused(report):
    """Skip a test that failed only because this host has no sandbox."""
    if report.failed and not HAS_SANDBOX and NO_SANDBOX_MESSAGE.search(str(report.longrepr)):
        report.outcome, report.longrepr = "skipped", (report.location[0], report.location[1] + 1, NO_SANDBOX)
    return report


def forbid_skip(report):
    if report.skipped and os.environ.get("ARENA_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped, which ARENA_NO_SKIPS forbids: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return forbid_skip(skip_if_refused((yield)))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return forbid_skip((yield))
