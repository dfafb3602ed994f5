"""Write a starter kit or a first league into a folder."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from jinja2 import Template

from arena.common.errors import InputError
from arena.common.system.files import require_valid_path, write_error
from arena.common.system.programs import quote_for_shell
from arena.games.chance import has_chance
from arena.games.registry import DEFAULT_GAME, GameSpec
from arena.league.model import LEAGUE_FILE
from arena.referee.openings import only_bots_vary
from arena.sdk.builtin import builtin_bots
from arena.submissions.languages.kits import KITS_FOLDER, files_in
from arena.workbench.starter_kit import starter_kit

FIRST_BOT_NAME = "my_bot"

_DEFAULT_OPENINGS = 4


def write_kit(folder: Path, language: str, game: GameSpec, league_file: Path | None = None) -> list[Path]:
    """Write a starter kit for the game, which is that of `league_file` if one is given. Return the new files."""
    options = game_options(game, league_file, start=folder)
    return write_new_files(folder, starter_kit(game.load(), language, options))


def game_options(game: GameSpec, league_file: Path | None, start: Path = Path()) -> str:
    """Return the options that name this game or league to a command that is run in the folder `start`."""
    if league_file is not None:
        return quote_for_shell("--league", _relative_path(league_file, start))
    if game.name == DEFAULT_GAME:
        return ""
    return quote_for_shell("--game", game.name if game.source is None else _relative_path(Path(game.name), start))


def _relative_path(path: Path, start: Path) -> str:
    is_on_same_drive = path.absolute().anchor == start.absolute().anchor
    return Path(os.path.relpath(path, start)).as_posix() if is_on_same_drive else str(path)


def write_league(folder: Path, game: GameSpec) -> list[Path]:
    """Write a league file and one Python bot for it, and return the paths of the new files."""
    kit = starter_kit(with_default_openings(game).load(), "python", f"--league ../../{LEAGUE_FILE}")
    bot_files = {f"bots/{FIRST_BOT_NAME}/{name}": data for name, data in kit.items()}
    return write_new_files(folder, league_files("league.yaml", game) | bot_files)


def league_files(template: str, spec: GameSpec) -> dict[str, bytes]:
    """Return a first league file for the game, made from a template, together with the game's own files."""
    if spec.name == DEFAULT_GAME:
        return {LEAGUE_FILE: (KITS_FOLDER / DEFAULT_GAME / template).read_bytes()}
    game = spec.load()
    name = game_name_beside(spec)
    text = Template((KITS_FOLDER / "any_game" / template).read_text("utf-8"), trim_blocks=True).render(
        game=name if re.fullmatch(r"[\w:.-]+", name) else json.dumps(name, ensure_ascii=False),
        openings=with_default_openings(spec).openings,
        seats=game.min_players,
        stronger_bots=[name for name in builtin_bots(game) if name != "random"],
    )
    return {LEAGUE_FILE: f"{text.rstrip()}\n".encode(), **game_files(spec)}


def with_default_openings(spec: GameSpec) -> GameSpec:
    """Return the game with random openings, if it has no chance of its own and is long enough to have an opening."""
    with_openings = replace(spec, openings=_DEFAULT_OPENINGS)
    return spec if has_chance(spec.load()) or only_bots_vary(with_openings.load()) else with_openings


def game_name_beside(spec: GameSpec) -> str:
    """Return the value of `game` for a league file that has the `game_files` beside it."""
    return spec.name if spec.source is None else Path(spec.name).name


def game_files(spec: GameSpec) -> dict[str, bytes]:
    """Return the file of a game that is not installed, and the kits that it keeps in a folder beside that file."""
    if spec.source is None:
        return {}
    files = {game_name_beside(spec): spec.source}
    if kits := own_kits_folder(spec):
        prefix = kits.relative_to(Path(spec.name).parent).as_posix()
        files |= {f"{prefix}/{name}": data for name, data in files_in(kits).items()}
    return files


def own_kits_folder(spec: GameSpec) -> Path | None:
    """Return the folder of kits that a game in a file keeps beside that file, if it has one."""
    kits = spec.load().kits
    is_beside = spec.source is not None and kits is not None and Path(spec.name).parent in Path(kits).parents
    return Path(str(kits)) if is_beside else None


def write_new_files(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    """Write the files below the folder, and return their paths. If a league or a bot is in the way, write nothing.

    A new league's other files, such as its game, may already be in the folder.
    They are left alone if they are the same.
    """
    targets = {folder / name: data for name, data in files.items()}
    target = folder
    try:
        for target in targets:
            require_valid_path(target)
        for target, data in list(targets.items()):
            if not (target.exists() or target.is_symlink()):
                continue
            may_be_there = LEAGUE_FILE in files and target.name != LEAGUE_FILE
            if not (may_be_there and target.is_file() and target.read_bytes() == data):
                raise InputError(f"{target} already exists, so nothing was written. Choose a new folder.")
            del targets[target]
        for target, data in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)
    except OSError as error:
        raise write_error(target, error) from None
    return list(targets)
