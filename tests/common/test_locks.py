from contextlib import closing
from types import SimpleNamespace

import pytest

from arena.common.system import locks
from arena.common.system.locks import Lock


@pytest.fixture
def two_locks(tmp_path):
    with closing(Lock(tmp_path / "lock")) as first, closing(Lock(tmp_path / "lock")) as second:
        yield first, second


@pytest.mark.parametrize(("first_shares", "second_shares"), [(False, False), (False, True), (True, False)])
def test_an_exclusive_lock_excludes_every_other_lock(two_locks, first_shares, second_shares):
    first, second = two_locks
    first.acquire(first_shares)
    with pytest.raises(BlockingIOError):
        second.acquire(second_shares, wait=False)
    first.close()
    second.acquire(second_shares, wait=False)


def test_only_the_last_holder_of_a_shared_lock_can_make_it_exclusive(two_locks):
    first, second = two_locks
    first.acquire(shared=True, wait=False)
    second.acquire(shared=True, wait=False)
    with pytest.raises(BlockingIOError):
        first.acquire(wait=False)
    second.acquire(wait=False)


def test_a_wait_ends_when_the_holder_releases_the_lock(two_locks, monkeypatch):
    first, second = two_locks
    first.acquire()
    monkeypatch.setattr(locks, "time", SimpleNamespace(sleep=lambda seconds: first.close()))
    second.acquire()
    with closing(Lock(first.path)) as third, pytest.raises(BlockingIOError):
        third.acquire(wait=False)
