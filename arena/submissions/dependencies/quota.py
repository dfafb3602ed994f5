"""Limit the size of an environment's packages, and the time taken to fetch or to install them."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena.common.limits import MB
from arena.league.bots.spec import UnusableBotError

_FIX = "Ask only for the packages that the bot uses, or for smaller ones."


@dataclass(frozen=True)
class Quota:
    download_bytes: int
    unpacked_bytes: int
    files: int
    packages: int
    seconds: float
    memory_bytes: int = 2048 * MB


BOT_QUOTA = Quota(download_bytes=500 * MB, unpacked_bytes=2000 * MB, files=100_000, packages=1000, seconds=300)
LEAGUE_QUOTA = Quota(
    download_bytes=20_000 * MB, unpacked_bytes=50_000 * MB, files=1_000_000, packages=2000, seconds=7200
)


class QuotaMeter:
    """A quota meter counts what one environment uses, and raises UnusableBotError when that exceeds the quota.

    `own` selects the quota for a bot's own packages instead of the league's.
    """

    def __init__(self, own: bool) -> None:
        self._quota = BOT_QUOTA if own else LEAGUE_QUOTA
        self._deadline = time.monotonic() + self._quota.seconds
        self._downloaded_bytes = 0

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise UnusableBotError(
                f"The packages were not fetched within {self._quota.seconds:g} s. They may be too many, or the index "
                "slow. Ask for fewer and pin their versions, or run again with --update.",
                "unclear",
            )

    def check_memory(self, used_bytes: int) -> None:
        if used_bytes > self._quota.memory_bytes:
            limit = self._quota.memory_bytes // MB
            raise UnusableBotError(f"Installing the packages took more than {limit:,} MB of memory. {_FIX}", "unclear")

    def check_count(self, packages: int) -> None:
        if packages > self._quota.packages:
            raise UnusableBotError(f"More than {self._quota.packages:,} packages are needed. {_FIX}")

    def check_download(self, size: int, file_name: str) -> None:
        """Raise UnusableBotError if this many more bytes would exceed the quota."""
        if self._downloaded_bytes + size > self._quota.download_bytes:
            limit = self._quota.download_bytes // MB
            raise UnusableBotError(f"With {file_name}, the packages are more than {limit:,} MB to download. {_FIX}")

    def count_download(self, size: int, file_name: str) -> None:
        self.check_download(size, file_name)
        self._downloaded_bytes += size

    def check_folder(self, folder: Path) -> None:
        """Raise UnusableBotError if the folder holds too much. A tool may be writing in it meanwhile."""
        size = entries = 0
        pending = [str(folder)]
        while pending:
            with suppress(OSError), os.scandir(pending.pop()) as listing:
                for entry in listing:
                    entries += 1
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    else:
                        size += entry.stat(follow_symlinks=False).st_size
                    self._check_unpacked(size, entries)

    def _check_unpacked(self, size: int, entries: int) -> None:
        if size > self._quota.unpacked_bytes:
            limit = self._quota.unpacked_bytes // MB
            raise UnusableBotError(f"The packages are more than {limit:,} MB when unpacked. {_FIX}")
        if entries > self._quota.files:
            raise UnusableBotError(f"The packages hold more than {self._quota.files:,} files and folders. {_FIX}")
