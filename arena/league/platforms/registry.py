"""The table of platforms, and the sorting of a download's items among them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from arena.league.bots.receipt import Receipt
from arena.league.platforms import blackboard, brightspace, canvas, gradescope, moodle
from arena.league.platforms.platform import AnItem, Item, Platform, Submission

# Canvas is last, because its names are the least particular.
PLATFORMS = (moodle.PLATFORM, blackboard.PLATFORM, brightspace.PLATFORM, gradescope.PLATFORM, canvas.PLATFORM)


def platform_of(item: Item) -> Platform | None:
    return next((each for each in PLATFORMS if each.sender_of(item)), None)


def gather(items: Iterable[AnItem]) -> tuple[list[Submission[AnItem]], list[AnItem]]:
    """The submissions among these, and the items that no platform named."""
    named: dict[tuple[Path, Platform], list[AnItem]] = defaultdict(list)
    others = []
    for item in items:
        if platform := platform_of(item):
            named[item.path.parent, platform].append(item)
        else:
            others.append(item)
    return [each for (_, platform), own in named.items() for each in platform.gather(own)], others


def receipt_in_name(path: Path, is_folder: bool = False) -> Receipt | None:
    """As much as a name alone tells."""
    submissions, _ = gather([_NameAlone(path, is_folder)])
    return submissions[0].receipt if submissions else None


@dataclass(frozen=True)
class _NameAlone:
    path: Path
    is_folder: bool

    def text(self, most_bytes: int) -> str:
        return ""

    def children(self) -> Sequence[Self]:
        return ()

    def beside(self, name: str) -> Self | None:
        return None
