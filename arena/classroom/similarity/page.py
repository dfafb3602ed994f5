"""Write the flagged pairs as one web page, in a file that only its owner can read."""

from itertools import zip_longest
from pathlib import Path

from arena.classroom.similarity.result import NOT_PROOF_NOTICE, ExcerptPair, Similarity
from arena.common.atomic import write_atomically
from arena.common.system.files import write_error
from arena.report.site.rendering import render
from arena.results.store.folder import SIMILARITY_FILE

Line = tuple[str, str]
"""A line is its number and its text. The number is "" for a line that is not from the source."""

_TEMPLATES = Path(__file__).with_name("templates")
_MAX_PAIRS_WITH_LINES = 300


def write_page(similarity: Similarity, folder: Path) -> Path:
    html = render(
        "similar.html",
        _TEMPLATES,
        similarity=similarity,
        not_proof_notice=NOT_PROOF_NOTICE,
        side_by_side=side_by_side,
        max_pairs_with_lines=_MAX_PAIRS_WITH_LINES,
    )
    path = folder / SIMILARITY_FILE
    try:
        write_atomically(path, html)
    except OSError as error:
        raise write_error(path, error) from None
    return path


def side_by_side(match: ExcerptPair) -> list[tuple[Line, Line]]:
    """Return the lines of two excerpts in pairs, for two columns.

    Blank lines are left out, so that two layouts of the same code stay nearly aligned.
    """
    sides = []
    for excerpt in match:
        lines = [(str(number), line) for number, line in enumerate(excerpt.lines, excerpt.first_line) if line]
        if excerpt.first_line + len(excerpt.lines) <= excerpt.last_line:
            lines.append(("", f"... and on to line {excerpt.last_line}"))
        sides.append(lines)
    return list(zip_longest(sides[0], sides[1], fillvalue=("", "")))
