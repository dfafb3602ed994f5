"""Write the files that a teacher opens: with a backup if they may have been edited, and private if they hold grades."""

import shutil
from contextlib import suppress
from pathlib import Path

from arena.common.atomic import unused_backup_path
from arena.common.system.files import write_error


def write_with_backup(path: Path, data: bytes, backup_folder: Path | None = None, private: bool = True) -> Path | None:
    """Write the file. If it had other content, copy that to a backup first and return the backup's path.

    The backup goes beside the file, unless `backup_folder` is given. An empty file gets no backup.
    """
    folder = backup_folder or path.parent
    try:
        backup = None
        if path.is_file() and path.stat().st_size and path.read_bytes() != data:
            backup = unused_backup_path(folder / path.name)
            backup.touch(mode=0o600)
            shutil.copyfile(path, backup)
        if not private:
            path.write_bytes(data)
            return backup
    except OSError as error:
        raise write_error(path, error) from None
    write_private(path, data)
    return backup


def write_private(path: Path, data: bytes) -> None:
    """Write a file that only its owner can read."""
    try:
        if not path.exists():
            path.touch(mode=0o600)
        make_private(path)
        path.write_bytes(data)
    except OSError as error:
        raise write_error(path, error) from None


def make_private(path: Path) -> None:
    with suppress(PermissionError):  # Some file systems have no permissions, and the file may be a colleague's.
        if path.is_file():
            path.chmod(0o600)
