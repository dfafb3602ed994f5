"""Writes names so that no two look alike. A browser would cut their ends, which is often where they differ."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from os.path import commonprefix

from arena.common.text import distinguished

_CUT = "\N{HORIZONTAL ELLIPSIS}"
_LEAD_IN = 2
"""Characters kept before the first one that differs."""
_SHORT = 20
_FITS_ANYWHERE = 12
_JOINT = re.compile(r"(?<=[_./])(?=[^\W_])|(?<=[a-z]{2})(?=[A-Z][a-z])")
# Fillers, variation selectors and the like, which draw nothing although they are not format characters.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0000-\U000e0fff]")
_SPARE_SPACES = re.compile(r"^ +| +$| {2,}")


@dataclass(frozen=True)
class Label:
    full: str
    pieces: list[str]
    """Of the full name. A line may break between them."""
    short: str


def labels(names: Collection[str]) -> dict[str, Label]:
    full, short = legible(names), shortened(names, _SHORT)
    return {name: Label(full[name], _pieces(full[name]), short[name]) for name in names}


def legible(names: Iterable[str]) -> dict[str, str]:
    """By name. Each is itself, unless only white space or invisible characters set it apart: those are spelled out."""
    distinct = list(dict.fromkeys(names))
    return dict(zip(distinct, _told_apart(distinct), strict=True))


def shortened(names: Iterable[str], width: int) -> dict[str, str]:
    """By name. Each is at most `width` characters, but for what sets apart those that would still look the same."""
    full = legible(names)
    short = {name: _ends_of(name, width) for name in full.values()}
    for _ in range(2):  # Those that differ at one place may be alike there in pairs.
        for group in _alike(short):
            differs_at = len(commonprefix(group))  # noqa: RUF071 (These are not paths.)
            short |= {name: _around(name, differs_at, width) for name in group}
    return dict(zip(full, _told_apart([short[name] for name in full.values()]), strict=True))


def _pieces(name: str) -> list[str]:
    return _JOINT.split(name) if len(name) > _FITS_ANYWHERE else [name]


def _told_apart(texts: Sequence[str]) -> list[str]:
    looks = Counter(map(_look, {"", *texts}))
    return distinguished([_spelled_out(text) if looks[_look(text)] > 1 else text for text in texts])


def _look(text: str) -> str:
    return " ".join("".join(letter for letter in text if not _is_invisible(letter)).split())


def _spelled_out(text: str) -> str:
    letters = (ascii(letter)[1:-1] if letter.isspace() or _is_invisible(letter) else letter for letter in text)
    return _SPARE_SPACES.sub(lambda spaces: "\N{OPEN BOX}" * len(spaces[0]), "".join(letters))


def _is_invisible(letter: str) -> bool:
    return unicodedata.category(letter) == "Cf" or bool(_BLANK.match(letter))


def _ends_of(name: str, width: int) -> str:
    if len(name) <= width:
        return name
    head = width // 2
    return name[:head] + _CUT + name[head + 1 - width :]


def _around(name: str, position: int, width: int) -> str:
    if len(name) <= width:
        return name
    head = width // 4
    room = width - head - 1
    start = min(position - _LEAD_IN, len(name) - room)
    rest = name[start:]
    return name[:head] + _CUT + (rest if len(rest) <= room else rest[: room - 1] + _CUT)


def _alike(short: dict[str, str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name, shown in short.items():
        groups[shown].append(name)
    return [group for group in groups.values() if len(group) > 1]
