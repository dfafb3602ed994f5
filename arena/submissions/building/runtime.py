"""All that a bot can see of the host, in one place: readable paths and environment variables."""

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

from arena.common.atomic import write_whole
from arena.common.errors import HostError, InputError
from arena.common.installation import PACKAGE
from arena.common.system import by_system
from arena.common.system.files import HAS_LINKS, remove_tree
from arena.common.system.filesystems import kind_of
from arena.league.bots.cache import cache_folder
from arena.sandbox.command import USER
from arena.submissions.languages.tool import Tool
from arena.submissions.languages.toolchains import SYSTEM_PATH, conda_runtime, search_path

_REAL_PACKAGE = (PACKAGE / "__init__.py").resolve().parent  # Some installers link each file, and not the folder.
_STARTUP = _REAL_PACKAGE / "submissions" / "building" / "startup"
_IMPORTED_BY_BOTS = (
    "__init__.py",
    "common/__init__.py",
    "common/errors.py",
    "sdk/*.py",
    "games/**/*.py",
    "submissions/building/startup/*.py",
)
_USER = {"USER": USER, "LOGNAME": USER}
_ALWAYS = {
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
    **by_system({}, windows={"PYTHONUTF8": "1"}),  # What LANG does elsewhere.
}
_UNGRANTABLE = ("9p", "drvfs")
# Not all of /usr: containers keep projects in /usr/src.
_SYSTEM = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/include /usr/share
    /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/libexec /usr/local/include /nix/store
    /etc/ld.so.cache /etc/localtime /etc/ssl/openssl.cnf /etc/pki/tls/openssl.cnf /etc/crypto-policies
    /etc/java* /etc/python3* /sys/devices/system/cpu /sys/kernel/mm/transparent_hugepage
"""


@cache
def base_paths() -> tuple[str, ...]:
    """The system's programs, the Python that arena runs on with its installed packages, and the SDK."""
    paths = [path for pattern in _SYSTEM.split() for path in glob.glob(pattern)]
    # Not the whole prefix: a virtual environment may be made in the league's own folder.
    for prefix in (sys.prefix, sys.base_prefix):
        paths += [os.path.join(prefix, name) for name in ("bin", "lib", "lib64", "pyvenv.cfg")]
        paths += conda_runtime(Path(prefix))
    paths += [sysconfig.get_path("stdlib"), *site.getsitepackages(), *_user_packages(), str(_REAL_PACKAGE)]
    real = sorted({Path(os.path.realpath(path)) for path in paths if os.path.exists(path)})
    return tuple(str(path) for path in real if not any(parent in real for parent in path.parents))


def readable_paths(sdk: str, tools: Iterable[Tool], extra: Sequence[str]) -> tuple[str, ...]:
    ours = os.path.dirname(sdk), _package_boundary()
    return (*base_paths(), *ours, *(path for tool in tools for path in tool.readable), *extra)


@cache
def require_grantable(extra: tuple[str, ...]) -> None:
    """Landlock knows a folder by its inode. On 9p, as under WSL2's /mnt/c, that changes from one use to the next."""
    places = [
        (sys.prefix, "arena's Python", "Make the virtual environment in your Linux home."),
        (sys.base_prefix, "arena's Python", "Use a Python that is installed in Linux."),
        (str(_REAL_PACKAGE), "arena itself", "Clone or install it in your Linux home."),
        (str(cache_folder()), "the cache", "Point ARENA_CACHE at a folder in your Linux home."),
        *((path, "a folder in `allow_read`", "Copy it to your Linux home.") for path in extra),
    ]
    for path, what, fix in places:
        if (kind := kind_of(Path(path))) in _UNGRANTABLE:
            raise HostError(
                f"The sandbox cannot let bots read {what}: {path} is on a {kind} file system, such as a Windows "
                f"drive under WSL2. {fix}"
            )


def refuse_exposed(private: Iterable[Path], extra: Sequence[str]) -> None:
    """Landlock cannot hide part of a folder that it grants."""
    granted = [Path(path) for path in (*base_paths(), *map(os.path.realpath, extra))]
    for path in private:
        for parent in Path(os.path.realpath(path)).parents:
            if parent in granted and parent != _REAL_PACKAGE:
                raise InputError(f"{path} is inside {parent}, which every bot can read. Move it elsewhere.")
        if Path(os.path.realpath(path)) in granted:
            raise InputError(f"Every bot could read {path}. Take it out of `allow_read`.")


def environment(
    sdk: str, tools: Iterable[Tool], extra: Sequence[str], sandboxed: bool, installed: Sequence[str] = ()
) -> dict[str, str]:
    """`installed` has the folders of its Python packages."""
    inherited = {} if sandboxed else {"TMPDIR": tempfile.gettempdir(), **os.environ}  # Bots are promised a TMPDIR.
    of_tools = [os.path.dirname(tool.path) for tool in tools if tool.readable]
    if not sandboxed:  # PATH keeps its order, or one tool in /usr/bin would put all of that ahead of Homebrew's.
        of_tools = [folder for folder in of_tools if folder not in os.get_exec_path()]
    search = [os.path.dirname(sys.executable), *of_tools]
    search += [os.path.join(path, "bin") for path in extra] + list(extra)
    search += SYSTEM_PATH if sandboxed else search_path()
    packages = [os.path.dirname(sdk), *installed, *_user_packages(), inherited.get("PYTHONPATH", "")]
    if sandboxed and (sys.version_info >= (3, 14) or extra):  # `allow_read` may hold another Python.
        packages.append(str(_STARTUP))
    paths = {"PATH": os.pathsep.join(dict.fromkeys(search)), "PYTHONPATH": os.pathsep.join(filter(None, packages))}
    return _USER | inherited | paths | _ALWAYS


def sdk_link() -> str:
    """A link to this package, alone in its folder: its real parent may be a checkout with rivals and results."""
    _compile_sdk()
    if not HAS_LINKS:  # Nor is there a sandbox to hide anything.
        return str(_REAL_PACKAGE)
    link = cache_folder("sdk") / hashlib.sha256(os.fsencode(_REAL_PACKAGE)).hexdigest()[:16] / "arena"
    if Path(os.path.realpath(link)) != _REAL_PACKAGE:
        link.parent.mkdir(exist_ok=True)
        if link.is_dir() and not link.is_symlink():  # A copy of the cache that followed links.
            remove_tree(link)
        draft = link.with_name(uuid.uuid4().hex)
        draft.symlink_to(_REAL_PACKAGE)
        draft.replace(link)
    return str(link)


def ignoring_projects_above(folder: Path) -> dict[str, str]:
    """Go looks for these in every folder above a build, and fails on one that it cannot read."""
    switches = {"go.work": "GOWORK", "go.mod": "GO111MODULE"}
    return {switch: "off" for name, switch in switches.items() if any((up / name).exists() for up in folder.parents)}


def _package_boundary() -> str:
    """Node looks in every folder above a bot for a package.json, and fails on one that it cannot read."""
    path = cache_folder("builds") / "package.json"
    if not path.is_file() or path.read_bytes() != b"{}":
        write_whole(path, b"{}")
    return str(path)


@cache
def _compile_sdk() -> None:
    """A bot cannot save bytecode, and not every installer does: without it, each start would compile the SDK anew."""
    for part in _IMPORTED_BY_BOTS:
        for source in _REAL_PACKAGE.glob(part):
            compileall.compile_file(source, quiet=2)


def _user_packages() -> list[str]:
    return [site.getusersitepackages()] if site.ENABLE_USER_SITE and os.path.isdir(site.getusersitepackages()) else []
