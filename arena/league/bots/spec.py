"""Describe a bot as plain data, at each stage from an entry in a league file to a program that can be built."""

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
"""Blame says whose fault it is that a bot cannot play. Only "bot" may count against the bot's author."""

NamedBy = Literal["league", "file", "itself"]
"""A bot is named by the league's `name`, by its file (or its built-in name), or by itself in its bot.yaml."""

UNKNOWN_LANGUAGE = "unknown"
"""A bot has this language if no recipe has been found for it."""


class UnusableBotError(Exception):
    """A submission cannot be unpacked, recognised or built. The message is for its author."""

    def __init__(self, message: str, blame: Blame = "bot") -> None:
        super().__init__(message)
        self.blame = blame


@dataclass(frozen=True)
class Entry:
    """An entry is one item of a league's `bots:`, or one bot that is named on the command line."""

    path: str
    """The path is a file, a folder, an archive, a glob or `builtin:NAME`."""
    folder: Path = Path()
    """A relative `path` starts at this folder."""
    where: str = ""
    """Error messages about the entry start with this file name and line number."""
    name: str | None = None
    build: str | None = None
    run: str | None = None
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    staff: bool = False
    entry: str | None = None
    """This names the file, folder or archive inside `path` that is the bot."""


@dataclass(frozen=True)
class Recipe:
    """A recipe says how a bot's files become a process, in terms that are valid on any host."""

    language: str
    """The language is a key of LANGUAGES, "builtin", or "custom" for an explicit `run`."""
    entry: str = ""
    """The entry point is the file, class or built-in callable to start."""
    sources: tuple[str, ...] = ()
    """These files are given to the compiler."""
    build: str | None = None
    run: str | None = None
    project: str = ""
    """This names the build system. It is empty if the language's compiler is called directly."""
    calls: tuple[str, ...] = ()
    """The host must have these programs, in addition to the language's tools."""
    folder: str = ""
    """The bot is built and started in this folder. `entry`, `sources`, `start` and `paths` are relative to it."""
    start: tuple[str, ...] = ()
    """The runtime gets these arguments instead of `entry`. For some projects they are known only after the build."""
    paths: tuple[str, ...] = ()
    """The bot also imports or loads code from these folders."""
    package: str = ""
    """The bot's files import their own folder under this name."""
    with_kit: bool = False
    """If this is true, the bot is only a starter kit's strategy file, and the build adds the kit's other files."""
    chosen: str = ""
    """This is the `entry` that the league gives for the bot."""
    fallback: "Recipe | None" = None
    """The fallback is tried if this recipe does not work."""
    is_settled: bool = False
    """A recipe is settled once it is admitted. It then has no fallback, and is used on every host and in later runs."""

    # The remaining fields are only shown to people.
    file: str = ""
    """This is the file that runs. It is empty if no single file can be named."""
    built_with: str = ""
    unused: tuple[str, ...] = ()
    """These source files of the bot are not used."""
    notes: tuple[str, ...] = ()
    """The notes warn where the program that runs may not be what its author meant."""

    def with_notes(self, *notes: str) -> "Recipe":
        return replace(self, notes=(*self.notes, *notes))


@dataclass(frozen=True)
class BotWeights:
    """These weights were fitted for a built-in bot."""

    key: str
    """The key stands for the rules that they suit."""
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Program:
    """A program is everything that decides how a bot plays."""

    recipe: Recipe
    source: str = ""
    """This is the hash of the bot's files, under which the cache and the store keep them."""
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict, hash=False)
    dependencies: Dependencies = field(default_factory=Dependencies)
    environments: tuple[Environment, ...] | None = None
    """These are the resolved packages, with the bot's own first. The value is None until they are resolved."""
    weights: BotWeights | None = None

    @cached_property
    def fingerprint(self) -> str:
        """Return a hash that shows whether a bot has changed.

        Stores of every format hold this hash, so the way that it is computed must never change.
        """
        parts: list[object] = [self.source, self.recipe.build, self.recipe.run, self.args, dict(self.env)]
        if self.recipe.chosen or self.dependencies:
            parts += [self.recipe.chosen, sorted(self.dependencies.python), self.dependencies.fetch]
        return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()


@dataclass(frozen=True)
class BotSpec:
    """A bot spec describes a bot as a run finds it: its program, its author and its origin."""

    name: str
    """The name is a label that is unique within a league. Nothing that is stored depends on it."""
    program: Program
    author: Author | None = None
    """A built-in bot has no author."""
    version: str = ""
    """The bot's games belong to this id. It is empty until the bot is entered in a results folder."""
    wanted_name: str = ""
    named_by: NamedBy = "file"
    origin: str = ""
    """The origin is the path at which the bot was found."""
    own_folders: int = 0
    """This many folders above the bot may name its author, as `alice` does when `*/bot.py` finds `alice/bot.py`."""
    has_files: bool = False
    problem: str | None = None
    """The problem is the reason why the bot cannot play."""
    blame: Blame = "bot"
    by_glob: bool = False
    """This is true if the league does not name the bot, because it was found by a glob or in a download."""
    commands_from_league: bool = False
    staff: bool = False
    receipt: Receipt | None = None
    worked_before: bool = False
    """This is true if the bot has worked elsewhere on this host. A failure may then not be its author's fault."""

    @property
    def fingerprint(self) -> str:
        return self.program.fingerprint

    @property
    def language(self) -> str:
        return self.program.recipe.language

    @property
    def fails_by_own_fault(self) -> bool:
        return self.problem is not None and self.blame == "bot"

    def with_recipe(self, recipe: Recipe) -> "BotSpec":
        return replace(self, program=replace(self.program, recipe=recipe))
