"""A bot as plain data, at each stage from a league's entry to something that can be built."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import msgspec

from arena.league.bots.author import Author
from arena.league.bots.packages import Dependencies, Environment
from arena.league.bots.receipt import Receipt

Blame = Literal["bot", "host", "unclear"]
"""Why a bot cannot play. Only what is surely its own failure may count against its author."""

NamedBy = Literal["league", "file", "itself"]
"""Where a bot's name comes from: the league's `name`, its file's or a built-in's own, or its bot.yaml."""

UNKNOWN_LANGUAGE = "unknown"
"""The language of a bot for which no recipe has been found."""


class Unusable(Exception):
    """A submission cannot be unpacked, recognised or built. The message is for its author."""

    def __init__(self, message: str, blame: Blame = "bot") -> None:
        super().__init__(message)
        self.blame = blame


@dataclass(frozen=True)
class Entry:
    """One item of a league's `bots:`, or one bot named on the command line."""

    path: str
    """A file, folder, archive, glob or `builtin:NAME`."""
    folder: Path = Path()
    """What `path` is relative to."""
    where: str = ""
    """The file and line, to start an error message with."""
    name: str | None = None
    build: str | None = None
    run: str | None = None
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    staff: bool = False
    entry: str | None = None
    """The file, folder or archive within it that is the bot."""


@dataclass(frozen=True)
class Recipe:
    """How a bot's files become a process, in terms that hold on any host."""

    language: str
    """A key of LANGUAGES, "builtin", or "custom" for an explicit `run`."""
    entry: str = ""
    """The file, class or built-in callable to start."""
    sources: tuple[str, ...] = ()
    """What to give the compiler."""
    build: str | None = None
    run: str | None = None
    project: str = ""
    """The build system that it goes through, or nothing for the language's own compiler."""
    calls: tuple[str, ...] = ()
    """The programs that it needs of the host, beyond its language's tools."""
    folder: str = ""
    """Where it is built and started. `entry`, `sources`, `start` and `paths` are relative to it."""
    start: tuple[str, ...] = ()
    """What its runtime is given instead of `entry`. Some projects know it only once they are built."""
    paths: tuple[str, ...] = ()
    """More folders to import or load from."""
    package: str = ""
    """The name under which its files import their own folder."""
    with_kit: bool = False
    """Whether it is a kit's strategy, to which the build adds the kit's other files."""
    chosen: str = ""
    """The league's `entry`."""
    fallback: "Recipe | None" = None
    """What to try if this does not work."""
    is_settled: bool = False
    """Whether it has been admitted. Then it has no fallback, and holds on every host and in every later run."""

    # The rest is for people to see.
    file: str = ""
    """The file that runs. Empty if none can be named."""
    built_with: str = ""
    unused: tuple[str, ...] = ()
    """Its source files that play no part."""
    notes: tuple[str, ...] = ()
    """Where what runs may not be what its author meant."""

    def noting(self, *notes: str) -> "Recipe":
        return replace(self, notes=(*self.notes, *notes))


@dataclass(frozen=True)
class Program:
    """All that decides how a bot plays."""

    recipe: Recipe
    source: str = ""
    """The hash of its files, under which the cache and the results keep them."""
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict, hash=False)
    dependencies: Dependencies = field(default_factory=Dependencies)
    environments: tuple[Environment, ...] | None = None
    """What its dependencies were resolved to, its own first. None until they are."""

    @cached_property
    def fingerprint(self) -> str:
        """Tells whether a bot has changed. Stores of every format hold this hash, so it must never change."""
        parts: list[object] = [self.source, self.recipe.build, self.recipe.run, self.args, dict(self.env)]
        if self.recipe.chosen or self.dependencies:
            parts += [self.recipe.chosen, sorted(self.dependencies.python), self.dependencies.fetch]
        return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()


@dataclass(frozen=True)
class BotSpec:
    """A bot as a run finds it."""

    name: str
    """A label, distinct within a league. Nothing that is stored depends on it."""
    program: Program
    author: Author | None = None
    """A built-in bot has none."""
    version: str = ""
    """The id that its games belong to, once it is entered in a results folder."""
    wanted_name: str = ""
    named_by: NamedBy = "file"
    origin: str = ""
    """Where it was found."""
    own_folders: int = 0
    """How many of the folders above it may say whose it is, as `alice` does in `*/bot.py`."""
    has_files: bool = False
    problem: str | None = None
    """Why it cannot play."""
    blame: Blame = "bot"
    by_glob: bool = False
    """Or in a download: the league does not name it."""
    commands_from_league: bool = False
    staff: bool = False
    receipt: Receipt | None = None
    worked_before: bool = False
    """Elsewhere on this host. If it now fails, its author is not surely to blame."""

    @property
    def fingerprint(self) -> str:
        return self.program.fingerprint

    @property
    def language(self) -> str:
        return self.program.recipe.language

    @property
    def fails_by_itself(self) -> bool:
        return self.problem is not None and self.blame == "bot"

    def with_recipe(self, recipe: Recipe) -> "BotSpec":
        return replace(self, program=replace(self.program, recipe=recipe))
