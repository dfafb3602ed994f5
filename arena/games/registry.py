"""Finds a game by its name or its file."""

import hashlib
import pkgutil
import sys
import types
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from arena.common.errors import OUT_OF_MEMORY, ArenaError, GameError, HostError, InputError, located
from arena.games.interface import Game

DEFAULT_GAME = "bouffon"
_DEFAULT_GAME_CLASS = "arena.games.bouffon.game:Bouffon"
ENTRY_POINTS = "arena.games"


@dataclass(frozen=True)
class GameSpec:
    """A game and its rules as plain data, from which any process or host can make the game."""

    name: str = DEFAULT_GAME
    """An installed game's name, or the path of a game's file."""
    rules: Mapping[str, Any] = field(default_factory=dict)
    source: bytes | None = None
    """The file's text, which travels with the spec so that an edit cannot change a run under way."""

    @property
    def version(self) -> str:
        """What an installed game declares, or the hash of a game's file."""
        return str(_installed(self.name).version) if self.source is None else hashlib.sha256(self.source).hexdigest()

    def load(self) -> Game:
        game_class = _installed(self.name) if self.source is None else _from_source(self.name, self.source)
        with blaming_game(game_class.name):
            return game_class(self.rules)


def find_game(name: str, rules: Mapping[str, Any] | None = None, folder: Path = Path()) -> GameSpec:
    """The game that `name` stands for, with every rule filled in."""
    source = None
    if name.endswith(".py"):
        path = (folder / name).absolute()
        try:
            name, source = str(path), path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read the game's file {path}: {error.strerror}. Check the path.") from None
    return GameSpec(name, GameSpec(name, rules or {}, source).load().rules, source)


def is_own_game(name: str) -> bool:
    """Whether this installed game ships with arena. It runs no plug-in's code."""
    if name == DEFAULT_GAME:
        return True
    from importlib.metadata import entry_points

    games = entry_points(group=ENTRY_POINTS)
    return name in games.names and games[name].module.startswith("arena.games.")


def check_seats(game: Game, seats: int) -> None:
    if not game.min_players <= seats <= game.max_players:
        raise InputError(
            f"With these rules a table of {game.name} seats {game.min_players} to {game.max_players} players, "
            f"not {seats}."
        )


@contextmanager
def blaming_game(name: str) -> Iterator[None]:
    """Put this around a game's own code and nothing else: whatever that raises is the game's failure."""
    try:
        yield
    except ArenaError:
        raise
    except MemoryError:
        raise HostError(OUT_OF_MEMORY) from None
    except Exception as error:
        raise game_failure(name, error) from error


def game_failure(name: str, error: Exception) -> GameError:
    return GameError(
        f"The game '{name}' failed with {located(error)}. No bot is to blame. "
        "`arena check-game` helps its author to find the cause."
    )


@cache
def _installed(name: str) -> type[Game]:
    if name == DEFAULT_GAME:  # Spares most runs a scan of every installed package.
        default: type[Game] = pkgutil.resolve_name(_DEFAULT_GAME_CLASS)
        return default
    from importlib.metadata import entry_points

    games = entry_points(group=ENTRY_POINTS)
    if name not in games.names:
        known = ", ".join(sorted(games.names | {DEFAULT_GAME}))
        raise InputError(f"There is no game '{name}'. Name an installed game ({known}) or a Python file (my_game.py).")
    with blaming_game(name):
        return _only_game([games[name].load()], f"The entry point '{name}'")


@cache
def _from_source(path: str, source: bytes) -> type[Game]:
    module = types.ModuleType(f"arena_game_{hashlib.sha256(source).hexdigest()[:12]}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # Dataclasses look their module up.
    with blaming_game(Path(path).name):
        exec(compile(source, path, "exec"), vars(module))
    own = [value for value in vars(module).values() if getattr(value, "__module__", None) == module.__name__]
    return _only_game(own, Path(path).name)


def _only_game(candidates: list[Any], origin: str) -> type[Game]:
    games = [value for value in candidates if isinstance(value, type) and issubclass(value, Game)]
    if len(games) != 1 or not isinstance(getattr(games[0], "name", None), str):
        raise InputError(f"{origin} must define exactly one subclass of arena.games.Game, with a `name`.")
    return games[0]
