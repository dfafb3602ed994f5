"""Linux gives a user 1,024 pipes of the usual size, and small ones after that. Waiting bots must not use them up."""

import fcntl
import sys
from collections.abc import Iterable
from contextlib import suppress

USUAL = 1 << 16
SMALLEST = 1

_F_SETPIPE_SZ = 1031


def resize(pipes: Iterable[int], size: int) -> None:
    """Where the kernel lets it: a pipe works at any size."""
    if sys.platform == "linux":
        for pipe in pipes:
            with suppress(OSError):
                fcntl.fcntl(pipe, _F_SETPIPE_SZ, size)
