"""Run a command as on a kernel that refuses one feature. Usage: without.py namespaces|landlock COMMAND..."""

import errno
import os
import sys

from arena.sandbox import bpf, libc

NEW_PIDS, NO_NEW_PRIVILEGES = 0x20000000, 38
REFUSALS = {
    "namespaces": {"clone": bpf.when(0, [0], bpf.ALLOW, NEW_PIDS) + bpf.fail(errno.EPERM)},
    "landlock": {"landlock_create_ruleset": bpf.fail(errno.ENOSYS)},
}

libc.prctl(NO_NEW_PRIVILEGES, 1)
bpf.install(bpf.assemble(REFUSALS[sys.argv[1]], otherwise=bpf.ALLOW))
os.execvp(sys.argv[2], sys.argv[2:])
