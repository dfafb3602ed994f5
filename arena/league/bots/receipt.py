"""What a learning platform says of a submission. None of it comes from the student's own files."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Sender:
    name: str = ""
    """Empty under anonymous grading. It may be a team's."""
    platform_id: str = ""
    email: str = ""


@dataclass(frozen=True)
class Receipt:
    platform: str
    senders: tuple[Sender, ...]
    time: datetime | None = None
    """Without a zone, it is the time that the platform shows the teacher."""
    is_late: bool | None = None
    """By the platform's own deadline, where it says."""
    assignment: str = ""
    reply_to: str = ""
    """The path in a zip under which the platform takes feedback back, if it does."""
    notes: tuple[str, ...] = ()
    """What else was sent, and set aside."""
    extended_to: datetime | None = None
    extension_reason: str = ""
    """Both are of an extension that the platform granted."""
