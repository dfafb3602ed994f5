import os
from dataclasses import replace

import pytest

from arena.submissions.dependencies import quota
from arena.submissions.dependencies.node import settings as npm_settings
from arena.submissions.dependencies.python import settings as pip_settings
from tests.submissions.dependencies.indexes import NpmRegistry, PythonIndex, Server

_answers = {}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))


@pytest.fixture(autouse=True)
def tools_asked_once(monkeypatch):
    """pip and npm take half a second to start, so each is asked once for each configuration."""

    def remembering(ask, prefix):
        def answer():
            key = (prefix, *sorted(item for item in os.environ.items() if item[0].startswith(prefix)))
            if key not in _answers:
                _answers[key] = ask()
            return _answers[key]

        return answer

    monkeypatch.setattr(pip_settings, "_ask_pip", remembering(pip_settings._ask_pip, "PIP_"))
    monkeypatch.setattr(npm_settings, "_ask_npm", remembering(npm_settings._ask_npm, "npm_config_"))


@pytest.fixture(scope="package")
def servers(tmp_path_factory):
    with PythonIndex() as index, NpmRegistry() as registry:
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
def stranger():
    """A server that the host is not configured with."""
    with Server() as server:
        yield server


@pytest.fixture
def limit(monkeypatch):
    return lambda **limits: monkeypatch.setattr(quota, "OWN", replace(quota.OWN, **limits))
