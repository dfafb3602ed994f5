"""Define everything that a bot can see of the host: its readable paths and its environment variables."""

import compileall
import glob
import hashlib
import os
import site
import sys
import sysconfig
import tempfile
import uuid
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from arena.common.atomic import write_atomically
from arena.common.errors import HostError, InputError
from arena.common.installation import PACKAGE_FOLDER
from arena.common.system import by_system
from arena.common.system.files import HAS_SYMLINKS, remove_tree
from arena.common.system.filesystems import filesystem_type
from arena.league.bots.cache import cache_folder
from arena.sandbox.command import BOT_USER_NAME
from arena.submissions.languages.tool import Tool
from arena.submissions.languages.toolchains import SYSTEM_PATH, conda_runtime, search_path

_REAL_PACKAGE = (PACKAGE_FOLDER / "__init__.py").resolve().parent  # Some installers link each file, and not the folder.
_STARTUP_FOLDER = _REAL_PACKAGE / "submissions" / "building" / "startup"
_IMPORTED_BY_BOTS = (
    "__init__.py",
    "common/__init__.py",
    "common/errors.py",
    "sdk/*.py",
    "games/**/*.py",
    "submissions/building/startup/*.py",
)
_USER_ENV = {"USER": BOT_USER_NAME, "LOGNAME": BOT_USER_NAME}
_FIXED_ENV = {
    "LANG": "C.UTF-8",
    "PYTHONUNBUFFERED": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONIOENCODING": "utf-8",
    "PYTHONDONTWRITEBYTECODE": "1",
    # A bot has one core, whatever the host has.
    "PYTHON_CPU_COUNT": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    **by_system({}, windows={"PYTHONUTF8": "1"}),  # This does what LANG does on other systems.
}
_UNSUPPORTED_FILESYSTEMS = ("9p", "drvfs")
# Only parts of /usr are listed, because containers keep projects in /usr/src.
_SYSTEM_PATH_PATTERNS = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/include /usr/share
    /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/libexec /usr/local/include /nix/store
    /etc/ld.so.cache /etc/localtime /etc/ssl/openssl.cnf /etc/pki/tls/openssl.cnf /etc/crypto-policies
    /etc/java* /etc/python3* /sys/devices/system/cpu /sys/kernel/mm/transparent_hugepage
"""


@cache
def base_paths() -> tuple[str, ...]:
    """Return the paths that every bot may read: system programs, arena's Python with its packages, and the SDK."""
    paths = [path for pattern in _SYSTEM_PATH_PATTERNS.split() for path in glob.glob(pattern)]
    # The whole prefix is not readable, because a virtual environment may be made in the league's own folder.
    for prefix in (sys.prefix, sys.base_prefix):
        paths += [os.path.join(prefix, name) for name in ("bin", "lib", "lib64", "pyvenv.cfg")]
        paths += conda_runtime(Path(prefix))
    paths += [sysconfig.get_path("stdlib"), *site.getsitepackages(), *_user_packages(), str(_REAL_PACKAGE)]
    real_paths = sorted({Path(os.path.realpath(path)) for path in paths if os.path.exists(path)})
    return tuple(str(path) for path in real_paths if not any(parent in real_paths for parent in path.parents))


def readable_paths(sdk: str, tools: Iterable[Tool], extra: Sequence[str]) -> tuple[str, ...]:
    arena_paths = os.path.dirname(sdk), _ensure_empty_package_json()
    tool_paths = (path for tool in tools for path in tool.readable)
    return (*base_paths(), *arena_paths, *tool_paths, *extra)


@cache
def require_supported_filesystems(extra: tuple[str, ...]) -> None:
    """Raise HostError if bots must read a folder on a file system where the sandbox cannot grant access.

    Landlock identifies a folder by its inode. On 9p, as under /mnt/c in WSL2, the inode changes from one use to the
    next.
    """
    folders = [
        (sys.prefix, "arena's Python", "Make the virtual environment in your Linux home."),
        (sys.base_prefix, "arena's Python", "Use a Python that is installed in Linux."),
        (str(_REAL_PACKAGE), "arena itself", "Clone or install it in your Linux home."),
        (str(cache_folder()), "the cache", "Point ARENA_CACHE at a folder in your Linux home."),
        *((path, "a folder in `allow_read`", "Copy it to your Linux home.") for path in extra),
    ]
    for path, description, fix in folders:
        if (kind := filesystem_type(Path(path))) in _UNSUPPORTED_FILESYSTEMS:
            raise HostError(
                f"The sandbox cannot let bots read {description}: {path} is on a {kind} file system, such as a Windows "
                f"drive under WSL2. {fix}"
            )


