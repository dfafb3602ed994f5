"""Replaces a folder of generated files whole, or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.errors import InputError
from arena.store.folder import cannot_write

_MARK = ".arena"


@contextmanager
def replacing(folder: Path, private: bool = False) -> Iterator[Path]:
    """Gives an empty draft, which takes the folder's place once it is written."""
    try:
        if not _is_ours(folder):
            raise InputError(f"{folder} was not written by `arena report`, which would replace it. Move it elsewhere.")
        with TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as scratch:
            draft = Path(scratch, "new")
            draft.mkdir(mode=0o700 if private else 0o777)
            (draft / _MARK).write_text("`arena report` replaces this whole folder.\n")
            yield draft
            if folder.exists():
                folder.rename(Path(scratch, "old"))
            draft.rename(folder)
    except OSError as error:
        raise cannot_write(folder, error) from None


def _is_ours(folder: Path) -> bool:
    if folder.is_symlink() or folder.is_file():
        return False
    return not folder.exists() or (folder / _MARK).exists() or not any(folder.iterdir())
