"""Run npm on manifests that arena has written. npm never sees a file of a submission, and never runs a script."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.common.system.programs import version_numbers
from arena.common.text import quote
from arena.league.bots.packages import Package
from arena.league.bots.spec import UnusableBotError
from arena.submissions.dependencies import download_cache
from arena.submissions.dependencies.errors import quote_tool
from arena.submissions.dependencies.node.lock_file import import_name, parent_place, parse_pin
from arena.submissions.dependencies.node.package_json import MANIFEST, get_object
from arena.submissions.dependencies.workspace import ToolResult, Workspace
from arena.submissions.languages.toolchains import MissingToolchainError, find_on_host, find_tool, version_of

MIN_NPM_VERSION = [11, 19]
"""From this version on, npm can refuse URLs, git repositories and paths at any depth."""
PINNED_NPM = Package(
    "npm",
    "11.19.1",
    "npm-11.19.1.tgz",
    "9f58bff01604cb1b14008fef14dceb14d836a49225e45c6c2e37de3be3e707f0",
    "node_modules/npm",
)
"""This is fetched if the host's npm is older."""

_LOCK_FILE = "package-lock.json"
_INSTALLED_LIST = "node_modules/.package-lock.json"
# The host's configuration names the registry and how to reach it. It must not change what is installed, or where.
_OPTIONS = """
    --ignore-scripts --allow-git=none --allow-remote=none --allow-file=none --allow-directory=none
    --include=dev --include=optional --include=peer --install-strategy=hoisted --legacy-peer-deps=false
    --engine-strict=false --package-lock --package-lock-only=false --dry-run=false --bin-links --umask=022
    --global=false --location=project --workspaces=false --audit=false --fund=false --update-notifier=false
    --logs-max=0 --timing=false --color=false --fetch-retry-mintimeout=500 --fetch-retry-maxtimeout=2000
""".split()  # noqa: SIM905
_FAILED_PLACEMENT = re.compile(r"placeDep \S+ (\S+)@ \w+ for: (\S+) want: (\S*(?:[:/]|\.tgz|\.tar|^\.)\S*)")


class NpmFailure(Exception):
    """npm has failed. The message is its explanation, which may hold private addresses."""

    def __init__(self, result: ToolResult) -> None:
        try:
            error = get_object(json.loads(result.stdout), "error")
        except (ValueError, AttributeError):
            error = {}
        self.code = str(error.get("code") or "")
        summary = str(error.get("summary") or result.stderr[-2000:])
        detail = str(error.get("detail") or "")
        if self.code != "ERESOLVE":  # A conflict between versions is explained in several paragraphs.
            # The advice that follows an empty line is for someone who runs npm by hand.
            detail = detail.partition("\n\n")[0]
        # Only npm's log says which package asked for a source that it refuses.
        refusals = [
            f"{parent} needs {name} from {spec}" for name, parent, spec in _FAILED_PLACEMENT.findall(result.stderr)
        ]
        super().__init__("\n".join([summary, detail, *refusals]))


@dataclass(frozen=True)
class Npm:
    command: tuple[str, ...]
    options: tuple[str, ...] = ()

    def run(self, arguments: Sequence[str], workspace: Workspace, as_json: bool = True) -> str:
        """Run an npm command and return its output. Raise NpmFailure if it fails."""
        options = [*_OPTIONS, *self.options, f"--cache={workspace.cache}", f"--json={str(as_json).lower()}"]
        result = workspace.run([*self.command, *options, "--loglevel=silly", *arguments], os.environ)
        if result.status:
            raise NpmFailure(result)
        return result.stdout

    def read_configuration(self, arguments: Sequence[str], workspace: Workspace) -> str:
        """Return the output of `npm config`, which never shows a password."""
        try:
            return self.run(["config", *arguments], workspace, as_json=False)
        except NpmFailure:
            raise UnusableBotError("This host's npm does not work. See what `npm config list` says.", "host") from None

    def install(
        self, manifest: dict[str, Any], lock: dict[str, Any] | None, workspace: Workspace, *options: str
    ) -> dict[str, dict[str, Any]]:
        """Install a manifest in the workspace, and return the entry of each installed package by its place."""
        (workspace.project / MANIFEST).write_text(json.dumps(manifest))
        (workspace.project / _LOCK_FILE).unlink(missing_ok=True)
        if lock:
            (workspace.project / _LOCK_FILE).write_text(json.dumps(lock))
        self.run(["install", *options], workspace)
        installed_list = workspace.project / _INSTALLED_LIST
        return get_object(json.loads(installed_list.read_bytes()), "packages") if installed_list.exists() else {}


def host_npm() -> Npm:
    """Return the host's own npm, of any version. Raise UnusableBotError if it has none."""
    path = find_on_host("npm")
    if path is None or find_tool("node") is None:
        raise UnusableBotError(str(MissingToolchainError("npm" if path is None else "node")), "host")
    return Npm((path,))


def needs_pinned_npm() -> bool:
    """Return whether the host's npm is too old. Raise UnusableBotError if its Node is too old for the pinned one."""
    host_npm()  # This raises if the host lacks npm or Node.
    npm_version, node_version = version_of("npm"), version_of("node")
    if version_numbers(npm_version) >= MIN_NPM_VERSION:
        return False
    node = version_numbers(node_version)
    if not ([20, 17] <= node < [21] or node >= [22, 9]):  # These are the versions that the pinned npm supports.
        raise UnusableBotError(
            f"This host's npm {npm_version} cannot refuse packages from URLs, and its Node.js {node_version} is too "
            f"old for npm {PINNED_NPM.version}, which can. Install Node.js 22.9 or later.",
            "host",
        )
    return True


def install_tarballs(packages: Sequence[Package], workspace: Workspace) -> Path:
    """Install exactly these cached tarballs at their places, and return the folder that holds `node_modules`.

    This uses no network, so any version of npm will do. In the lock file that npm gets, a package depends only on the
    packages in its own `node_modules`. So npm has nothing to choose, whichever release of arena chose the places.
    """
    entries: dict[str, dict[str, Any]] = {"": {}}
    for package in sorted(packages, key=lambda package: package.place):
        if not parse_pin(package.place, {"name": package.name, "version": package.version}):
            raise UnusableBotError(f"{quote(package.place)} is not a place for a package.", "unclear")
        if parent_place(package.place) not in entries:
            raise UnusableBotError(f"{package.name} belongs inside a bundled package. Use other versions.", "unclear")
        tarball = workspace.root / "tarballs" / f"{package.sha256}.tgz"
        download_cache.link(package.sha256, tarball)
        address = f"file:{tarball}"
        entries[package.place] = {"name": package.name, "version": package.version, "resolved": address}
        entries[parent_place(package.place)].setdefault("dependencies", {})[import_name(package.place)] = address
    npm = host_npm()
    try:
        npm.install(
            entries[""], {"lockfileVersion": 3, "packages": entries}, workspace, "--offline", "--allow-file=all"
        )
        # Without its lock files, npm reads the packages themselves, and so finds the commands to link into `.bin`.
        for name in (_LOCK_FILE, _INSTALLED_LIST):
            (workspace.project / name).unlink()
        npm.run(["rebuild", "--offline"], workspace)
        (workspace.project / MANIFEST).unlink()
    except NpmFailure as failure:
        raise UnusableBotError(
            f"A package may be damaged. Try other versions. {quote_tool('npm', str(failure))}", "unclear"
        ) from None
    return workspace.project
