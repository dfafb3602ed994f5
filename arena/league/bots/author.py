"""Who sent a bot."""

from dataclasses import dataclass
from pathlib import Path

from arena.common.text import squash

_SAYS_NOTHING = ("bot", "main", "submission")


@dataclass(frozen=True)
class Author:
    """It comes from where a bot was found, and never from its files, in which anyone can write any name."""

    name: str
    label: str
    """The name of the submission's file or folder, without a platform's ids."""
    platform_id: str = ""


def author_of(origin: str, label: str, platform_id: str = "", folders_up: int = 0) -> Author:
    """`folders_up` leads from `origin` to the folder that has the author's name, if the file does not."""
    if not folders_up and squash(label) in _SAYS_NOTHING:
        folders_up = 1
    folders = Path(origin).parents
    return Author(folders[folders_up - 1].name if 0 < folders_up <= len(folders) else label, label, platform_id)
