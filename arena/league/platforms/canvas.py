"""Read a download of submissions from Canvas.

A file has a name such as `leeann_LATE_1234_98765_bot.py`, with the gradebook's ID and then the number of the upload. A
team's files have the team's name and one member's ID. Anonymous files start with `anon_`, and have an id that no export
contains. The download holds only the current attempt, and gives no time.

Canvas's source defines these names in lib/content_zipper.rb, and the renaming of files in its attachment model.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from arena.common.limits import MB
from arena.league.bots.receipt import Receipt, Sender
from arena.league.platforms.platform import FEEDBACK_FILE, DownloadItem, ItemT, Platform, PlatformSubmission

NAME = "Canvas"

# A group's name may end in a number, and a file's name may start with one. The first of three numbers belongs to the
# group's name if it follows a word such as "team", or if it is much shorter than Canvas's own two.
_GROUP_NUMBER = (
    r"(?:(?<=team)|(?<=group)|(?<=groupe)|(?<=gruppe)|(?<=grupo)|(?<=quipe)|(?<=equipo))"
    r"_\d+(?=_\d+_(?:\d+_|(?:text|link)\.html$))"
    r"|_\d\d?(?=_\d{3,}_(?:\d{3,}_|(?:text|link)\.html$))"
)
_UPLOAD = re.compile(
    rf"(?P<who>.+?(?:{_GROUP_NUMBER})?+)(?P<late>_LATE|_late)?_(?P<id>\d+)_(?P<upload>\d+)_(?P<file>.+)"
)
_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<who>anon_(?P<id>[A-Za-z0-9]{5}))_(?P<upload>\d+)_(?P<file>.+)")
_TEXT_ENTRY = re.compile(r"(?P<who>.+?)(?P<late>_LATE|_late)?_(?P<id>\d+)(?P<upload>)_(?P<file>(text|link)\.html)")
# If a name was uploaded before, Canvas adds a suffix from -1 to -7, and after that a UUID.
_UUID = re.compile(r"-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=\.|$)")
_COUNTER = re.compile(r"-\d+(?=(\.tar)?\.\w+$)|(?<=^[Mm]akefile)-\d+$")
_DATA_FILE = re.compile(r".*\.(txt|csv|tsv|json|dat|bin|npy|npz|pkl|pickle|pt|pth|onnx|h5|weights|safetensors)", re.I)
_PROJECT_FILES = ("requirements.txt", "cmakelists.txt", "package.json", "package-lock.json", "tsconfig.json")


def is_named_upload(item: DownloadItem) -> bool:
    """Return whether the item is named like a file that a student uploaded, and the grading is not anonymous."""
    return not item.is_folder and _UPLOAD.fullmatch(item.path.name) is not None


def _match_name(item: DownloadItem) -> re.Match[str] | None:
    for pattern in (_ANONYMOUS, _UPLOAD, _TEXT_ENTRY):
        if match := pattern.fullmatch(item.path.name):
            return None if item.is_folder else match
    return None


def _sender_of(item: DownloadItem) -> str | None:
    match = _match_name(item)
    return f"{match['who']} {match['id']}" if match else None


def _collect_submissions(items: Sequence[ItemT]) -> list[PlatformSubmission[ItemT]]:
    by_sender: dict[tuple[str, str], list[tuple[re.Match[str], ItemT]]] = defaultdict(list)
    for item in items:
        match = _match_name(item)
        assert match
        by_sender[match["who"], match["id"]].append((match, item))
    return [_build_submission(files) for files in by_sender.values()]


def _build_submission(files: list[tuple[re.Match[str], ItemT]]) -> PlatformSubmission[ItemT]:
    files = [(match, item) for match, item in files if match["upload"]] or files
    files.sort(key=lambda file: (int(file[0]["upload"] or 0), file[1].path))
    downloaded_names = [match["file"] for match, _ in files]
    names = _original_names(downloaded_names, [item for _, item in files])
    parts = {name: item for name, (_, item) in zip(names, files, strict=True)}
    latest_upload = files[-1][0]
    receipt = Receipt(
        NAME,
        (Sender("" if latest_upload.re is _ANONYMOUS else latest_upload["who"], latest_upload["id"]),),
        is_late=bool(latest_upload["late"]),
        reply_to=latest_upload.string[: latest_upload.start("file")] + FEEDBACK_FILE if latest_upload["upload"] else "",
        notes=tuple(
            f"{match['file']} was set aside for a later upload of {name}."
            for name, (match, item) in zip(names, files, strict=True)
            if parts[name] is not item
        ),
    )
    return PlatformSubmission(
        latest_upload["who"], next(iter(parts.values())).path, parts, latest_upload["id"], receipt
    )


def _original_names(downloaded_names: Sequence[str], items: Sequence[DownloadItem]) -> list[str]:
    """Return the names that the author gave to the files, without the suffixes that Canvas added.

    `layer-1.txt` may be the original name, or Canvas's name for a second `layer.txt`. The text of the files decides.
    """
    names = [_UUID.sub("", name) for name in downloaded_names]
    bases = [
        name if name != downloaded else _COUNTER.sub("", name)
        for name, downloaded in zip(names, downloaded_names, strict=True)
    ]
    if bases == names:
        return names
    code = "\n".join(item.text(1 * MB) for item in items)
    base_counts = Counter(bases)
    return [
        name if _is_original_name(name, base, code, base_counts[base]) else base
        for name, base in zip(names, bases, strict=True)
    ]


def _is_original_name(name: str, base: str, code: str, files_with_base: int) -> bool:
    """Return whether the number in `name` seems to be the author's. `base` is the name without that number."""
    stem, base_stem = posixpath.splitext(name)[0], posixpath.splitext(base)[0]
    if name in code or re.search(rf"/{re.escape(stem)}['\"]", code):
        return True
    is_data = _DATA_FILE.fullmatch(base) and base.lower() not in _PROJECT_FILES
    return bool(is_data) and base not in code and (files_with_base > 1 or f"{base_stem}-" in code)


PLATFORM = Platform(
    NAME,
    _sender_of,
    _collect_submissions,
    "Canvas's gradebook export, as the roster, has the IDs that are in the files' names. For anonymous ones, it has "
    "none: post the grades to lift the anonymity, and download again.",
)
