"""Tells a whole class's download from one bot, and sorts files into submissions."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from arena.common.errors import InputError
from arena.common.limits import MB
from arena.league.bots.tree import is_litter
from arena.league.platforms import canvas, github, moodle
from arena.league.platforms.platform import Submission
from arena.league.platforms.registry import gather, platform_of
from arena.league.roster.index import RosterIndex
from arena.league.roster.labels import LabelReader
from arena.league.roster.student import Student
from arena.results.store.folder import RESULTS_FILE, is_arenas_own
from arena.submissions.archives import unpack
from arena.submissions.archives.members import open_zip
from arena.submissions.items import OnDisk, Sent, Zipped
from arena.submissions.languages.registry import language_of

_NEVER_A_BOT = re.compile(r"readme.*|index\.html?|__init__\.py|.*\.(csv|ya?ml)", re.IGNORECASE)
_MOST_WRAPPERS = 3
_LONGEST_LISTING, _LONGEST_LISTING_AMONG_BOTS = 128 * MB, 8 * MB


def may_be_a_bot(item: Sent) -> bool:
    name = item.path.name
    if is_litter(name):
        return False
    if platform_of(item):
        return True
    if not item.is_folder:
        return not _NEVER_A_BOT.fullmatch(name)
    inside = item.children()
    is_results = any(each.path.name == RESULTS_FILE for each in inside)
    return name != "results" and not (is_results and not any(map(_is_a_students_work, inside)))


def _is_a_students_work(item: Sent) -> bool:
    """Beside the results of a league that they ran in their own folder."""
    name = item.path.name
    return not is_arenas_own(name) and (item.is_folder or bool(language_of(name)) or unpack.is_archive(name))


def group_submissions(items: Iterable[Sent]) -> list[Submission[Sent]]:
    """Platforms save each of a student's files separately."""
    found, others = gather(items)
    found += [Submission(_label(item), item.path, {_name(item): item}) for item in others]
    return sorted(found, key=lambda one: (one.path.parent, one.label, one.platform_id, one.path))


def sent_with(item: Sent) -> list[Sent]:
    """It, and the other files beside it that a platform saved for the same person."""
    if (platform := platform_of(item)) is None:
        return [item]
    beside: Sequence[Sent] = item.parent.children() if item.parent else ()
    return [each for each in beside if platform.sender_of(each) == platform.sender_of(item)]


def inside_a_zip(path: Path, open_zips: ExitStack) -> Sent | None:
    """What a path such as `download.zip/Ann Lee_11_assignsubmission_file` leads to."""
    zipped = next((parent for parent in path.parents if os.path.isfile(parent)), None)
    if zipped is None or (item := _opened(zipped, True, open_zips)) is None:
        return None
    for name in path.relative_to(zipped).parts:
        children: Sequence[Sent] = item.children()
        if (item := next((child for child in children if child.path.name == name), None)) is None:
            return None
    return item


def class_in(path: Path, roster: Sequence[Student], beside: int, open_zips: ExitStack) -> list[Submission[Sent]]:
    """The submissions in a zip or folder that holds a class's. Nothing if it is one bot.

    `beside` counts its glob's other matches. Unless it holds more than those, it is taken for one student's, who
    could otherwise enter bots under classmates' names.
    """
    alone = beside == 0
    with ExitStack() as opened:
        if platform_of(OnDisk(path)) or (folder := _opened(path, alone, opened)) is None:
            return []
        for _ in range(_MOST_WRAPPERS):
            items: list[Sent] = [item for item in folder.children() if _is_within(item) and may_be_a_bot(item)]
            is_download = _are_a_platforms(items, folder.path.name, beside, bool(roster))
            if is_download or (alone and _are_students(items, roster)):
                open_zips.enter_context(opened.pop_all())
                return group_submissions(items)
            if len(items) != 1 or not items[0].is_folder:
                break
            folder = items[0]
    return []


def _is_within(item: Sent) -> bool:
    """The folder may be a student's, whose links lead to a classmate's files."""
    return not os.path.islink(item.path)


def _opened(path: Path, alone: bool, open_zips: ExitStack) -> Sent | None:
    if OnDisk(path).is_folder:
        return OnDisk(path)
    if path.suffix.lower() != ".zip" or not path.is_file():
        return None
    archive = open_zip(path, _LONGEST_LISTING if alone else _LONGEST_LISTING_AMONG_BOTS, open_zips)
    return Zipped.root_of(archive, path) if archive else None


def _are_a_platforms(items: Sequence[Sent], folder: str, beside: int, has_roster: bool) -> bool:
    if github.is_clone(unpack.stem(folder), [item.path.name for item in items]):
        return len(items) > beside
    if len(items) <= beside:
        return False
    try:
        submissions, others = gather(items)
    except InputError:
        if beside:
            return False
        raise
    # A bot's own `net_64_32_weights.npy` looks like a file from Canvas.
    if len(submissions) <= max(beside, len(others)) or any(language_of(item.path.name) for item in others):
        return False
    if len(submissions) > 1 or has_roster:
        return True
    # Stores hold one student's Moodle or Canvas download as a plain bot, which must not count as changed.
    return not any(moodle.PLATFORM.sender_of(item) or canvas.is_a_named_upload(item) for item in items)


def _are_students(items: Sequence[Sent], roster: Sequence[Student]) -> bool:
    labels = [*map(_label, items)]
    reader = LabelReader(RosterIndex(roster), labels)
    owners = {frozenset(finding.rows) for label in labels if (finding := reader.read(label)).by}
    return len(owners) >= max(2, len(items) / 2)


def _name(item: Sent) -> str:
    return item.path.name if item.path.name not in ("", "..") else item.path.resolve().name


def _label(item: Sent) -> str:
    return _name(item) if item.is_folder else unpack.stem(_name(item))
