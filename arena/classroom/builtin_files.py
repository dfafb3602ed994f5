"""Find the files that a game's built-in bots are made of. Every bot can read them."""

import importlib.util
import re
from pathlib import Path

from arena.games.interface import Game
from arena.sdk.builtin import PREFIX

_IMPORT = re.compile(r"(?m)^from ([\w.]+) import \(?\s*(\w+)")
_WEIGHTS_PATTERN = "*.weights"


def source_files(game: Game, module: str) -> dict[str, Path]:
    """Return the file of a built-in bot's module and of each helper that it needs, by module.

    The modules in the game's own package are not helpers. They hold the rules, which any bot may use.
    """
    game_package = _package_of(type(game).__module__)
    files: dict[str, Path] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        if name not in files and (path := _file_of(name)):
            files[name] = path
            for package, first_name in _IMPORT.findall(path.read_text("utf-8", errors="replace")):
                imported = (package, f"{package}.{first_name}")
                pending += [other for other in imported if _package_of(other).startswith(f"{game_package}.")]
    return files


def owners_of_modules(game: Game) -> dict[str, str]:
    """Map each module and package of the built-in bots to the name of the bot that it belongs to.

    A helper that several bots need belongs to the first. A package that holds weights for another purpose, such as
    measuring luck, could make a strong bot too. It gets a name such as `arena:luck`.
    """
    game_package = _package_of(type(game).__module__)
    modules = {PREFIX + name: target.partition(":")[0] for name, target in game.bots.items()}
    owners = {module: name for name, module in modules.items()}
    for name, module in modules.items():
        for helper in source_files(game, module):
            owners.setdefault(helper, name)
            if _package_of(helper).startswith(f"{game_package}."):
                owners.setdefault(_package_of(helper), name)
    for path in _weights_files(game):
        owners.setdefault(f"{game_package}.{path.parent.name}", f"arena:{path.parent.name}")
    return owners


def owners_of_weights(game: Game) -> dict[Path, str]:
    """Map each file of trained weights that comes with the game to its owner, as `owners_of_modules` names it."""
    owners = owners_of_modules(game)
    game_package = _package_of(type(game).__module__)
    return {path: owners[f"{game_package}.{path.parent.name}"] for path in _weights_files(game)}


def _weights_files(game: Game) -> list[Path]:
    module = type(game).__module__
    # A game that is one module beside other games has no folder of its own.
    path = _file_of(module) if module.endswith(".game") else None
    return sorted(path.parent.glob(f"*/{_WEIGHTS_PATTERN}")) if path else []


def _package_of(module: str) -> str:
    return module.rpartition(".")[0]


def _file_of(module: str) -> Path | None:
    try:
        spec = importlib.util.find_spec(module)
    except (ImportError, ValueError):  # The name is that of a function or a class.
        return None
    path = Path(spec.origin) if spec and spec.origin else None
    return path if path and path.is_file() else None
