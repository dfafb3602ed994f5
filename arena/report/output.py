"""Replaces a folder of generated files whole, or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.common.errors import InputError
from arena.common.system.files import rename
from arena.report.scratch import MARK, NEW, OLD, clear_leftovers, scratch_beside, taking_turns
from arena.results.store.folder import cannot_write


@contextmanager
def replacing(folder: Path, private: bool = False, command: str = "report") -> Iterator[Path]:
    """Gives an empty draft, which takes the folder's place once it is written."""
    try:
        with taking_turns(folder):
            clear_leftovers(folder)
            _refuse_unless_ours(folder, command)
        with scratch_beside(folder) as scratch:
            draft = scratch / NEW
            draft.mkdir(mode=0o700 if private else 0o777)
            (draft / MARK).write_text(f"`arena {command}` replaces this whole folder.\n")
            yield draft
            with taking_turns(folder):
                _refuse_unless_ours(folder, command)
                if folder.exists():
                    rename(folder, scratch / OLD)
                rename(draft, folder)
    except OSError as error:
        raise cannot_write(folder, error) from None


def _refuse_unless_ours(folder: Path, command: str) -> None:
    if folder.is_symlink() or folder.is_file() or _holds_other_files(folder):
        raise InputError(f"{folder} was not written by `arena {command}`, which would replace it. Move it elsewhere.")


def _holds_other_files(folder: Path) -> bool:
    return folder.exists() and not (folder / MARK).exists() and any(folder.iterdir())
