import os
import re
import signal

import pytest

from tests.support import HAS_SANDBOX, NO_SANDBOX

pytest_plugins = ["tests.support.browsers.fixtures"]

REFUSAL = re.compile("cannot be isolated here|started only in the sandbox")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests build their bots afresh, and leave the user's own cache alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARENA_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("ARENA_DEBUG", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def interruptible():
    """A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def skip_if_refused(report):
    """A test whose league is refused for want of a sandbox needs one."""
    if report.failed and not HAS_SANDBOX and REFUSAL.search(str(report.longrepr)):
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
