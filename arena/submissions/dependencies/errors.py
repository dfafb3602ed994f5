"""Build the errors that Python and Node packages share. They never contain a URL, which may hold a password."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from arena.common.text import quote_redacted
from arena.league.bots.spec import UnusableBotError

ONLY_HOST_INDEX_HINT = (
    "Packages come only from this host's index. Give a name and a version, or copy the code into the bot."
)


def external_source_error(where: str, text: str) -> UnusableBotError:
    return UnusableBotError(
        f"{where}: {quote_redacted(text)} comes from a URL, a path or another index. {ONLY_HOST_INDEX_HINT}"
    )


def empty_index_error(where: str, name: str, tool: str) -> UnusableBotError:
    return UnusableBotError(
        f"{where}: this host's index has no {quote_redacted(name)}, and no other package could be found there either. "
        f"Check the name, and the index's address in {tool}'s configuration.",
        "unclear",
    )


def find_location(file: str, text: str, *patterns: str) -> str:
    """Return the file and the line where the last pattern matches, searching for each pattern after the one before.

    This is needed because TOML and JSON parsers give no line numbers.
    """
    position = 0
    for pattern in patterns:
        match = re.compile(pattern, re.IGNORECASE | re.MULTILINE).search(text, position)
        if match is None:
            return file
        position = match.start()
    line = text.count("\n", 0, position) + 1
    return f"{file}, line {line}"


@contextmanager
def prefix_errors(where: str) -> Iterator[None]:
    """Prefix any UnusableBotError from the block with the file and line that asked for the package."""
    try:
        yield
    except UnusableBotError as error:
        raise type(error)(f"{where}: {error}", error.blame) from None
