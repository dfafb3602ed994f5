"""Moodle: `Ann Lee_123_assignsubmission_file/`, or the same before each file's name.

The number is the grading worksheet's participant or, where a team has one folder, the group. The download gives no
times. (mod/assign/classes/downloader.php, and feedback/file/importziplib.php for the way back.)
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from arena.common.text import squash
from arena.league.bots.receipt import Receipt, Sender
from arena.league.platforms.platform import FEEDBACK_FILE, AnItem, Platform, Submission

NAME = "Moodle"

_ITEM = re.compile(r"(?P<who>.+?)_(?P<id>\d+)_assignsubmission_(?P<kind>file|onlinetext|comments)_?(?P<file>.*)")
_PARTICIPANT = re.compile(r"participant|teilnehm|partecipant|deelnemer|deltag|deltaker|osallistuja|uczestnik")
_SURELY_NO_NAMESAKES = 4


def participant_in(cell: str) -> str:
    """The number in a worksheet's `Participant 123` or `Teilnehmer/in123`."""
    match = re.fullmatch(r"(\D+?)[ _]?(\d+)", cell)
    return match[2] if match and _PARTICIPANT.match(squash(match[1])) else ""


def reply_to(name: str, number: str) -> str:
    """Every release reads this flat form, and goes by the number."""
    return f"{re.sub(r'[_/]', ' ', name).lstrip('.~') or 'Participant'}_{number}_assignsubmission_file_{FEEDBACK_FILE}"


def _gather(items: Sequence[AnItem]) -> list[Submission[AnItem]]:
    sent: dict[tuple[str, str], dict[str, AnItem]] = defaultdict(dict)
    for item in sorted(items, key=lambda item: item.path):
        match = _ITEM.fullmatch(item.path.name)
        assert match
        parts = sent[match["who"], match["id"]]
        if match["kind"] == "file" or not parts:
            parts[match["file"] or match["kind"]] = item
    all_alike = len(sent) >= _SURELY_NO_NAMESAKES and len({who for who, _ in sent}) == 1
    submissions = []
    for (who, number), parts in sent.items():
        is_anonymous = all_alike or _PARTICIPANT.match(squash(who.rpartition("-")[2]))
        receipt = Receipt(NAME, (Sender("" if is_anonymous else who, number),), reply_to=reply_to(who, number))
        submissions.append(Submission(who, next(iter(parts.values())).path, parts, number, receipt))
    return submissions


PLATFORM = Platform(
    NAME,
    lambda item: (match := _ITEM.fullmatch(item.path.name)) and f"{match['who']} {match['id']}",
    _gather,
    "Moodle's grading worksheet for this assignment, as the roster, has the ids and the groups that its files bear.",
)
