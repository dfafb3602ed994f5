"""How much an environment may take."""

import time
from dataclasses import dataclass

from arena.common.limits import MB
from arena.league.bots.spec import Unusable

_FIX = "Ask only for the packages that the bot uses, or for smaller ones."


@dataclass(frozen=True)
class Quota:
    download_bytes: int
    unpacked_bytes: int
    files: int
    packages: int
    seconds: float


OWN = Quota(download_bytes=500 * MB, unpacked_bytes=2000 * MB, files=100_000, packages=1000, seconds=300)
LEAGUE = Quota(download_bytes=20_000 * MB, unpacked_bytes=50_000 * MB, files=1_000_000, packages=2000, seconds=7200)


class TooLarge(Unusable):
    pass


class Meter:
    """Counts what one environment takes, as it goes. Raises Unusable."""

    def __init__(self, own: bool) -> None:
        self.quota = OWN if own else LEAGUE
        self._deadline = time.monotonic() + self.quota.seconds
        self.downloaded = self.unpacked = self._files = 0

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise Unusable(
                f"Its packages were not fetched within {self.quota.seconds:g} s. They may be too many, or the index "
                "slow. Ask for fewer and pin their versions, or run again with --update.",
                "unclear",
            )

    def check_count(self, packages: int) -> None:
        if packages > self.quota.packages:
            raise TooLarge(f"It needs more than {self.quota.packages:,} packages. {_FIX}")

    def check_download(self, size: int, what: str) -> None:
        """Whether this much more would fit."""
        if self.downloaded + size > self.quota.download_bytes:
            limit = self.quota.download_bytes // MB
            raise TooLarge(f"With {what}, its packages are more than {limit:,} MB to download. {_FIX}")

    def count_download(self, size: int, what: str) -> None:
        self.check_download(size, what)
        self.downloaded += size

    def count_file(self, size: int, what: str) -> None:
        self.check_time()
        self.unpacked += size
        self._files += 1
        if self.unpacked > self.quota.unpacked_bytes:
            limit = self.quota.unpacked_bytes // MB
            raise TooLarge(f"With {what}, its packages are more than {limit:,} MB when unpacked. {_FIX}")
        if self._files > self.quota.files:
            raise TooLarge(f"With {what}, its packages hold more than {self.quota.files:,} files and folders. {_FIX}")
