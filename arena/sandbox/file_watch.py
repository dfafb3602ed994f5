"""Notice which files a command opens, moves or changes, through Linux's inotify."""

import os
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_IN_MODIFY, _IN_ATTRIB, _IN_OPEN, _IN_DELETE_SELF, _IN_MOVE_SELF = 0x2, 0x4, 0x20, 0x400, 0x800
_IN_ONESHOT = 0x80000000
_QUEUE_OVERFLOW = -1
_EVENT = struct.Struct("iIII")


@contextmanager
def watching_files(paths: Sequence[Path]) -> Iterator[Callable[[Path], bool]]:
    """Yield a function that returns whether one of these files has been touched since the block began.

    A file that cannot be watched counts as touched. That happens when the host's limits on inotify are reached.
    """
    from arena.sandbox import libc  # This cannot be imported on Windows.

    untouched: dict[int, Path] = {}
    inodes = {path: path.lstat().st_ino for path in paths}
    descriptor = -1

    def was_touched(path: Path) -> bool:
        with suppress(BlockingIOError):
            while untouched:
                for watch, *_ in _EVENT.iter_unpack(os.read(descriptor, 1 << 16)):
                    if watch == _QUEUE_OVERFLOW:
                        untouched.clear()
                    untouched.pop(watch, None)
        try:  # A file gets no event when a folder above it is moved.
            return path not in untouched.values() or path.lstat().st_ino != inodes[path]
        except OSError:
            return True

    with ExitStack() as cleanup:
        with suppress(OSError):
            descriptor = libc.call("inotify_init1", os.O_NONBLOCK | os.O_CLOEXEC)
            cleanup.callback(os.close, descriptor)
            events = _IN_MODIFY | _IN_ATTRIB | _IN_OPEN | _IN_DELETE_SELF | _IN_MOVE_SELF | _IN_ONESHOT
            for path in paths:
                untouched[libc.call("inotify_add_watch", descriptor, os.fsencode(path), events)] = path
        yield was_touched
