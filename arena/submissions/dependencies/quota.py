"""Limit the size of an environment's packages, and the time taken to fetch them."""

import time
from dataclasses import dataclass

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


BOT_QUOTA = Quota(download_bytes=500 * MB, unpacked_bytes=2000 * MB, files=100_000, packages=1000, seconds=300)
LEAGUE_QUOTA = Quota(
    download_bytes=20_000 * MB, unpacked_bytes=50_000 * MB, files=1_000_000, packages=2000, seconds=7200
)


class QuotaExceededError(UnusableBotError):
    pass


class QuotaMeter:
    """A quota meter counts what one environment uses, and raises UnusableBotError when that exceeds the quota.

    `own` selects the quota for a bot's own packages instead of the league's.
    """

    def __init__(self, own: bool) -> None:
        self.quota = BOT_QUOTA if own else LEAGUE_QUOTA
        self._deadline = time.monotonic() + self.quota.seconds
        self.downloaded_bytes = self.unpacked_bytes = self._files = 0

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise UnusableBotError(
                f"Its packages were not fetched within {self.quota.seconds:g} s. They may be too many, or the index "
                "slow. Ask for fewer and pin their versions, or run again with --update.",
                "unclear",
            )

    def check_count(self, packages: int) -> None:
        if packages > self.quota.packages:
            raise QuotaExceededError(f"It needs more than {self.quota.packages:,} packages. {_FIX}")

    def check_download(self, size: int, file_name: str) -> None:
        """Raise QuotaExceededError if this many more bytes would exceed the quota."""
        if self.downloaded_bytes + size > self.quota.download_bytes:
            limit = self.quota.download_bytes // MB
            raise QuotaExceededError(f"With {file_name}, its packages are more than {limit:,} MB to download. {_FIX}")

    def count_download(self, size: int, file_name: str) -> None:
        self.check_download(size, file_name)
        self.downloaded_bytes += size

    def count_file(self, size: int, file_name: str) -> None:
        self.check_time()
        self.unpacked_bytes += size
        self._files += 1
        if self.unpacked_bytes > self.quota.unpacked_bytes:
            limit = self.quota.unpacked_bytes // MB
            raise QuotaExceededError(f"With {file_name}, its packages are more than {limit:,} MB when unpacked. {_FIX}")
        if self._files > self.quota.files:
            raise QuotaExceededError(
                f"With {file_name}, its packages hold more than {self.quota.files:,} files and folders. {_FIX}"
            )
