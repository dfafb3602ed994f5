"""Print text, tables and JSON. Whatever is printed here is shown as plain text, never as markup or escape codes."""

import json
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from arena.common.text import printable

_UNLIMITED_WIDTH = 10_000
_PAGE_WIDTH = 80
_COLUMN_GAP = 2


def console(stderr: bool = False) -> Console:
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    width = None if is_terminal else _UNLIMITED_WIDTH
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def print_lines(*lines: str) -> None:
    """Print each argument on its own line on stdout."""
    for line in lines:
        print(printable(line))


def warn(message: str) -> None:
    """Print a message on stderr."""
    print(printable(message), file=sys.stderr, flush=True)


def show_table(
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    text_columns: Sequence[str] = ("bot",),
    optional_columns: Sequence[str] = (),
) -> None:
    """Print a table. A cell that is None is left empty.

    The `text_columns` are aligned left and may wrap. The others hold numbers, which are aligned right and never wrap.
    The `optional_columns` are dropped, in that order, until the table fits the terminal, or 80 columns without one.
    """
    cells = []
    for row in rows:
        cells.append([printable("" if cell is None else str(cell)) for cell in row])
    screen = console()
    visible_columns = list(range(len(headers)))
    widths = [max(map(cell_len, "\n".join(column).split("\n"))) for column in zip(headers, *cells, strict=True)]
    max_width = screen.width if sys.stdout.isatty() else _PAGE_WIDTH
    for header in optional_columns:
        if sum(widths[column] + _COLUMN_GAP for column in visible_columns) - _COLUMN_GAP > max_width:
            visible_columns.remove(headers.index(header))
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, padding=(0, 1, 0, 0))
    for column in visible_columns:
        is_text = headers[column] in text_columns
        justify: JustifyMethod = "left" if is_text else "right"
        table.add_column(Text(printable(headers[column])), justify=justify, overflow="fold", no_wrap=not is_text)
    for row in cells:
        table.add_row(*(Text(row[column]) for column in visible_columns))
    sys.stdout.flush()
    if screen.measure(table, options=screen.options.update_width(_UNLIMITED_WIDTH)).maximum > screen.width:
        table.padding = 0
    screen.print(table)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def format_time_span(seconds: float) -> str:
    """Return an approximate length of time, such as "45 s", "2.5 min" or "12 days"."""
    for unit, unit_seconds in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * unit_seconds:
            digits = 1 if seconds < 10 * unit_seconds else 0
            return f"{seconds / unit_seconds:,.{digits}f} {unit}"
    return f"{seconds:.0f} s"
