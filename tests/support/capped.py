"""Run a command with a cap on its processes, even as root. Usage: python -m tests.support.capped COMMAND...

The kernel's usual cap does not apply to root. So root's tests get a process namespace with few process ids. There they
also cannot signal any process of the host, and whatever they leave behind ends with them.
"""

import os
import shutil
import signal
import sys
import tempfile

MAX_PROCESSES_AND_THREADS = 8000

PRIVATE_AND_RECURSIVE = 0x44000
SET_PARENT_DEATH_SIGNAL = 1


def main(command):
    if sys.platform != "linux" or os.geteuid() != 0:
        os.execvp(command[0], command)
    from arena.sandbox import namespaces

    try:
        first_process = namespaces.fork_into_new_namespaces(0)
    except OSError as error:
        print(f"The tests run as root with no cap on processes: {error}.", file=sys.stderr, flush=True)
        os.execvp(command[0], command)
    if first_process == 0:
        enter_namespace()
        return run_with_own_tmpdir(command)
    return wait_for(first_process)


def enter_namespace():
    from arena.sandbox import libc, namespaces

    libc.prctl(SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    libc.call("mount", None, b"/", None, PRIVATE_AND_RECURSIVE, None)
    libc.call("mount", b"proc", b"/proc", b"proc", 0, None)
    namespaces.limit_root_processes(MAX_PROCESSES_AND_THREADS)


def run_with_own_tmpdir(command):
    """Arena removes scratch folders whose process it cannot see, and from here it sees none of the host's."""
    folder = tempfile.mkdtemp(prefix="arena-tests-")
    os.chmod(folder, 0o1777)
    child = os.spawnvpe(os.P_NOWAIT, command[0], command, os.environ | {"TMPDIR": folder})
    # This process adopts orphans. The kernel sends SIGHUP to a stopped orphan only if its new parent is in another
    # session, so this process starts a session of its own.
    os.setsid()
    status = wait_for(child)
    if status == 0:  # After a failure, the tests' files help to find the cause.
        shutil.rmtree(folder, ignore_errors=True)
    return status


def wait_for(child):
    """Return the child's exit status. Orphans that end meanwhile are reaped too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C also reaches the command, which then ends.
    while True:
        ended, status = os.wait()
        if ended == child:
            return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
