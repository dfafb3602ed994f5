import re
import tomllib

from tests.support import ROOT

PACKAGE = ROOT / "arena"
ARCHITECTURE = (ROOT / "docs/reference/architecture.md").read_text()

# The last three describe the host to a package's metadata, or set the limits of their own helper process.
MAY_CHECK_THE_SYSTEM = (
    "common/system/",
    "sandbox/",
    "tournament/workers/lifetime/",
    "submissions/dependencies/platforms.py",
    "submissions/dependencies/python/project.py",
    "submissions/archives/decoder_process.py",
)


def test_only_the_backends_ask_which_system_this_is():
    files = {path.relative_to(PACKAGE).as_posix(): path.read_text() for path in PACKAGE.rglob("*.py")}
    checking = [
        name for name, text in files.items() if re.search(r"sys\.platform|os\.name|import (fcntl|resource)", text)
    ]
    assert "common/system/locks.py" in checking
    assert [name for name in checking if not name.startswith(MAY_CHECK_THE_SYSTEM)] == []


def test_the_documented_tree_has_every_package_in_the_order_of_the_layers():
    lines = dict(re.findall(r"(?m)^  (\w+)/  +(.*)", ARCHITECTURE))
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    layers = [name for layer in contracts[0]["layers"] for name in layer.split(" | ")]
    assert list(lines) == [*layers, "kits"]
    for name in layers:
        inside = {path.parent.name for path in (PACKAGE / name).glob("*/__init__.py")}
        assert set(re.findall(r"(\w+)/", lines[name])) == inside


def test_the_paths_that_the_architecture_names_exist():
    paths = re.findall(r"`((?:\w+/)+[\w.]*)`", ARCHITECTURE.replace("`arena/", "`"))
    assert "tournament/loop.py" in paths
    assert [path for path in paths if not (PACKAGE / path).exists()] == []
