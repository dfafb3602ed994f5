"""Writes a file that a teacher may have edited, and keeps what was there."""

import os
import shutil
from itertools import count
from pathlib import Path

from arena.common.system.files import cannot_write


def write_keeping(path: Path, data: bytes, kept_in: Path | None = None) -> Path | None:
    """Returns where the file's earlier content now is, if it differed."""
    try:
        kept = None
        if path.is_file() and path.stat().st_size and path.read_bytes() != data:
            names = ((kept_in or path.parent) / f"{path.stem}.previous-{number}{path.suffix}" for number in count(1))
            kept = next(name for name in names if not os.path.lexists(name))
            shutil.copy2(path, kept)
        path.write_bytes(data)
        return kept
    except OSError as error:
        raise cannot_write(path, error) from None
