"""Brightspace: a folder `51001-88001 - Ann Lee - Nov 3, 2026 915 AM` for each attempt, or the same before each file.

The numbers are the sender's and the assignment's, and no export has either. Some sites put a username or a student
number before the name. A group's folder bears its name, and may add that of the member who sent it.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from arena.common.text import listing
from arena.common.times import read_time
from arena.league.bots.receipt import Receipt, Sender
from arena.league.platforms.platform import (
    FEEDBACK_FILE,
    AnItem,
    Item,
    Platform,
    Submission,
    last_with_a_bot,
    note_on_attempts,
)

NAME = "Brightspace"

_BETWEEN = " - "


class _Name(NamedTuple):
    ids: str
    who: tuple[str, ...]
    date: str
    file: str

    @property
    def folder(self) -> str:
        return _BETWEEN.join([self.ids, *self.who, self.date])


def _read_name(item: Item) -> _Name | None:
    ids, *pieces = item.path.name.split(_BETWEEN)
    if not re.fullmatch(r"\d+-\d+", ids):
        return None
    for at, piece in enumerate(pieces):
        if at and re.search(r"(?<!\d)20\d\d(?!\d)\D.*\d", piece):
            return _Name(ids, tuple(pieces[:at]), piece, _BETWEEN.join(pieces[at + 1 :]))
    return None


def _gather(items: Sequence[AnItem]) -> list[Submission[AnItem]]:
    by_sender: dict[str, dict[_Name, dict[str, AnItem]]] = defaultdict(lambda: defaultdict(dict))
    for item in sorted(items, key=lambda item: item.path):
        name = _read_name(item)
        assert name
        by_sender[name.ids][name._replace(file="")][name.file or item.path.name] = item
    return [_submission(attempts) for attempts in by_sender.values()]


def _submission(attempts: dict[_Name, dict[str, AnItem]]) -> Submission[AnItem]:
    times = {name: read_time(name.date) for name in attempts}
    names = sorted(attempts, key=lambda name: (times[name] or datetime.min).replace(tzinfo=None))
    chosen = last_with_a_bot([attempts[name] for name in names])
    name, question = names[chosen], ""
    if len(names) > 1 and not all(times.values()):
        question = (
            f"Which attempt is the last: {listing([each.date for each in names])}? Arena cannot read these dates. "
            "Set Brightspace to English and download again, or extract the download and remove the earlier ones."
        )
    number = name.ids.partition("-")[0]
    receipt = Receipt(
        NAME,
        (Sender(name.who[-1]),),
        times[name],
        reply_to=f"{name.folder}/{FEEDBACK_FILE}",
        notes=() if question else note_on_attempts(chosen, len(names)),
    )
    return Submission(name.who[0], next(iter(attempts[name].values())).path, attempts[name], number, receipt, question)


PLATFORM = Platform(
    NAME,
    lambda item: name.ids if (name := _read_name(item)) else None,
    _gather,
    "Brightspace's files bear only names, so export the grades with first and last names, and groups if there are "
    "any. Anonymous ones need a new download, once the names are shown.",
)
