"""Read the versions in a bot's lock file, and write them for npm. The addresses in a lock file are never used."""

import posixpath
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from arena.submissions.dependencies.errors import external_source_error
from arena.submissions.dependencies.node.package_json import (
    PACKAGE_NAME_PATTERN,
    get_object,
    is_package_name,
    read_json_file,
)
from arena.submissions.dependencies.requirement_files import MAX_LOCK_FILE_BYTES, BotFiles

_MAX_URL_LENGTH = 2000
_MAX_NESTING_DEPTH = 32
_PLACE = re.compile(
    rf"node_modules/{PACKAGE_NAME_PATTERN}(?:/node_modules/{PACKAGE_NAME_PATTERN}){{0,{_MAX_NESTING_DEPTH}}}", re.ASCII
)
_VERSION = re.compile(r"v?\d{1,16}\.\d{1,16}\.\d{1,16}[\w.+-]{0,200}", re.ASCII)


@dataclass(frozen=True)
class Pin:
    """A pin is the exact version of a package from the registry."""

    name: str
    version: str
    integrity: str


@dataclass(frozen=True)
class LockFile:
    path: str
    pins: dict[str, Pin]
    """Each key is a place, which is a package's folder, such as `node_modules/a/node_modules/b`."""

    def for_npm(self) -> dict[str, Any]:
        """Return a lock file of version 1, which holds only versions and hashes. npm asks the registry for the rest."""
        entries: dict[str, dict[str, Any]] = {"": {"lockfileVersion": 1, "requires": True}}
        for place, pin in sorted(self.pins.items()):
            if parent_place(place) in entries:
                is_alias = pin.name != import_name(place)
                entries[place] = {"version": f"npm:{pin.name}@{pin.version}" if is_alias else pin.version}
                if pin.integrity:
                    entries[place]["integrity"] = pin.integrity
                entries[parent_place(place)].setdefault("dependencies", {})[import_name(place)] = entries[place]
        return entries[""]


def read_lock_file(files: BotFiles, folder: str) -> LockFile | None:
    """Return the lock file in this folder, if any. Raise UnusableBotError if it takes a package from outside."""
    for name in ("npm-shrinkwrap.json", "package-lock.json"):
        if file := read_json_file(files, posixpath.join(folder, name), MAX_LOCK_FILE_BYTES):
            break
    else:
        return None
    pins = {}
    for place, entry in (get_object(file.data, "packages") or _flatten(file.data)).items():
        # The other entries are the project itself, the targets of links, and what is inside another's tarball.
        if "node_modules/" not in place or not isinstance(entry, dict) or is_bundled(entry):
            continue
        # A package inside the bot may have a `node_modules` of its own. Here it shares that of the project.
        own_place = place[place.index("node_modules/") :]
        pin = parse_pin(own_place, entry)
        address = str(entry.get("resolved") or "")
        if pin and is_registry_address(address, pin.name):
            if place == own_place:
                pins[place] = pin
        elif files.find_path(folder, address or str(entry.get("version") or "/")) is None:
            key = place if "packages" in file.data else import_name(place)
            raise external_source_error(file.where(key), import_name(place))
    return LockFile(file.path, pins)


def parse_pin(place: str, entry: dict[str, Any]) -> Pin | None:
    """Return the pin for a lock file's entry, or None if it is a link or has no plain name and version."""
    name = str(entry.get("name") or import_name(place))
    version = str(entry.get("version", ""))
    if alias := re.fullmatch(r"npm:(.+)@([^@]+)", version[:500]):
        name, version = alias.groups()
    if entry.get("link") or not (_PLACE.fullmatch(place) and is_package_name(name) and _VERSION.fullmatch(version)):
        return None
    return Pin(name, version, str(entry.get("integrity") or ""))


def is_registry_address(address: str, name: str) -> bool:
    """Return whether the address is missing, or is where some registry would keep a tarball of this package."""
    quoted = re.escape(name)
    pattern = rf"https?://.*/({quoted}/(-|download)/[^?#]+\.tgz([?#].*)?|download/{quoted}/[^/]+/\w+)"
    return not address or bool(re.fullmatch(pattern, unquote(address[:_MAX_URL_LENGTH])))


def is_bundled(entry: dict[str, Any]) -> bool:
    return bool(entry.get("inBundle") or entry.get("bundled"))


def import_name(place: str) -> str:
    return f"/{place}".rpartition("/node_modules/")[2]


def parent_place(place: str) -> str:
    """Return the place of the package whose `node_modules` holds this one, or "" for the project itself."""
    return place.rpartition("/node_modules/")[0]


def _flatten(lock: dict[str, Any]) -> dict[str, Any]:
    """Return the entries of a version 1 lock file by their places. That version nests its entries."""
    entries = [("", lock)]
    for place, entry in entries:
        children = get_object(entry, "dependencies")
        entries += [(f"{place}/node_modules/{name}".lstrip("/"), get_object(children, name)) for name in children]
    return dict(entries)
