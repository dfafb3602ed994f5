"""What `arena versions` prints."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from arena.cli.terminal import say, shell_word, show_table

Row = dict[str, Any]


def show_versions(rows: Sequence[Row], folder: Path) -> None:
    headers = ["version", "bot", "author", "runs", "status", "games"]
    cells = ([row["version"], row["bot"], row["author"], _runs(row), row["status"], _games(row)] for row in rows)
    show_table(headers, cells, left=headers[1:-1])
    say("")
    if any(row["games_set_aside"] for row in rows):
        say("Games in brackets were set aside, and no longer count.")
    if any(_is_unknown(row) for row in rows):
        say("not kept: release 1.0 kept no source. `arena run` takes it in when it finds the same files again.")
    say(f"To get a source back: arena versions {shell_word(folder)} --get VERSION DEST")


def _runs(row: Row) -> str:
    if _is_unknown(row):
        return "not kept"
    program = "built-in" if row["language"] == "builtin" else row["entry"] or row["run"] or "nothing"
    variables = [f"{name}={shlex.quote(value)}" for name, value in (row["env"] or {}).items()]
    return " ".join([*variables, program, *map(shlex.quote, row["args"] or ())])


def _is_unknown(row: Row) -> bool:
    return row["args"] is None and row["language"] != "builtin"


def _games(row: Row) -> str:
    return f"{row['games']:,} ({row['games_set_aside']:,})" if row["games_set_aside"] else f"{row['games']:,}"
