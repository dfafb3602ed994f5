"""Find which type of file system a path is on."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

MOUNT_TABLE = Path("/proc/self/mountinfo")

_NETWORK_TYPES = {
    "nfs", "nfs4", "cifs", "smb3", "smbfs", "9p", "drvfs", "virtiofs", "vboxsf", "vmhgfs", "prl_fs", "afs", "coda",
    "ceph", "lustre", "gpfs", "beegfs", "panfs", "wekafs", "pvfs2", "gfs2", "ocfs2", "fuse", "afpfs", "webdav",
    "macfuse", "fakeowner", "selfowner", "grpcfuse", "osxfs",
}  # fmt: skip
_LOCAL_FUSE_TYPES = {"fuse.fuse-overlayfs", "fuse.gocryptfs", "fuse.encfs", "fuse.bindfs", "fuse.mergerfs"}
_REMOTE_DRIVE = 4
_OCTAL_ESCAPE = re.compile(rb"\\([0-3][0-7]{2})")


@dataclass(frozen=True)
class _Mount:
    parent_id: bytes
    point: Path
    kind: str


def filesystem_type(path: Path) -> str:
    """Return the type of the file system that holds a path, or would hold it, such as "nfs4" or "ext4".

    Return an empty string if the type is unknown.
    """
    # Resolving the path can wake an automounter, so it must happen before the mount table is read.
    real_path = Path(os.path.realpath(path))
    if sys.platform == "win32":
        from arena.common.system.windows.api import GetDriveType

        return "smb3" if GetDriveType(real_path.anchor) == _REMOTE_DRIVE else ""
    if sys.platform == "darwin":
        return _type_on_macos(real_path)
    try:
        lines = MOUNT_TABLE.read_bytes().split(b"\n")
    except OSError:
        return ""
    enclosing = [mount for mount in map(_parse_mount, lines) if mount and real_path.is_relative_to(mount.point)]
    deepest = None
    for position, mount in enumerate(enclosing):
        if any(_covers(later, mount) for later in enclosing[position + 1 :]):
            continue
        if deepest is None or mount.point.is_relative_to(deepest.point):
            deepest = mount
    return deepest.kind if deepest else ""


def is_network_filesystem(kind: str) -> bool:
    """Return whether another machine serves this type of file system.

    Most FUSE file systems count, because they are like sshfs and rclone.
    """
    return kind in _NETWORK_TYPES or (kind.startswith("fuse.") and kind not in _LOCAL_FUSE_TYPES)


def _type_on_macos(path: Path) -> str:
    import psutil

    enclosing = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    return max(enclosing, key=lambda mount: len(mount.mountpoint)).fstype if enclosing else ""


def _parse_mount(line: bytes) -> _Mount | None:
    mount, separator, source = line.partition(b" - ")
    fields = mount.split(b" ")
    if not separator or len(fields) < 5:
        return None
    point = _OCTAL_ESCAPE.sub(lambda match: bytes([int(match[1], 8)]), fields[4])
    return _Mount(fields[1], Path(os.fsdecode(point)), os.fsdecode(source.partition(b" ")[0]))


def _covers(later: _Mount, earlier: _Mount) -> bool:
    """Return whether the later mount hides the earlier one."""
    return later.parent_id == earlier.parent_id and earlier.point.is_relative_to(later.point)
