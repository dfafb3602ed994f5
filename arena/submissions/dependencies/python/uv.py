"""Run uv on requirements that arena has written. uv never sees a file of a submission, and never builds a package."""

import math
import os
import re
import sys
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote as quote_in_url
from urllib.parse import unquote, urlsplit

from uv import find_uv_bin

from arena.common.errors import HostError
from arena.common.text import quote
from arena.league.bots.packages import Package
from arena.league.bots.spec import UnusableBotError
from arena.submissions.dependencies import download_cache
from arena.submissions.dependencies.errors import quote_tool
from arena.submissions.dependencies.python.index import PythonIndex, RemoteWheel
from arena.submissions.dependencies.workspace import ToolResult, Workspace

_OPTIONS = ("--no-config", "--no-build", "--no-sources", "--no-python-downloads", "--color=never", "--quiet")
_LOCK_FILE = "pylock.toml"
_WHEEL_NAME = re.compile(r"([A-Za-z0-9][\w.]*)-([\w.!+]+)-[\w.+-]+\.whl", re.ASCII)


@dataclass(frozen=True)
class ResolutionInput:
    """This is what uv is asked to resolve. Each line is a name with extras and versions, and nothing else."""

    required: tuple[str, ...]
    constraints: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    """These packages are never fetched, whatever needs them."""
    provided: tuple[Package, ...] = ()
    """These wheels are in the cache, and are preferred to other versions."""
    with_dependencies: bool = True


@dataclass(frozen=True)
class ChosenRelease:
    name: str
    version: str
    wheels: list[RemoteWheel]


class UvFailure(Exception):
    """uv has failed. The message is its explanation, which may hold private addresses."""

    @property
    def has_no_solution(self) -> bool:
        """Return whether uv could read all that it needed, and found that the requirements cannot be met."""
        return "No solution found" in str(self)


def resolve(request: ResolutionInput, index: PythonIndex | None, workspace: Workspace) -> list[ChosenRelease]:
    """Return the releases that uv chooses, or raise UvFailure. Without an index, only the provided wheels are used."""
    inputs = {
        "requirements.in": request.required,
        "constraints.in": request.constraints,
        "excluded.in": request.excluded,
    }
    for name, lines in inputs.items():
        (workspace.project / name).write_text("".join(f"{line}\n" for line in lines))
    # uv keeps the versions that are already in its output, where it can.
    lock_file = workspace.project / _LOCK_FILE
    preferred = [f'{{name = "{name}", version = "{version}"}}' for name, version in _releases(request.provided)]
    lock_file.write_text(f'lock-version = "1.0"\ncreated-by = "arena"\npackages = [{", ".join(preferred)}]\n')
    arguments = ["compile", "requirements.in", "--constraints=constraints.in", "--excludes=excluded.in"]
    arguments += [f"--output-file={_LOCK_FILE}", "--index-strategy=unsafe-best-match"]  # This is how pip searches.
    if not request.with_dependencies:
        arguments.append("--no-deps")
    link_pages = [_write_link_page(request.provided, workspace).as_uri()] if request.provided else []
    indexes = []
    variables = {}
    if index:
        indexes = index.usable(index.settings.indexes)
        link_pages += index.usable(index.settings.link_pages)
        variables = _connection_variables(index)
    # The addresses are not on the command line, where other users could read their passwords.
    variables["UV_FIND_LINKS"] = ",".join(page.replace(",", "%2C") for page in link_pages)
    if indexes:
        variables |= {"UV_DEFAULT_INDEX": indexes[0], "UV_INDEX": " ".join(indexes[1:])}
    else:
        arguments.append("--no-index")
    result = _run(arguments, variables, workspace)
    if result.status:
        raise UvFailure(result.stderr)
    return [
        ChosenRelease(
            entry["name"], entry["version"], [_remote_wheel(wheel, workspace) for wheel in entry.get("wheels", [])]
        )
        for entry in tomllib.loads(lock_file.read_text("utf-8")).get("packages", [])
    ]


