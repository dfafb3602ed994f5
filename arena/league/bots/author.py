"""Work out who sent a bot."""

from dataclasses import dataclass
from pathlib import Path

from arena.common.text import letters_and_digits

_GENERIC_LABELS = ("bot", "main", "submission")


@dataclass(frozen=True)
class Author:
    """An author is the person or team that sent a bot.

    The author is read from where the bot was found. It is never read from the bot's files, in which anyone can write
    any name.
    """

    name: str
    label: str
    """The label is the name of the submission's file or folder, without a learning platform's ids."""
    platform_id: str = ""


def infer_author(origin: str, label: str, platform_id: str = "", folders_up: int = 0) -> Author:
    """Return the author of the bot that was found at the path `origin`.

    The author's name is the label, or the name of the folder that is `folders_up` levels above `origin`. For a generic
    label, such as "main", the default is the parent folder.
    """
    if not folders_up and letters_and_digits(label) in _GENERIC_LABELS:
        folders_up = 1
    folders = Path(origin).parents
    return Author(folders[folders_up - 1].name if 0 < folders_up <= len(folders) else label, label, platform_id)
