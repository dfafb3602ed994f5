"""Takes versions from uv.lock or poetry.lock, and never an address."""

from typing import Any

from packaging.markers import Marker
from packaging.utils import canonicalize_name

from arena.league.bots.tree import Tree
from arena.submissions.dependencies.python.toml_file import TomlFile
from arena.submissions.dependencies.python.wishes import Wishes
from arena.submissions.dependencies.submitted import text_of

LOCK_FILES = ("uv.lock", "poetry.lock")


def read_pins(files: Tree, wishes: Wishes) -> None:
    for name in LOCK_FILES:
        if (text := text_of(files, name)) is not None:
            return _read(TomlFile(name, text), _lines_of_names(text), wishes)


def holds_here(marker: object) -> bool:
    """One that cannot be evaluated is taken to hold."""
    try:
        return not isinstance(marker, str) or Marker(marker).evaluate()
    except (ValueError, KeyError, RecursionError):
        return True


def _lines_of_names(text: str) -> dict[str, int]:
    lines = enumerate(text.split("\n"), 1)
    return {line.split('"')[1]: number for number, line in lines if line.startswith('name = "')}


def _read(file: TomlFile, lines: dict[str, int], wishes: Wishes) -> None:
    entries: dict[str, list[dict[str, Any]]] = {}
    for entry in file.items(dict, "package"):
        entries.setdefault(file.checked(entry.get("name"), str, "name"), []).append(entry)
    for name, forks in entries.items():
        where = f"{file.name}, line {lines[name]}" if name in lines else file.name
        ours = forks if len(forks) == 1 else list(filter(_is_for_this_host, forks))
        if not all(_is_from_an_index(file.checked(entry.get("source", {}), dict, "source")) for entry in ours):
            wishes.elsewhere.setdefault(canonicalize_name(name), where)
        elif len(ours) == 1 and "version" in ours[0]:
            wishes.ask(f"{name}=={ours[0]['version']}", where, constraint=True)


def _is_for_this_host(entry: dict[str, Any]) -> bool:
    markers = entry.get("resolution-markers") or entry.get("markers")
    if isinstance(markers, dict):
        markers = markers.get("main")
    return any(map(holds_here, markers if isinstance(markers, list) else [markers]))


def _is_from_an_index(source: dict[str, Any]) -> bool:
    if "registry" in source:  # For uv, a folder of wheels is a registry too.
        return str(source["registry"]).startswith(("http://", "https://"))
    return not source or source.get("type") == "legacy"
