"""A class, as values."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Student:
    """One row of a roster. Two rows may be equal, so a row is known by its position."""

    name: str
    id: str = ""
    """Text, so that leading zeros stay."""
    team: str = ""
    bot: str = ""
    """The submission, where the teacher names it outright."""
    aliases: tuple[str, ...] = ()
    """Logins, addresses and the platform's own ids."""
    platform_ids: tuple[tuple[str, str], ...] = ()
    """Those ids that are surely a platform's, each after that platform's name."""
    submitted: datetime | None = None

    @property
    def label(self) -> str:
        """With the first name first, since it is listed between commas."""
        last, _, first = self.name.partition(", ")
        return f"{first} {last}".strip() or self.id or next(iter(self.aliases), "") or self.team or self.bot

    @property
    def full_label(self) -> str:
        """It tells namesakes apart."""
        return f"{self.label} ({self.id})" if self.name and self.id else self.label


@dataclass(frozen=True)
class Roster:
    students: tuple[Student, ...]
    notes: tuple[str, ...] = ()
    """The rows that were skipped or merged, and the columns that were guessed."""
    ignored: tuple[str, ...] = ()
    """The submissions that the teacher knows to be nobody's."""
