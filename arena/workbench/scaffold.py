"""Write a starter kit or a first league into a folder."""

import shutil
from pathlib import Path

from arena.common.errors import InputError
from arena.common.system.files import require_valid_path, write_error
from arena.league.model import LEAGUE_FILE
from arena.submissions.languages.kits import KITS_FOLDER, kit_files

FIRST_BOT_NAME = "my_bot"


def write_kit(folder: Path, language: str) -> list[Path]:
    return _copy_new_files({file: folder / name for name, file in kit_files(language).items()})


def write_league(folder: Path) -> list[Path]:
    """Write a league file and one Python bot for it, and return the paths of the new files."""
    bot_files = {file: folder / "bots" / FIRST_BOT_NAME / name for name, file in kit_files("python").items()}
    return _copy_new_files({KITS_FOLDER / LEAGUE_FILE: folder / LEAGUE_FILE} | bot_files)


def write_class_league(folder: Path) -> list[Path]:
    return _copy_new_files({KITS_FOLDER / "classroom.yaml": folder / LEAGUE_FILE})


def _copy_new_files(targets: dict[Path, Path]) -> list[Path]:
    """Copy each source file to its target, and return the targets. If any target exists, write nothing."""
    try:
        for target in targets.values():
            require_valid_path(target)
            if target.exists() or target.is_symlink():
                raise InputError(f"{target} already exists, so nothing was written. Choose a new folder.")
        for source, target in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
    except OSError as error:
        raise write_error(target, error) from None
    return list(targets.values())
