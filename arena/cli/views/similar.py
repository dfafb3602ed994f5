"""Shows what `similar` found."""

import shutil
import textwrap
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from rich.cells import chop_cells, set_cell_size

from arena.classroom.similarity.page import Line, side_by_side
from arena.classroom.similarity.result import Flag, Similarity
from arena.cli.terminal import say, show_table
from arena.common.errors import InputError
from arena.common.text import count, listing, one_line

_NUMBER_WIDTH = 4
_DIVIDER = " | "
_NARROWEST = 40


def row_of(flag: Flag) -> dict[str, Any]:
    """Its keys are public: see docs/guides/similar.md."""
    return {
        "bots": list(flag.bots),
        "why": flag.why,
        "code": flag.code and round(flag.code, 3),
        "play": flag.play and round(flag.play, 3),
        "reference": flag.reference,
        "matches": [
            [{"file": side.file, "first_line": side.first_line, "last_line": side.last_line} for side in match]
            for match in flag.matches
        ],
    }


def flag_between(found: Similarity, names: Sequence[str]) -> Flag:
    for flag in found.flags:
        if set(flag.bots) == set(names):
            return flag
    near = [" and ".join(flag.bots) for flag in found.flags if set(flag.bots) & set(names)]
    hint = f"These are: {listing(near)}." if near else "Leave --show out to list the pairs that are."
    raise InputError(f"'{one_line(names[0])}' and '{one_line(names[1])}' are not a flagged pair. {hint}")


def show_flags(found: Similarity) -> None:
    if found.flags:
        rows = ([*flag.bots, _percent(flag.code), _percent(flag.play)] for flag in found.flags)
        show_table(["bot", "is like", "in code", "in play"], rows, left=("bot", "is like"))
        say("")
    say(f"{count(len(found.flags), 'pair')} flagged among {count(len(found.bots), 'bot')}.")


def show_lines(flag: Flag) -> None:
    screen = max(_NARROWEST, shutil.get_terminal_size().columns)
    width = (screen - len(_DIVIDER)) // 2
    say(*textwrap.wrap(flag.why, screen))
    if not flag.matches:
        say("No lines to show. `arena versions DIR --get BOT DEST` writes out a source.")
    for match in flag.matches:
        say("")
        titles = [one_line(f"{name}: {side.file}") for name, side in zip(flag.bots, match, strict=True)]
        _say_beside(chop_cells(titles[0], width), chop_cells(titles[1], width), width)
        say("-" * width + "-+-" + "-" * width)
        for left, right in side_by_side(match):
            _say_beside(_folded(left, width), _folded(right, width), width)


def _folded(line: Line, width: int) -> list[str]:
    number, text = line
    pieces = chop_cells(one_line(text), width - _NUMBER_WIDTH - 1)
    return [f"{'' if later else number:>{_NUMBER_WIDTH}} {piece}" for later, piece in enumerate(pieces)]


def _say_beside(left: list[str], right: list[str], width: int) -> None:
    for ours, theirs in zip_longest(left, right, fillvalue=""):
        say(f"{set_cell_size(ours, width)}{_DIVIDER}{theirs}".rstrip())


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"
