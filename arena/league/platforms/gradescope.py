"""Gradescope: a folder `submission_31000001` for each, and `submission_metadata.yml` with its senders and time."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import yaml

from arena.common.errors import InputError
from arena.common.limits import MB
from arena.common.times import read_time
from arena.league.bots.receipt import Receipt, Sender
from arena.league.platforms.platform import AnItem, Item, Platform, Submission

NAME = "Gradescope"
METADATA = "submission_metadata.yml"

_FOLDER = re.compile(r"submission_\d+")
_MOST_BYTES = 200 * MB
_MOST_EVENTS, _DEEPEST = 20_000_000, 100
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def _sender_of(item: Item) -> str | None:
    return item.path.name if _FOLDER.fullmatch(item.path.name) and item.beside(METADATA) else None


def _gather(items: Sequence[AnItem]) -> list[Submission[AnItem]]:
    file = items[0].beside(METADATA)
    assert file
    listed = _read_metadata(file)
    submissions = [_submission(item.path.name, item, listed.get(item.path.name)) for item in items]
    for name, fields in listed.items():
        if _FOLDER.fullmatch(name) and not file.beside(name):
            lost = _submission(name, file, fields)
            lost.path, lost.parts = file.path.with_name(name), {}
            lost.question = f"Gradescope lists {name}, but its folder is not in the download. Export it again."
            submissions.append(lost)
    return submissions


def _read_metadata(file: Item) -> dict[str, Any]:
    try:
        listed = _outline(yaml.parse(file.text(_MOST_BYTES), _LOADER))
    except yaml.YAMLError:
        listed = None
    if not isinstance(listed, dict):
        raise InputError(f"Cannot read {file.path}, which says whose each submission is. Export the submissions again.")
    return listed


def _outline(events: Iterator[Any]) -> Any:
    """The document as text, so that ids keep their zeros, and without the autograder's results, which can be huge."""
    open_values: list[list[Any]] = [[]]
    anchors: dict[str, Any] = {}
    skipping = 0
    for event in islice(events, _MOST_EVENTS):
        values = open_values[-1]
        if isinstance(event, yaml.StreamEndEvent):
            return values[0] if values else None
        if isinstance(event, yaml.ScalarEvent) and event.anchor:
            anchors[event.anchor] = event.value
        starts, ends = isinstance(event, yaml.CollectionStartEvent), isinstance(event, yaml.CollectionEndEvent)
        if skipping:
            skipping += starts - ends
            if skipping > _DEEPEST:
                break
        elif starts and (len(open_values) > _DEEPEST or (len(open_values) == 3 and values[-1] != ":submitters")):
            skipping = 1
            values.append(None)
        elif starts:
            open_values.append([event])
        elif ends:
            start, *items = open_values.pop()
            is_mapping = isinstance(start, yaml.MappingStartEvent)
            value = (
                {key: item for key, item in zip(items[::2], items[1::2], strict=True) if isinstance(key, str)}
                if is_mapping
                else items
            )
            anchors[start.anchor] = value
            open_values[-1].append(value)
        elif isinstance(event, yaml.NodeEvent):
            values.append(event.value if isinstance(event, yaml.ScalarEvent) else anchors.get(event.anchor or ""))
    return None


def _submission(name: str, item: AnItem, fields: Any) -> Submission[AnItem]:
    people = fields.get(":submitters") if isinstance(fields, dict) else None
    senders = [
        Sender(_text(person, ":name"), _text(person, ":sid"), _text(person, ":email"))
        for person in (people if isinstance(people, list) else ())
    ]
    senders = sorted((sender for sender in senders if sender != Sender()), key=lambda sender: sender.name)
    receipt = Receipt(NAME, tuple(senders), read_time(_text(fields, ":created_at")))
    label = ", ".join(sender.name for sender in senders if sender.name) or name
    # A new attempt gets a new number, so it is the sender's own id that lasts.
    lasting_id = (senders[0].platform_id or senders[0].email) if senders else ""
    return Submission(label, item.path, {name: item}, lasting_id, receipt)


def _text(fields: Any, key: str) -> str:
    value = fields.get(key) if isinstance(fields, dict) else None
    return value.strip() if isinstance(value, str) and value not in ("~", "null") else ""


PLATFORM = Platform(
    NAME,
    _sender_of,
    _gather,
    "Gradescope's grades for this assignment, as the roster, have the SIDs and the numbers of its submissions.",
)
