"""Writes starter kits and first leagues."""

import shutil
from pathlib import Path

import arena
from arena.errors import InputError
from arena.store.folder import cannot_write

_KITS = Path(arena.__file__).with_name("kits")
FIRST_BOT = "my_bot"
LEAGUE_FILE = "league.yaml"


def write_kit(folder: Path, language: str) -> list[Path]:
    kit = _KITS / language
    return _copy({file: folder / file.relative_to(kit) for file in _files(kit)})


def write_league(folder: Path) -> list[Path]:
    kit = _KITS / "python"
    bot = {file: folder / "bots" / FIRST_BOT / file.relative_to(kit) for file in _files(kit)}
    return _copy({_KITS / LEAGUE_FILE: folder / LEAGUE_FILE} | bot)


def _files(kit: Path) -> list[Path]:
    return sorted(path for path in kit.rglob("*") if path.is_file() and "__pycache__" not in path.parts)


def _copy(targets: dict[Path, Path]) -> list[Path]:
    try:
        for target in targets.values():
            if target.exists() or target.is_symlink():
                raise InputError(f"{target} already exists, so nothing was written. Choose a new folder.")
        for source, target in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
    except OSError as error:
        raise cannot_write(target, error) from None
    return list(targets.values())
