"""Read a download of submissions from Moodle.

Each submission has a folder such as `Ann Lee_123_assignsubmission_file/`, or the same text before the name of each
file. The number is the participant in the grading worksheet or, if a team has one folder, the group. The default group,
which holds everybody who is in no other, has no number. The download gives no times.

Moodle's source defines these names in mod/assign/classes/downloader.php, and reads uploaded feedback in
feedback/file/importziplib.php.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from arena.common.text import letters_and_digits, normalised_words
from arena.common.times import parse_time
from arena.league.bots.receipt import Receipt, Sender
from arena.league.platforms.platform import FEEDBACK_FILE, DownloadItem, ItemT, Platform, PlatformSubmission

NAME = "Moodle"
DEFAULT_GROUPS = (
    "defaultgroup", "groupepardefaut", "standardgruppe", "grupopordefecto", "grupopredeterminado", "gruppodidefault",
    "gruppopredefinito", "grupopadrao", "grupopredefinido", "standaardgroep",
)  # fmt: skip
"""These are the default group's names, as `letters_and_digits` spells them."""

_ITEM = re.compile(r"(?P<who>.+?)(_(?P<id>\d+))?_assignsubmission_(?P<kind>file|onlinetext|comments)_?(?P<file>.*)")
_PARTICIPANT = re.compile(r"participant|teilnehm|partecipant|deelnemer|deltag|deltaker|osallistuja|uczestnik")
_EXTENSION = re.compile(r"extens|prolong|verläng|prórroga|prorog|prorrog|uitstel", re.IGNORECASE)
_MIN_ANONYMOUS_SENDERS = 4
"""If there are at least this many senders and all have the same name, that name is a placeholder."""


def participant_number(cell: str) -> str:
    """Return the number in a worksheet's cell such as `Participant 123` or `Teilnehmer/in123`, or ""."""
    match = re.fullmatch(r"(\D+?)[ _]?(\d+)", cell)
    return match[2] if match and _PARTICIPANT.match(letters_and_digits(match[1])) else ""


def is_notice(cell: str) -> bool:
    """Return whether a cell for a group holds a sentence, such as "Not a member of any group, so unable to ...".

    Moodle translates that notice, so it is recognised by its form. Some scripts have no spaces or no full stop.
    """
    words = cell.split()
    lower_case_words = sum(word.islower() for word in words)
    if not any(letter.isupper() or letter.islower() for letter in cell):
        return len(cell) >= 15 and not any(map(str.isdigit, cell))
    return lower_case_words >= 7 or (lower_case_words >= 3 and cell.endswith((".", "\u0589", ":")))


def extension_in_status(status: str, is_in_worksheet: bool) -> datetime | None:
    """Return the time in a status such as "Submitted - Extension granted until: Friday, 6 November 2026, 11:59 PM".

    In a worksheet of any language, the extension is the only part of the status that has a date. In another file, a
    date may mean anything, so the status must name an extension.
    """
    for part in re.split(r" [-\u2013\u2014] ", status):
        if (is_in_worksheet or _EXTENSION.search(part)) and (time := parse_time(part[-80:], end_of_day=True)):
            return time
    return None


def team_before_name(sender: str, student_name: str) -> str:
    """Return the team in a folder's name such as `Team A-Ann Lee`, as `letters_and_digits` spells it, or "".

    An older Moodle gives each member of a team such a folder, with the team's submission in it. If `student_name` is
    empty, both sides must have two words or more, so that `Jean-Paul Roe` is not read as a member of the team Jean.
    """
    for hyphen in re.finditer("-", sender):
        team, person = sender[: hyphen.start()], normalised_words(sender[hyphen.end() :])
        if student_name:
            is_the_split = sorted(person) == sorted(normalised_words(student_name))
        else:
            is_the_split = len(person) > 1 and (len(normalised_words(team)) > 1 or team[-1:].isdigit())
        if is_the_split:
            return "" if letters_and_digits(team) in DEFAULT_GROUPS else letters_and_digits(team)
    return ""


def feedback_path(name: str, number: str) -> str:
    """Return the path in a zip under which Moodle accepts feedback for this participant.

    Every release of Moodle reads this form, which has no folder, and finds the participant by the number.
    """
    safe_name = re.sub(r"[_/]", " ", name).lstrip(".~") or "Participant"
    return f"{safe_name}_{number}_assignsubmission_file_{FEEDBACK_FILE}"


def _sender_of(item: DownloadItem) -> str | None:
    match = _ITEM.fullmatch(item.path.name)
    return f"{match['who']} {match['id']}" if match else None


def _collect_submissions(items: Sequence[ItemT]) -> list[PlatformSubmission[ItemT]]:
    by_sender: dict[tuple[str, str], dict[str, ItemT]] = defaultdict(dict)
    for item in sorted(items, key=lambda item: item.path):
        match = _ITEM.fullmatch(item.path.name)
        assert match
        parts = by_sender[match["who"], match["id"] or ""]
        if match["kind"] == "file" or not parts:
            parts[match["file"] or match["kind"]] = item
    all_same_name = len(by_sender) >= _MIN_ANONYMOUS_SENDERS and len({name for name, _ in by_sender}) == 1
    submissions = []
    for (name, number), parts in by_sender.items():
        is_anonymous = all_same_name or _PARTICIPANT.match(letters_and_digits(name.rpartition("-")[2]))
        reply_to = feedback_path(name, number) if number else ""
        receipt = Receipt(NAME, (Sender("" if is_anonymous else name, number),), reply_to=reply_to)
        submissions.append(PlatformSubmission(name, next(iter(parts.values())).path, parts, number, receipt))
    return submissions


PLATFORM = Platform(
    NAME,
    _sender_of,
    _collect_submissions,
    "Moodle's grading worksheet for this assignment, as the roster, has the ids and the groups that are in the "
    "files' names.",
)
