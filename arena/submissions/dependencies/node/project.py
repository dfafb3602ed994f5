"""Reads a bot's package.json and its lock file. Its .npmrc, its scripts and its overrides have no say."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from arena.league.bots.spec import Unusable
from arena.league.bots.tree import Tree
from arena.submissions.dependencies.node.needs import NAME, Need, is_name, listed_in, need_of, table, version_of
from arena.submissions.dependencies.submitted import LARGEST_MANIFEST, text_of
from arena.submissions.dependencies.wording import ONLY_THE_INDEX, place_of, url_or_path

_LONGEST_ADDRESS = 2000
_PLACE = re.compile(rf"node_modules/{NAME}(?:/node_modules/{NAME})*", re.ASCII)


@dataclass(frozen=True)
class Pin:
    name: str
    version: str
    integrity: str
    file: str
    """The lock file."""


@dataclass(frozen=True)
class Project:
    needs: list[Need] = field(default_factory=list)
    pins: dict[str, Pin] = field(default_factory=dict)
    """By place."""


def read(files: Tree) -> Project:
    """Raises Unusable."""
    text = text_of(files, "package.json", LARGEST_MANIFEST)
    if text is None:
        return Project()
    manifest = _parse("package.json", text)

    def where(*keys: str) -> str:
        return place_of("package.json", text, *map(_key_pattern, keys))

    for kind in ("dependencies", "devDependencies"):
        if not isinstance(manifest.get(kind) or {}, dict):
            raise Unusable(f'{where(kind)}: `{kind}` must be an object, such as {{"lodash": "^4"}}.')
    listed = listed_in(manifest, "devDependencies")
    needs = [need_of(folder, spec, kind, where(kind, folder)) for folder, (spec, kind) in listed.items()]
    if not needs:
        return Project()
    # In both cases, the registry's package of the same name is not what is meant.
    if manifest.get("workspaces"):
        raise Unusable(f"{where('workspaces')}: a bot cannot have `workspaces`. Remove them. {ONLY_THE_INDEX}")
    for key in ("overrides", "resolutions"):
        for folder, spec in _overrides(table(manifest, key)):
            if not spec.startswith(("$", "npm:")) and re.search("[:/]", spec):
                raise url_or_path(where(key, folder), spec)
    return Project(needs, _pins(files))


def _parse(file: str, text: str) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise Unusable(f"{file}, line {error.lineno}: it is not valid JSON ({error.msg}). Correct it.") from None
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict):
        raise Unusable(f"{file} does not hold a JSON object. Make it again with npm.")
    return document


def _key_pattern(key: str) -> str:
    return rf'"{re.escape(key)}"\s*:'


def _overrides(overrides: dict[str, Any]) -> Iterator[tuple[str, str]]:
    waiting = list(overrides.items())
    for folder, spec in waiting:
        if isinstance(spec, dict):
            waiting += spec.items()
        else:
            yield folder, str(spec)


def _pins(files: Tree) -> dict[str, Pin]:
    for file in ("npm-shrinkwrap.json", "package-lock.json"):
        if (text := text_of(files, file)) is not None:
            lock = _parse(file, text)
            pins = {}
            for place, entry in (table(lock, "packages") or _flattened(lock)).items():
                if place and isinstance(entry, dict) and not (entry.get("inBundle") or entry.get("bundled")):
                    if pin := _pin(place, entry, file):
                        pins[place] = pin
                    elif "node_modules/" in place:  # The others are only the targets of links.
                        key = place if "packages" in lock else _folder(place)
                        raise url_or_path(place_of(file, text, _key_pattern(key)), _folder(place))
            return pins
    return {}


def _flattened(lock: dict[str, Any]) -> dict[str, Any]:
    """The first format of lock file nests its entries."""
    entries = [("", lock)]
    for place, entry in entries:
        inside = table(entry, "dependencies")
        entries += [(f"{place}/node_modules/{name}".lstrip("/"), table(inside, name)) for name in inside]
    return dict(entries)


def _pin(place: str, entry: dict[str, Any], file: str) -> Pin | None:
    """None unless it came from a registry."""
    name, version = str(entry.get("name") or _folder(place)), str(entry.get("version", ""))
    if alias := re.fullmatch(r"npm:(.+)@(.+)", version):
        name, version = alias.groups()
    if entry.get("link") or not (_PLACE.fullmatch(place) and is_name(name) and version_of(version)):
        return None
    address = unquote(str(entry.get("resolved") or ""))[:_LONGEST_ADDRESS]
    quoted = re.escape(name)
    ordinary = rf"https?://.*/({quoted}/(-|download)/[^?#]+\.tgz([?#].*)?|download/{quoted}/[^/]+/\w+)"
    if address and not re.fullmatch(ordinary, address):
        return None
    return Pin(name, version, str(entry.get("integrity") or ""), file)


def _folder(place: str) -> str:
    return place.rpartition("node_modules/")[2]
