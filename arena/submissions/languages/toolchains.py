"""Find compilers and runtimes on this host, including the real ones behind a version manager's shim."""

import os
import re
import subprocess
from functools import cache
from pathlib import Path

from arena.common.errors import HostError
from arena.common.system.programs import SYSTEM_TOOL_PREFIXES, existing_folders, find_program, missing_interpreter
from arena.sandbox.command import Command
from arena.submissions.languages.registry import LANGUAGES
from arena.submissions.languages.tool import Tool, ToolSpec

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")

_SHIMS = ("rustup", "snap")
_RUNTIME_FOLDERS = (
    "bin", "lib", "lib64", "libexec", "include", "conf", "pkg", "src", "go.env", "VERSION", "release", "share/cmake*",
)  # fmt: skip
_CONDA_FOLDERS = ("bin", "lib", "libexec", "include", "share", "*-conda*-linux-gnu", "ssl/openssl.cnf")

_BUILD_TOOL_SPECS = (
    ToolSpec(
        "make",
        install="Install make: `apt install make` or `xcode-select --install`.",
        install_on_windows="Install make: `winget install ezwinports.make`.",
        folders=("%LOCALAPPDATA%/Microsoft/WinGet/Links", "%ProgramFiles(x86)%/GnuWin32/bin"),
    ),
    ToolSpec(
        "cmake",
        install="Install CMake: `apt install cmake` or `brew install cmake`.",
        install_on_windows="Install CMake: `winget install Kitware.CMake`.",
        folders=("%ProgramFiles%/CMake/bin",),
    ),
    ToolSpec(
        "tsc",
        install="Install TypeScript: `apt install node-typescript` or `npm install -g typescript`.",
        install_on_windows="Install TypeScript: `npm install -g typescript`.",
        folders=("%APPDATA%/npm",),
    ),
)
_SHELL = ToolSpec(
    "sh",
    install_on_windows=(
        "The bot needs a Unix shell, which comes with Git: `winget install Git.Git`. Or use a .bat file."
    ),
    comes_with=("bash",),
    folders=("%ProgramFiles%/Git/usr/bin", "%LOCALAPPDATA%/Programs/Git/usr/bin", "%SystemDrive%/msys64/usr/bin"),
)
_LANGUAGE_TOOL_SPECS = {spec.name: spec for language in LANGUAGES.values() for spec in language.tools}
_SPECS = _LANGUAGE_TOOL_SPECS | {spec.name: spec for spec in (*_BUILD_TOOL_SPECS, _SHELL)}
_INSTALL_ADVICE = {
    name: spec.advice for spec in _SPECS.values() if spec.advice for name in (spec.name, *spec.comes_with)
}

LANGUAGE_TOOLS = tuple(sorted(_LANGUAGE_TOOL_SPECS))
"""A custom `build` or `run` command may call these tools."""
BUILD_TOOLS = tuple(spec.name for spec in _BUILD_TOOL_SPECS)
"""A build may also call these tools."""


class MissingToolchainError(HostError):
    def __init__(self, program: str) -> None:
        super().__init__(program)
        self.program = program

    def __str__(self) -> str:
        path = None if is_known_tool(self.program) else find_on_host(self.program)
        if path:
            return f"Bots cannot see `{self.program}`. Add {Path(path).parent.parent} to the league's `allow_read`."
        advice = _INSTALL_ADVICE.get(self.program, "Install it, or correct the command.")
        return f"This host has no `{self.program}`. {advice}"


def is_known_tool(program: str) -> bool:
    """Return whether arena has advice on how to install this program."""
    return program in _INSTALL_ADVICE


def search_path() -> list[str]:
    """Return the folders on PATH, followed by the folders where installers put the tools."""
    return [*os.get_exec_path(), *_install_folders()]


def find_on_host(program: str) -> str | None:
    return find_program(program, os.pathsep.join(search_path()))


def require_interpreter(command: Command) -> None:
    if program := missing_interpreter(command.argv, command.folder, command.env["PATH"]):
        raise MissingToolchainError(program)


def require_tool(program: str) -> Tool:
    if tool := find_tool(program):
        return tool
    raise MissingToolchainError(program)


@cache
def find_tool(program: str) -> Tool | None:
    spec = _spec_of(program)
    searches = [os.pathsep.join(os.get_exec_path()), *_install_folders()]
    for search in searches:
        for name in (program, *spec.other_names):
            path = find_program(name, search)
            tool = _tool_at(path, spec) if path else None
            if tool:
                return tool
    return None


def _tool_at(path: str, spec: ToolSpec) -> Tool | None:
    real_path = Path(path).resolve()
    if str(real_path).startswith(SYSTEM_TOOL_PREFIXES) and real_path.name not in _SHIMS:
        return Tool(path)
    home = real_path.parent.parent
    if query := spec.home_query:
        match = re.search(query.output_pattern, _output_of(path, *query.arguments))
        if match is None:  # This is a shim with no tool behind it.
            return None
        home = Path(match[1].strip())
        path = find_program(spec.name, str(home / "bin")) or path
    if "node_modules" in real_path.parts:  # npm may keep what a tool needs, such as its native program, in any package.
        tool_paths: tuple[str, ...] = (str(Path(*real_path.parts[: real_path.parts.index("node_modules") + 1])),)
    elif spec.files_beside:
        home = real_path.parent
        tool_paths = tuple(str(home / name) for name in spec.files_beside)
    else:
        tool_paths = _runtime_paths(home)
    conda_paths = [folder for prefix in (home, *home.parents[:2]) for folder in conda_runtime(prefix)]
    return Tool(path, (*tool_paths, *conda_paths))


def conda_runtime(prefix: Path) -> list[str]:
    """Return the parts of a conda environment that programs need, or an empty list if this is not such an environment.

    The environment's settings are left out, because they may hold secrets.
    """
    if not (prefix / "conda-meta").is_dir():
        return []
    return [str(path) for pattern in _CONDA_FOLDERS for path in sorted(prefix.glob(pattern))]


def version_of(program: str) -> str:
    return _output_of(require_tool(program).path, _spec_of(program).version_argument).strip().partition("\n")[0]


@cache
def _install_folders() -> list[str]:
    return existing_folders(dict.fromkeys(folder for spec in _SPECS.values() for folder in spec.folders))


def _spec_of(program: str) -> ToolSpec:
    return _SPECS.get(program) or ToolSpec(program)


def _runtime_paths(home: Path) -> tuple[str, ...]:
    if str(home) in ("/", "/usr", "/usr/local", os.path.expanduser("~"), os.path.expanduser("~/.local")):
        # This is a shared prefix, whose `src` holds the user's own files.
        return tuple(str(home / name) for name in ("bin", "lib"))
    return tuple(str(path) for pattern in _RUNTIME_FOLDERS for path in sorted(home.glob(pattern)))


def _output_of(*argv: str) -> str:
    try:
        result = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, cwd="/", check=True)
    except (OSError, subprocess.SubprocessError):
        return ""
    return (result.stdout + result.stderr).decode(errors="replace")
