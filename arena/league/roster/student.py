"""Hold the students of a class as plain values."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Student:
    """A student is one row of a roster. Two rows may be equal, so a row is identified by its position."""

    name: str
    id: str = ""
    """The id is text, so that it keeps its leading zeros."""
    team: str = ""
    bot: str = ""
    """This names the student's submission, if the teacher has assigned one explicitly."""
    aliases: tuple[str, ...] = ()
    """The aliases are logins, email addresses and a learning platform's own ids."""
    platform_ids: tuple[tuple[str, str], ...] = ()
    """Each pair holds the name of a learning platform, and an id that certainly belongs to that platform."""
    submitted: datetime | None = None

    @property
    def label(self) -> str:
        """Return a name for messages. "Lee, Ann" becomes "Ann Lee", because lists of names are separated by commas."""
        last, _, first = self.name.partition(", ")
        return f"{first} {last}".strip() or self.id or next(iter(self.aliases), "") or self.team or self.bot

    @property
    def full_label(self) -> str:
        """Return the label with the id added, to distinguish students who have the same name."""
        return f"{self.label} ({self.id})" if self.name and self.id else self.label


@dataclass(frozen=True)
class Roster:
    students: tuple[Student, ...]
    notes: tuple[str, ...] = ()
    """The notes say which rows were skipped or merged, and which columns were guessed."""
    ignored: tuple[str, ...] = ()
    """The teacher has said that these submissions belong to nobody."""