def require_hidden_from_bots(private: Iterable[Path], extra: Sequence[str]) -> None:
    """Raise InputError if bots could read a private path. Landlock cannot hide part of a folder that it grants."""
    granted = [Path(path) for path in (*base_paths(), *map(os.path.realpath, extra))]
    for path in private:
        for parent in Path(os.path.realpath(path)).parents:
            if parent in granted and parent != _REAL_PACKAGE:
                raise InputError(f"{path} is inside {parent}, which every bot can read. Move it elsewhere.")
        if Path(os.path.realpath(path)) in granted:
            raise InputError(f"Every bot could read {path}. Take it out of `allow_read`.")


def environment(
    sdk: str, tools: Iterable[Tool], extra: Sequence[str], sandboxed: bool, package_folders: Sequence[str] = ()
) -> dict[str, str]:
    """Return a bot's environment variables.

    `extra` holds the league's `allow_read` folders, and `package_folders` holds the bot's installed Python packages.
    """
    inherited = {} if sandboxed else {"TMPDIR": tempfile.gettempdir(), **os.environ}  # Bots are promised a TMPDIR.
    tool_folders = [os.path.dirname(tool.path) for tool in tools if tool.readable]
    if not sandboxed:  # Keep PATH's order, or one tool in /usr/bin would put that whole folder before Homebrew's.
        tool_folders = [folder for folder in tool_folders if folder not in os.get_exec_path()]
    program_folders = [os.path.dirname(sys.executable), *tool_folders]
    program_folders += [os.path.join(path, "bin") for path in extra] + list(extra)
    program_folders += SYSTEM_PATH if sandboxed else search_path()
    import_folders = [os.path.dirname(sdk), *package_folders, *_user_packages(), inherited.get("PYTHONPATH", "")]
    if sandboxed and (sys.version_info >= (3, 14) or extra):  # `allow_read` may hold another Python.
        import_folders.append(str(_STARTUP_FOLDER))
    paths = {
        "PATH": os.pathsep.join(dict.fromkeys(program_folders)),
        "PYTHONPATH": os.pathsep.join(filter(None, import_folders)),
    }
    return _USER_ENV | inherited | paths | _FIXED_ENV


def sdk_link() -> str:
    """Return the path of a link to the arena package, in a folder that holds nothing else.

    The package's real parent folder may be a checkout that contains other bots and results.
    """
    _compile_sdk()
    if not HAS_SYMLINKS:  # A system without links also has no sandbox that could hide anything.
        return str(_REAL_PACKAGE)
    link = cache_folder("sdk") / hashlib.sha256(os.fsencode(_REAL_PACKAGE)).hexdigest()[:16] / "arena"
    if Path(os.path.realpath(link)) != _REAL_PACKAGE:
        link.parent.mkdir(exist_ok=True)
        if link.is_dir() and not link.is_symlink():  # The cache was copied by a tool that followed links.
            remove_tree(link)
        draft = link.with_name(uuid.uuid4().hex)
        draft.symlink_to(_REAL_PACKAGE)
        draft.replace(link)
    return str(link)


def go_isolation_env(folder: Path) -> dict[str, str]:
    """Return the environment variables that make Go ignore project files above a build folder.

    Go looks for these files in every parent folder, and fails on one that it cannot read.
    """
    env = {}
    for file_name, variable in (("go.work", "GOWORK"), ("go.mod", "GO111MODULE")):
        if any((parent / file_name).exists() for parent in folder.parents):
            env[variable] = "off"
    return env


def _ensure_empty_package_json() -> str:
    """Put an empty package.json above all builds, and return its path.

    Node looks for a package.json in every folder above a bot, and fails on one that it cannot read.
    """
    path = cache_folder("builds") / "package.json"
    if not path.is_file() or path.read_bytes() != b"{}":
        write_atomically(path, b"{}")
    return str(path)


@cache
def _compile_sdk() -> None:
    """Compile the SDK to bytecode, so that it is not compiled again each time a bot starts.

    A bot cannot save bytecode, and not every installer does.
    """
    for pattern in _IMPORTED_BY_BOTS:
        for source in _REAL_PACKAGE.glob(pattern):
            compileall.compile_file(source, quiet=2)


def _user_packages() -> list[str]:
    return [site.getusersitepackages()] if site.ENABLE_USER_SITE and os.path.isdir(site.getusersitepackages()) else []
