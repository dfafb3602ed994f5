"""Test waiting for the lock on a results folder."""

from contextlib import ExitStack
from itertools import count
from types import SimpleNamespace

import pytest

from arena.results.store import folder
from arena.results.store.folder import FolderBusyError, lock_folder


@pytest.fixture
def holder(tmp_path):
    with ExitStack() as stack:
        stack.enter_context(lock_folder(tmp_path))
        yield stack


def use_clock(monkeypatch, sleep):
    """Install a fake clock that advances by one second each time that it is read."""
    monkeypatch.setattr(folder, "time", SimpleNamespace(monotonic=count().__next__, sleep=sleep))


def test_a_wait_gets_the_lock_once_it_is_free(tmp_path, holder, monkeypatch):
    use_clock(monkeypatch, lambda seconds: holder.close())
    with lock_folder(tmp_path, wait_seconds=5), pytest.raises(FolderBusyError), lock_folder(tmp_path):
        pass


@pytest.mark.parametrize(("seconds", "gives_up", "pauses"), [(0, False, 0), (4, False, 3), (4, True, 0)])
def test_a_wait_ends_at_its_limit_or_when_it_is_given_up(tmp_path, holder, monkeypatch, seconds, gives_up, pauses):
    slept = []
    use_clock(monkeypatch, slept.append)
    with pytest.raises(FolderBusyError), lock_folder(tmp_path, seconds, give_up_if=lambda: gives_up):
        pass
    assert len(slept) == pauses
