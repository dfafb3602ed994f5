"""Restrict file access with Linux's Landlock, so that a process can open only the paths that it was granted."""

import os
import stat
import struct
from collections.abc import Iterable

from arena.sandbox import libc

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_CHAR, _MAKE_SOCKET, _MAKE_BLOCK = 1 << 6, 1 << 9, 1 << 11
_TRUNCATE = 1 << 14
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_RIGHT_COUNT_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15}
_LATEST_RIGHT_COUNT = 16
_SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS = 3
_RULE_PATH_BENEATH = 1
_CREATE_RULESET_VERSION = 1


def abi() -> int:
    """Return the kernel's Landlock version, or 0 if it has no Landlock."""
    try:
        return libc.syscall("landlock_create_ruleset", None, 0, _CREATE_RULESET_VERSION)
    except OSError:
        return 0


def restrict(version: int, readable: Iterable[str], writable: Iterable[str]) -> None:
    """Limit the calling process to these paths and all that is below them. Skip a path that is missing or forbidden."""
    handled_rights = (1 << _RIGHT_COUNT_BY_ABI.get(version, _LATEST_RIGHT_COUNT)) - 1
    attributes = struct.pack("QQQ", handled_rights, 0, _SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS if version >= 6 else 0)
    ruleset = libc.syscall("landlock_create_ruleset", attributes, len(attributes), 0)
    for path in readable:
        _grant(ruleset, path, _EXECUTE | _READ_FILE | _READ_DIR)
    for path in writable:
        _grant(ruleset, path, handled_rights & ~(_MAKE_CHAR | _MAKE_SOCKET | _MAKE_BLOCK))
    libc.syscall("landlock_restrict_self", ruleset, 0)
    os.close(ruleset)


def _grant(ruleset: int, path: str, rights: int) -> None:
    try:
        target = os.open(path, os.O_PATH)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return
    if not stat.S_ISDIR(os.fstat(target).st_mode):
        rights &= _FILE_RIGHTS
    libc.syscall("landlock_add_rule", ruleset, _RULE_PATH_BENEATH, struct.pack("=Qi", rights, target), 0)
    os.close(target)
