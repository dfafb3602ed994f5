"""Use Linux namespaces to give a bot private processes, a read-only file system and a scratch folder of fixed size.

Not every host allows namespaces, and the sandbox also works without them.
"""

import os
import re
import struct
from contextlib import suppress

from arena.sandbox import libc
from arena.sandbox.command import BOT_USER_NAME, MAX_SCRATCH_FILES, Command

_NEW_MOUNTS, _NEW_IPC, _NEW_USERS, _NEW_PIDS = 0x20000, 0x8000000, 0x10000000, 0x20000000
_MS_RDONLY, _MS_NOSUID, _MS_NODEV, _MS_BIND, _MS_PRIVATE = 1, 2, 4, 0x1000, 0x40000
_AT_FDCWD, _AT_RECURSIVE = -100, 0x8000
_PR_GET_SECUREBITS, _PR_SET_SECUREBITS, _KEEP_CAPABILITIES_ACROSS_SETUID = 27, 28, 4
_NOBODY_UID = 65534
_RESERVED_PIDS = 300
_KERNEL_VERSION = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))

SHARED_MEMORY = "/dev/shm"
CPU_INFO = "/proc/cpuinfo"
PASSWD_FILE = "/etc/passwd"


def fork_into_new_namespaces(flags: int) -> int:
    """Fork a child that is process 1 of new namespaces."""
    uid, gid = os.geteuid(), os.getegid()
    flags |= _NEW_MOUNTS | _NEW_IPC | _NEW_PIDS | (_NEW_USERS if uid else 0)
    pid = libc.fork(flags)
    if pid == 0 and uid:
        try:
            _write("/proc/self/setgroups", "deny")
            _write("/proc/self/uid_map", f"{uid} {uid} 1")
            _write("/proc/self/gid_map", f"{gid} {gid} 1")
        except OSError:
            os._exit(1)
    return pid


def limit_root_processes(limit: int) -> None:
    """Limit the process ids of a new namespace, because root ignores RLIMIT_NPROC. It needs Linux 6.14."""
    # The kernel changes pid_max for the writer's own namespace, so only the first process of a new one may write it.
    if os.geteuid() != 0 or os.getpid() != 1 or _KERNEL_VERSION < (6, 14):
        return
    # The write is made as the user `nobody`. A kernel that has one pid_max for the whole host then refuses it,
    # whatever version that kernel claims to be.
    with suppress(OSError):
        secure_bits = libc.prctl(_PR_GET_SECUREBITS)
        libc.prctl(_PR_SET_SECUREBITS, secure_bits | _KEEP_CAPABILITIES_ACROSS_SETUID)
        libc.syscall("setresuid", -1, _NOBODY_UID, -1)
        try:
            _write("/proc/sys/kernel/pid_max", str(_RESERVED_PIDS + limit))
        finally:
            libc.syscall("setresuid", -1, 0, -1)
            libc.prctl(_PR_SET_SECUREBITS, secure_bits)


def mount_private_files(command: Command, scratch: str) -> list[str]:
    """Make every mount read-only, except the scratch folder and a build's own folder.

    Return any other paths that the command must be allowed to write to.
    """
    _set_attributes("/", _MS_RDONLY, flags=_AT_RECURSIVE, propagation=_MS_PRIVATE)
    if command.writes_folder:
        _mount(command.folder, command.folder, None, _MS_BIND)
        _set_attributes(command.folder, off=_MS_RDONLY)
    mount_options = f"size={command.allowance.scratch_mb}m,nr_inodes={MAX_SCRATCH_FILES},mode=700"
    _mount("tmpfs", scratch, "tmpfs", _MS_NOSUID | _MS_NODEV, mount_options)
    _mount_private_proc()
    _mount_private_passwd(scratch)
    needed_paths = (scratch, command.folder, *command.readable)
    if not os.path.isdir(SHARED_MEMORY) or any(path.startswith(SHARED_MEMORY) for path in needed_paths):
        return []
    _mount(scratch, SHARED_MEMORY, None, _MS_BIND)  # Python's multiprocessing keeps its locks there.
    return [SHARED_MEMORY]


def _mount_private_proc() -> None:
    """Mount a /proc that shows nothing of the host except /proc/cpuinfo, which PyTorch needs.

    The option `subset=pid` would hide that file too. So each other entry is covered by a mount that is empty or that
    cannot be opened.
    """
    flags = _MS_RDONLY | _MS_NOSUID | _MS_NODEV
    try:
        _mount("proc", "/proc", "proc", flags)
    except PermissionError:  # Where a container covers parts of its own /proc, a kernel may allow only the subset.
        _mount("proc", "/proc", "proc", flags, "subset=pid")
    empty_folder = None
    for entry in list(os.scandir("/proc")):
        if entry.name.isdecimal() or entry.is_symlink() or entry.path == CPU_INFO:
            continue
        if not entry.is_dir():
            _mount("/dev/null", entry.path, None, _MS_BIND)
        elif empty_folder:
            _mount(empty_folder, entry.path, None, _MS_BIND)
        else:
            empty_folder = entry.path
            _mount("tmpfs", empty_folder, "tmpfs", _MS_RDONLY)
    _set_attributes("/proc", _MS_RDONLY | _MS_NODEV, flags=_AT_RECURSIVE)


def _mount_private_passwd(scratch: str) -> None:
    """Cover /etc/passwd with a file that lists only the bot's account, so that the host's accounts stay hidden.

    Some programs, such as .NET's build, fail if their user has no entry.
    """
    if os.path.isfile(PASSWD_FILE):
        private_file = os.path.join(scratch, "account")
        with open(private_file, "wb") as file:
            file.write(
                b"%b:x:%d:%d::%b:/bin/sh\n" % (BOT_USER_NAME.encode(), os.getuid(), os.getgid(), os.fsencode(scratch))
            )
        _mount(private_file, PASSWD_FILE, None, _MS_BIND)
        _set_attributes(PASSWD_FILE, _MS_RDONLY)
        os.unlink(private_file)


def _mount(source: str, target: str, file_system: str | None, flags: int, options: str = "") -> None:
    libc.call(
        "mount",
        os.fsencode(source),
        os.fsencode(target),
        file_system.encode() if file_system else None,
        flags,
        options.encode(),
    )


def _set_attributes(path: str, on: int = 0, off: int = 0, flags: int = 0, propagation: int = 0) -> None:
    attributes = struct.pack("QQQQ", on, off, propagation, 0)
    libc.syscall("mount_setattr", _AT_FDCWD, os.fsencode(path), flags, attributes, len(attributes))


def _write(path: str, text: str) -> None:
    descriptor = os.open(path, os.O_WRONLY)
    try:
        os.write(descriptor, text.encode())
    finally:
        os.close(descriptor)
