"""Test results on a network file system. A test cannot mount one, so it uses a fake table of mounts."""

import errno
import fcntl
import os
from pathlib import Path

import pytest

import arena
from arena.common.system import filesystems
from arena.common.system.filesystems import filesystem_type, is_network_filesystem
from tests.results.store.stores import copy_store, files_in, select
from tests.support import RELEASED, league, needs_linux, write

MOUNTS = r"""
21 20 0:2 / /early rw - proc proc rw
20 1 8:1 / / rw shared:1 - ext4 /dev/sda rw
22 20 0:3 / /homes rw shared:2 master:3 - autofs auto rw
23 22 0:4 / /homes rw - nfs4 server:/homes rw
24 23 0:5 / /homes/me/local rw - tmpfs tmpfs rw
25 20 0:6 / /drives/My\040-\040Drive rw - 9p C:\134 rw
26 20 0:7 / /covered/deep rw - xfs /dev/sdb rw
27 20 0:8 / /covered rw - cifs //server/share rw
"""


@pytest.fixture
def mount(tmp_path, monkeypatch):
    def set_mount_table(table):
        monkeypatch.setattr(filesystems, "MOUNT_TABLE", write(tmp_path / "mountinfo", table))

    return set_mount_table


@needs_linux
@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("/early/x", "proc"),
        ("/homes/me/not/there/yet", "nfs4"),
        ("/homes/me/local", "tmpfs"),
        ("/homesick", "ext4"),
        ("/drives/My - Drive/results", "9p"),
        ("/covered/deep/x", "cifs"),
    ],
)
def test_a_path_is_on_the_mount_that_shows_there(mount, tmp_path, path, kind):
    mount(MOUNTS)
    (tmp_path / "link").symlink_to(path)
    assert filesystem_type(Path(path)) == filesystem_type(tmp_path / "link/results") == kind


@needs_linux
def test_without_a_table_of_mounts_the_kind_is_unknown(monkeypatch, tmp_path):
    assert filesystem_type(Path("/proc/self")) == "proc"
    monkeypatch.setattr(filesystems, "MOUNT_TABLE", tmp_path / "absent")
    assert filesystem_type(tmp_path) == ""


def test_only_kinds_that_another_machine_serves_are_shared():
    assert all(map(is_network_filesystem, ["nfs", "nfs4", "cifs", "9p", "drvfs", "fuse.sshfs", "fakeowner"]))
    assert not any(map(is_network_filesystem, ["", "ext4", "overlay", "fuseblk", "fuse.fuse-overlayfs"]))


@needs_linux
def test_a_run_on_nfs_says_so_first_and_never_uses_wal(mount, tmp_path):
    mount("20 1 0:4 / / rw - nfs4 server:/ rw")
    out = tmp_path / "out"
    notes = []
    side_files = set()

    def on_progress(progress):
        if "nfs4" in repr(progress):
            notes.append(("--out" in repr(progress), out.exists()))
        side_files.update(path.name for path in out.glob("results.sqlite-*"))

    results = arena.run(league("builtin:random", "builtin:greedy"), out, workers=1, progress=on_progress)
    assert notes == [(True, False)]
    assert side_files == {"results.sqlite-journal"}
    assert len(list(results.games())) == 2
    assert list(files_in(out)) == ["results.sqlite"]


@pytest.mark.slow
def test_existing_results_follow_the_disk_that_they_are_on(mount, tmp_path):
    out = copy_store(RELEASED / "format-1.sqlite", tmp_path / "out")
    games = list(arena.load(out).games())
    for kind, mode in [("nfs", "delete"), ("ext4", "wal")]:
        mount(f"20 1 0:4 / / rw - {kind} source rw")
        assert list(arena.load(out).games()) == games
        assert list(arena.run(RELEASED / "league.yaml", out, workers=1).games()) == games
        assert select(out, "PRAGMA journal_mode") == [(mode,)]


def test_a_folder_without_locks_is_refused(tmp_path, monkeypatch):
    real_flock = fcntl.flock

    def flock(file, operation):
        if (tmp_path / "run.lock").exists() and os.path.samestat(os.fstat(file), (tmp_path / "run.lock").stat()):
            raise OSError(errno.ENOLCK, "No locks available")
        real_flock(file, operation)

    monkeypatch.setattr("portalocker.portalocker.LOCKER", flock)
    with pytest.raises(arena.InputError, match=r"No locks available.*--out"):
        arena.run(league("builtin:random", "builtin:greedy"), tmp_path, workers=1)
    assert files_in(tmp_path) == {}
