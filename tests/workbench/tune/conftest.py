import pytest

from tests.workbench.tune.dial import DialTuning


@pytest.fixture
def dial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return DialTuning(tmp_path)
