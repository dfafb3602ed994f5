"""Read a bot's package.json and its lock file. Its .npmrc, its scripts and its overrides are not applied."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import Tree
from arena.submissions.dependencies.errors import ONLY_HOST_INDEX_HINT, external_source_error, find_location
from arena.submissions.dependencies.node.requirements import (
    PACKAGE_NAME_PATTERN,
    NodeRequirement,
    get_object,
    is_package_name,
    listed_dependencies,
    parse_requirement,
    parse_version,
)
from arena.submissions.dependencies.requirement_files import MAX_MANIFEST_BYTES, read_submitted_text

_MAX_URL_LENGTH = 2000
_INSTALL_PATH = re.compile(rf"node_modules/{PACKAGE_NAME_PATTERN}(?:/node_modules/{PACKAGE_NAME_PATTERN})*", re.ASCII)


@dataclass(frozen=True)
class Pin:
    """A pin is the exact version of a package that a lock file asks for."""

    name: str
    version: str
    integrity: str
    file: str
    """This is the name of the lock file."""


@dataclass(frozen=True)
class NodeProject:
    requirements: list[NodeRequirement] = field(default_factory=list)
    pins: dict[str, Pin] = field(default_factory=dict)
    """The keys are install paths, such as `node_modules/a/node_modules/b`."""


def read(files: Tree) -> NodeProject:
    """Return the requirements and pins in a bot's files. Raise UnusableBotError if they are invalid."""
    text = read_submitted_text(files, "package.json", MAX_MANIFEST_BYTES)
    if text is None:
        return NodeProject()
    manifest = _parse("package.json", text)

    def where(*keys: str) -> str:
        return find_location("package.json", text, *map(_key_pattern, keys))

    for kind in ("dependencies", "devDependencies"):
        if not isinstance(manifest.get(kind) or {}, dict):
            raise UnusableBotError(f'{where(kind)}: `{kind}` must be an object, such as {{"lodash": "^4"}}.')
    listed = listed_dependencies(manifest, "devDependencies")
    requirements = [
        parse_requirement(folder, spec, kind, where(kind, folder)) for folder, (spec, kind) in listed.items()
    ]
    if not requirements:
        return NodeProject()
    # Workspaces and overrides from a URL are refused, because the registry's package of that name is another one.
    if manifest.get("workspaces"):
        raise UnusableBotError(
            f"{where('workspaces')}: a bot cannot have `workspaces`. Remove them. {ONLY_HOST_INDEX_HINT}"
        )
    for key in ("overrides", "resolutions"):
        for folder, spec in _overrides(get_object(manifest, key)):
            if not spec.startswith(("$", "npm:")) and re.search("[:/]", spec):
                raise external_source_error(where(key, folder), spec)
    return NodeProject(requirements, _read_pins(files))


def _parse(file: str, text: str) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise UnusableBotError(
            f"{file}, line {error.lineno}: it is not valid JSON ({error.msg}). Correct it."
        ) from None
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict):
        raise UnusableBotError(f"{file} does not hold a JSON object. Make it again with npm.")
    return document


def _key_pattern(key: str) -> str:
    return rf'"{re.escape(key)}"\s*:'


def _overrides(overrides: dict[str, Any]) -> Iterator[tuple[str, str]]:
    pending = list(overrides.items())
    for folder, spec in pending:
        if isinstance(spec, dict):
            pending += spec.items()
        else:
            yield folder, str(spec)


def _read_pins(files: Tree) -> dict[str, Pin]:
    for file in ("npm-shrinkwrap.json", "package-lock.json"):
        text = read_submitted_text(files, file)
        if text is not None:
            return _pins_in_lock_file(file, text)
    return {}


def _pins_in_lock_file(file: str, text: str) -> dict[str, Pin]:
    lock = _parse(file, text)
    entries = get_object(lock, "packages") or _flatten_lock(lock)
    pins = {}
    for place, entry in entries.items():
        if not place or not isinstance(entry, dict) or entry.get("inBundle") or entry.get("bundled"):
            continue
        if pin := _parse_pin(place, entry, file):
            pins[place] = pin
        elif "node_modules/" in place:  # The other entries are only the targets of links.
            key = place if "packages" in lock else _import_name(place)
            raise external_source_error(find_location(file, text, _key_pattern(key)), _import_name(place))
    return pins


def _flatten_lock(lock: dict[str, Any]) -> dict[str, Any]:
    """Return the entries of a version 1 lock file by their install paths. That version nests its entries."""
    entries = [("", lock)]
    for place, entry in entries:
        children = get_object(entry, "dependencies")
        entries += [(f"{place}/node_modules/{name}".lstrip("/"), get_object(children, name)) for name in children]
    return dict(entries)


def _parse_pin(place: str, entry: dict[str, Any], file: str) -> Pin | None:
    """Return the pin for a lock file's entry, or None if the package did not come from a registry."""
    name = str(entry.get("name") or _import_name(place))
    version = str(entry.get("version", ""))
    if alias := re.fullmatch(r"npm:(.+)@(.+)", version):
        name, version = alias.groups()
    if entry.get("link") or not (_INSTALL_PATH.fullmatch(place) and is_package_name(name) and parse_version(version)):
        return None
    address = unquote(str(entry.get("resolved") or ""))[:_MAX_URL_LENGTH]
    quoted = re.escape(name)
    registry_url_pattern = rf"https?://.*/({quoted}/(-|download)/[^?#]+\.tgz([?#].*)?|download/{quoted}/[^/]+/\w+)"
    if address and not re.fullmatch(registry_url_pattern, address):
        return None
    return Pin(name, version, str(entry.get("integrity") or ""), file)


def _import_name(place: str) -> str:
    return place.rpartition("node_modules/")[2]