def install_wheels(packages: Sequence[Package], workspace: Workspace) -> Path:
    """Install exactly these cached wheels, with no network, and return the folder that holds them."""
    pins = (
        f"{name}=={version} --hash=sha256:{package.sha256}\n"
        for package, (name, version) in zip(packages, _releases(packages), strict=True)
    )
    (workspace.project / "requirements.txt").write_text("".join(pins))
    target = workspace.root / "target"
    arguments = [
        "install",
        "--requirements=requirements.txt",
        "--require-hashes",
        "--no-deps",
        "--offline",
        "--no-index",
    ]
    # Bots cannot save bytecode. Compiling a module does not run it.
    arguments += [f"--target={target}", "--link-mode=hardlink", "--compile-bytecode"]
    variables = {"UV_FIND_LINKS": _write_link_page(packages, workspace).as_uri(), "UV_NO_INSTALLER_METADATA": "1"}
    result = _run(arguments, variables, workspace)
    if result.status:
        raise UnusableBotError(
            f"A wheel may be damaged, or clash with another. Try other versions. {quote_tool('uv', result.stderr)}",
            "unclear",
        )
    return target


def _releases(packages: Iterable[Package]) -> list[tuple[str, str]]:
    """Return the name and the version of each wheel. They are checked, because a results folder may be damaged."""
    releases = []
    for package in packages:
        match = _WHEEL_NAME.fullmatch(package.file)
        if match is None:
            raise UnusableBotError(f"{quote(package.file)} is not the name of a wheel.", "unclear")
        releases.append((match[1], match[2]))
    return releases


def _write_link_page(packages: Sequence[Package], workspace: Workspace) -> Path:
    """Give the cached wheels their real names, and return a page that lists them. uv then need not hash them again."""
    page = workspace.root / "wheels" / "index.html"
    for package in packages:
        download_cache.link(package.sha256, page.with_name(package.file))
    page.write_text("".join(f'<a href="{quote_in_url(each.file)}#sha256={each.sha256}"></a>' for each in packages))
    return page


def _connection_variables(index: PythonIndex) -> dict[str, str]:
    settings = index.settings
    variables = {
        "UV_SYSTEM_CERTS": "1",
        "SSL_CERT_DIR" if os.path.isdir(settings.certificates) else "SSL_CERT_FILE": settings.certificates,
        "SSL_CLIENT_CERT": settings.client_certificate,
        "UV_INSECURE_HOST": " ".join(settings.trusted_hosts),
        "UV_HTTP_TIMEOUT": str(math.ceil(settings.timeout)),
        "UV_HTTP_RETRIES": str(settings.retries),
    }
    if settings.proxy:
        variables |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), settings.proxy)
        variables["NO_PROXY"] = ","  # This lists no host. pip's own `proxy` has no exceptions.
    return variables


def _remote_wheel(entry: dict[str, Any], workspace: Workspace) -> RemoteWheel:
    url = entry.get("url") or (workspace.project / entry["path"]).as_uri()
    return RemoteWheel(unquote(urlsplit(url).path.rpartition("/")[2]), url, entry.get("hashes", {}))


def _run(arguments: Sequence[str], variables: Mapping[str, str], workspace: Workspace) -> ToolResult:
    try:
        program = find_uv_bin()
    except FileNotFoundError:
        raise HostError("The program of the `uv` package is missing. Install arena again.") from None
    # The host's own settings for uv are left out, because they could turn off one of the checks.
    env = {name: value for name, value in os.environ.items() if not name.startswith(("UV_", "RUST_"))}
    env |= {name: value for name, value in variables.items() if value}
    options = [*_OPTIONS, f"--python={sys.executable}", f"--cache-dir={workspace.cache}"]
    return workspace.run([program, "pip", *arguments, *options], env | {"UV_NO_WRAP": "1"})
