"""List the system calls that a bot may make. Any call that is not named here fails as if the kernel lacked it."""

import errno
import os
import signal
from functools import cache

from arena.sandbox.bpf import ALLOW, FAKE_SUCCESS, assemble, fail, when

_REFUSE = fail(errno.EPERM)

# Each of these acts only on the caller, on its open descriptors, or on paths that Landlock guards.
_HARMLESS = """
    read write readv writev pread64 pwrite64 preadv pwritev lseek close close_range dup dup2 dup3 pipe pipe2 sendfile
    copy_file_range stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir creat mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link
    linkat symlink symlinkat mknod mknodat ftruncate fsync fdatasync fadvise64 umask
    brk munmap mremap mprotect madvise msync mincore membarrier
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd
    eventfd2 signalfd4 timerfd_create timerfd_settime timerfd_gettime
    sendto recvfrom recvmsg shutdown getsockname getpeername getsockopt
    fork vfork execve execveat exit exit_group wait4 waitid futex set_robust_list set_tid_address rseq arch_prctl
    restart_syscall rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigtimedwait rt_sigsuspend sigaltstack
    pause alarm getitimer setitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    getrusage getpid getppid gettid getpgid getpgrp getsid getuid geteuid getgid getegid getresuid getresgid getgroups
    capget getrlimit setrlimit getpriority getcpu sched_yield sched_getaffinity sched_getparam sched_getscheduler
    sched_get_priority_max sched_get_priority_min uname sysinfo getrandom
    setuid setgid setreuid setregid setresuid setresgid
"""
# These are refused explicitly, with the error number that best explains why.
_FORBIDDEN = "socket ptrace process_vm_readv process_vm_writev setpriority"
_UNSUPPORTED = "fallocate getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr setxattr lsetxattr fsetxattr"
# Landlock does not guard these.
_METADATA = "chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes utimensat futimesat"

_MAP_SHARED, _MAP_ANONYMOUS, _MAP_GROWSDOWN, _MAP_HUGETLB = 0x1, 0x20, 0x100, 0x40000
_CLONE_NAMESPACES, _CLONE_PARENT, _CLONE_EXIT_SIGNAL = 0x7E020000, 0x8000, 0xFF
_TCGETS, _TIOCGWINSZ, _FIONREAD, _FIONBIO, _FIONCLEX, _FIOCLEX = 0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451
_FCNTL_FLAGS = (0, 1, 2, 3, 4, 1030, 1032)
_FCNTL_GET_LOCK, _FCNTL_SET_LOCK = (5, 36), (6, 7, 37, 38)
_PR_GET_DUMPABLE, _PR_SET_NAME, _PR_GET_NAME, _PR_CAPBSET_READ = 3, 15, 16, 23
_AF_UNIX, _SOCK_STREAM, _SOCK_SEQPACKET, _SOCK_TYPE = 1, 1, 5, 0xF


@cache
def bot_filter(read_only_mounts: bool, building: bool) -> bytes:
    """Return the seccomp filter for a bot, or for a build if `building` is true."""
    if read_only_mounts:
        metadata_verdict = ALLOW  # The mounts already protect the files' metadata.
    elif building:
        metadata_verdict = FAKE_SUCCESS  # A linker needs its chmod to succeed.
    else:
        metadata_verdict = _REFUSE
    # Two bots could recognise each other by a lock on any file that both can read. A build's tools need real locks.
    lock_verdict = ALLOW if building else FAKE_SUCCESS
    shared_anonymous = _MAP_SHARED | _MAP_ANONYMOUS
    return assemble(
        dict.fromkeys(_HARMLESS.split(), ALLOW)
        | dict.fromkeys(_FORBIDDEN.split(), _REFUSE)
        | dict.fromkeys(_UNSUPPORTED.split(), fail(errno.EOPNOTSUPP))
        | dict.fromkeys(_METADATA.split(), metadata_verdict)
        | {
            # Early versions of Landlock do not guard truncation.
            "truncate": ALLOW if read_only_mounts else _REFUSE,
            "open": _refuse_truncating_read(1),
            "openat": _refuse_truncating_read(2),
            # These mappings would hide memory from the limit.
            "mmap": when(3, [shared_anonymous], _REFUSE, shared_anonymous)
            + when(3, [0], ALLOW, _MAP_GROWSDOWN | _MAP_HUGETLB)
            + _REFUSE,
            # One process group holds all of a bot, so that one signal pauses or ends it.
            "setsid": FAKE_SUCCESS,
            "setpgid": FAKE_SUCCESS,
            # A bot cannot change its core or its priority, but .NET and LLVM's OpenMP abort if these calls fail.
            "sched_setaffinity": FAKE_SUCCESS,
            "sched_setscheduler": FAKE_SUCCESS,
            # SIGCONT would end a pause. A bot must not get one from a child's exit, from a descriptor or from `kill`.
            "clone": when(0, [0, signal.SIGCHLD], ALLOW, _CLONE_NAMESPACES | _CLONE_PARENT | _CLONE_EXIT_SIGNAL)
            + _REFUSE,
            "fcntl": when(1, _FCNTL_FLAGS + _FCNTL_GET_LOCK, ALLOW)
            + when(1, _FCNTL_SET_LOCK, lock_verdict)
            + fail(errno.EINVAL),
            "kill": when(1, [signal.SIGCONT], _REFUSE) + ALLOW,
            "tkill": when(1, [signal.SIGCONT], _REFUSE) + ALLOW,
            "tgkill": when(2, [signal.SIGCONT], _REFUSE) + ALLOW,
            "ioctl": when(1, [_TCGETS, _TIOCGWINSZ, _FIONREAD, _FIONBIO, _FIONCLEX, _FIOCLEX], ALLOW)
            + fail(errno.ENOTTY),
            "prctl": when(0, [_PR_GET_DUMPABLE, _PR_SET_NAME, _PR_GET_NAME, _PR_CAPBSET_READ], ALLOW)
            + fail(errno.EINVAL),
            "prlimit64": when(0, [0], ALLOW) + _REFUSE,
            # A connected pair is just a pipe, and asyncio needs one. A datagram pair could send to any path.
            "socketpair": when(0, [_AF_UNIX], when(1, [_SOCK_STREAM, _SOCK_SEQPACKET], ALLOW, _SOCK_TYPE) + _REFUSE)
            + _REFUSE,
            "setsockopt": FAKE_SUCCESS,
            "flock": lock_verdict,
        }
    )


def own_signals_filter(pid: int) -> bytes:
    """Return a filter that lets a bot signal only its first process and its whole group.

    It is for hosts where neither a namespace nor Landlock can restrict signals.
    """
    only_own_pid = when(0, [pid], ALLOW) + _REFUSE
    return assemble(
        {"kill": when(0, [0, -pid], ALLOW) + only_own_pid, "tkill": only_own_pid, "tgkill": only_own_pid},
        otherwise=ALLOW,
    )


def _refuse_truncating_read(flags_index: int) -> bytes:
    """Return a verdict that refuses O_TRUNC unless the file is opened for writing."""
    allow_if_writing = when(flags_index, [os.O_WRONLY, os.O_RDWR], ALLOW, os.O_ACCMODE)
    return when(flags_index, [0], ALLOW, os.O_TRUNC) + allow_if_writing + fail(errno.EACCES)
