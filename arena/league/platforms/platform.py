"""What every platform's module is given, and gives back."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, Protocol, Self, TypeVar

from arena.league.bots.receipt import Receipt
from arena.league.bots.tree import is_document

FEEDBACK_FILE = "feedback.html"


class Item(Protocol):
    """A file or folder of a download, on the disk or still in its zip."""

    @property
    def path(self) -> Path: ...
    @property
    def is_folder(self) -> bool: ...
    def text(self, most_bytes: int) -> str:
        """Empty for a folder, and for a file that is longer or cannot be read."""

    def children(self) -> Sequence[Self]: ...
    def beside(self, name: str) -> Self | None: ...


AnItem = TypeVar("AnItem", bound=Item)


@dataclass
class Submission(Generic[AnItem]):
    """One author's files."""

    label: str
    """A name for the bot, free of the platform's ids."""
    path: Path
    parts: dict[str, AnItem] = field(default_factory=dict)
    """Each file or folder, by the name that its author gave it."""
    platform_id: str = ""
    receipt: Receipt | None = None
    question: str = ""
    """What a person has to settle before it can play."""


class Gathering(Protocol):
    def __call__(self, items: Sequence[AnItem], /) -> list[Submission[AnItem]]: ...


@dataclass(frozen=True)
class Platform:
    name: str
    sender_of: Callable[[Item], str | None]
    """The same for all of one person's items. None for one that it did not name."""
    gather: Gathering
    """From the items of one folder that it named."""
    advice: str = ""
    """For when its submissions match nobody."""


def last_with_a_bot(attempts: Sequence[dict[str, AnItem]]) -> int:
    """Of attempts in order, the one that counts. A report that was handed in later does not replace the bot."""
    with_more = [index for index, parts in enumerate(attempts) if any(map(_is_more_than_paper, parts.items()))]
    return max(with_more, default=len(attempts) - 1)


def note_on_attempts(chosen: int, attempts: int) -> tuple[str, ...]:
    if attempts == 1:
        return ()
    why = "" if chosen == attempts - 1 else ", since the later ones hold no bot"
    return (f"Attempt {chosen + 1} of {attempts} counts{why}.",)


def plain_file_name(name: str) -> str:
    last = posixpath.basename(name.replace("\\", "/")).strip()
    return last if re.fullmatch(r"[^\0]{1,200}", last) and last.strip(".") else ""


def _is_more_than_paper(part: tuple[str, Item]) -> bool:
    name, item = part
    if item.is_folder:
        return any(child.is_folder or not is_document(child.path.name) for child in item.children())
    return not is_document(name)
