"""Resize pipes, so that bots that wait between tables do not use up the user's quota.

Linux gives each user 1,024 pipes of the default size, and only small pipes after that.
"""

import fcntl
import sys
from collections.abc import Iterable
from contextlib import suppress

DEFAULT_BYTES = 1 << 16
MIN_BYTES = 1

_F_SETPIPE_SZ = 1031


def resize(pipes: Iterable[int], size: int) -> None:
    """Resize the pipes if the kernel allows it. A failure is ignored, because a pipe works at any size."""
    if sys.platform == "linux":
        for pipe in pipes:
            with suppress(OSError):
                fcntl.fcntl(pipe, _F_SETPIPE_SZ, size)
