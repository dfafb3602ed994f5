"""Finds compilers and runtimes on this host, behind any version manager's shim."""

import os
import re
import subprocess
from functools import cache
from pathlib import Path

from arena.common.errors import HostError
from arena.common.system.programs import SYSTEMS_OWN, existing_folders, find_program, missing_interpreter
from arena.sandbox.command import Command
from arena.submissions.languages.registry import LANGUAGES
from arena.submissions.languages.tool import Tool, ToolSpec

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")

_SHIMS = ("rustup", "snap")
_RUNTIME_FOLDERS = (
    "bin", "lib", "lib64", "libexec", "include", "conf", "pkg", "src", "go.env", "VERSION", "release", "share/cmake*",
    "package.json",
)  # fmt: skip
_CONDA_FOLDERS = ("bin", "lib", "libexec", "include", "share", "*-conda*-linux-gnu", "ssl/openssl.cnf")

_OF_BUILDS = (
    ToolSpec(
        "make",
        install="Install make: `apt install make` or `xcode-select --install`.",
        on_windows="Install make: `winget install ezwinports.make`.",
        folders=("%LOCALAPPDATA%/Microsoft/WinGet/Links", "%ProgramFiles(x86)%/GnuWin32/bin"),
    ),
    ToolSpec(
        "cmake",
        install="Install CMake: `apt install cmake` or `brew install cmake`.",
        on_windows="Install CMake: `winget install Kitware.CMake`.",
        folders=("%ProgramFiles%/CMake/bin",),
    ),
    ToolSpec(
        "tsc",
        install="Install TypeScript: `apt install node-typescript` or `npm install -g typescript`.",
        on_windows="Install TypeScript: `npm install -g typescript`.",
        folders=("%APPDATA%/npm",),
    ),
)
_SHELL = ToolSpec(
    "sh",
    on_windows="The bot needs a Unix shell, which comes with Git: `winget install Git.Git`. Or use a .bat file.",
    comes_with=("bash",),
    folders=("%ProgramFiles%/Git/usr/bin", "%LOCALAPPDATA%/Programs/Git/usr/bin", "%SystemDrive%/msys64/usr/bin"),
)
_OF_LANGUAGES = {spec.name: spec for language in LANGUAGES.values() for spec in language.tools}
_SPECS = _OF_LANGUAGES | {spec.name: spec for spec in (*_OF_BUILDS, _SHELL)}
_INSTALL = {name: spec.advice for spec in _SPECS.values() if spec.advice for name in (spec.name, *spec.comes_with)}

ALL_TOOLS = tuple(sorted(_OF_LANGUAGES))
"""What an explicit `build` or `run` may call."""
BUILD_TOOLS = tuple(spec.name for spec in _OF_BUILDS)
"""What a project's build may call as well."""


class MissingToolchain(HostError):
    def __init__(self, program: str) -> None:
        super().__init__(program)
        self.program = program

    def __str__(self) -> str:
        if elsewhere := not is_known(self.program) and on_this_host(self.program):
            return (
                f"Bots cannot see `{self.program}`. Add {Path(elsewhere).parent.parent} to the league's `allow_read`."
            )
        advice = _INSTALL.get(self.program, "Install it, or correct the command.")
        return f"This host has no `{self.program}`. {advice}"


def is_known(program: str) -> bool:
    return program in _INSTALL


def search_path() -> list[str]:
    """PATH, and after it the folders where installers put the tools."""
    return [*os.get_exec_path(), *_installers_folders()]


def on_this_host(program: str) -> str | None:
    return find_program(program, os.pathsep.join(search_path()))


def require_interpreter(command: Command) -> None:
    if program := missing_interpreter(command.argv, command.folder, command.env["PATH"]):
        raise MissingToolchain(program)


def require(program: str) -> Tool:
    if tool := find_tool(program):
        return tool
    raise MissingToolchain(program)


@cache
def find_tool(program: str) -> Tool | None:
    spec = _spec_of(program)
    searches = [os.pathsep.join(os.get_exec_path()), *_installers_folders()]
    paths = (find_program(name, search) for search in searches for name in (program, *spec.other_names))
    return next(filter(None, (_tool_at(path, spec) for path in paths if path)), None)


def _tool_at(path: str, spec: ToolSpec) -> Tool | None:
    real = Path(path).resolve()
    if str(real).startswith(SYSTEMS_OWN) and real.name not in _SHIMS:
        return Tool(path)
    home = real.parent.parent
    if question := spec.home_question:
        answer = re.search(question.answer, _ask(path, *question.arguments))
        if answer is None:  # A shim with nothing behind it.
            return None
        home = Path(answer[1].strip())
        path = find_program(spec.name, str(home / "bin")) or path
    if spec.files_beside:
        home, own = real.parent, tuple(str(real.parent / name) for name in spec.files_beside)
    else:
        own = _runtime_in(home)
    return Tool(path, (*own, *(folder for prefix in (home, *home.parents[:2]) for folder in conda_runtime(prefix))))


def conda_runtime(prefix: Path) -> list[str]:
    """What programs use of a conda environment, or nothing if this is none. Its settings may hold secrets."""
    if not (prefix / "conda-meta").is_dir():
        return []
    return [str(path) for pattern in _CONDA_FOLDERS for path in sorted(prefix.glob(pattern))]


def version_of(program: str) -> str:
    return _ask(require(program).path, _spec_of(program).version_argument).strip().partition("\n")[0]


@cache
def _installers_folders() -> list[str]:
    return existing_folders(dict.fromkeys(folder for spec in _SPECS.values() for folder in spec.folders))


def _spec_of(program: str) -> ToolSpec:
    return _SPECS.get(program) or ToolSpec(program)


def _runtime_in(home: Path) -> tuple[str, ...]:
    if str(home) in ("/", "/usr", "/usr/local", os.path.expanduser("~"), os.path.expanduser("~/.local")):
        # A shared prefix, whose `src` is the user's own.
        return tuple(str(home / name) for name in ("bin", "lib"))
    return tuple(str(path) for pattern in _RUNTIME_FOLDERS for path in sorted(home.glob(pattern)))


def _ask(*argv: str) -> str:
    try:
        result = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, cwd="/", check=True)
    except (OSError, subprocess.SubprocessError):
        return ""
    return (result.stdout + result.stderr).decode(errors="replace")
