"""Work out the command lines that build and run each kind of bot on this host."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from arena.common.system.programs import PROGRAM_SUFFIXES, split_words
from arena.league.bots.spec import Recipe
from arena.sdk.builtin import needs_installed_packages
from arena.submissions.languages.csharp import SKIP_NUGET_MIGRATION
from arena.submissions.languages.language import Tools
from arena.submissions.languages.registry import BUILD_SYSTEMS, LANGUAGES
from arena.submissions.languages.tool import Tool
from arena.submissions.languages.toolchains import BUILD_TOOLS, LANGUAGE_TOOLS, find_tool, require_tool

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
    """For each environment variable, these are the bot's own folders, which come before the host's."""


def commands_for(recipe: Recipe, args: Sequence[str], memory_mb: int) -> Commands:
    """Return the commands for a recipe. Raise MissingToolchainError or UnusableBotError if the host lacks a tool."""
    if recipe.language == "builtin":
        site_options = [] if needs_installed_packages(recipe.entry) else ["-S"]  # Python starts faster with -S.
        return Commands([sys.executable, *site_options, "-P", "-c", _BUILTIN_MAIN, recipe.entry, *args])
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
    elif recipe.run is None:
        commands = Commands([*recipe.start, *args])
    else:
        commands = Commands(_to_argv(recipe.run, args))
    if language is None or recipe.build is not None:
        commands = _with_all_runtimes(commands, memory_mb)
    if recipe.build:
        prelude = SKIP_NUGET_MIGRATION if find_tool("dotnet") or "dotnet" in recipe.build else ""
        commands = _with_custom_build(commands, ["/bin/sh", "-ec", prelude + recipe.build], {})
    elif project := BUILD_SYSTEMS.get(recipe.project):
        commands = _with_custom_build(commands, project.build_command(recipe, tools), project.build_env)
    return replace(
        commands, run=_in_folder(recipe.folder, commands.run), build=_in_folder(recipe.folder, commands.build)
    )


def tools_of(recipe: Recipe) -> Tools:
    """Return the tools of the recipe's language. Raise MissingToolchainError if one is not installed."""
    language = LANGUAGES.get(recipe.language)
    return {name: require_tool(name) for name in language.tool_names} if language else {}


def first_program(command: str) -> str | None:
    """Return the command's first word if it clearly names a program to look up on PATH, or else None."""
    word = next(iter(command.split()), "")
    is_plain = re.fullmatch(r"[\w+.-]+", word) and word not in _SHELL_WORDS
    return word if is_plain and not word.lower().endswith(PROGRAM_SUFFIXES) else None


def _installed_tools(names: Sequence[str]) -> Tools:
    return {name: tool for name in names if (tool := find_tool(name))}


def _with_all_runtimes(commands: Commands, memory_mb: int) -> Commands:
    """Add every installed runtime and its environment, because a custom command may start any of them."""
    tools = _installed_tools(LANGUAGE_TOOLS)
    env: dict[str, str] = {}
    for language in LANGUAGES.values():
        env |= language.runtime_env(tools) | language.custom_command_env(memory_mb)
    return replace(commands, tools=list(tools.values()), run_env=env)


def _with_custom_build(commands: Commands, build: Sequence[str], base_env: Mapping[str, str]) -> Commands:
    """Set the build command and add every installed toolchain, because an author's build may call any of them."""
    tools = _installed_tools([*LANGUAGE_TOOLS, *BUILD_TOOLS])
    env = dict(base_env)
    for language in LANGUAGES.values():
        env |= {**language.build_env, **language.runtime_env(tools)}
    return replace(commands, build=build, tools=list(tools.values()), build_env=env)


def _in_folder(folder: str, command: Sequence[str]) -> Sequence[str]:
    return ["/bin/sh", "-c", 'cd "./$0" && exec "$@"', folder, *command] if folder and command else command


def _to_argv(command: str, args: Sequence[str]) -> list[str]:
    """Return a command line as a list of arguments. A command that uses shell syntax is run by the shell."""
    try:
        words = split_words(command)
    except ValueError:
        words = []  # The shell will say what is wrong with the quotes.
    if not words or _SHELL_SYNTAX.search(command) or words[0] in _SHELL_WORDS:
        return ["/bin/sh", "-c", command.rstrip() + (' "$@"' if args else ""), "sh", *args]
    return [*words, *args]
