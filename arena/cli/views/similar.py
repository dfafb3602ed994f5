"""Print the pairs of bots that `arena similar` has flagged as possible copies."""

import shutil
import textwrap
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from rich.cells import chop_cells, set_cell_size

from arena.classroom.similarity.page import Line, side_by_side
from arena.classroom.similarity.result import Flag, Similarity
from arena.cli.terminal import print_lines, show_table
from arena.common.errors import InputError
from arena.common.text import format_count, format_list, one_line

_NUMBER_WIDTH = 4
_DIVIDER = " | "
_MIN_SCREEN_WIDTH = 40


def flag_to_json(flag: Flag) -> dict[str, Any]:
    """Return a flag as a JSON object. Its keys are public: see docs/guides/similar.md."""
    return {
        "bots": list(flag.bots),
        "why": flag.why,
        "code": None if flag.code is None else round(flag.code, 3),
        "play": None if flag.play is None else round(flag.play, 3),
        "reference": flag.reference,
        "earlier": flag.earlier,
        "weak": flag.weak,
        "matches": [
            [{"file": side.file, "first_line": side.first_line, "last_line": side.last_line} for side in match]
            for match in flag.matches
        ],
    }


def find_flag(similarity: Similarity, names: Sequence[str]) -> Flag:
    """Return the flag for the two bots with these names. Raise InputError if that pair is not flagged."""
    for flag in similarity.flags:
        if set(flag.bots) == set(names):
            return flag
    related_pairs = [" and ".join(flag.bots) for flag in similarity.flags if set(flag.bots) & set(names)]
    hint = (
        f"These are: {format_list(related_pairs)}." if related_pairs else "Leave out --show to list the flagged pairs."
    )
    raise InputError(f"'{one_line(names[0])}' and '{one_line(names[1])}' are not a flagged pair. {hint}")


def show_flags(similarity: Similarity) -> None:
    if similarity.flags:
        rows = ([*flag.bots, _format_percent(flag.code), _format_percent(flag.play)] for flag in similarity.flags)
        show_table(["bot", "is like", "in code", "in play"], rows, text_columns=("bot", "is like"))
        print_lines("")
    print_lines(
        f"{format_count(len(similarity.flags), 'pair')} flagged among {format_count(len(similarity.bots), 'bot')}."
    )


def show_lines(flag: Flag) -> None:
    screen_width = max(_MIN_SCREEN_WIDTH, shutil.get_terminal_size().columns)
    width = (screen_width - len(_DIVIDER)) // 2
    print_lines(*textwrap.wrap(flag.why, screen_width))
    if not flag.matches:
        print_lines("No lines to show. `arena versions DIR --get BOT DEST` writes out a source.")
    for match in flag.matches:
        print_lines("")
        titles = [one_line(f"{name}: {side.file}") for name, side in zip(flag.bots, match, strict=True)]
        _print_side_by_side(chop_cells(titles[0], width), chop_cells(titles[1], width), width)
        print_lines("-" * width + "-+-" + "-" * width)
        for left, right in side_by_side(match):
            _print_side_by_side(_wrap_numbered_line(left, width), _wrap_numbered_line(right, width), width)


def _wrap_numbered_line(line: Line, width: int) -> list[str]:
    number, text = line
    pieces = chop_cells(one_line(text), width - _NUMBER_WIDTH - 1)
    lines = []
    for index, piece in enumerate(pieces):
        label = number if index == 0 else ""
        lines.append(f"{label:>{_NUMBER_WIDTH}} {piece}")
    return lines


def _print_side_by_side(left: list[str], right: list[str], width: int) -> None:
    for left_line, right_line in zip_longest(left, right, fillvalue=""):
        print_lines(f"{set_cell_size(left_line, width)}{_DIVIDER}{right_line}".rstrip())


def _format_percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"
