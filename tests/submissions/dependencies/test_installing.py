"""Test the cache of downloads, and the installed folders that bots read."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import msgspec
import pytest

from arena.league.bots.cache import cache_folder
from arena.league.bots.packages import Environment, Package
from arena.league.bots.spec import UnusableBotError
from arena.submissions.dependencies import download_cache, workspace
from arena.submissions.dependencies.download_cache import is_cached, path_of, store_shipped
from arena.submissions.dependencies.installation import ensure_installed, find_installation_obstacle
from arena.submissions.dependencies.quota import QuotaMeter
from arena.submissions.dependencies.resolver import PackageResolver
from tests.submissions.dependencies.helpers import files_in_cache, host_failure, refusal, resolve_node, resolve_python
from tests.submissions.dependencies.indexes import tarball
from tests.support import ROOT

NEEDS_NPM = pytest.mark.needs_programs("node", "npm")

INSTALL = """
import sys, msgspec
from arena.league.bots.packages import Environment
from arena.submissions.dependencies.installation import ensure_installed
print((ensure_installed(msgspec.json.decode(sys.argv[1], type=Environment)) / "a.py").stat().st_ctime_ns)
"""


@pytest.fixture
def environment(index):
    """Return an environment that is downloaded, and not yet installed."""
    index.add("a")
    return replace(PackageResolver().league_environment(["a"]), own=True)


def test_wheels_are_unpacked_and_compiled_offline_and_nothing_of_them_runs(index, tmp_path):
    trap = f"import os; os.mkdir({str(tmp_path / 'ran')!r})\n"
    traps = dict.fromkeys(["a.pth", "sitecustomize.py", "py_compile.py", "compileall.py", "setup.py"], trap)
    data = {"a-1.0.data/purelib/pure.py": "X = 1", "a-1.0.data/scripts/tool": "", "broken.py": "print 1"}
    index.add("a", files=traps | data)
    environment = PackageResolver().league_environment(["a"])
    index.status = 500
    umask = os.umask(0o077)
    try:
        folder = ensure_installed(environment)
    finally:
        os.umask(umask)
    assert folder.parent == cache_folder("environments")
    assert not (tmp_path / "ran").exists()
    assert (folder / "pure.py").read_text() == "X = 1" and os.access(folder / "bin/tool", os.X_OK)
    assert list(folder.glob("__pycache__/pure.*.pyc"))
    assert all(path.stat().st_mode & 0o004 for path in (folder, *folder.rglob("*")))
    kept = files_in_cache()
    assert b"s3cret" not in kept and index.host.encode() not in kept


def test_several_processes_install_an_environment_only_once(environment):
    command = [sys.executable, "-c", INSTALL, msgspec.json.encode(environment)]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) for _ in range(3)]
    assert len({process.communicate()[0] for process in processes}) == 1
    assert [process.returncode for process in processes] == [0, 0, 0]


def test_each_use_updates_the_time_of_the_lock_file(environment):
    lock = ensure_installed(environment).with_suffix(".lock")
    os.utime(lock, (0, 0))
    ensure_installed(environment)
    assert lock.stat().st_mtime > 0


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "a.py").unlink(),
        lambda folder: (folder / "a.py").write_text(""),
        lambda folder: shutil.rmtree(folder),
        lambda folder: folder.with_suffix(".done").write_text("{"),
    ],
)
def test_a_damaged_or_partial_environment_is_installed_again(damage, environment):
    damage(ensure_installed(environment))
    assert (ensure_installed(environment) / "a.py").read_text() == "VERSION = '1.0'\n"


def test_files_that_clash_are_refused_and_leave_nothing(index):
    index.add("a", files={"shared": ""})
    index.add("b", files={"shared/inside.py": ""})
    assert "clash" in refusal(resolve_python, "a\nb", blame="unclear")
    assert "league" in host_failure(ensure_installed, PackageResolver().league_environment(["a", "b"]))
    assert [path.suffix for path in cache_folder("environments").iterdir()] == [".lock"]


@pytest.mark.parametrize(
    ("limits", "program", "cause"),
    [
        ({"unpacked_bytes": 10**6}, "open('big', 'wb').write(bytes(2 * 10**6))", "when unpacked"),
        ({"files": 50}, "[open(str(number), 'w') for number in range(100)]", "50 files"),
        ({"memory_bytes": 50 * 2**20}, "data = b'x' * 10**8", "MB of memory"),
    ],
)
def test_a_tool_is_stopped_while_it_runs(limits, program, cause, set_quota):
    set_quota(**limits)
    with workspace.open_workspace(QuotaMeter(own=True)) as space:
        command = [sys.executable, "-c", f"import time; {program}; time.sleep(100); open('finished', 'w')"]
        with pytest.raises(UnusableBotError, match=cause):
            space.run(command, os.environ)
        assert not (space.project / "finished").exists()
    assert not space.root.exists()


def test_a_full_disk_blames_no_bot(environment, monkeypatch):
    monkeypatch.setattr(workspace.Workspace, "_free_bytes", lambda _: 0)
    assert "more room" in refusal(ensure_installed, environment, blame="unclear")
    assert "more room" in host_failure(ensure_installed, replace(environment, own=False))


def test_a_download_is_shipped_and_checked(environment):
    (package,) = environment.packages
    path = path_of(package.sha256)
    data = path.read_bytes()
    assert path == cache_folder("downloads") / package.sha256
    path.write_bytes(data[:-1])
    assert not is_cached(package.sha256)
    assert "damaged" in host_failure(ensure_installed, environment)
    assert "damaged" in host_failure(store_shipped, package.sha256, b"other")
    store_shipped(package.sha256, data)
    assert is_cached(package.sha256)
    assert "damaged" in host_failure(path_of, "../sources")


@pytest.mark.parametrize("ecosystem", ["python", pytest.param("node", marks=NEEDS_NPM)])
def test_exactly_the_missing_files_are_fetched_again(ecosystem, index, registry):
    server = index if ecosystem == "python" else registry
    server.add("a", "1.0.0")
    server.add("b", "1.0.0")
    environment = resolve_python("a\nb") if ecosystem == "python" else resolve_node({"a": "*", "b": "*"})
    fetch_missing = PackageResolver().fetch_missing
    lost = environment.packages[0]
    server.add("a", "2.0.0")
    server.requests.clear()
    fetch_missing(environment)
    assert not server.requests
    path_of(lost.sha256).unlink()
    fetch_missing(environment)
    assert set(server.downloads) == {lost.file} and is_cached(lost.sha256)

    path_of(lost.sha256).unlink()
    server.clear()
    assert "`a`" in refusal(fetch_missing, environment, blame="unclear")
    server.add("a", "1.0.0", files={"changed": ""})
    assert "no longer has" in refusal(fetch_missing, environment, blame="unclear")
    assert "league" in host_failure(fetch_missing, replace(environment, own=False))
    server.status = 503
    assert "503" in host_failure(fetch_missing, environment)


def test_a_wheel_for_another_platform_is_not_installed(environment):
    assert not find_installation_obstacle(environment)
    foreign = replace(environment, packages=(replace(environment.packages[0], file="a-1.0-cp27-cp27m-win32.whl"),))
    assert "another kind of machine" in refusal(ensure_installed, foreign, blame="host")


@NEEDS_NPM
def test_a_node_package_for_one_platform_is_recorded_with_it(registry):
    registry.add("native", os=[sys.platform])
    native = resolve_node({"native": "*"})
    assert native.packages[0].platform.startswith(sys.platform)
    assert find_installation_obstacle(replace(native, packages=(replace(native.packages[0], platform="aix-ppc64"),)))


@NEEDS_NPM
def test_recorded_places_are_kept_although_npm_would_choose_others(registry):
    """Release 2.0 could record two copies of a peer, and a package that nothing needs."""
    manifests = {
        "node_modules/plugin": {"name": "plugin", "peerDependencies": {"core": "^1"}, "dependencies": {"gone": "1"}},
        "node_modules/core": {"name": "core", "version": "2.0.0"},
        "node_modules/plugin/node_modules/core": {"name": "core"},
        "node_modules/@x/alias": {"name": "core"},
    }
    packages = [
        Package(
            fields["name"],
            fields.get("version", "1.0.0"),
            "x.tgz",
            download_cache.store([tarball(**fields)], None),
            place,
        )
        for place, fields in manifests.items()
    ]
    folder = ensure_installed(Environment("node", tuple(packages), own=True))
    installed = {str(path.parent.relative_to(folder)): path.read_text() for path in folder.rglob("index.js")}
    assert installed == {package.place: f'module.exports = "{package.version}";\n' for package in packages}
    assert not registry.requests
    damaged = Environment("node", (replace(packages[0], place="../outside"),), own=True)
    assert "not a place" in refusal(ensure_installed, damaged, blame="unclear")


@NEEDS_NPM
def test_node_finds_nested_versions_and_commands_and_no_script_runs(registry, tmp_path):
    scripts = dict.fromkeys(["preinstall", "install", "postinstall", "prepare"], f"touch {tmp_path / 'ran'}")
    command = {"cli.js": "#!/usr/bin/env node\r\nconsole.log(require('b'));"}
    registry.add("@scope/tool", files=command, bin="./cli.js", dependencies={"b": "1"}, scripts=scripts)
    registry.add("b", "1.0.0", bin={"inner": "index.js"})
    registry.add("b", "2.0.0")
    folder = ensure_installed(resolve_node({"@scope/tool": "*", "b": "2"}, scripts=scripts))
    assert subprocess.check_output([folder / "node_modules/.bin/tool"]) == b"1.0.0\n"
    assert subprocess.check_output(["node", "-p", "require('b')"], cwd=folder) == b"2.0.0\n"
    assert (folder / "node_modules/@scope/tool/node_modules/.bin/inner").is_file()
    assert not (tmp_path / "ran").exists()


@NEEDS_NPM
def test_no_link_leaves_a_node_environment(registry, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    private = outside / "private"
    private.write_text("")
    commands = {"absolute": str(private), "up": "../" * 30 + str(private), "../../named": "way/file", "..": "way/file"}
    registry.add(
        "a", links={"way": str(outside)}, files={"way/file": "", "../" * 30 + f"{outside}/new": ""}, bin=commands
    )
    folder = ensure_installed(resolve_node({"a": "*"}))
    assert [str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_symlink()] == [
        "node_modules/.bin/named"
    ]
    assert list(outside.iterdir()) == [private] and not private.stat().st_mode & 0o111
