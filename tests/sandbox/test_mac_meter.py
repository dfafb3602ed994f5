"""Test where the meter for macOS takes its readings from."""

from types import SimpleNamespace

import psutil
import pytest

from arena.sandbox import mac_usage


@pytest.mark.parametrize(("status", "is_runnable"), [(psutil.STATUS_RUNNING, True), (psutil.STATUS_STOPPED, False)])
def test_the_meter_falls_back_on_the_status_of_the_process(monkeypatch, status, is_runnable):
    monkeypatch.setattr(mac_usage, "_system_function", lambda name: lambda *_: 0)
    assert mac_usage._is_runnable(SimpleNamespace(pid=1, status=lambda: status)) == is_runnable


def test_cpu_time_comes_from_the_kernel_s_ticks_and_not_from_psutil(monkeypatch):
    monkeypatch.setattr(mac_usage, "_ticks_per_second", lambda: 24_000_000)
    monkeypatch.setattr(mac_usage, "_task_info", lambda pid: mac_usage._TaskInfo(36_000_000, 12_000_000, 1))
    under_rosetta = SimpleNamespace(pid=1, cpu_times=lambda: SimpleNamespace(user=0.036, system=0.012))
    assert mac_usage._cpu_seconds(under_rosetta) == 2.0
