import pytest

from tests.workbench.tune.dial import Dial


@pytest.fixture
def dial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Dial(tmp_path)
