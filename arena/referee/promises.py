"""What a bot says of itself in its reply to hello."""

from dataclasses import dataclass
from typing import Any

from arena.common.text import quote


@dataclass(frozen=True)
class Promises:
    reusable: bool = False
    """How it plays a game does not depend on earlier games."""
    parallel: int = 0
    """How many games it can have under way. Above 0, its messages say which game they belong to."""
    ignored: tuple[str, ...] = ()
    """For each key with a value that means nothing, a sentence that says so."""


def promises_in(reply: dict[str, Any]) -> Promises:
    """A wrong value is no fault: a bot has always been free to add keys of its own to a reply."""
    reusable, parallel, ignored = reply.get("reusable", False), reply.get("parallel", 0), []
    if type(reusable) is not bool:
        ignored.append(f'Its reply to hello has "reusable" as {quote(str(reusable))}, which is ignored. Write true.')
        reusable = False
    if type(parallel) is not int or parallel < 0:
        ignored.append(
            f'Its reply to hello has "parallel" as {quote(str(parallel))}, which is ignored. '
            "Write a whole number of games, such as 32."
        )
        parallel = 0
    return Promises(reusable or parallel > 0, parallel, tuple(ignored))
