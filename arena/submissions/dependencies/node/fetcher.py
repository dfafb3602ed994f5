"""Have npm choose packages, put their tarballs into the cache, and work out whose fault it is when that fails."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from arena.common.limits import MB
from arena.common.system.files import remove_tree
from arena.common.text import quote
from arena.league.bots.packages import Package
from arena.league.bots.spec import UnusableBotError
from arena.submissions.dependencies import download_cache
from arena.submissions.dependencies.errors import (
    ONLY_HOST_INDEX_HINT,
    RUN_AGAIN_HINT,
    IndexDownError,
    describe_packages,
    prefix_errors,
    quote_tool,
)
from arena.submissions.dependencies.node.lock_file import (
    LockFile,
    Pin,
    import_name,
    is_bundled,
    is_registry_address,
    parse_pin,
)
from arena.submissions.dependencies.node.npm import Npm, NpmFailure
from arena.submissions.dependencies.node.package_json import get_object
from arena.submissions.dependencies.node.project import NodeProject
from arena.submissions.dependencies.platforms import node_platform, node_traits
from arena.submissions.dependencies.quota import QuotaMeter
from arena.submissions.dependencies.workspace import Workspace, open_workspace

Entries = dict[str, dict[str, Any]]
"""This maps the place of each installed package to its entry in npm's lock file."""

_PROBES = ((("view", "semver", "name"), ("E403", "E404")), (("ping",), ("E404",)))
"""Each probe is an npm command, with the error codes of a registry that works but lacks what the command asks for."""
_PROBE_OPTIONS = ("--fetch-timeout=30000", "--fetch-retries=1")
_REFUSED_SOURCE_CODES = ("EALLOWGIT", "EALLOWREMOTE", "EALLOWFILE", "EALLOWDIRECTORY", "EUNSUPPORTEDPROTOCOL")
_NOT_FOUND_CODES = ("E404", "ETARGET")
_AUTHORS_MISTAKE_CODES = ("EOVERRIDE", "EINVALIDTAGNAME", "EINVALIDPACKAGENAME")


