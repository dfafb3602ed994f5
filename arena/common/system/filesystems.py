"""Tells which kind of file system a path is on."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

MOUNT_TABLE = Path("/proc/self/mountinfo")

_SHARED = {
    "nfs", "nfs4", "cifs", "smb3", "smbfs", "9p", "drvfs", "virtiofs", "vboxsf", "vmhgfs", "prl_fs", "afs", "coda",
    "ceph", "lustre", "gpfs", "beegfs", "panfs", "wekafs", "pvfs2", "gfs2", "ocfs2", "fuse", "afpfs", "webdav",
    "macfuse",
}  # fmt: skip
_LOCAL_FUSE = {"fuse.fuse-overlayfs", "fuse.gocryptfs", "fuse.encfs", "fuse.bindfs", "fuse.mergerfs"}
_REMOTE_DRIVE = 4
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2})")


@dataclass(frozen=True)
class _Mount:
    parent_id: bytes
    point: Path
    kind: str


def kind_of(path: Path) -> str:
    """The type of the mount that holds a path, or would hold it, such as "nfs4" or "ext4". Empty if unknown."""
    real = Path(os.path.realpath(path))  # Before the table is read, because it wakes an automounter.
    if sys.platform == "win32":
        from arena.common.system.windows.api import GetDriveType

        return "smb3" if GetDriveType(real.anchor) == _REMOTE_DRIVE else ""
    if sys.platform == "darwin":
        return _kind_on_a_mac(real)
    try:
        lines = MOUNT_TABLE.read_bytes().split(b"\n")
    except OSError:
        return ""
    above = [mount for line in lines if (mount := _parse(line)) and real.is_relative_to(mount.point)]
    found = None
    for position, mount in enumerate(above):
        if any(_covers(later, mount) for later in above[position + 1 :]):
            continue
        if found is None or mount.point.is_relative_to(found.point):
            found = mount
    return found.kind if found else ""


def is_shared(kind: str) -> bool:
    """Whether another machine serves such files. Most FUSE file systems are of that sort, as sshfs and rclone are."""
    return kind in _SHARED or (kind.startswith("fuse.") and kind not in _LOCAL_FUSE)


def _kind_on_a_mac(path: Path) -> str:
    import psutil

    above = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    return max(above, key=lambda mount: len(mount.mountpoint)).fstype if above else ""


def _parse(line: bytes) -> _Mount | None:
    mount, separator, source = line.partition(b" - ")
    fields = mount.split(b" ")
    if not separator or len(fields) < 5:
        return None
    point = _ESCAPE.sub(lambda match: bytes([int(match[1], 8)]), fields[4])
    return _Mount(fields[1], Path(os.fsdecode(point)), os.fsdecode(source.partition(b" ")[0]))


def _covers(later: _Mount, earlier: _Mount) -> bool:
    return later.parent_id == earlier.parent_id and earlier.point.is_relative_to(later.point)
