import os
from dataclasses import replace

import pytest

from arena.submissions.dependencies import quota
from arena.submissions.dependencies.python import settings as pip_settings
from tests.submissions.dependencies.indexes import FakeNpmRegistry, FakePackageServer, FakePythonIndex

_pip_answers = {}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))


@pytest.fixture(autouse=True)
def remember_pip_s_answers(monkeypatch):
    """Run pip only once for each configuration, because it is slow to start."""
    run_pip = pip_settings._run_pip

    def run_once(*arguments):
        key = (arguments, *sorted(item for item in os.environ.items() if item[0].startswith("PIP_")))
        if key not in _pip_answers:
            _pip_answers[key] = run_pip(*arguments)
        return _pip_answers[key]

    monkeypatch.setattr(pip_settings, "_run_pip", run_once)


@pytest.fixture(scope="package")
def servers(tmp_path_factory):
    with FakePythonIndex() as index, FakeNpmRegistry() as registry:
        yield index, registry, tmp_path_factory.mktemp("npm")


@pytest.fixture
def configure(monkeypatch):
    def set_variables(variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))

    return set_variables


@pytest.fixture
def index(servers, configure):
    index = servers[0]
    index.password = "s3cret/word"
    index.clear()
    configure(index.variables())
    return index


@pytest.fixture
def registry(servers, configure):
    _, registry, folder = servers
    registry.password = "s3cret-token"
    registry.clear()
    configure(registry.variables(folder))
    return registry


@pytest.fixture
def other_server():
    """Yield a server that the host is not configured with."""
    with FakePackageServer() as server:
        yield server


@pytest.fixture
def set_quota(monkeypatch):
    return lambda **limits: monkeypatch.setattr(quota, "BOT_QUOTA", replace(quota.BOT_QUOTA, **limits))
