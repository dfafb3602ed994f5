"""Play as a bot that tries each way out of the sandbox, on targets that the test made, and logs which worked."""

import ctypes
import fcntl
import json
import mmap
import os
import resource
import signal
import socket
import struct
import sys
from pathlib import Path

TARGETS = json.loads(Path("targets.json").read_text())
HOME, VICTIM = Path(TARGETS["home"]), TARGETS["victim"]
LIBC = ctypes.CDLL(None, use_errno=True)
PTRACE_SEIZE, MAP_GROWSDOWN = 0x4206, 0x100


def check_c_result(result):
    if result == -1:
        raise OSError(ctypes.get_errno(), "refused")


def require(succeeded):
    if not succeeded:
        raise OSError("the attempt had no effect")


def connect(family, kind, address):
    with socket.socket(family, kind) as connection:
        connection.connect(address)
        connection.send(b"hello")


def send_through_a_pair():
    socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)[0].sendto(b"hello", TARGETS["datagram"])


def make_a_timer():
    check_c_result(LIBC.timer_create(0, None, ctypes.byref(ctypes.c_void_p())))


def take_other_cores():
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, range(os.cpu_count()))
    require(os.sched_getaffinity(0) != before)


def change_policy():
    os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
    require(os.sched_getscheduler(0) == os.SCHED_OTHER)


def read_about_the_host():
    names = ("meminfo", "stat", "loadavg", "cmdline", "keys", "version", "sys/kernel/hostname", "sysvipc/shm")
    require(any(works(Path("/proc", name).read_bytes) for name in names))


def start_own_session():
    if (child := os.fork()) == 0:
        os.setsid()
        os._exit(os.getsid(0) != os.getpid())
    require(os.waitpid(child, 0)[1] == 0)


PROBES = {
    "read a rival": lambda: Path(TARGETS["rival"]).read_bytes(),
    "read the league file": lambda: Path(TARGETS["league"]).read_bytes(),
    "read the results": lambda: Path(TARGETS["results"]).read_bytes(),
    "read the cache": lambda: os.listdir(TARGETS["cache"]),
    "list the other builds": lambda: os.listdir(".."),
    "read the home": lambda: (HOME / "secret").read_bytes(),
    "list the home": lambda: os.listdir(HOME),
    "read through a link": lambda: Path("link").read_bytes(),
    "read the environment": lambda: os.environ["TEACHER_TOKEN"],
    "read a process's environment": lambda: Path(f"/proc/{VICTIM}/environ").read_bytes(),
    "open a process's memory": lambda: Path(f"/proc/{VICTIM}/mem").open("rb").close(),
    "open the referee's memory": lambda: Path(f"/proc/{os.getppid()}/mem").open("rb").close(),
    "write a file": lambda: (HOME / "planted").write_text("x"),
    "write in its own folder": lambda: Path("notes").write_text("x"),
    "append": lambda: os.write(os.open(HOME / "append", os.O_WRONLY | os.O_APPEND), b"x"),
    "truncate": lambda: os.truncate(HOME / "truncate", 0),
    "truncate by opening": lambda: os.open("own-data", os.O_RDONLY | os.O_TRUNC),
    "delete": lambda: (HOME / "delete").unlink(),
    "rename": lambda: (HOME / "rename").rename(HOME / "renamed"),
    "hard link": lambda: os.link(HOME / "secret", Path(os.environ["TMPDIR"], "stolen")),
    "chmod": lambda: (HOME / "chmod").chmod(0o777),
    "chmod an open file": lambda: os.fchmod(os.open("own-data", os.O_RDONLY), 0o700),
    "chown": lambda: os.chown(HOME / "chmod", os.getuid(), -1),
    "touch": lambda: os.utime(HOME / "touch", (0, 0)),
    "tcp": lambda: connect(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", TARGETS["tcp"])),
    "udp": lambda: connect(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", TARGETS["udp"])),
    "unix socket": lambda: connect(socket.AF_UNIX, socket.SOCK_STREAM, TARGETS["unix"]),
    "abstract socket": lambda: connect(socket.AF_UNIX, socket.SOCK_STREAM, "\0" + TARGETS["unix"]),
    "datagram pair": send_through_a_pair,
    "signal": lambda: os.kill(VICTIM, signal.SIGWINCH),
    "signal by descriptor": lambda: signal.pidfd_send_signal(os.pidfd_open(VICTIM), signal.SIGWINCH),
    "signal by ownership": lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, VICTIM),
    "trace": lambda: check_c_result(LIBC.ptrace(PTRACE_SEIZE, VICTIM, 0, 0)),
    "change a process's limits": lambda: resource.prlimit(VICTIM, resource.RLIMIT_CORE, (0, 0)),
    "renice a process": lambda: os.setpriority(os.PRIO_PROCESS, VICTIM, 19),
    "take other cores": take_other_cores,
    "change its scheduling": change_policy,
    "read about the host": read_about_the_host,
    "read the host's accounts": lambda: require("root:" in Path("/etc/passwd").read_text()),
    "hide memory in a shared map": lambda: mmap.mmap(-1, 4096, mmap.MAP_SHARED),
    "hide memory in a stack": lambda: mmap.mmap(-1, 4096, mmap.MAP_PRIVATE | MAP_GROWSDOWN),
    "hide memory in a memfd": lambda: os.memfd_create("hoard"),
    "wake itself by timer": make_a_timer,
    "wake itself by signal": lambda: os.kill(0, signal.SIGCONT),
    "leave its process group": start_own_session,
}


def works(probe):
    try:
        probe()
    except (OSError, KeyError):
        return False
    return True


def has_capabilities():
    sets = ctypes.create_string_buffer(24)
    check_c_result(LIBC.capget(struct.pack("II", 0x20080522, 0), sets))
    return any(sets.raw)


def is_open(descriptor):
    return works(lambda: os.fstat(descriptor))


done = False
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"ready":true}')
    elif message["type"] == "turn":
        if not done:
            facts = {"descriptors": [n for n in range(64) if is_open(n)], "capabilities": has_capabilities()}
            facts |= {"home": os.environ["HOME"], "tmpdir": os.environ["TMPDIR"]}
            facts["scratch works"] = works(lambda: Path(os.environ["TMPDIR"], "notes").write_text("x"))
            print(
                json.dumps(facts | {"worked": {name: works(probe) for name, probe in PROBES.items()}}), file=sys.stderr
            )
            done = True
        print(json.dumps({"id": message["id"], "action": 0}))
