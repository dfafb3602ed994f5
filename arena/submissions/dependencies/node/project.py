"""Check a bot's package.json, and copy what npm may obey of it. Its scripts and its .npmrc are never copied."""

import posixpath
import re
from dataclasses import dataclass, field
from typing import Any

from arena.common.text import quote_redacted
from arena.league.bots.spec import UnusableBotError
from arena.submissions.dependencies.errors import ONLY_HOST_INDEX_HINT, external_source_error
from arena.submissions.dependencies.node.lock_file import LockFile, read_lock_file
from arena.submissions.dependencies.node.package_json import (
    MANIFEST,
    PACKAGE_NAME_PATTERN,
    JsonFile,
    find_local_packages,
    get_object,
    is_package_name,
    read_json_file,
    workspace_patterns,
)
from arena.submissions.dependencies.requirement_files import BotFiles

_MAX_RANGE_LENGTH = 256
_MAX_OVERRIDE_DEPTH = 16
_RANGE_OR_TAG = re.compile(r"(?!\.)[\w.+*^~<>=|\s-]*", re.ASCII)
_ALIAS = re.compile(rf"npm:{PACKAGE_NAME_PATTERN}(?:@(.*))?", re.ASCII)
_ARCHIVE_SUFFIXES = (".tgz", ".tar.gz", ".tar")


@dataclass
class NodeProject:
    dependencies: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each kind of dependency, this maps an import name to a version range, a tag or an alias."""
    overrides: dict[str, Any] = field(default_factory=dict)
    locations: dict[str, str] = field(default_factory=dict)
    """This maps each import name to the file and line that ask for it."""
    lock: LockFile | None = None
    has_merged_ranges: bool = False
    """This is true if two packages inside the bot want different ranges of one package, and must share a version."""


def read(files: BotFiles, folder: str) -> NodeProject:
    """Return what the project in this folder needs from the registry. Raise UnusableBotError if it is invalid."""
    project = NodeProject()
    manifest = read_json_file(files, posixpath.join(folder, MANIFEST))
    if manifest is None:
        return project
    for pattern in workspace_patterns(manifest):
        if posixpath.normpath(posixpath.join(folder, pattern)).startswith(("..", "/")):
            raise external_source_error(manifest.where("workspaces"), pattern)
    local_packages = find_local_packages(files, folder)
    for path in dict.fromkeys([folder, *local_packages.values()]):
        if file := read_json_file(files, posixpath.join(path, MANIFEST)):
            _add_dependencies(file, files, local_packages, project)
    if project.locations:
        project.overrides = _checked_overrides(get_object(manifest.data, "overrides"), manifest)
        # These are Yarn's. They are not applied, but the registry's package must not stand in for one from a URL.
        for name, spec in get_object(manifest.data, "resolutions").items():
            if not str(spec).startswith("npm:") and re.search("[:/]", str(spec)):
                raise external_source_error(manifest.where("resolutions", name), str(spec))
        project.lock = read_lock_file(files, folder)
    return project


def _add_dependencies(file: JsonFile, files: BotFiles, local_packages: dict[str, str], project: NodeProject) -> None:
    """Add one package.json's dependencies. The packages inside the bot share one `node_modules` with it."""
    wanted = {name: (kind, spec) for kind, name, spec in file.dependencies()}
    for name, (kind, spec) in wanted.items():
        if name in local_packages and (
            str(spec).startswith("workspace:")
            or _is_from_registry(str(spec))
            or files.find_path(file.folder, str(spec)) is not None
        ):
            continue
        where = file.where(kind, name)
        checked_spec = _checked_spec(name, spec, where)
        if name in project.locations:
            table = next(table for table in project.dependencies.values() if name in table)
            project.has_merged_ranges |= table[name] != checked_spec
            table[name] = _intersection(table[name], checked_spec)
        else:
            project.dependencies.setdefault(kind, {})[name] = checked_spec
            project.locations[name] = where


def _intersection(first: str, second: str) -> str:
    """Return the range of the versions that are in both ranges. Of two tags or aliases, return the first."""
    if first == second or not all(re.match(r"[\s<>=^~v]*\d", spec) and " - " not in spec for spec in (first, second)):
        return first
    return " || ".join(f"{left} {right}" for left in first.split("||") for right in second.split("||"))[:10_000]


def _is_from_registry(spec: str) -> bool:
    alias = _ALIAS.fullmatch(spec)
    wanted = (alias[1] or "") if alias else spec
    return bool(_RANGE_OR_TAG.fullmatch(wanted)) and not wanted.lower().endswith(_ARCHIVE_SUFFIXES)


def _checked_spec(name: str, spec: object, where: str) -> str:
    """Return the wanted versions of a package. Raise UnusableBotError unless it is a package in the registry."""
    prefix = f"{where}: it needs {quote_redacted(name)}"
    if not is_package_name(name) or not isinstance(spec, str):
        raise UnusableBotError(f"{prefix}, which is not a package's name with a version. Correct it.")
    if not _is_from_registry(spec.strip()):
        raise UnusableBotError(
            f"{prefix} from {quote_redacted(spec)}, which is a URL or a path that is not in the bot. "
            f"{ONLY_HOST_INDEX_HINT}"
        )
    if len(spec) > _MAX_RANGE_LENGTH:
        raise UnusableBotError(f"{prefix} in a version that is too long for any package. Correct it.")
    return spec.strip()


def _checked_overrides(overrides: dict[str, Any], manifest: JsonFile, depth: int = 0) -> dict[str, Any]:
    if depth > _MAX_OVERRIDE_DEPTH:
        raise UnusableBotError(f"{manifest.where('overrides')}: the overrides are nested too deeply. Use fewer levels.")
    for key, value in overrides.items():
        if isinstance(value, dict):
            _checked_overrides(value, manifest, depth + 1)
            continue
        is_reference = isinstance(value, str) and value.startswith("$") and is_package_name(value[1:])
        if not (is_reference or (isinstance(value, str) and _is_from_registry(value))):
            raise external_source_error(manifest.where("overrides", key), str(value))
    return overrides
