"""Blackboard: `Bot 1_alee_attempt_2026-10-01-10-00-00_main.py`, beside a receipt of the same name ending in `.txt`.

The word `attempt` may be translated, and so may the receipt, which is therefore read by its shape. A group's files
bear its name in place of a username.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Generic

from arena.common.limits import MB
from arena.common.times import read_time
from arena.league.bots.receipt import Receipt, Sender
from arena.league.platforms.platform import (
    AnItem,
    Item,
    Platform,
    Submission,
    last_with_a_bot,
    note_on_attempts,
    plain_file_name,
)

NAME = "Blackboard"

_ITEM = re.compile(r"(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>20\d\d(-\d\d){5})(\.txt|_(?P<file>.+))")
_PERSON = re.compile(r"(?P<name>[^():;\n]+?) \((?P<username>[^()\s]+)\)")
_FILE_NAMES = re.compile(r"^[ \t]+[^:\n]+: (?P<own>.+)\n[ \t]+[^:\n]+: (?P<saved>.+)$", re.MULTILINE)


@dataclass
class _Attempt(Generic[AnItem]):
    time: str
    first: AnItem
    receipt: str = ""
    files: dict[str, AnItem] = field(default_factory=dict)

    def parts(self) -> dict[str, AnItem]:
        """Blackboard mangles odd letters in a file's name. The receipt has the author's."""
        own = {match["saved"]: plain_file_name(match["own"]) for match in _FILE_NAMES.finditer(self.receipt)}
        named = {own.get(item.path.name) or name: item for name, item in self.files.items()}
        return named if len(named) == len(self.files) else self.files

    def senders(self) -> tuple[Sender, ...]:
        """Only from the first line, and others with its label: the student writes some of what follows."""
        lines = self.receipt.partition("\n\n")[0].split("\n")
        label = lines[0].partition(":")[0]
        people = (match for line in lines if line.startswith(f"{label}:") for match in _PERSON.finditer(line))
        return tuple(Sender(match["name"].strip(" ,"), match["username"]) for match in people)


def _sender_of(item: Item) -> str | None:
    match = _ITEM.fullmatch(item.path.name)
    return None if match is None or item.is_folder else match["head"]


def _gather(items: Sequence[AnItem]) -> list[Submission[AnItem]]:
    by_head: dict[str, dict[str, _Attempt[AnItem]]] = defaultdict(dict)
    for item in sorted(items, key=lambda item: item.path):
        match = _ITEM.fullmatch(item.path.name)
        assert match
        attempt = by_head[match["head"]].setdefault(match["time"], _Attempt(match["time"], item))
        if match["file"]:
            attempt.files[match["file"]] = item
        else:
            attempt.receipt = item.text(1 * MB).replace("\r\n", "\n").strip()
    assignment = _assignment(by_head)
    return [_submission(head, assignment, [*attempts.values()]) for head, attempts in by_head.items()]


def _assignment(by_head: dict[str, dict[str, _Attempt[AnItem]]]) -> str:
    """Its name and the usernames can both hold an underscore."""
    for head, attempts in by_head.items():
        for sender in (sender for attempt in attempts.values() for sender in attempt.senders()):
            if head.endswith(f"_{sender.platform_id}"):
                return head.removesuffix(f"_{sender.platform_id}")
    by_position = zip(*(head.split("_")[:-1] for head in by_head), strict=False)
    return "_".join(pieces[0] for pieces in takewhile(lambda pieces: len(set(pieces)) == 1, by_position))


def _submission(head: str, assignment: str, attempts: list[_Attempt[AnItem]]) -> Submission[AnItem]:
    if not head.startswith(f"{assignment}_"):
        assignment = head.rpartition("_")[0]
    who = head.removeprefix(f"{assignment}_")
    chosen = last_with_a_bot([attempt.parts() for attempt in attempts])
    attempt = attempts[chosen]
    senders = attempt.senders() or (Sender(platform_id=who),)
    notes = note_on_attempts(chosen, len(attempts))
    receipt = Receipt(NAME, senders, read_time(attempt.time), assignment=assignment, notes=notes)
    label = next((sender.name for sender in senders if sender.platform_id == who and sender.name), who)
    parts = attempt.parts() or {"receipt.txt": attempt.first}
    return Submission(label, next(iter(parts.values())).path, parts, who, receipt)


PLATFORM = Platform(
    NAME,
    _sender_of,
    _gather,
    "Blackboard's gradebook download, as the roster, has the usernames that its files bear. A group's files need a "
    "column of groups; anonymous ones need a new download, once the names are shown.",
)