class TarballFetcher:
    def __init__(self, npm: Npm) -> None:
        self._npm = npm
        with open_workspace(QuotaMeter(own=True)) as workspace:
            self._scopes = re.findall(r'(?m)^"?(@[^:]+):registry', npm.read_configuration(["list"], workspace))
        # A mirror often lists its upstream's addresses, and has the files itself. npm can move such an address only to
        # the main registry, which would be wrong for a scope that has its own.
        if not self._scopes:
            self._npm = replace(npm, options=(*npm.options, "--replace-registry-host=always"))

    def fetch(self, project: NodeProject) -> tuple[Package, ...]:
        """Return the packages that npm installs for a bot. Raise UnusableBotError or HostError if that fails."""
        with self._fetching(list(project.locations), project, own=True) as workspace:
            entries = {
                place: entry for place, entry in self._install(project, workspace).items() if not is_bundled(entry)
            }
            workspace.meter.check_count(len(entries))
            pins = {place: _registry_pin(place, entries) for place in sorted(entries)}
            algorithms = {algorithm for pin in pins.values() for algorithm, _ in _digests(pin)}
            tarballs = _cached_files_by_digest(workspace, algorithms)
            return tuple(_record(place, pin, entries[place], tarballs, workspace.meter) for place, pin in pins.items())

    def fetch_recorded(self, packages: Sequence[Package]) -> None:
        """Download exactly these tarballs again. Raise UnusableBotError or HostError if that fails."""
        with self._fetching([package.name for package in packages], None, own=False) as workspace:
            self._npm.run(["cache", "add", "--", *{f"{each.name}@{each.version}" for each in packages}], workspace)
            tarballs = _cached_files_by_digest(workspace, {"sha256"})
            for package in packages:
                if ("sha256", package.sha256) not in tarballs:
                    raise UnusableBotError(
                        f"This host's registry no longer has {quote(package.file)} as it was recorded. Use a registry "
                        "that has it, or start again with --fresh.",
                        "unclear",
                    )
                _store(tarballs["sha256", package.sha256])

    def _install(self, project: NodeProject, workspace: Workspace) -> Entries:
        manifest = {**project.dependencies, "overrides": project.overrides}
        entries = self._install_despite_peers(manifest, project.lock, workspace)
        if not (missing := _missing_programs(entries)):
            return entries
        # A lock file that was made on another system may lack them, and npm then does not add them.
        manifest["optionalDependencies"] = missing | project.dependencies.get("optionalDependencies", {})
        entries = self._install_despite_peers(manifest, project.lock, workspace)
        if missing := _missing_programs(entries):
            raise UnusableBotError(
                f"{describe_packages(missing)}, which holds a program for this host, could not be fetched from its "
                f"registry. {RUN_AGAIN_HINT}",
                "unclear",
            )
        return entries

    def _install_despite_peers(self, manifest: dict[str, Any], lock: LockFile | None, workspace: Workspace) -> Entries:
        """Install a manifest. If peers conflict, accept the author's choice, as the author must have told npm to."""
        remove_tree(workspace.project / "node_modules")
        install = partial(self._npm.install, manifest, lock.for_npm() if lock else None, workspace, "--bin-links=false")
        try:
            return install()
        except NpmFailure as failure:
            if failure.code != "ERESOLVE":
                raise
        return install("--force")

    @contextmanager
    def _fetching(self, names: Sequence[str], project: NodeProject | None, own: bool) -> Iterator[Workspace]:
        """Yield a workspace, and turn a failure in the block into UnusableBotError or IndexDownError."""
        subject = describe_packages(names)
        try:
            with open_workspace(QuotaMeter(own)) as workspace, prefix_errors(f"Fetching {subject}"):
                yield workspace
            return
        except NpmFailure as failure:
            error = self._explain(failure, project, subject)
            depends_on_registry = error.blame != "bot" or failure.code in _NOT_FOUND_CODES
        except UnusableBotError as unusable:
            error = unusable
            depends_on_registry = error.blame != "bot"
        if depends_on_registry and not self._has_packages(subject):
            note = "This host's registry seems to have no packages at all. Check its address in npm's configuration."
            raise UnusableBotError(f"{error}\n{note}", "unclear")
        raise error

    def _explain(self, failure: NpmFailure, project: NodeProject | None, subject: str) -> UnusableBotError:
        explanation = quote_tool("npm", str(failure))
        # npm writes a package as `name@version`.
        names = re.findall(r"(?<![\w/.-])(@?[\w./~-]+)@", str(failure))
        locations = [project.locations[name] for name in names if name in project.locations] if project else []
        where = locations[0] if locations else f"Fetching {subject}"
        if project is None:
            return UnusableBotError(
                f"{where}: it could not be fetched again. {RUN_AGAIN_HINT} {explanation}", "unclear"
            )
        if failure.code in _REFUSED_SOURCE_CODES or "aliases only work for registry deps" in explanation:
            return UnusableBotError(
                f"{where}: a package needs another from a URL or a path. {ONLY_HOST_INDEX_HINT} {explanation}",
                "unclear" if self._scopes else "bot",  # The address may then be the registry's own.
            )
        if failure.code == "EBADPLATFORM":  # The package may install on its author's machine.
            return UnusableBotError(
                f"{where}: a package is not for {node_platform()}. Make it optional. {explanation}", "unclear"
            )
        if failure.code in _AUTHORS_MISTAKE_CODES:
            return UnusableBotError(f"{where}: npm cannot install this here. Correct it. {explanation}")
        locked_names = {pin.name for pin in project.lock.pins.values()} if project.lock else set()
        lacks_locked_version = failure.code in _NOT_FOUND_CODES and not locked_names.isdisjoint(names)
        if project.lock and (failure.code == "EINTEGRITY" or lacks_locked_version):
            return UnusableBotError(
                f"{where}: {project.lock.path} disagrees with this host's registry. Either may be wrong. Make the lock "
                f"file again. {explanation}",
                "unclear",
            )
        if failure.code in _NOT_FOUND_CODES and ".tgz" not in explanation:
            is_in_other_registry = any(name.partition("/")[0] in self._scopes for name in names)
            return UnusableBotError(
                f"{where}: a package is not in this host's registry. Correct the name or the version. {explanation}",
                "unclear" if is_in_other_registry or project.has_merged_ranges else "bot",
            )
        return UnusableBotError(f"{where}: a package could not be fetched. {RUN_AGAIN_HINT} {explanation}", "unclear")

    def _has_packages(self, subject: str) -> bool:
        """Return whether the main registry works, or False if it has nothing. Raise IndexDownError if it is down."""
        with open_workspace(QuotaMeter(own=True)) as workspace:
            for probe, codes_for_missing in _PROBES:
                try:
                    self._npm.run([*probe, *_PROBE_OPTIONS], workspace)
                    return True
                except NpmFailure as failure:
                    if failure.code not in codes_for_missing:
                        problem = f"This host's npm registry does not work. {quote_tool('npm', str(failure))}\n"
                        raise IndexDownError(subject, problem, "npm") from None
        return False


