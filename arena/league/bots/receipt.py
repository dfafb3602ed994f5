"""Hold what a learning platform, such as Moodle, says about a submission.

None of it comes from the student's own files.
"""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Sender:
    name: str = ""
    """The name is that of a student or a team. It is empty under anonymous grading."""
    platform_id: str = ""
    email: str = ""


@dataclass(frozen=True)
class Receipt:
    """A receipt says who sent a submission and when, according to a learning platform."""

    platform: str
    senders: tuple[Sender, ...]
    time: datetime | None = None
    """A time without a zone is the time that the platform shows to the teacher."""
    is_late: bool | None = None
    """Lateness is by the platform's own deadline. It is None if the platform does not report it."""
    assignment: str = ""
    reply_to: str = ""
    """The platform accepts feedback under this path in an uploaded zip. It is empty if there is no such path."""
    notes: tuple[str, ...] = ()
    """The notes say what else was sent and was not used."""
    extended_to: datetime | None = None
    extension_reason: str = ""
    """This field and `extended_to` describe an extension that the platform granted."""
    unchecked: str = ""
    """On arena's own server, this names a later upload that a failure of the host kept from being checked."""
