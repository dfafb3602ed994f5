"""Read a download of submissions from Gradescope.

Each submission has a folder such as `submission_31000001`. The file `submission_metadata.yml` gives the senders and the
time of each.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import yaml

from arena.common.errors import InputError
from arena.common.limits import MB
from arena.common.times import parse_time
from arena.league.bots.receipt import Receipt, Sender
from arena.league.platforms.platform import DownloadItem, ItemT, Platform, PlatformSubmission

NAME = "Gradescope"
METADATA = "submission_metadata.yml"

_FOLDER = re.compile(r"submission_\d+")
_MAX_METADATA_BYTES = 200 * MB
_MAX_YAML_EVENTS = 20_000_000
_MAX_YAML_DEPTH = 100
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def _sender_of(item: DownloadItem) -> str | None:
    return item.path.name if _FOLDER.fullmatch(item.path.name) and item.sibling(METADATA) else None


def _collect_submissions(items: Sequence[ItemT]) -> list[PlatformSubmission[ItemT]]:
    file = items[0].sibling(METADATA)
    assert file
    metadata = _read_metadata(file)
    submissions = [_build_submission(item.path.name, item, metadata.get(item.path.name)) for item in items]
    for name, fields in metadata.items():
        if _FOLDER.fullmatch(name) and not file.sibling(name):
            missing = _build_submission(name, file, fields)
            missing.path, missing.parts = file.path.with_name(name), {}
            missing.question = f"Gradescope lists {name}, but its folder is not in the download. Export it again."
            submissions.append(missing)
    return submissions


def _read_metadata(file: DownloadItem) -> dict[str, Any]:
    try:
        metadata = _build_document(yaml.parse(file.text(_MAX_METADATA_BYTES), _LOADER))
    except yaml.YAMLError:
        metadata = None
    if not isinstance(metadata, dict):
        raise InputError(f"Cannot read {file.path}, which says whose each submission is. Export the submissions again.")
    return metadata


def _build_document(events: Iterator[Any]) -> Any:
    """Build the YAML document from its parser's events, or return None if it is too long or too deep.

    Every scalar stays a string, so that ids keep their leading zeros. The only nested value that is kept for a
    submission is `:submitters`, because the autograder's results can be huge.
    """
    open_values: list[list[Any]] = [[]]
    anchors: dict[str, Any] = {}
    skipped_depth = 0
    for event in islice(events, _MAX_YAML_EVENTS):
        values = open_values[-1]
        if isinstance(event, yaml.StreamEndEvent):
            return values[0] if values else None
        if isinstance(event, yaml.ScalarEvent) and event.anchor:
            anchors[event.anchor] = event.value
        starts = isinstance(event, yaml.CollectionStartEvent)
        ends = isinstance(event, yaml.CollectionEndEvent)
        if skipped_depth:
            skipped_depth += starts - ends
            if skipped_depth > _MAX_YAML_DEPTH:
                break
        elif starts and (len(open_values) > _MAX_YAML_DEPTH or (len(open_values) == 3 and values[-1] != ":submitters")):
            skipped_depth = 1
            values.append(None)
        elif starts:
            open_values.append([event])
        elif ends:
            start, *items = open_values.pop()
            value: Any = items
            if isinstance(start, yaml.MappingStartEvent):
                value = {key: item for key, item in zip(items[::2], items[1::2], strict=True) if isinstance(key, str)}
            anchors[start.anchor] = value
            open_values[-1].append(value)
        elif isinstance(event, yaml.NodeEvent):
            values.append(event.value if isinstance(event, yaml.ScalarEvent) else anchors.get(event.anchor or ""))
    return None


def _build_submission(name: str, item: ItemT, fields: Any) -> PlatformSubmission[ItemT]:
    people = fields.get(":submitters") if isinstance(fields, dict) else None
    senders = []
    if isinstance(people, list):
        for person in people:
            sender = Sender(_text_field(person, ":name"), _text_field(person, ":sid"), _text_field(person, ":email"))
            if sender != Sender():
                senders.append(sender)
    senders.sort(key=lambda sender: sender.name)
    receipt = Receipt(NAME, tuple(senders), parse_time(_text_field(fields, ":created_at")))
    label = ", ".join(sender.name for sender in senders if sender.name) or name
    # Each attempt gets a new number, so only the sender's id stays the same between downloads.
    stable_id = (senders[0].platform_id or senders[0].email) if senders else ""
    return PlatformSubmission(label, item.path, {name: item}, stable_id, receipt)


def _text_field(fields: Any, key: str) -> str:
    value = fields.get(key) if isinstance(fields, dict) else None
    return value.strip() if isinstance(value, str) and value not in ("~", "null") else ""


PLATFORM = Platform(
    NAME,
    _sender_of,
    _collect_submissions,
    "Gradescope's grades for this assignment, as the roster, have the SIDs and the numbers of its submissions.",
)
