"""Read a download of submissions from Brightspace.

Each attempt has a folder such as `51001-88001 - Ann Lee - Nov 3, 2026 915 AM`, or the same text before the name of each
file. The two numbers identify the sender and the assignment, and no export contains either of them. Some sites put a
username or a student number before the name. A group's folder has the group's name, and may add the name of the member
who sent it.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from arena.common.text import format_list
from arena.common.times import parse_time
from arena.league.bots.receipt import Receipt, Sender
from arena.league.platforms.platform import (
    FEEDBACK_FILE,
    DownloadItem,
    ItemT,
    Platform,
    PlatformSubmission,
    choose_attempt,
    describe_chosen_attempt,
)

NAME = "Brightspace"

_SEPARATOR = " - "


class _ParsedName(NamedTuple):
    ids: str
    sender_names: tuple[str, ...]
    date: str
    file: str

    @property
    def folder(self) -> str:
        return _SEPARATOR.join([self.ids, *self.sender_names, self.date])


def _parse_name(item: DownloadItem) -> _ParsedName | None:
    ids, *pieces = item.path.name.split(_SEPARATOR)
    if not re.fullmatch(r"\d+-\d+", ids):
        return None
    for position, piece in enumerate(pieces):
        if position and re.search(r"(?<!\d)20\d\d(?!\d)\D.*\d", piece):
            return _ParsedName(ids, tuple(pieces[:position]), piece, _SEPARATOR.join(pieces[position + 1 :]))
    return None


def _sender_of(item: DownloadItem) -> str | None:
    name = _parse_name(item)
    return name.ids if name else None


def _collect_submissions(items: Sequence[ItemT]) -> list[PlatformSubmission[ItemT]]:
    by_sender: dict[str, dict[_ParsedName, dict[str, ItemT]]] = defaultdict(lambda: defaultdict(dict))
    for item in sorted(items, key=lambda item: item.path):
        name = _parse_name(item)
        assert name
        by_sender[name.ids][name._replace(file="")][name.file or item.path.name] = item
    return [_build_submission(attempts) for attempts in by_sender.values()]


def _build_submission(attempts: dict[_ParsedName, dict[str, ItemT]]) -> PlatformSubmission[ItemT]:
    times = {name: parse_time(name.date) for name in attempts}
    names = sorted(attempts, key=lambda name: (times[name] or datetime.min).replace(tzinfo=None))
    chosen = choose_attempt([attempts[name] for name in names])
    name = names[chosen]
    question = ""
    if len(names) > 1 and not all(times.values()):
        dates = format_list([attempt.date for attempt in names])
        question = (
            f"Which attempt is the last: {dates}? Arena cannot read these dates. "
            "Set Brightspace to English and download again, or extract the download and remove the earlier ones."
        )
    number = name.ids.partition("-")[0]
    receipt = Receipt(
        NAME,
        (Sender(name.sender_names[-1]),),
        times[name],
        reply_to=f"{name.folder}/{FEEDBACK_FILE}",
        notes=() if question else describe_chosen_attempt(chosen, len(names)),
    )
    parts = attempts[name]
    return PlatformSubmission(name.sender_names[0], next(iter(parts.values())).path, parts, number, receipt, question)


PLATFORM = Platform(
    NAME,
    _sender_of,
    _collect_submissions,
    "Brightspace's downloads identify students only by name, so export the grades with first and last names, and "
    "groups if there are any. Anonymous ones need a new download, once the names are shown.",
)