def _missing_programs(entries: Entries) -> dict[str, str]:
    """Return the optional packages that were left out although they are named for this host, as `tool-linux-x64` is.

    Such a package holds a tool's program, so it is really required. Of those for different C libraries, one is enough.
    """
    host = "{os}-{cpu}".format(**node_traits())
    installed = set(map(import_name, entries))
    missing: dict[str, str] = {}
    for entry in entries.values():
        programs = {name: spec for name, spec in get_object(entry, "optionalDependencies").items() if host in name}
        if installed.isdisjoint(programs):
            missing |= programs
    return missing


def _registry_pin(place: str, entries: Entries) -> Pin:
    """Return what npm installed at a place. Raise UnusableBotError unless that is a package from the registry."""
    pin = parse_pin(place, entries[place])
    if pin is None:  # npm ends a circle of dependencies with a link.
        raise UnusableBotError(
            f"The versions that {quote(import_name(place))} needs depend on each other without end. Use other "
            "versions.",
            "unclear",
        )
    # A package's own lock file may give any address, which npm then asks the registry for.
    is_in_shrinkwrap = any(
        entry.get("hasShrinkwrap") and place.startswith(f"{other}/") for other, entry in entries.items()
    )
    if is_in_shrinkwrap and not is_registry_address(str(entries[place].get("resolved", "")), pin.name):
        raise UnusableBotError(f"A package's own lock file takes {quote(pin.name)} from a URL. {ONLY_HOST_INDEX_HINT}")
    return pin


def _digests(pin: Pin) -> list[tuple[str, str]]:
    """Return the algorithm and the hex digest of each hash in the pin's integrity."""
    hashes = re.findall(r"\b(sha1|sha256|sha384|sha512)-((?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2,3})?)", pin.integrity)
    return [(algorithm, base64.b64decode(digest + "==").hex()) for algorithm, digest in hashes]


def _cached_files_by_digest(workspace: Workspace, algorithms: set[str]) -> dict[tuple[str, str], Path]:
    """Return the files in npm's cache by algorithm and hex digest. npm keeps each tarball there as it arrived."""
    files = {}
    for path in filter(Path.is_file, workspace.cache.rglob("*")):
        for algorithm in algorithms:
            with path.open("rb") as file:
                files[algorithm, hashlib.file_digest(file, algorithm).hexdigest()] = path
    return files


def _record(
    place: str, pin: Pin, entry: dict[str, Any], tarballs: dict[tuple[str, str], Path], meter: QuotaMeter
) -> Package:
    file = f"{pin.name.rpartition('/')[2]}-{pin.version}.tgz"
    tarball = next((tarballs[digest] for digest in _digests(pin) if digest in tarballs), None)
    if tarball is None:
        raise UnusableBotError(
            f"This host's registry gives no hash for {quote(file)}, so it cannot be checked.", "unclear"
        )
    meter.count_download(tarball.stat().st_size, quote(file))
    platform = node_platform() if any(entry.get(trait) for trait in node_traits()) else ""
    return Package(pin.name, pin.version, file, _store(tarball), place, platform)


def _store(tarball: Path) -> str:
    with tarball.open("rb") as file:
        return download_cache.store(iter(partial(file.read, MB), b""), None)
