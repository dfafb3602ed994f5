"""List the supported learning platforms, and sort the items of a download among them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from arena.league.bots.receipt import Receipt
from arena.league.platforms import blackboard, brightspace, canvas, gradescope, moodle
from arena.league.platforms.platform import DownloadItem, ItemT, Platform, PlatformSubmission

# Canvas is last, because its names are the least specific.
PLATFORMS = (moodle.PLATFORM, blackboard.PLATFORM, brightspace.PLATFORM, gradescope.PLATFORM, canvas.PLATFORM)


def detect_platform(item: DownloadItem) -> Platform | None:
    return next((platform for platform in PLATFORMS if platform.sender_of(item)), None)


def collect_submissions(items: Iterable[ItemT]) -> tuple[list[PlatformSubmission[ItemT]], list[ItemT]]:
    """Return the submissions among these items, and the items that no platform named."""
    groups: dict[tuple[Path, Platform], list[ItemT]] = defaultdict(list)
    others = []
    for item in items:
        if platform := detect_platform(item):
            groups[item.path.parent, platform].append(item)
        else:
            others.append(item)
    submissions = []
    for (_, platform), group in groups.items():
        submissions += platform.collect_submissions(group)
    return submissions, others


def receipt_from_file_name(path: Path, is_folder: bool = False) -> Receipt | None:
    """Return as much of a receipt as the name of a file or folder gives, or None if no platform named it."""
    submissions, _ = collect_submissions([_PathOnlyItem(path, is_folder)])
    return submissions[0].receipt if submissions else None


@dataclass(frozen=True)
class _PathOnlyItem:
    path: Path
    is_folder: bool

    def text(self, max_bytes: int) -> str:
        return ""

    def file_names(self) -> Sequence[str]:
        return [self.path.name]

    def sibling(self, name: str) -> Self | None:
        return None
