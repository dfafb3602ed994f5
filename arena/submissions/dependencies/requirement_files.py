"""Read a submission's requirement files."""

from arena.common.decoding import decode_text
from arena.common.limits import MB
from arena.common.text import quote
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import Tree

MAX_MANIFEST_BYTES = MB // 4
MAX_LOCK_FILE_BYTES = 16 * MB
"""This limit is for a lock file, or for requirements with their hashes."""


def read_submitted_text(files: Tree, path: str, max_bytes: int = MAX_LOCK_FILE_BYTES) -> str | None:
    """Return a file's text, or None if it is missing. The name's case is ignored, as on the author's Windows or Mac."""
    actual_path = (
        path if path in files else next((name for name in sorted(files) if name.lower() == path.lower()), None)
    )
    if actual_path is None:
        return None
    content = files[actual_path]
    if isinstance(content, str):
        raise UnusableBotError(f"{quote(actual_path)} is a link that leaves the bot's folder. Submit the file itself.")
    if len(content) > max_bytes:
        raise UnusableBotError(
            f"{quote(actual_path)} is larger than {max_bytes // 1024:,} KB. List only what the bot needs in it."
        )
    return decode_text(content).replace("\r\n", "\n").replace("\r", "\n")
