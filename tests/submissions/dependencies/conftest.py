import os
from dataclasses import replace

import pytest

from arena.submissions.dependencies import quota
from arena.submissions.dependencies.node import settings as npm_settings
from arena.submissions.dependencies.python import settings as pip_settings
from tests.submissions.dependencies.indexes import FakeNpmRegistry, FakePackageServer, FakePythonIndex

_cached_options = {}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))


@pytest.fixture(autouse=True)
def cache_tool_options(monkeypatch):
    """Run pip and npm only once for each configuration, because each takes half a second to start."""

    def cached(read_options, prefix):
        def read_once():
            key = (prefix, *sorted(item for item in os.environ.items() if item[0].startswith(prefix)))
            if key not in _cached_options:
                _cached_options[key] = read_options()
            return _cached_options[key]

        return read_once

    monkeypatch.setattr(pip_settings, "_read_pip_options", cached(pip_settings._read_pip_options, "PIP_"))
    monkeypatch.setattr(npm_settings, "_list_npm_config", cached(npm_settings._list_npm_config, "npm_config_"))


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
