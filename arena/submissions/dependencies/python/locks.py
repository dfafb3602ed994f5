"""Read pinned versions from uv.lock or poetry.lock. The URLs in a lock file are never used."""

import posixpath
from typing import Any

from arena.submissions.dependencies.python.requirements import Requirements, is_marker_true
from arena.submissions.dependencies.python.toml_file import TomlFile
from arena.submissions.dependencies.requirement_files import BotFiles, read_submitted_text

_LOCK_FILES = ("uv.lock", "poetry.lock")
_UV_PATH_KEYS = ("editable", "directory", "virtual", "path")


def read_pins(files: BotFiles, folder: str, requirements: Requirements) -> None:
    for name in _LOCK_FILES:
        path = posixpath.join(folder, name)
        if (text := read_submitted_text(files, path)) is not None:
            return _read_lock_file(TomlFile(path, text), _line_numbers_by_name(text), files, requirements)


def is_in_lock_file(where: str) -> bool:
    return where.partition(", line ")[0].endswith(_LOCK_FILES)


def _line_numbers_by_name(text: str) -> dict[str, int]:
    lines = enumerate(text.split("\n"), 1)
    return {line.split('"')[1]: number for number, line in lines if line.startswith('name = "')}


def _read_lock_file(file: TomlFile, lines: dict[str, int], files: BotFiles, requirements: Requirements) -> None:
    entries: dict[str, list[dict[str, Any]]] = {}
    for entry in file.items(dict, "package"):
        entries.setdefault(file.checked(entry.get("name"), str, "name"), []).append(entry)
    for name, variants in entries.items():
        where = f"{file.name}, line {lines[name]}" if name in lines else file.name
        host_entries = variants if len(variants) == 1 else list(filter(_is_for_this_host, variants))
        sources = [file.checked(entry.get("source", {}), dict, "source") for entry in host_entries]
        if other_sources := [source for source in sources if not _is_from_an_index(source)]:
            requirements.note_source(name, _path_in_bot(other_sources[0], files, file.folder), where)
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


def _path_in_bot(source: dict[str, Any], files: BotFiles, folder: str) -> str | None:
    keys = ("url",) if source.get("type") in ("directory", "file") else _UV_PATH_KEYS
    return next((files.find_path(folder, str(source[key])) for key in keys if key in source), None)
