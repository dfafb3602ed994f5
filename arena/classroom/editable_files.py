"""Write a file that a teacher may have edited, and keep a backup of its old content."""

import os
import shutil
from itertools import count
from pathlib import Path

from arena.common.system.files import write_error


def write_with_backup(path: Path, data: bytes, backup_folder: Path | None = None) -> Path | None:
    """Write the file. If it had other content, copy that to a backup first and return the backup's path.

    The backup goes beside the file, unless `backup_folder` is given. An empty file gets no backup.
    """
    try:
        backup = None
        if path.is_file() and path.stat().st_size and path.read_bytes() != data:
            folder = backup_folder or path.parent
            candidates = (folder / f"{path.stem}.previous-{number}{path.suffix}" for number in count(1))
            backup = next(candidate for candidate in candidates if not os.path.lexists(candidate))
            shutil.copy2(path, backup)
        path.write_bytes(data)
        return backup
    except OSError as error:
        raise write_error(path, error) from None
