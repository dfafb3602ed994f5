"""The command lines that build and run each kind of bot on this host."""

import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.bots.spec import Recipe
from arena.languages.dotnet import SKIP_NUGET_MIGRATION, dotnet_env
from arena.languages.registry import LANGUAGES
from arena.languages.tool import Tool
from arena.languages.toolchains import ALL_TOOLS, find_tool, require

_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?~#\n]|^\w+=")
_SHELL_WORDS = {"cd", "exec", "export", "set", "if", "for", "while", "source", ".", ":", "ulimit", "exit", "true"}
_BUILTIN_MAIN = "import sys; from arena.sdk import builtin, run; run(builtin.load(sys.argv[1]))"


@dataclass(frozen=True)
class Commands:
    run: Sequence[str]
    build: Sequence[str] = ()
    tools: Sequence[Tool] = ()
    build_env: dict[str, str] = field(default_factory=dict)
    run_env: dict[str, str] = field(default_factory=dict)


def commands_for(recipe: Recipe, args: Sequence[str], memory_mb: int) -> Commands:
    """Raises MissingToolchain."""
    if recipe.language == "builtin":
        site = ["-S"] if recipe.entry.startswith("arena.") else []  # Ours need no installed package, and start sooner.
        return Commands([sys.executable, *site, "-P", "-c", _BUILTIN_MAIN, recipe.entry, *args])
    if recipe.run is not None:
        return _explicit(_split(recipe.run, args), recipe.build, memory_mb)
    language = LANGUAGES[recipe.language]
    tools = {name: require(name) for name in language.tool_names}
    run = [*language.run_command(recipe, tools, memory_mb), *args]
    if recipe.build is not None:
        return _explicit(run, recipe.build, memory_mb)
    return Commands(run, language.build_command(recipe, tools), list(tools.values()), dict(language.build_env))


def first_program(command: str) -> str | None:
    """The installed program that a command starts with, if it plainly does."""
    word = next(iter(command.split()), "")
    return word if re.fullmatch(r"[\w+.-]+", word) and word not in _SHELL_WORDS else None


def _explicit(run: list[str], script: str | None, memory_mb: int) -> Commands:
    """A command that a person wrote may call any toolchain."""
    tools = [tool for name in ALL_TOOLS if (tool := find_tool(name))]
    dotnet = find_tool("dotnet")
    build_env, run_env = dotnet_env(dotnet), dotnet_env(dotnet)
    for language in LANGUAGES.values():
        build_env |= language.build_env
        run_env |= language.explicit_run_env(memory_mb)
    build = []
    if script:
        prelude = SKIP_NUGET_MIGRATION if dotnet or "dotnet" in script else ""
        build = ["/bin/sh", "-ec", prelude + script]
    return Commands(run, build, tools, build_env, run_env)


def _split(command: str, args: Sequence[str]) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError:
        words = []  # The shell will say what is wrong with the quotes.
    if not words or _SHELL_SYNTAX.search(command) or words[0] in _SHELL_WORDS:
        return ["/bin/sh", "-c", command.rstrip() + (' "$@"' if args else ""), "sh", *args]
    return [*words, *args]
