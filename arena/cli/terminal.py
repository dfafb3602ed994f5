"""Output. Whatever passes through here is shown as text: never as markup, and never as escape codes."""

import json
import os
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.common.system.programs import as_typed
from arena.common.text import printable

_UNLIMITED_WIDTH = 10_000
_PAGE_WIDTH = 80
_GAP = 2


def console(stderr: bool = False) -> Console:
    on_screen = (sys.stderr if stderr else sys.stdout).isatty()
    width = None if on_screen else _UNLIMITED_WIDTH
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def warn(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def show_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[str] = ("bot",), spare: Sequence[str] = ()
) -> None:
    """The columns named in `left` hold words, which wrap; the others hold figures, which never do.

    Those in `spare` are left out, in that order, until the table fits the screen, or a page if there is no screen.
    """
    cells = [[printable("" if cell is None else str(cell)) for cell in row] for row in rows]
    screen, shown = console(), list(range(len(headers)))
    widths = [max(map(cell_len, column)) for column in zip(headers, *cells, strict=True)]
    room = screen.width if sys.stdout.isatty() else _PAGE_WIDTH
    for header in spare:
        if sum(widths[column] + _GAP for column in shown) - _GAP > room:
            shown.remove(headers.index(header))
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, padding=(0, 1, 0, 0))
    for column in shown:
        words = headers[column] in left
        table.add_column(
            Text(printable(headers[column])), justify="left" if words else "right", overflow="fold", no_wrap=not words
        )
    for row in cells:
        table.add_row(*(Text(row[column]) for column in shown))
    sys.stdout.flush()
    if screen.measure(table, options=screen.options.update_width(_UNLIMITED_WIDTH)).maximum > screen.width:
        table.padding = 0
    screen.print(table)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def shell_word(text: str | os.PathLike[str]) -> str:
    """A path or name as it would have to be typed."""
    return as_typed(text)


def show_span(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.{1 if seconds < 10 * length else 0}f} {unit}"
    return f"{seconds:.0f} s"
