"""The flags as one web page, which only its owner can read."""

from itertools import zip_longest
from pathlib import Path

from arena.classroom.similarity.result import NO_PROOF, Match, Similarity
from arena.common.atomic import write_whole
from arena.common.system.files import cannot_write
from arena.report.site.rendering import render
from arena.results.store.folder import SIMILAR

Line = tuple[str, str]
"""Its number and its text."""

_TEMPLATES = Path(__file__).with_name("templates")
_MOST_PAIRS_WITH_LINES = 300


def write_page(found: Similarity, folder: Path) -> Path:
    html = render(
        "similar.html",
        _TEMPLATES,
        found=found,
        no_proof=NO_PROOF,
        side_by_side=side_by_side,
        most=_MOST_PAIRS_WITH_LINES,
    )
    path = folder / SIMILAR
    try:
        write_whole(path, html)
    except OSError as error:
        raise cannot_write(path, error) from None
    return path


def side_by_side(match: Match) -> list[tuple[Line, Line]]:
    """Blank lines are left out, which keeps two layouts of the same code nearly level."""
    sides = []
    for excerpt in match:
        lines = [(str(number), line) for number, line in enumerate(excerpt.lines, excerpt.first_line) if line]
        if excerpt.first_line + len(excerpt.lines) <= excerpt.last_line:
            lines.append(("", f"... and on to line {excerpt.last_line}"))
        sides.append(lines)
    return list(zip_longest(sides[0], sides[1], fillvalue=("", "")))
