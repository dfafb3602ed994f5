"""Canvas: `leeann_LATE_1234_98765_bot.py`, with the gradebook's ID and the upload's own number.

A team's files bear its name and one member's ID. Anonymous ones start `anon_`, with an id that no export has. Only the
current attempt is there, with no time. (lib/content_zipper.rb; the attachment's model for renamed files.)
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from arena.common.limits import MB
from arena.league.bots.receipt import Receipt, Sender
from arena.league.platforms.platform import FEEDBACK_FILE, AnItem, Item, Platform, Submission

NAME = "Canvas"

_UPLOAD = re.compile(r"(?P<who>.+?)(?P<late>_LATE|_late)?_(?P<id>\d+)_(?P<upload>\d+)_(?P<file>.+)")
_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<who>anon_(?P<id>[A-Za-z0-9]{5}))_(?P<upload>\d+)_(?P<file>.+)")
_TYPED = re.compile(r"(?P<who>.+?)(?P<late>_LATE|_late)?_(?P<id>\d+)(?P<upload>)_(?P<file>(text|link)\.html)")
# A name that was uploaded before gets -1 to -7, and then a UUID.
_UUID = re.compile(r"-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=\.|$)")
_COUNTER = re.compile(r"-\d+(?=(\.tar)?\.\w+$)|(?<=^[Mm]akefile)-\d+$")
_DATA = re.compile(r".*\.(txt|csv|tsv|json|dat|bin|npy|npz|pkl|pickle|pt|pth|onnx|h5|weights|safetensors)", re.I)
_PROJECT_FILES = ("requirements.txt", "cmakelists.txt", "package.json", "package-lock.json", "tsconfig.json")


def is_a_named_upload(item: Item) -> bool:
    """Return whether the item is named like a file that a student uploaded, and the grading is not anonymous."""
    return not item.is_folder and _UPLOAD.fullmatch(item.path.name) is not None


def _match(item: Item) -> re.Match[str] | None:
    found = next(filter(None, (pattern.fullmatch(item.path.name) for pattern in (_ANONYMOUS, _UPLOAD, _TYPED))), None)
    return None if found is None or item.is_folder else found


def _sender_of(item: Item) -> str | None:
    match = _match(item)
    return match and f"{match['who']} {match['id']}"


def _gather(items: Sequence[AnItem]) -> list[Submission[AnItem]]:
    sent: dict[tuple[str, str], list[tuple[re.Match[str], AnItem]]] = defaultdict(list)
    for item in items:
        match = _match(item)
        assert match
        sent[match["who"], match["id"]].append((match, item))
    return [_submission(files) for files in sent.values()]


def _submission(files: list[tuple[re.Match[str], AnItem]]) -> Submission[AnItem]:
    files = [(match, item) for match, item in files if match["upload"]] or files
    files.sort(key=lambda file: (int(file[0]["upload"] or 0), file[1].path))
    given = [match["file"] for match, _ in files]
    names = _authors_names(given, [item for _, item in files])
    parts = {name: item for name, (_, item) in zip(names, files, strict=True)}
    last = files[-1][0]
    receipt = Receipt(
        NAME,
        (Sender("" if last.re is _ANONYMOUS else last["who"], last["id"]),),
        is_late=bool(last["late"]),
        reply_to=last.string[: last.start("file")] + FEEDBACK_FILE if last["upload"] else "",
        notes=tuple(
            f"{match['file']} was set aside for a later upload of {name}."
            for name, (match, item) in zip(names, files, strict=True)
            if parts[name] is not item
        ),
    )
    return Submission(last["who"], next(iter(parts.values())).path, parts, last["id"], receipt)


def _authors_names(given: Sequence[str], items: Sequence[Item]) -> list[str]:
    """`layer-1.txt` may be the author's own name, or Canvas's for a second `layer.txt`. The other files tell."""
    names = [_UUID.sub("", name) for name in given]
    plain = [name if name != as_given else _COUNTER.sub("", name) for name, as_given in zip(names, given, strict=True)]
    if plain == names:
        return names
    code = "\n".join(item.text(1 * MB) for item in items)
    alike = Counter(plain)
    return [
        name if _is_authors_own(name, base, code, alike[base]) else base
        for name, base in zip(names, plain, strict=True)
    ]


def _is_authors_own(name: str, base: str, code: str, alike: int) -> bool:
    stem, base_stem = posixpath.splitext(name)[0], posixpath.splitext(base)[0]
    if name in code or re.search(rf"/{re.escape(stem)}['\"]", code):
        return True
    is_data = _DATA.fullmatch(base) and base.lower() not in _PROJECT_FILES
    return bool(is_data) and base not in code and (alike > 1 or f"{base_stem}-" in code)


PLATFORM = Platform(
    NAME,
    _sender_of,
    _gather,
    "Canvas's gradebook export, as the roster, has the IDs that its files bear. For anonymous ones, it has none: "
    "post the grades to lift the anonymity, and download again.",
)
