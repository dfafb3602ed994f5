"""Hold the students of a class as plain values."""

from dataclasses import dataclass, field
from datetime import datetime

MAX_TEAM_SIZE = 6
"""A larger group is assumed to be a lab group, unless the teacher or a learning platform says that it is a team."""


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
    """This is the time of submission, if the roster gives one that can be read in only one way."""
    possible_times: tuple[datetime, ...] = ()
    """If the roster's time is ambiguous, these are the times that it may mean."""
    extended_to: datetime | None = None
    record_of_submission: str = ""
    """This quotes the cell which shows that the student sent something, if there is one."""
    team_is_stated: bool = field(default=True, compare=False)
    """This is false if `team` comes from a column such as Group, which may only list lab groups."""
    unread_group: str = ""
    """This quotes the student's cell in a column that looks like teams, but has an unknown title."""

    @property
    def listed_times(self) -> tuple[datetime, ...]:
        """Return all the times of submission that the roster may mean, in order."""
        return (self.submitted,) if self.submitted else self.possible_times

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
