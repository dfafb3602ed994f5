"""Read a submission's requirement files, and find the paths that they name."""

import posixpath
import re
from functools import cached_property

from arena.common.decoding import decode_text
from arena.common.limits import MB
from arena.common.text import quote
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import Tree, follow_links
from arena.submissions.paths import parent_folders

MAX_MANIFEST_BYTES = MB // 4
MAX_LOCK_FILE_BYTES = 16 * MB
"""This limit is for a lock file, or for requirements with their hashes."""
MAX_LOCAL_PACKAGES = 100

# PDM and Hatch write the project's own folder as a variable.
_LOCAL_PREFIX = re.compile(r"^(?:(?:file|link):(?://(?=\.))?)?(?:/*(?:\$\{PROJECT_ROOT\}|\{root:uri\})/?)?")


class BotFiles(Tree):
    """This tree holds all the files of a bot. It caches its folders, because a lock file may name thousands."""

    def find_path(self, folder: str, reference: str) -> str | None:
        """Return the file or folder of the bot that a path or a `file:` URL names, or None if it names anything else.

        A relative path starts at `folder`. The bot's top folder is "".
        """
        path = _LOCAL_PREFIX.sub("", reference.strip()).replace("\\", "/")
        if ":" in path or path.startswith(("/", "~")):
            return None
        target = follow_links(self, posixpath.join(folder, path))
        return target if target in self or target in self._folders else None

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for path in self for folder in parent_folders(path)}


def read_submitted_text(files: Tree, path: str, max_bytes: int = MAX_LOCK_FILE_BYTES) -> str | None:
    """Return a file's text, or None if it is missing. The name's case is ignored, as on the author's Windows or Mac."""
    actual_path = (
        path if path in files else next((name for name in sorted(files) if name.lower() == path.lower()), None)
    )
    if actual_path is None:
        return None
    content = files.get(follow_links(files, actual_path) or "", files[actual_path])
    if isinstance(content, str):
        raise UnusableBotError(f"{quote(actual_path)} is a link that leaves the bot's folder. Submit the file itself.")
    if len(content) > max_bytes:
        raise UnusableBotError(
            f"{quote(actual_path)} is larger than {max_bytes // 1024:,} KB. List only what the bot needs in it."
        )
    return decode_text(content).replace("\r\n", "\n").replace("\r", "\n")


def too_many_local_packages_error(where: str) -> UnusableBotError:
    return UnusableBotError(f"{where}: the bot holds more than {MAX_LOCAL_PACKAGES} packages of its own. Use fewer.")
