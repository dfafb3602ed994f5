"""The command lines that build and run each kind of bot on this host."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from arena.common.system.programs import READY_MADE, split_words
from arena.league.bots.spec import Recipe
from arena.sdk.builtin import is_arenas_own
from arena.submissions.languages.csharp import SKIP_NUGET_MIGRATION
from arena.submissions.languages.language import Tools
from arena.submissions.languages.registry import LANGUAGES, PROJECTS
from arena.submissions.languages.tool import Tool
from arena.submissions.languages.toolchains import ALL_TOOLS, BUILD_TOOLS, find_tool, require

_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?~#\n]|^\w+=")
_SHELL_WORDS = {"cd", "exec", "export", "set", "if", "for", "while", "source", ".", ":", "ulimit", "exit", "true"}
_BUILTIN_MAIN = "import sys; from arena.sdk import builtin; builtin.main(sys.argv[1])"


@dataclass(frozen=True)
class Commands:
    run: Sequence[str]
    build: Sequence[str] = ()
    tools: Sequence[Tool] = ()
    build_env: dict[str, str] = field(default_factory=dict)
    run_env: dict[str, str] = field(default_factory=dict)
    search_paths: dict[str, list[str]] = field(default_factory=dict)
    """By variable: the bot's own folders that go before the host's."""


def commands_for(recipe: Recipe, args: Sequence[str], memory_mb: int) -> Commands:
    """Raises MissingToolchain, or Unusable."""
    if recipe.language == "builtin":
        site = ["-S"] if is_arenas_own(recipe.entry) else []  # They need no installed package, and start sooner.
        return Commands([sys.executable, *site, "-P", "-c", _BUILTIN_MAIN, recipe.entry, *args])
    tools = tools_of(recipe)
    if language := LANGUAGES.get(recipe.language):
        commands = Commands(
            run=[*language.run_command(recipe, tools, memory_mb), *args],
            build=[] if recipe.project else language.build_command(recipe, tools),
            tools=list(tools.values()),
            build_env={**language.build_env, **language.runtime_env(tools)},
            run_env=language.runtime_env(tools) | language.memory_env(memory_mb),
            search_paths=language.search_paths(recipe),
        )
    else:
        commands = Commands([*recipe.start, *args] if recipe.run is None else _split(recipe.run, args))
    if language is None or recipe.build is not None:
        commands = _running_anything(commands, memory_mb)
    if recipe.build:
        prelude = SKIP_NUGET_MIGRATION if find_tool("dotnet") or "dotnet" in recipe.build else ""
        commands = _building_anything(commands, ["/bin/sh", "-ec", prelude + recipe.build], {})
    elif project := PROJECTS.get(recipe.project):
        commands = _building_anything(commands, project.build_command(recipe, tools), project.build_env)
    return replace(commands, run=_within(recipe.folder, commands.run), build=_within(recipe.folder, commands.build))


def tools_of(recipe: Recipe) -> Tools:
    """Its language's. Raises MissingToolchain."""
    language = LANGUAGES.get(recipe.language)
    return {name: require(name) for name in language.tool_names} if language else {}


def first_program(command: str) -> str | None:
    """The installed program that a command starts with, if it plainly does."""
    word = next(iter(command.split()), "")
    is_plain = re.fullmatch(r"[\w+.-]+", word) and word not in _SHELL_WORDS
    return word if is_plain and not word.lower().endswith(READY_MADE) else None


def _installed(names: Sequence[str]) -> Tools:
    return {name: tool for name in names if (tool := find_tool(name))}


def _running_anything(commands: Commands, memory_mb: int) -> Commands:
    """A command that a person wrote may start any runtime."""
    tools = _installed(ALL_TOOLS)
    env: dict[str, str] = {}
    for language in LANGUAGES.values():
        env |= language.runtime_env(tools) | language.explicit_run_env(memory_mb)
    return replace(commands, tools=list(tools.values()), run_env=env)


def _building_anything(commands: Commands, build: Sequence[str], own_env: Mapping[str, str]) -> Commands:
    """A build that a person wrote may call any toolchain."""
    tools, env = _installed([*ALL_TOOLS, *BUILD_TOOLS]), dict(own_env)
    for language in LANGUAGES.values():
        env |= {**language.build_env, **language.runtime_env(tools)}
    return replace(commands, build=build, tools=list(tools.values()), build_env=env)


def _within(folder: str, command: Sequence[str]) -> Sequence[str]:
    return ["/bin/sh", "-c", 'cd "./$0" && exec "$@"', folder, *command] if folder and command else command


def _split(command: str, args: Sequence[str]) -> list[str]:
    try:
        words = split_words(command)
    except ValueError:
        words = []  # The shell will say what is wrong with the quotes.
    if not words or _SHELL_SYNTAX.search(command) or words[0] in _SHELL_WORDS:
        return ["/bin/sh", "-c", command.rstrip() + (' "$@"' if args else ""), "sh", *args]
    return [*words, *args]
