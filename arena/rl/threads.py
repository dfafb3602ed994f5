"""Share a batch of games between threads. The compiled simulator does not hold Python's lock, so they run together."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from arena.common.system.capacity import available_cores

_MIN_GAMES_PER_THREAD = 512
"""With fewer games than this, waking a thread takes longer than it saves."""
_HEAD_START = 256
"""The caller's thread steps about this many games while the others wake up, so it takes that many more."""


class ThreadTeam:
    def __init__(self, size: int | None) -> None:
        """Prepare this many threads, the caller's included. The default is one for each core."""
        self._size = size or available_cores()
        self._pool: ThreadPoolExecutor | None = None
        self._pool_process = 0

    def map_parts(self, function: Callable[[slice], bool], count: int) -> list[bool]:
        """Split `count` games into parts, call the function on each part, and return the results."""
        part_count = min(self._size, count // _MIN_GAMES_PER_THREAD)
        if part_count <= 1:
            return [function(slice(count))]
        if self._pool is None or self._pool_process != os.getpid():  # Threads do not survive a fork.
            self._pool = ThreadPoolExecutor(self._size - 1)
            self._pool_process = os.getpid()
        shared = count - _HEAD_START
        boundaries = [0, *(_HEAD_START + shared * part // part_count for part in range(1, part_count + 1))]
        own_part, *other_parts = (slice(start, stop) for start, stop in pairwise(boundaries))
        other_results = self._pool.map(function, other_parts)
        return [function(own_part), *other_results]

    def close(self) -> None:
        if self._pool and self._pool_process == os.getpid():
            self._pool.shutdown()
        self._pool = None

    def __reduce__(self) -> tuple[type["ThreadTeam"], tuple[int]]:
        """Let a copy of an environment start threads of its own."""
        return ThreadTeam, (self._size,)
