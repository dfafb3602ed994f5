"""Print the table of `arena versions`."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from arena.cli.terminal import print_lines, show_table
from arena.common.system.programs import quote_for_shell

Row = dict[str, Any]


def show_versions(rows: Sequence[Row], folder: Path) -> None:
    headers = ["version", "bot", "author", "runs", "status", "games"]
    cells = (
        [row["version"], row["bot"], row["author"], _describe_program(row), row["status"], _format_games(row)]
        for row in rows
    )
    show_table(headers, cells, text_columns=headers[1:-1])
    print_lines("")
    if any(row["games_set_aside"] for row in rows):
        print_lines("Games in brackets were set aside, and no longer count.")
    if any(_program_is_unknown(row) for row in rows):
        print_lines("not kept: release 1.0 kept no source. `arena run` stores it when it finds the same files again.")
    print_lines(f"To get a source back: arena versions {quote_for_shell(folder)} --get VERSION DEST")


def _describe_program(row: Row) -> str:
    if _program_is_unknown(row):
        return "not kept"
    program = row["entry"] or row["run"] or "nothing"
    if row["language"] == "builtin":
        program = "built-in"
    variables = [f"{name}={shlex.quote(value)}" for name, value in (row["env"] or {}).items()]
    return " ".join([*variables, program, *map(shlex.quote, row["args"] or ())])


def _program_is_unknown(row: Row) -> bool:
    """Return whether this version was stored by release 1.0, which did not keep programs."""
    return row["args"] is None and row["language"] != "builtin"


def _format_games(row: Row) -> str:
    return f"{row['games']:,} ({row['games_set_aside']:,})" if row["games_set_aside"] else f"{row['games']:,}"
