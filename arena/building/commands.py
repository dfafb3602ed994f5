"""The command lines that build and run each kind of bot on this host."""

import os
import posixpath
import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.bots.spec import Recipe
from arena.languages.toolchains import ALL_TOOLS, TOOLS, Tool, find_tool, require
from arena.sandbox.command import SCRATCH

_BINARY = "./arena-bot.bin"
_CLASSES = "arena-classes"
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?~#\n]|^\w+=")
_SHELL_WORDS = {"cd", "exec", "export", "set", "if", "for", "while", "source", ".", ":", "ulimit", "exit", "true"}
_GO_OFFLINE = {"CGO_ENABLED": "0", "GOPROXY": "off", "GOTOOLCHAIN": "local", "GOFLAGS": "-buildvcs=false"}
# Java takes neither from the environment.
_JAVA_FOLDERS = (f"-Djava.io.tmpdir={SCRATCH}", f"-Duser.home={SCRATCH}")
_DOTNET = {
    "DOTNET_EnableDiagnostics": "0",  # It would listen on a socket.
    "DOTNET_EnableWriteXorExecute": "0",  # It would keep its code in shared memory, which the sandbox refuses.
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",  # The same on a host without ICU.
    "UseSharedCompilation": "false",  # These three keep a build from starting servers.
    "MSBUILDDISABLENODEREUSE": "1",
    "DOTNET_CLI_USE_MSBUILD_SERVER": "0",
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_NOLOGO": "1",
}
# In a new home, NuGet tidies up after its old versions, under a lock in /tmp that a sandbox cannot take.
_NUGET_DONE = '"$HOME/.local/share/NuGet/Migrations"'
_SKIP_NUGET_MIGRATION = f'if [ "$HOME" = "{SCRATCH}" ]; then mkdir -p {_NUGET_DONE}; : >{_NUGET_DONE}/1; fi; '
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
    tools = [require(name) for name in TOOLS.get(recipe.language, ())]
    run, build = _detected(recipe, tools, memory_mb) if recipe.run is None else (_split(recipe.run, args), [])
    if recipe.run is None:
        run = [*run, *args]
    if recipe.run is None and recipe.build is None:
        return Commands(run, build, tools, _GO_OFFLINE)
    # An explicit command may call any toolchain, and start a JVM by any route.
    tools = [tool for name in ALL_TOOLS if (tool := find_tool(name))]
    prelude = _SKIP_NUGET_MIGRATION if find_tool("dotnet") or "dotnet" in (recipe.build or "") else ""
    build = ["/bin/sh", "-ec", prelude + recipe.build] if recipe.build else []
    java = {"JAVA_TOOL_OPTIONS": " ".join(f'"{option}"' for option in _java_options(memory_mb))}
    dotnet = _dotnet_env()
    return Commands(run, build, tools, _GO_OFFLINE | dotnet | {"CARGO_NET_OFFLINE": "true"}, java | dotnet)


def first_program(command: str) -> str | None:
    """The installed program that a command starts with, if it plainly does."""
    word = next(iter(command.split()), "")
    return word if re.fullmatch(r"[\w+.-]+", word) and word not in _SHELL_WORDS else None


def _split(command: str, args: Sequence[str]) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError:
        words = []  # The shell will say what is wrong with the quotes.
    if not words or _SHELL_SYNTAX.search(command) or words[0] in _SHELL_WORDS:
        return ["/bin/sh", "-c", command.rstrip() + (' "$@"' if args else ""), "sh", *args]
    return [*words, *args]


def _detected(recipe: Recipe, tools: Sequence[Tool], memory_mb: int) -> tuple[list[str], list[str]]:
    """The commands to run and to build."""
    entry = _as_path(recipe.entry)
    sources = [_as_path(source) for source in recipe.sources]
    if recipe.language == "python":
        return [sys.executable, entry], []
    tool = tools[0].path
    match recipe.language:
        case "javascript":
            return [tool, f"--max-old-space-size={memory_mb}", entry], []
        case "java":
            jars = [source for source in sources if source.endswith(".jar")]
            path = ["-cp", ":".join([_CLASSES, ".", *jars])]
            options = [
                "-J-XX:-UsePerfData",
                "-J-XX:TieredStopAtLevel=1",
                "-J-Xmx1g",
                "-encoding",
                "UTF-8",
                "-proc:none",
            ]
            return (
                [tools[0].sibling("java"), *_java_options(memory_mb), *path, recipe.entry],
                [tool, *options, *path, "-d", _CLASSES, *(source for source in sources if source not in jars)],
            )
        case "c" | "cpp":
            standard = ["-std=gnu++20"] if recipe.language == "cpp" else []
            return [_BINARY], [tool, "-O2", *standard, "-I.", "-Iinclude", "-o", _BINARY, *sources, "-lm", "-pthread"]
        case "rust":
            options = ["-O", "--edition=2021", "--crate-name=bot", "-C", f"linker={tools[1].path}"]
            return [_BINARY], [tool, *options, "-o", _BINARY, entry]
    return [_BINARY], [tool, "build", "-o", _BINARY, *(sources or ["./" + posixpath.dirname(recipe.entry)])]


def _as_path(name: str) -> str:
    """So that no file name reads as an option."""
    return f"./{name}" if name.startswith(("-", "@")) else name


def _java_options(memory_mb: int) -> list[str]:
    # Left alone, a JVM sizes its heap by the host's memory, and lets garbage grow past the limit.
    heap_mb = max(memory_mb // 4, min(memory_mb - 64, memory_mb * 4 // 5))
    return [f"-Xmx{heap_mb}m", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Dfile.encoding=UTF-8", *_JAVA_FOLDERS]


def _dotnet_env() -> dict[str, str]:
    tool = find_tool("dotnet")
    return _DOTNET | ({"DOTNET_ROOT": os.path.dirname(tool.sibling("dotnet"))} if tool else {})
