"""Tell who is running arena, and where that user's cached files go."""

import os
import sys
import tempfile
from pathlib import Path

if sys.platform == "win32":

    def cache_folders() -> list[Path]:
        local = os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
        return [Path(local, "arena", "cache"), Path(tempfile.gettempdir(), "arena-cache")]

    def owns(path: Path) -> bool:
        return True  # Each user has a temporary folder of their own.

    def is_root() -> bool:
        return False

else:

    def cache_folders() -> list[Path]:
        """Return the folders in which the cache may be kept, in order of preference."""
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        return [Path(home, "arena"), Path(tempfile.gettempdir(), f"arena-{os.getuid()}")]

    def owns(path: Path) -> bool:
        return path.stat().st_uid == os.getuid()

    def is_root() -> bool:
        return os.geteuid() == 0
