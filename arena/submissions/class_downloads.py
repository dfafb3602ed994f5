"""Recognise a download of a whole class's work, and group files into submissions."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from arena.common.errors import InputError
from arena.common.limits import MB
from arena.common.text import letters_and_digits
from arena.league.bots.tree import is_document, is_junk
from arena.league.platforms import canvas, github, moodle
from arena.league.platforms.platform import PlatformSubmission
from arena.league.platforms.registry import collect_submissions, detect_platform
from arena.league.roster.index import RosterIndex
from arena.league.roster.labels import LabelReader
from arena.league.roster.student import MAX_TEAM_SIZE, Student
from arena.results.store.folder import RESULTS_FILE, is_written_by_arena
from arena.submissions.archives import unpack
from arena.submissions.archives.members import open_zip
from arena.submissions.items import DiskItem, SubmittedItem, ZipItem
from arena.submissions.languages.registry import language_of

_NEVER_A_BOT = re.compile(r"readme.*|index\.html?|__init__\.py|.*\.(csv|ya?ml)", re.IGNORECASE)
_MAX_WRAPPING_FOLDERS = 3
_MAX_LISTING_BYTES = 128 * MB
_MAX_LISTING_BYTES_AMONG_BOTS = 8 * MB
"""This lower limit on a zip's list of files applies when the zip is one of several matches of a glob."""


def may_be_a_bot(item: SubmittedItem) -> bool:
    name = item.path.name
    if is_junk(name):
        return False
    if detect_platform(item):
        return True
    if not item.is_folder:
        return not _NEVER_A_BOT.fullmatch(name)
    children = item.children()
    if name == "results":
        return False
    has_results = any(child.path.name == RESULTS_FILE for child in children)
    return not has_results or any(map(_is_student_work, children))


def _is_student_work(item: SubmittedItem) -> bool:
    """Return whether an item next to a results file is a student's work.

    Students may run a league in their own folder.
    """
    name = item.path.name
    return not is_written_by_arena(name) and (item.is_folder or bool(language_of(name)) or unpack.is_archive(name))


def group_submissions(items: Iterable[SubmittedItem]) -> list[PlatformSubmission[SubmittedItem]]:
    """Group items into submissions, because learning platforms save each of a student's files separately."""
    submissions, others = collect_submissions(items)
    submissions += [PlatformSubmission(_label(item), item.path, {_name(item): item}) for item in others]
    return sorted(
        submissions,
        key=lambda submission: (submission.path.parent, submission.label, submission.platform_id, submission.path),
    )


def items_from_same_sender(item: SubmittedItem) -> list[SubmittedItem]:
    """Return the item and the other files next to it that a learning platform saved for the same person."""
    if (platform := detect_platform(item)) is None:
        return [item]
    siblings: Sequence[SubmittedItem] = item.parent.children() if item.parent else ()
    return [sibling for sibling in siblings if platform.sender_of(sibling) == platform.sender_of(item)]


def find_in_zip(path: Path, open_zips: ExitStack) -> SubmittedItem | None:
    """Return the item at a path such as `download.zip/Ann Lee_11_assignsubmission_file`, or None."""
    zip_path = next((parent for parent in path.parents if os.path.isfile(parent)), None)
    if zip_path is None:
        return None
    item = _open_as_folder(zip_path, True, open_zips)
    if item is None:
        return None
    for name in path.relative_to(zip_path).parts:
        children: Sequence[SubmittedItem] = item.children()
        item = next((child for child in children if child.path.name == name), None)
        if item is None:
            return None
    return item


