"""Who sent what: reads the file names that Moodle and Canvas give to downloads."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from arena.submissions import archives
from arena.submissions.folders import is_folder

_MOODLE = re.compile(r"(?P<who>.+?)_(?P<id>\d+)_assignsubmission_(?P<kind>file|onlinetext|comments)_?(?P<file>.*)")
_CANVAS = re.compile(r"(?P<who>.+?)(?:_(?:LATE|late))?_(?P<id>\d+)_(?P<upload>\d+)_(?P<file>.+)")
_REUPLOAD = re.compile(r"-\d+(?=(\.tar)?\.\w+$)")


@dataclass
class Submission:
    """One author's files."""

    label: str
    """A name for the bot, free of the platform's ids."""
    platform_id: str | None = None
    parts: dict[str, Path] = field(default_factory=dict)
    """Each file or folder, by the name that its author gave it."""

    @property
    def path(self) -> Path:
        return next(iter(self.parts.values()))


def group_submissions(paths: Iterable[Path]) -> list[Submission]:
    """Both platforms save each of a student's files separately. Of two uploads of one file, the later counts."""
    found: dict[object, Submission] = {}
    for path in sorted(paths, key=_upload_order):
        if match := _platform_name(path):
            author = found.setdefault((path.parent, match["who"], match["id"]), Submission(match["who"], match["id"]))
            if match.re is _CANVAS:
                author.parts[_REUPLOAD.sub("", match["file"])] = path
            elif match["kind"] == "file" or not author.parts:
                author.parts[match["file"] or match["kind"]] = path
        else:
            name = path.name if path.name not in ("", "..") else path.resolve().name
            found[path] = Submission(name if is_folder(path) else archives.stem(name), parts={name: path})
    return sorted(found.values(), key=lambda one: (one.path.parent, one.label, one.platform_id or "", one.path))


def sent_with(path: Path) -> list[Path]:
    """It, and the other files beside it that a platform saved for the same person."""
    sender = _sender(path)
    beside = [each for each in path.parent.iterdir() if _sender(each) == sender] if sender else []
    return beside or [path]


def _sender(path: Path) -> tuple[str, str] | None:
    match = _platform_name(path)
    return match and (match["who"], match["id"])


def _platform_name(path: Path) -> re.Match[str] | None:
    canvas = None if is_folder(path) else _CANVAS.fullmatch(path.name)
    return _MOODLE.fullmatch(path.name) or canvas


def _upload_order(path: Path) -> tuple[int, Path]:
    match = _CANVAS.fullmatch(path.name)
    return int(match["upload"]) if match else 0, path
