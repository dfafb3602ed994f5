"""Read the JSON files of a Node project, and find the packages that are folders of the bot itself."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from arena.common.text import one_line
from arena.league.bots.spec import UnusableBotError
from arena.submissions.dependencies.errors import find_location
from arena.submissions.dependencies.requirement_files import (
    MAX_LOCAL_PACKAGES,
    MAX_MANIFEST_BYTES,
    BotFiles,
    read_submitted_text,
    too_many_local_packages_error,
)
from arena.submissions.paths import join_path, parent_folders

MANIFEST = "package.json"
DEPENDENCY_KINDS = ("peerDependencies", "dependencies", "optionalDependencies", "devDependencies")
"""If a package is of several kinds, npm takes the last."""
PACKAGE_NAME_PATTERN = r"(?:@[A-Za-z0-9~_-][\w.~-]{0,213}/[\w~-][\w.~-]{0,213}|[A-Za-z0-9][\w.~-]{0,213})"

_PATH_SPEC = re.compile(r"file:|link:|\.|[^:]*\.(tgz|tar|tar\.gz)$")


@dataclass(frozen=True)
class JsonFile:
    path: str
    text: str
    data: dict[str, Any]

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    def where(self, *keys: str) -> str:
        """Return the file and line of the last key. Each key is searched for from the position of the one before."""
        return find_location(one_line(self.path), self.text, *(rf'"{re.escape(key)}"\s*:' for key in keys))

    def dependencies(self) -> Iterator[tuple[str, str, object]]:
        """Yield the kind, the import name and the wanted versions of each dependency, except optional peers."""
        for kind in DEPENDENCY_KINDS:
            if not isinstance(self.data.get(kind) or {}, dict):
                raise UnusableBotError(f'{self.where(kind)}: `{kind}` must be an object, such as {{"lodash": "^4"}}.')
            for name, spec in get_object(self.data, kind).items():
                is_optional = get_object(get_object(self.data, "peerDependenciesMeta"), name).get("optional")
                if not (kind == "peerDependencies" and is_optional):
                    yield kind, name, spec


def read_json_file(files: BotFiles, path: str, max_bytes: int = MAX_MANIFEST_BYTES) -> JsonFile | None:
    """Return the file, or None if it is missing. Raise UnusableBotError unless it holds a JSON object."""
    text = read_submitted_text(files, path, max_bytes)
    if text is None:
        return None
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise UnusableBotError(
            f"{one_line(path)}, line {error.lineno}: it is not valid JSON ({error.msg}). Correct it."
        ) from None
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise UnusableBotError(f"{one_line(path)} does not hold a JSON object. Make it again with npm.")
    return JsonFile(path, text, data)


def get_object(document: dict[str, Any], key: str) -> dict[str, Any]:
    """Return the JSON object under a key, or an empty one if the value is missing or has another type."""
    value = document.get(key)
    return value if isinstance(value, dict) else {}


def is_package_name(name: str) -> bool:
    return bool(re.fullmatch(PACKAGE_NAME_PATTERN, name, re.ASCII)) and name.rpartition("/")[2] != "node_modules"


def find_local_packages(files: BotFiles, folder: str) -> dict[str, str]:
    """Map the import name of each package that is inside the bot to its path, for the project in this folder.

    These are the members of the project's workspaces, and the packages that are required by a path, directly or not.
    """
    packages: dict[str, str] = {}
    for parent in parent_folders(join_path(folder, MANIFEST)):
        packages |= _workspace_members(files, parent)
    project_folders = list(dict.fromkeys([folder, *packages.values()]))
    for project_folder in project_folders:  # The list grows when one package requires another.
        manifest = read_json_file(files, posixpath.join(project_folder, MANIFEST))
        if manifest is None:
            continue
        for _, name, spec in manifest.dependencies():
            is_path = isinstance(spec, str) and is_package_name(name) and _PATH_SPEC.match(spec)
            if is_path and (path := files.find_path(project_folder, str(spec))) is not None:
                packages.setdefault(name, path)
                if path not in project_folders:
                    project_folders.append(path)
            if len(packages) > MAX_LOCAL_PACKAGES:
                raise too_many_local_packages_error(manifest.where(name))
    return packages


def workspace_patterns(manifest: JsonFile) -> list[str]:
    patterns = get_object(manifest.data, "workspaces").get("packages", manifest.data.get("workspaces"))
    return [pattern for pattern in patterns if isinstance(pattern, str)] if isinstance(patterns, list) else []


def _workspace_members(files: BotFiles, folder: str) -> dict[str, str]:
    manifest = _read_if_valid(files, posixpath.join(folder, MANIFEST))
    patterns = workspace_patterns(manifest)[:MAX_LOCAL_PACKAGES] if manifest else []
    patterns = [join_path(folder, f"{pattern[:200]}/{MANIFEST}") for pattern in patterns]
    paths = [path for path in sorted(files) if path.endswith(f"/{MANIFEST}") and "node_modules/" not in path]
    matching_paths = [path for path in paths if any(fnmatchcase(path, pattern) for pattern in patterns)]
    members = {}
    for path in matching_paths[:MAX_LOCAL_PACKAGES]:
        if member := _read_if_valid(files, path):
            name = str(member.data.get("name") or posixpath.basename(member.folder))
            if is_package_name(name):
                members[name] = member.folder
    return members


def _read_if_valid(files: BotFiles, path: str) -> JsonFile | None:
    """Return the file, or None if it is missing or invalid. The bot may not use the project that it belongs to."""
    with suppress(UnusableBotError):
        return read_json_file(files, path)
    return None
