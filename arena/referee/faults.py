"""The closed set of things that a bot can do wrong."""

from dataclasses import dataclass
from typing import Literal

FaultKind = Literal[
    "build", "startup", "timeout", "crash", "memory", "bad_reply", "illegal_action", "output_limit", "abandoned"
]


class BotFault(Exception):
    """Raised by a seat. Scripts read `kind`; authors read `detail`, which holds nothing that varies between runs."""

    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail


@dataclass(frozen=True)
class Fault:
    """A forfeit in one game."""

    player: int
    kind: str
    detail: str
    event: int
    """How many events the game had seen when it happened."""
    decision: int
    """How many choices had been made."""
