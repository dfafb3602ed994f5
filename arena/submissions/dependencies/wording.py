"""Words refusals the same way for Python and Node, with no address in them: one may hold a password."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from arena.common.text import redact
from arena.league.bots.spec import Unusable

ONLY_THE_INDEX = "Packages come only from this host's index. Give a name and a version, or copy the code into the bot."


def url_or_path(where: str, text: str) -> Unusable:
    return Unusable(f"{where}: {redact(text)} comes from a URL, a path or another index. {ONLY_THE_INDEX}")


def doubtful_index(where: str, name: str, tool: str) -> Unusable:
    return Unusable(
        f"{where}: this host's index has no {redact(name)}, and no other package could be found there either. "
        f"Check the name, and the index's address in {tool}'s configuration.",
        "unclear",
    )


def place_of(file: str, text: str, *patterns: str) -> str:
    """The file, and the line where the last pattern matches after the others, since TOML and JSON parsers give none."""
    position = 0
    for pattern in patterns:
        match = re.compile(pattern, re.IGNORECASE | re.MULTILINE).search(text, position)
        if match is None:
            return file
        position = match.start()
    line = text.count("\n", 0, position) + 1
    return f"{file}, line {line}"


@contextmanager
def asked_at(where: str) -> Iterator[None]:
    """Start a refusal with the line that led to it."""
    try:
        yield
    except Unusable as problem:
        raise type(problem)(f"{where}: {problem}", problem.blame) from None
