"""The table of whose submission is whose."""

from collections.abc import Mapping, Sequence

from arena.cli.terminal import show_table


def show_matching(rows: Sequence[Mapping[str, str]]) -> None:
    headers = ["id", "name", "status", "by", "bot", "note"]
    cells = ([row["id"], row["name"], row["status"], row["matched_by"], row["bot"], row["note"]] for row in rows)
    show_table(headers, cells, left=headers)
