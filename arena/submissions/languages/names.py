"""What the name of a file or a folder says of it. Names decide only among files that do the same."""

import posixpath
import re

from arena.submissions.languages.survey import stem_of

ENTRY_NAMES = ("main", "bot", "__main__", "index")

_DISCARDED = (
    "old older backup backups bak orig original previous prev archive archived legacy test tests tester testing"
)
_ON_THE_SIDE = """
    draft drafts spec example examples sample samples demo bench benches benchmark benchmarks debug train training tune
    baseline opponent opponents sparring dummy random template starter tools setup conftest
"""
_LATER = """
    final finale new newer newest latest last fix fixed update updated improved better best revised corrected copy copie
    resubmit resubmitted resubmission my mine
"""
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
# As browsers, Canvas, Windows and macOS name a second file of one name.
_COPY_MARK = re.compile(r"(?i)(?: ?\(\d+\)|-\d+| \d+|(?: -)? (?:copy|copie)(?: \d+)?)$")


def entry_rank(path: str) -> int | None:
    """Lower is a more usual name for the file that starts a bot."""
    stem = stem_of(path).lower()
    return ENTRY_NAMES.index(stem) if stem in ENTRY_NAMES else None


def signs_of_being_aside(path: str) -> int:
    """How many of its words say that it is not the real thing, as `old/` and `test_bot.py` do."""
    return len(_words(path).intersection((_DISCARDED + _ON_THE_SIDE).split()))


def is_aside_from(path: str, chosen: str) -> bool:
    return signs_of_being_aside(path) > signs_of_being_aside(chosen)


def is_discarded(path: str, chosen: str) -> bool:
    """Plainly so, as `bot_old.py` is and `random_forest.py` is not."""
    return not (_words(path) - _words(chosen)).isdisjoint(_DISCARDED.split())


def is_first_version(path: str, chosen: str) -> bool:
    return _words(path) - _words(chosen) in ({"v", "0"}, {"v", "1"})


def is_a_strategy(path: str) -> bool:
    return "strateg" in stem_of(path).lower()


def may_be_later_than(path: str, chosen: str) -> bool:
    """As `bot_v2.py`, `final.py` and `v2/bot.py` may be than `bot.py`."""
    if is_aside_from(path, chosen):
        return False
    own = _words(path) - _words(chosen)
    return not own.isdisjoint(_LATER.split()) or any(
        word.isdecimal() and word.lstrip("0") not in ("", "1") for word in own
    )


def is_named_after(path: str, other: str) -> bool:
    return stem_of(other).lower() in stem_of(path).lower() and path.endswith(posixpath.splitext(other)[1])


def is_a_copy_of(path: str, other: str) -> bool:
    """Either way round. `part-1.c` and `part-2.c` are a series, and not two downloads."""
    is_a_series = all(re.search(r"[ -]\d+$", stem_of(each)) for each in (path, other))
    return original_of(path) == original_of(other) and not is_a_series


def original_of(path: str) -> str:
    """`bot.py` for `bot (1).py`, and for `bot.py`."""
    stem, suffix = posixpath.splitext(path)
    for _ in range(3):
        stem = stem[:-40] + _COPY_MARK.sub("", stem[-40:])
    return stem + suffix


def _words(path: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(posixpath.splitext(path)[0])}
