"""Test that the staff see what the server itself can build."""

import pytest

from arena.server import toolchains
from arena.submissions.languages.samples import LANGUAGE_SAMPLES
from arena.submissions.languages.toolchains import find_tool
from arena.workbench import doctor
from tests.server.servers import InProcessServer
from tests.server.support import class_league
from tests.support import wait_until


def forget_tools():
    find_tool.cache_clear()
    toolchains._find_missing_toolchain.cache_clear()


@pytest.fixture
def teacher(tmp_path, monkeypatch):
    """Sign in to a server that finds no <code>rustc</code>, and that has samples only for Python and Rust."""
    for module in (toolchains, doctor):
        monkeypatch.setattr(module, "ALL_SAMPLES", [LANGUAGE_SAMPLES["python"], LANGUAGE_SAMPLES["rust"]])
    monkeypatch.setenv("PATH", str(tmp_path / "only-folder"))
    forget_tools()
    with InProcessServer(class_league(tmp_path)) as server:
        yield server.teacher()
    forget_tools()


@pytest.mark.real_workers
def test_the_page_names_a_toolchain_that_the_server_lacks_and_tries_the_others(teacher):
    page = teacher.get("/staff").text
    assert "no sample built yet:</strong> Python." in page
    assert "no <code>rustc</code>" in page and "only-folder" in page
    teacher.post("/staff/toolchains")
    wait_until(lambda: "Build a sample bot" in teacher.get("/staff").text)
    page = teacher.get("/staff").text
    assert "Built and played here:</strong> Python." in page
    assert "no <code>rustc</code>" in page
