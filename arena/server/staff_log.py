"""Keep a list of what the staff have done."""

import time
from dataclasses import dataclass

from arena.server.database import Database

COMMAND_LINE = "The command line"
"""This stands for whoever ran `arena accounts`, which needs no account."""


@dataclass(frozen=True)
class StaffAction:
    id: int
    time: float
    actor: str
    text: str


def record_action(database: Database, actor: str, text: str) -> None:
    database.execute("INSERT INTO staff_log VALUES (NULL, ?, ?, ?)", time.time(), actor, text)


def list_actions(database: Database, limit: int, before: int | None = None) -> list[StaffAction]:
    """Return the newest actions first. With `before`, return only those with a lower id."""
    query = "SELECT * FROM staff_log WHERE id < coalesce(?, id + 1) ORDER BY id DESC LIMIT ?"
    return [StaffAction(*row) for row in database.rows(query, before, limit)]
