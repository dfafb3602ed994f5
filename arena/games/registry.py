"""Find a game by its name or by its file."""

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

from arena.common.errors import OUT_OF_MEMORY_MESSAGE, ArenaError, GameError, HostError, InputError, describe_exception
from arena.common.text import format_count
from arena.games.interface import Game

DEFAULT_GAME = "bouffon"
_DEFAULT_GAME_CLASS = "arena.games.bouffon.game:Bouffon"
ENTRY_POINT_GROUP = "arena.games"
OPENSPIEL_PREFIX = "openspiel:"
MAX_OPENINGS = 100


@dataclass(frozen=True)
class GameSpec:
    """A game spec is a game and its rules as plain data, from which any process or host can load the game."""

    name: str = DEFAULT_GAME
    """The name is that of an installed game, or the path of a game's file."""
    rules: Mapping[str, Any] = field(default_factory=dict)
    source: bytes | None = None
    """The spec carries the text of a game's file, so that an edit cannot change a run that is under way."""
    openings: int = 0

    @property
    def version(self) -> str:
        """Return the version that an installed game declares, or the hash of a game's file."""
        return (
            str(_load_installed(self.name).version) if self.source is None else hashlib.sha256(self.source).hexdigest()
        )

    def load(self) -> Game:
        game_class = _load_installed(self.name) if self.source is None else _load_from_source(self.name, self.source)
        with blaming_game(game_class.name):
            game = game_class(self.rules)
        game.opening_decisions = self.openings
        return game


def find_game(name: str, rules: Mapping[str, Any] | None = None, folder: Path = Path(), openings: int = 0) -> GameSpec:
    """Return the spec of the game with this name or file, with every rule filled in."""
    source = None
    if name.endswith(".py"):
        path = (folder / name).absolute()
        try:
            source = path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read the game's file {path}: {error.strerror}. Check the path.") from None
        name = str(path)
    elif name.lower().startswith(OPENSPIEL_PREFIX):
        name = name.lower().replace(" ", "")
    game = GameSpec(name, rules or {}, source).load()
    return GameSpec(name, game.rules, source, openings)


def is_builtin_game(name: str) -> bool:
    """Return whether this installed game ships with arena. No plug-in's code is run to find out."""
    if name == DEFAULT_GAME:
        return True
    from importlib.metadata import entry_points

    games = entry_points(group=ENTRY_POINT_GROUP)
    return name in games.names and games[name].module.startswith("arena.games.")


def check_seats(game: Game, seats: int) -> None:
    """Raise InputError unless the game can be played by this many players."""
    if not game.min_players <= seats <= game.max_players:
        raise InputError(
            f"With these rules a table of {game.name} seats {game.min_players} to {game.max_players} players, "
            f"not {seats}."
        )


def describe_opening(game: Game) -> str:
    """Return a sentence for the people who watch or play the game. It is empty if the game has no opening."""
    if not game.opening_decisions:
        return ""
    return f"The referee makes the first {format_count(game.opening_decisions, 'move')} of each game at random."


@contextmanager
def blaming_game(name: str) -> Iterator[None]:
    """Turn an exception in the block into a GameError. Put this around a game's own code, and nothing else.

    An ArenaError passes through unchanged, and running out of memory is the host's failure.
    """
    try:
        yield
    except ArenaError:
        raise
    except MemoryError:
        raise HostError(OUT_OF_MEMORY_MESSAGE) from None
    except Exception as error:
        raise game_failure(name, error) from error


def game_failure(name: str, error: Exception) -> GameError:
    return GameError(
        f"The game '{name}' failed with {describe_exception(error)}. No bot caused this. `arena check-game` helps its "
        "author to find the cause."
    )


@cache
def _load_installed(name: str) -> type[Game]:
    if name == DEFAULT_GAME:  # This saves most runs from scanning every installed package.
        default: type[Game] = pkgutil.resolve_name(_DEFAULT_GAME_CLASS)
        return default
    if name.startswith(OPENSPIEL_PREFIX):
        return _load_from_openspiel(name)
    from importlib.metadata import entry_points

    games = entry_points(group=ENTRY_POINT_GROUP)
    if name not in games.names:
        names = ", ".join(sorted(games.names | {DEFAULT_GAME}))
        raise InputError(
            f"There is no game '{name}'. Name an installed game ({names}), a Python file (my_game.py), or a game of "
            f"OpenSpiel ({OPENSPIEL_PREFIX}connect_four)."
        )
    with blaming_game(name):
        return _single_game_class([games[name].load()], f"The entry point '{name}'")


def _load_from_openspiel(name: str) -> type[Game]:
    from importlib.util import find_spec

    from arena.common.extras import extra_advice

    if find_spec("pyspiel") is None:
        raise InputError(f"The game '{name}' needs OpenSpiel. {extra_advice('openspiel')}")
    from arena.games.openspiel.game import game_class_for

    return game_class_for(name, name.removeprefix(OPENSPIEL_PREFIX))


@cache
def _load_from_source(path: str, source: bytes) -> type[Game]:
    module = types.ModuleType(f"arena_game_{hashlib.sha256(source).hexdigest()[:12]}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # A dataclass in the file needs to find its module here.
    with blaming_game(Path(path).name):
        exec(compile(source, path, "exec"), vars(module))
    defined_here = [value for value in vars(module).values() if getattr(value, "__module__", None) == module.__name__]
    return _single_game_class(defined_here, Path(path).name)


def _single_game_class(candidates: list[Any], origin: str) -> type[Game]:
    games = [value for value in candidates if isinstance(value, type) and issubclass(value, Game)]
    if len(games) != 1 or not isinstance(getattr(games[0], "name", None), str):
        raise InputError(f"{origin} must define exactly one subclass of arena.games.Game, with a `name`.")
    return games[0]
