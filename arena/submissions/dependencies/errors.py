"""Build the errors that Python and Node packages share. They never contain a whole URL, which may hold a password."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from arena.common.errors import HostError
from arena.common.text import format_list, printable, quote_redacted
from arena.league.bots.spec import UnusableBotError

ONLY_HOST_INDEX_HINT = (
    "Packages come only from this host's index. Give a name and a version, or copy the code into the bot."
)
RUN_AGAIN_HINT = "If the index was at fault, run again with --update."

_MAX_QUOTED_LINES = 12
_URL = re.compile(r"([a-z+]{1,20}://)(?:[^/\s]*@)?([^/?#\s`'\")]*)([^\s`'\")]*)")


class IndexDownError(HostError):
    """The host's main index is down or refuses this host, so the run cannot go on."""

    def __init__(self, subject: str, problem: str, tool: str) -> None:
        super().__init__(
            f"{subject} cannot be fetched. {problem} No bot caused this. Check the network and {tool}'s configuration "
            "on this host, and run again."
        )


def external_source_error(where: str, text: str) -> UnusableBotError:
    return UnusableBotError(
        f"{where}: {quote_redacted(text)} comes from a URL, another index or a path that is not in the bot. "
        f"{ONLY_HOST_INDEX_HINT}"
    )


def describe_packages(names: Iterable[str]) -> str:
    return format_list([quote_redacted(name) for name in dict.fromkeys(names)], 5)


def quote_tool(tool: str, output: str, private_addresses: Sequence[str] = ()) -> str:
    """Return a tool's explanation for a message.

    Of each URL, only the host and the last part remain, because a path may hold a token. The last part goes too if it
    is in one of the private addresses.
    """
    private_parts = {part for address in private_addresses for part in re.split(r"[/?#]", address)}

    def shorten(url: re.Match[str]) -> str:
        last_part = re.split(r"[?#]", url[3])[0].rstrip("/").rpartition("/")[2]
        return f"{url[1]}{url[2]}/..." + (f"/{last_part}" if last_part and last_part not in private_parts else "")

    lines = [line.strip() for line in output.splitlines() if line.strip()]
    shown = [printable(_URL.sub(shorten, line))[:400] for line in lines[:_MAX_QUOTED_LINES]]
    return "\n  ".join([f"{tool} said:", *shown, *(["..."] if len(lines) > len(shown) else [])])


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
    """Prefix any UnusableBotError from the block with the package that it is about, or the line that asked for it."""
    try:
        yield
    except UnusableBotError as error:
        raise type(error)(f"{where}: {error}", error.blame) from None
