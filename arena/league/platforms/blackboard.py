"""Read a download of submissions from Blackboard.

A file has a name such as `Bot 1_alee_attempt_2026-10-01-10-00-00_main.py`. Its receipt has the same name up to the
time, and ends in `.txt`. The word `attempt` may be translated. So may the receipt, which is therefore read by its
layout and not by its words. A group's files have the group's name in place of a username.

In this module, the "head" of a file name is its start: the assignment's name and the username.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Generic

from arena.common.limits import MB
from arena.common.times import parse_time
from arena.league.bots.receipt import Receipt, Sender
from arena.league.platforms.platform import (
    DownloadItem,
    ItemT,
    Platform,
    PlatformSubmission,
    choose_attempt,
    describe_chosen_attempt,
    plain_file_name,
)

NAME = "Blackboard"

_ITEM = re.compile(r"(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>20\d\d(-\d\d){5})(\.txt|_(?P<file>.+))")
_PERSON = re.compile(r"(?P<name>[^():;\n]+?) \((?P<username>[^()\s]+)\)")
_FILE_NAMES = re.compile(r"^[ \t]+[^:\n]+: (?P<own>.+)\n[ \t]+[^:\n]+: (?P<saved>.+)$", re.MULTILINE)


@dataclass
class _Attempt(Generic[ItemT]):
    time: str
    first_item: ItemT
    receipt: str = ""
    files: dict[str, ItemT] = field(default_factory=dict)

    def parts(self) -> dict[str, ItemT]:
        """Return the files under their original names, which the receipt lists.

        Blackboard changes unusual characters in file names. Its names are kept if the original names are not distinct.
        """
        original_names = {match["saved"]: plain_file_name(match["own"]) for match in _FILE_NAMES.finditer(self.receipt)}
        renamed = {original_names.get(item.path.name) or name: item for name, item in self.files.items()}
        return renamed if len(renamed) == len(self.files) else self.files

    def senders(self) -> tuple[Sender, ...]:
        """Return the people on the receipt's first line, and on other lines with the same label.

        The rest of the receipt is not trusted, because the student writes some of it.
        """
        lines = self.receipt.partition("\n\n")[0].split("\n")
        label = lines[0].partition(":")[0]
        senders = []
        for line in lines:
            if line.startswith(f"{label}:"):
                senders += [Sender(match["name"].strip(" ,"), match["username"]) for match in _PERSON.finditer(line)]
        return tuple(senders)


def _sender_of(item: DownloadItem) -> str | None:
    match = _ITEM.fullmatch(item.path.name)
    return None if match is None or item.is_folder else match["head"]


def _collect_submissions(items: Sequence[ItemT]) -> list[PlatformSubmission[ItemT]]:
    by_head: dict[str, dict[str, _Attempt[ItemT]]] = defaultdict(dict)
    for item in sorted(items, key=lambda item: item.path):
        match = _ITEM.fullmatch(item.path.name)
        assert match
        attempt = by_head[match["head"]].setdefault(match["time"], _Attempt(match["time"], item))
        if match["file"]:
            attempt.files[match["file"]] = item
        else:
            attempt.receipt = item.text(1 * MB).replace("\r\n", "\n").strip()
    assignment = _find_assignment_name(by_head)
    return [_build_submission(head, assignment, [*attempts.values()]) for head, attempts in by_head.items()]


def _find_assignment_name(by_head: dict[str, dict[str, _Attempt[ItemT]]]) -> str:
    """Return the assignment's name, with which each head starts.

    A head cannot simply be split, because both the name and the username may contain underscores.
    """
    for head, attempts in by_head.items():
        for attempt in attempts.values():
            for sender in attempt.senders():
                if head.endswith(f"_{sender.platform_id}"):
                    return head.removesuffix(f"_{sender.platform_id}")
    # No receipt gives a username, so use the start that all the heads share.
    by_position = zip(*(head.split("_")[:-1] for head in by_head), strict=False)
    shared = takewhile(lambda pieces: len(set(pieces)) == 1, by_position)
    return "_".join(pieces[0] for pieces in shared)


def _build_submission(head: str, assignment: str, attempts: list[_Attempt[ItemT]]) -> PlatformSubmission[ItemT]:
    if not head.startswith(f"{assignment}_"):
        assignment = head.rpartition("_")[0]
    username = head.removeprefix(f"{assignment}_")
    chosen = choose_attempt([attempt.parts() for attempt in attempts])
    attempt = attempts[chosen]
    senders = attempt.senders() or (Sender(platform_id=username),)
    notes = describe_chosen_attempt(chosen, len(attempts))
    receipt = Receipt(NAME, senders, parse_time(attempt.time), assignment=assignment, notes=notes)
    label = next((sender.name for sender in senders if sender.platform_id == username and sender.name), username)
    parts = attempt.parts() or {"receipt.txt": attempt.first_item}
    return PlatformSubmission(label, next(iter(parts.values())).path, parts, username, receipt)


PLATFORM = Platform(
    NAME,
    _sender_of,
    _collect_submissions,
    "Blackboard's gradebook download, as the roster, has the usernames that are in the files' names. A group's files "
    "need a column of groups; anonymous ones need a new download, once the names are shown.",
)
