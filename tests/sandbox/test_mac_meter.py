"""Test the meter for macOS when that system does not report how many threads are running."""

from types import SimpleNamespace

import psutil
import pytest

from arena.sandbox import mac_usage


@pytest.mark.parametrize(("status", "is_runnable"), [(psutil.STATUS_RUNNING, True), (psutil.STATUS_STOPPED, False)])
def test_the_meter_falls_back_on_the_status_of_the_process(monkeypatch, status, is_runnable):
    monkeypatch.setattr(mac_usage, "_system_function", lambda name: lambda *_: 0)
    assert mac_usage._is_runnable(SimpleNamespace(pid=1, status=lambda: status)) == is_runnable
