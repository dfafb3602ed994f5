"""Restrict a new process between fork and exec, with one named step for each restriction."""

import os
import struct
from collections.abc import Sequence

from arena.sandbox import bpf, landlock, libc, namespaces, rlimits, seccomp
from arena.sandbox.command import Command, Isolation

_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION = 0x20080522
_DEVICES = ("/dev/zero", "/dev/urandom", "/dev/random")


def confine(command: Command, isolation: Isolation, scratch_paths: Sequence[str]) -> None:
    """Apply every restriction to the calling process. This cannot be undone."""
    rlimits.apply(command, isolation)
    os.chdir(command.folder)
    libc.prctl(_PR_SET_NO_NEW_PRIVS, 1)
    _limit_files(command, isolation, scratch_paths)
    _drop_capabilities()
    _limit_system_calls(command, isolation)
    libc.block_signals(libc.NO_SIGNALS)


def _limit_files(command: Command, isolation: Isolation, scratch_paths: Sequence[str]) -> None:
    # With namespaces, /proc and the list of accounts are the bot's private copies, so it may read all of both.
    process_info_paths = (
        ["/proc", namespaces.PASSWD_FILE] if isolation.namespaces else ["/proc/self", namespaces.CPU_INFO]
    )
    writable = ["/dev/null", *scratch_paths]
    if command.writes_folder:
        writable.append(command.folder)
    landlock.restrict(
        isolation.landlock_abi,
        readable=[command.folder, *process_info_paths, *_DEVICES, *command.readable],
        writable=writable,
    )


def _drop_capabilities() -> None:
    """Drop all capabilities permanently. With PR_SET_NO_NEW_PRIVS set, not even an exec as root brings them back."""
    libc.syscall("capset", struct.pack("II", _CAPABILITY_VERSION, 0), bytes(24))


def _limit_system_calls(command: Command, isolation: Isolation) -> None:
    if not isolation.scopes_signals:
        bpf.install(seccomp.own_signals_filter(os.getpid()))
    bpf.install(seccomp.bot_filter(isolation.namespaces, command.writes_folder))
