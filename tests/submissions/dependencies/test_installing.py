"""Test the cache of downloads, and the installed folders that bots read."""

import errno
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import msgspec
import pytest

from arena.league.bots.cache import cache_folder
from arena.submissions.dependencies import package_writer
from arena.submissions.dependencies.files import (
    download_path,
    fetch_missing,
    fits_this_host,
    has_download,
    store_download,
)
from arena.submissions.dependencies.installation import ensure_installed
from tests.submissions.dependencies.helpers import host_failure, refusal, resolve_node, resolve_python
from tests.support import ROOT, needs

INSTALL = """
import sys, msgspec
from arena.league.bots.packages import Environment
from arena.submissions.dependencies.installation import ensure_installed
print((ensure_installed(msgspec.json.decode(sys.argv[1], type=Environment)) / "a.py").stat().st_ctime_ns)
assert not {"requests", "resolvelib", "packaging"} & set(sys.modules)
"""


@pytest.fixture
def environment(index):
    index.add("a")
    return resolve_python("a")


def test_wheels_are_unpacked_and_compiled_offline_and_nothing_of_them_runs(index, tmp_path):
    trap = f"import os; os.mkdir({str(tmp_path / 'ran')!r})\n"
    traps = dict.fromkeys(["a.pth", "sitecustomize.py", "py_compile.py", "setup.py"], trap)
    data = {"a-1.0.data/purelib/pure.py": "X = 1", "a-1.0.data/scripts/tool": "", "broken.py": "print 1"}
    index.add("a", files=traps | data)
    environment = resolve_python("a")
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
    kept = b"".join(path.read_bytes() for path in cache_folder().rglob("*") if path.is_file())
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
        lambda folder: (folder.with_suffix(".done").write_text("{"), folder.rename(folder.with_suffix(".partial"))),
    ],
)
def test_a_damaged_or_partial_environment_is_installed_again(damage, environment):
    damage(ensure_installed(environment))
    assert (ensure_installed(environment) / "a.py").read_text() == "VERSION = '1.0'\n"


def test_files_that_clash_are_refused_and_leave_nothing(index):
    index.add("a", files={"shared": ""})
    index.add("b", files={"shared/inside.py": ""})
    environment = resolve_python("a\nb")
    assert "clashes" in refusal(ensure_installed, environment)
    assert "league" in host_failure(ensure_installed, replace(environment, own=False))
    assert [path.suffix for path in cache_folder("environments").iterdir()] == [".lock"]


def test_a_full_disk_blames_no_bot(environment, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(package_writer.shutil, "copyfileobj", full)
    assert "more room" in refusal(ensure_installed, environment, blame="unclear")
    assert "No space" in host_failure(ensure_installed, replace(environment, own=False))


def test_a_download_is_shipped_and_checked(environment):
    (package,) = environment.packages
    data = download_path(package).read_bytes()
    assert download_path(package) == cache_folder("downloads") / package.sha256
    download_path(package).write_bytes(data[:-1])
    assert not has_download(package)
    assert "damaged" in host_failure(ensure_installed, environment)
    assert "damaged" in host_failure(store_download, package, b"other")
    store_download(package, data)
    assert has_download(package)
    assert "damaged" in host_failure(download_path, replace(package, sha256="../sources"))


def test_exactly_the_missing_files_are_fetched_again(index, registry):
    for server, resolve in (
        (index, lambda: resolve_python("a\nb")),
        (registry, lambda: resolve_node({"a": "*", "b": "*"})),
    ):
        server.add("a", "1.0.0")
        server.add("b", "1.0.0")
        environment = resolve()
        lost = environment.packages[0]
        server.add("a", "2.0.0")
        server.requests.clear()
        fetch_missing(environment)
        assert not server.requests
        download_path(lost).unlink()
        fetch_missing(environment)
        assert server.downloads == [lost.file] and has_download(lost)

        download_path(lost).unlink()
        server.clear()
        assert "no longer has" in host_failure(fetch_missing, environment)
        server.add("a", "1.0.0", files={"changed": ""})
        assert "wrong hash" in host_failure(fetch_missing, environment)


def test_an_environment_fits_only_a_host_of_its_platform(environment, registry):
    registry.add("native", os=[sys.platform])
    native = resolve_node({"native": "*"})
    assert native.packages[0].platform.startswith(sys.platform)
    for resolved, change in (
        (environment, {"file": "a-1.0-cp27-cp27m-win32.whl"}),
        (native, {"platform": "aix-ppc64"}),
    ):
        assert fits_this_host(resolved)
        assert not fits_this_host(replace(resolved, packages=(replace(resolved.packages[0], **change),)))


@needs("javascript")
def test_node_finds_nested_versions_and_commands_and_no_script_runs(registry, tmp_path):
    scripts = dict.fromkeys(["preinstall", "install", "postinstall"], f"touch {tmp_path / 'ran'}")
    command = {"cli.js": "#!/usr/bin/env node\r\nconsole.log(require('b'));"}
    registry.add("@scope/tool", files=command, bin="./cli.js", dependencies={"b": "1"}, scripts=scripts)
    registry.add("b", "1.0.0", bin={"inner": "index.js"})
    registry.add("b", "2.0.0")
    folder = ensure_installed(resolve_node({"@scope/tool": "*", "b": "2"}, scripts=scripts))
    assert subprocess.check_output([folder / "node_modules/.bin/tool"]) == b"1.0.0\n"
    assert subprocess.check_output(["node", "-p", "require('b')"], cwd=folder) == b"2.0.0\n"
    assert (folder / "node_modules/@scope/tool/node_modules/.bin/inner").is_file()
    assert not (tmp_path / "ran").exists()


def test_no_link_leaves_a_node_environment(registry, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    private = outside / "private"
    private.write_text("")
    commands = {"absolute": str(private), "up": "../" * 30 + str(private), "../../named": "way/file", "..": "way/file"}
    registry.add("a", links={"way": str(outside)}, files={"way/file": ""}, bin=commands)
    folder = ensure_installed(resolve_node({"a": "*"}))
    assert [str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_symlink()] == [
        "node_modules/.bin/named"
    ]
    assert list(outside.iterdir()) == [private] and not private.stat().st_mode & 0o111
