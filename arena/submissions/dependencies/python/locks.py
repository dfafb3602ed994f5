"""Read pinned versions from uv.lock or poetry.lock. The URLs in a lock file are never used."""

from typing import Any

from packaging.markers import Marker
from packaging.utils import canonicalize_name

from arena.league.bots.tree import Tree
from arena.submissions.dependencies.python.requirements import Requirements
from arena.submissions.dependencies.python.toml_file import TomlFile
from arena.submissions.dependencies.requirement_files import read_submitted_text

LOCK_FILES = ("uv.lock", "poetry.lock")


def read_pins(files: Tree, requirements: Requirements) -> None:
    for name in LOCK_FILES:
        if (text := read_submitted_text(files, name)) is not None:
            return _read_lock_file(TomlFile(name, text), _line_numbers_by_name(text), requirements)


def is_marker_true(marker: object) -> bool:
    """Return whether an environment marker is true on this host. One that cannot be evaluated counts as true."""
    try:
        return not isinstance(marker, str) or Marker(marker).evaluate()
    except (ValueError, KeyError, RecursionError):
        return True


def _line_numbers_by_name(text: str) -> dict[str, int]:
    lines = enumerate(text.split("\n"), 1)
    return {line.split('"')[1]: number for number, line in lines if line.startswith('name = "')}


def _read_lock_file(file: TomlFile, lines: dict[str, int], requirements: Requirements) -> None:
    entries: dict[str, list[dict[str, Any]]] = {}
    for entry in file.items(dict, "package"):
        entries.setdefault(file.checked(entry.get("name"), str, "name"), []).append(entry)
    for name, variants in entries.items():
        where = f"{file.name}, line {lines[name]}" if name in lines else file.name
        host_entries = variants if len(variants) == 1 else list(filter(_is_for_this_host, variants))
        if not all(_is_from_an_index(file.checked(entry.get("source", {}), dict, "source")) for entry in host_entries):
            requirements.external_sources.setdefault(canonicalize_name(name), where)
        elif len(host_entries) == 1 and "version" in host_entries[0]:
            requirements.add(f"{name}=={host_entries[0]['version']}", where, constraint=True)


def _is_for_this_host(entry: dict[str, Any]) -> bool:
    markers = entry.get("resolution-markers") or entry.get("markers")
    if isinstance(markers, dict):
        markers = markers.get("main")
    return any(map(is_marker_true, markers if isinstance(markers, list) else [markers]))


def _is_from_an_index(source: dict[str, Any]) -> bool:
    if "registry" in source:  # For uv, a folder of wheels is a registry too.
        return str(source["registry"]).startswith(("http://", "https://"))
    return not source or source.get("type") == "legacy"
