"""Define the interface of a learning platform's module, and the helpers that those modules share."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, Protocol, Self, TypeVar

from arena.league.bots.receipt import Receipt
from arena.league.bots.tree import is_document

FEEDBACK_FILE = "feedback.html"

_REPORT_MATERIAL = re.compile(
    r".*\.(txt|tex|bib|sty|cls|aux|log|csv|xlsx?|od[sp]|key|epub|svg|gif|webp|heic|mp4|mov|mkv|webm|mp3)", re.IGNORECASE
)
"""A bot may use such files, but they are never a bot by themselves."""


class DownloadItem(Protocol):
    """An item is a file or a folder of a download, either on the disk or still in its zip."""

    @property
    def path(self) -> Path: ...
    @property
    def is_folder(self) -> bool: ...
    def text(self, max_bytes: int) -> str:
        """Return the file's text. Return "" for a folder, and for a file that is too large or cannot be read."""

    def file_names(self) -> Sequence[str]:
        """Return the names of the files in a folder or an archive, at any depth. Any other file gives its own name."""

    def sibling(self, name: str) -> Self | None:
        """Return the item of this name in the same folder, or None."""


ItemT = TypeVar("ItemT", bound=DownloadItem)


@dataclass
class PlatformSubmission(Generic[ItemT]):
    """A submission holds the files that one author sent through a platform."""

    label: str
    """The label is a name for the bot, without the platform's ids."""
    path: Path
    parts: dict[str, ItemT] = field(default_factory=dict)
    """This holds each file or folder under the name that its author gave it."""
    platform_id: str = ""
    receipt: Receipt | None = None
    question: str = ""
    """If there is a question, a person has to answer it before the bot can play."""


class SubmissionCollector(Protocol):
    def __call__(self, items: Sequence[ItemT], /) -> list[PlatformSubmission[ItemT]]: ...


@dataclass(frozen=True)
class Platform:
    """A platform says how one learning platform, such as Moodle, names the files in its downloads."""

    name: str
    sender_of: Callable[[DownloadItem], str | None]
    """This function returns one key for all of a sender's items, and None for an item that the platform did not name.
    """
    collect_submissions: SubmissionCollector
    """This function groups items into submissions. The items are in one folder, and the platform named all of them."""
    advice: str = ""
    """The advice is shown when the platform's submissions match nobody on the roster."""


def choose_attempt(attempts: Sequence[dict[str, ItemT]]) -> int:
    """Return the index of the attempt that counts, given the attempts from oldest to newest.

    That is the last one that holds more than documents, so that a report which is sent later does not replace the bot.
    If every attempt holds only documents, it is the last one.
    """
    if len(attempts) > 1:
        for index in reversed(range(len(attempts))):
            if any(_may_hold_a_bot(item) for item in attempts[index].values()):
                return index
    return len(attempts) - 1


def describe_chosen_attempt(chosen: int, attempts: int) -> tuple[str, ...]:
    if attempts == 1:
        return ()
    reason = "" if chosen == attempts - 1 else ", since the later ones hold no bot"
    return (f"Attempt {chosen + 1} of {attempts} counts{reason}.",)


def plain_file_name(name: str) -> str:
    """Return the last part of a path, or "" if that cannot be used as the name of a file."""
    base_name = posixpath.basename(name.replace("\\", "/")).strip()
    return base_name if re.fullmatch(r"[^\0]{1,200}", base_name) and base_name.strip(".") else ""


def _may_hold_a_bot(item: DownloadItem) -> bool:
    return not all(is_document(name) or _REPORT_MATERIAL.fullmatch(name) for name in item.file_names())
