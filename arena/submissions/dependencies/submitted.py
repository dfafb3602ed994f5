"""Finds a submission's requirement files."""

from arena.common.decoding import decode_text
from arena.common.limits import MB
from arena.common.text import quote
from arena.league.bots.spec import Unusable
from arena.league.bots.tree import Tree

LARGEST_MANIFEST = MB // 4
LARGEST_LIST = 16 * MB
"""For a lock file, or requirements with their hashes."""


def text_of(files: Tree, path: str, largest: int = LARGEST_LIST) -> str | None:
    """In any case of letters, as on the author's Windows or Mac."""
    found = path if path in files else next((name for name in sorted(files) if name.lower() == path.lower()), None)
    if found is None:
        return None
    content = files[found]
    if isinstance(content, str):
        raise Unusable(f"{quote(found)} is a link that leaves the bot's folder. Submit the file itself.")
    if len(content) > largest:
        raise Unusable(f"{quote(found)} is larger than {largest // 1024:,} KB. List only what the bot needs in it.")
    return decode_text(content).replace("\r\n", "\n").replace("\r", "\n")