def find_class_submissions(
    path: Path, roster: Sequence[Student], other_matches: int, is_unowned: bool, open_zips: ExitStack
) -> list[PlatformSubmission[SubmittedItem]]:
    """Return the submissions in a zip or folder that holds a whole class's work, or an empty list if it is one bot.

    `other_matches` counts the other matches of the same glob. Among those, a student could send a zip that enters bots
    under the names of classmates. So the path counts as a download only if it holds more submissions than lie beside
    it, or if the roster shows that the path is nobody's own.
    """
    is_only_match = other_matches == 0
    matches_to_exceed = 0 if is_unowned else other_matches
    with ExitStack() as stack:
        if detect_platform(DiskItem(path)):
            return []
        folder = _open_as_folder(path, is_only_match, stack)
        if folder is None:
            return []
        for _ in range(_MAX_WRAPPING_FOLDERS):
            items: list[SubmittedItem] = [
                item for item in folder.children() if not _is_link(item) and may_be_a_bot(item)
            ]
            is_download = _is_platform_download(items, folder.path.name, matches_to_exceed, bool(roster), is_only_match)
            if is_download or (matches_to_exceed == 0 and _are_named_after_students(items, roster)):
                open_zips.enter_context(stack.pop_all())
                return group_submissions(items)
            if len(items) != 1 or not items[0].is_folder:
                break
            folder = items[0]
    return []


def find_unowned_paths(paths: Sequence[Path], roster: Sequence[Student]) -> set[Path]:
    """Return the paths that are named after no student and no team, and that the teacher has given to nobody."""
    if not roster:
        return set()
    labels = [_label(DiskItem(path)) for path in paths]
    reader = LabelReader(RosterIndex(roster), labels)
    assigned = {letters_and_digits(student.bot) for student in roster if student.bot}
    unowned = set()
    for path, label in zip(paths, labels, strict=True):
        is_assigned = assigned & {letters_and_digits(label), letters_and_digits(path.name)}
        # A download may be named after a lab group.
        if not is_assigned and not 0 < len(reader.read(label).rows) <= MAX_TEAM_SIZE:
            unowned.add(path)
    return unowned


def _is_link(item: SubmittedItem) -> bool:
    """Return whether the item is a link. Links are skipped, because a student's may lead to a classmate's files."""
    return os.path.islink(item.path)


def _open_as_folder(path: Path, is_only_match: bool, open_zips: ExitStack) -> SubmittedItem | None:
    if DiskItem(path).is_folder:
        return DiskItem(path)
    if path.suffix.lower() != ".zip" or not path.is_file():
        return None
    archive = open_zip(path, _MAX_LISTING_BYTES if is_only_match else _MAX_LISTING_BYTES_AMONG_BOTS, open_zips)
    return ZipItem.root_of(archive, path) if archive else None


def _is_platform_download(
    items: Sequence[SubmittedItem], folder_name: str, other_matches: int, has_roster: bool, is_only_match: bool
) -> bool:
    if github.is_classroom_clone(unpack.stem(folder_name), [item.path.name for item in items]):
        return len(items) > other_matches
    if len(items) <= other_matches:
        return False
    try:
        submissions, others = collect_submissions(items)
    except InputError:
        if not is_only_match:
            return False
        raise
    if len(submissions) <= max(other_matches, len(others)):
        return False
    # A bot's own `net_64_32_weights.npy` looks like a file from Canvas.
    if any(language_of(item.path.name) for item in others) and not any(map(_is_certainly_from_platform, items)):
        return False
    if len(submissions) > 1 or has_roster:
        return True
    # Existing stores hold one student's Moodle or Canvas download as a plain bot. It must not count as changed.
    return not any(moodle.PLATFORM.sender_of(item) or canvas.is_named_upload(item) for item in items)


def _is_certainly_from_platform(item: SubmittedItem) -> bool:
    platform = detect_platform(item)
    if platform is canvas.PLATFORM:
        return bool(language_of(item.path.name)) or unpack.is_archive(item.path.name)
    return platform is not None


def _are_named_after_students(items: Sequence[SubmittedItem], roster: Sequence[Student]) -> bool:
    """Return whether the items are named after different students: at least one for every two items.

    Reports do not count, and a single student counts only if nothing lies beside their item.
    """
    labels = [_label(item) for item in items if item.is_folder or not is_document(item.path.name)]
    reader = LabelReader(RosterIndex(roster), labels)
    findings = [reader.read(label) for label in labels]
    owners = {frozenset(finding.rows) for finding in findings if finding.matched_by}
    return len(owners) >= max(2, len(labels) / 2) or len(owners) == len(items) == 1


def _name(item: SubmittedItem) -> str:
    return item.path.name if item.path.name not in ("", "..") else item.path.resolve().name


def _label(item: SubmittedItem) -> str:
    return _name(item) if item.is_folder else unpack.stem(_name(item))
