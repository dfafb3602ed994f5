"""Limit how many bytes of unanswered uploads the server holds, for each account and for all of them together."""

import threading
from collections import Counter

# Each of these limits counts uploads of the largest size. Smaller uploads count for less.
UPLOADS_PER_ACCOUNT = 3
UPLOADS_IN_ALL = 250
EXTRA_UPLOADS_IN_ALL = 50
"""All that accounts hold beyond one upload each must fit in this, so that a few cannot take the room of the others."""


class SpoolQuota:
    """A spool quota counts the bytes that are reserved for each account. Any thread may use it."""

    def __init__(self) -> None:
        self._reserved = Counter[int]()
        self._lock = threading.Lock()

    def reserve(self, account: int, size: int, largest_upload: int) -> bool:
        """Reserve room for an upload of `size` bytes, and return whether there was room."""
        with self._lock:
            wanted = self._reserved + Counter({account: size})
            extra = sum(max(0, held - largest_upload) for held in wanted.values())
            has_room = (
                wanted[account] <= UPLOADS_PER_ACCOUNT * largest_upload
                and (wanted[account] <= largest_upload or extra <= EXTRA_UPLOADS_IN_ALL * largest_upload)
                and wanted.total() <= UPLOADS_IN_ALL * largest_upload
            )
            if has_room:
                self._reserved = wanted
            return has_room

    def release(self, account: int, size: int) -> None:
        with self._lock:
            self._reserved[account] -= size
