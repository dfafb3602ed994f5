"""Finds compilers and runtimes on this host, behind any version manager's shim."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from arena.errors import HostError

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")

_INSTALL = {
    "node": "Install Node.js: `apt install nodejs` or `brew install node`.",
    "javac": "Install a JDK: `apt install default-jdk-headless` or `brew install openjdk`.",
    "cc": "Install a C compiler: `apt install gcc` or `xcode-select --install`.",
    "c++": "Install a C++ compiler: `apt install g++` or `xcode-select --install`.",
    "rustc": "Install Rust: `apt install rustc` or `brew install rust`.",
    "go": "Install Go: `apt install golang-go` or `brew install go`.",
    "dotnet": "Install .NET: `conda install -c conda-forge dotnet` or `brew install dotnet`.",
    "make": "Install make: `apt install make` or `xcode-select --install`.",
}
_SAME_PACKAGE = {"java": "javac", "gcc": "cc", "g++": "c++", "cargo": "rustc", "npm": "node"}
_ALTERNATIVES = {"cc": ("gcc", "clang"), "c++": ("g++", "clang++"), "node": ("nodejs",)}
# How to make a tool say where it really lives, and the pattern of the answer.
_WHERE = {
    "node": (("-p", "path.dirname(path.dirname(process.execPath))"), r"(.+)"),
    "javac": (("-J-XshowSettings:properties", "-version"), r"java\.home = (.+)"),
    "rustc": (("--print", "sysroot"), r"(.+)"),
    "go": (("env", "GOROOT"), r"(.+)"),
}
_SHIMS = ("rustup", "snap")
_RUNTIME_FOLDERS = ("bin", "lib", "lib64", "libexec", "include", "conf", "pkg", "src", "go.env", "VERSION", "release")
_CONDA_FOLDERS = ("bin", "lib", "libexec", "include", "share", "*-conda*-linux-gnu", "ssl/openssl.cnf")
_DOTNET_FOLDERS = ("dotnet", "host", "shared", "sdk", "sdk-manifests", "packs", "metadata")

TOOLS = {
    "javascript": ("node",),
    "java": ("javac",),
    "c": ("cc",),
    "cpp": ("c++",),
    "rust": ("rustc", "cc"),
    "go": ("go",),
}
"""What each language needs beyond the Python that arena runs on."""

ALL_TOOLS = (*sorted({name for names in TOOLS.values() for name in names}), "dotnet")
"""What an explicit `build` or `run` may call."""


class MissingToolchain(HostError):
    def __init__(self, program: str) -> None:
        super().__init__(program)
        self.program = program

    def __str__(self) -> str:
        if elsewhere := not is_known(self.program) and shutil.which(self.program):
            return (
                f"Bots cannot see `{self.program}`. Add {Path(elsewhere).parent.parent} to the league's `allow_read`."
            )
        advice = _INSTALL.get(_SAME_PACKAGE.get(self.program, self.program), "Install it, or correct the command.")
        return f"This host has no `{self.program}`. {advice}"


@dataclass(frozen=True)
class Tool:
    path: str
    readable: tuple[str, ...] = ()
    """What it needs outside the system's folders."""

    def sibling(self, name: str) -> str:
        return os.path.join(os.path.dirname(os.path.realpath(self.path)), name)


def is_known(program: str) -> bool:
    return _SAME_PACKAGE.get(program, program) in _INSTALL


def require(program: str) -> Tool:
    if tool := find_tool(program):
        return tool
    raise MissingToolchain(program)


@cache
def find_tool(program: str) -> Tool | None:
    path = next(filter(None, map(shutil.which, (program, *_ALTERNATIVES.get(program, ())))), None)
    if path is None:
        return None
    real = Path(path).resolve()
    if sys.platform == "linux" and str(real).startswith(("/usr/bin/", "/usr/lib")) and real.name not in _SHIMS:
        return Tool(path)
    home = real.parent.parent
    if program in _WHERE:
        arguments, pattern = _WHERE[program]
        answer = re.search(pattern, _ask(path, *arguments))
        if answer is None:  # A shim with nothing behind it.
            return None
        home = Path(answer[1].strip())
        path = str(home / "bin" / program) if (home / "bin" / program).exists() else path
    if program == "dotnet":  # It lies at the top of its own folder.
        home, own = real.parent, tuple(str(real.parent / name) for name in _DOTNET_FOLDERS)
    else:
        own = _runtime_in(home)
    return Tool(path, (*own, *(folder for prefix in (home, *home.parents[:2]) for folder in conda_runtime(prefix))))


def conda_runtime(prefix: Path) -> list[str]:
    """What programs use of a conda environment, or nothing if this is none. Its settings may hold secrets."""
    if not (prefix / "conda-meta").is_dir():
        return []
    return [str(path) for pattern in _CONDA_FOLDERS for path in sorted(prefix.glob(pattern))]


def version_of(program: str) -> str:
    argument = {"go": "version", "javac": "-version"}.get(program, "--version")
    return _ask(require(program).path, argument).strip().partition("\n")[0]


def _runtime_in(home: Path) -> tuple[str, ...]:
    if str(home) in ("/", "/usr", "/usr/local", os.path.expanduser("~"), os.path.expanduser("~/.local")):
        # A shared prefix, whose `src` is the user's own.
        return tuple(str(home / name) for name in ("bin", "lib"))
    return tuple(str(home / name) for name in _RUNTIME_FOLDERS if (home / name).exists())


def _ask(*argv: str) -> str:
    try:
        result = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, cwd="/", check=True)
    except (OSError, subprocess.SubprocessError):
        return ""
    return (result.stdout + result.stderr).decode(errors="replace")
