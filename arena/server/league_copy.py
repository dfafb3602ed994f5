"""Copy a league file with its roster, its game and its bots, so that the copy works without the originals.

A file inside the league's folder keeps its place. Any other file goes below `ELSEWHERE_FOLDER`, under its whole path.
The folders above a bot keep their names in both cases, because a bot is matched to its stored version by those names.
"""

import glob
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path, PurePosixPath

from arena.common.document.nodes import Node
from arena.common.document.parser import parse_document
from arena.common.document.writer import format_document
from arena.league.bots.spec import Entry
from arena.league.bots.tree import MAX_DEPTH, is_junk
from arena.league.class_keys import read_roster_keys
from arena.league.loader import read_entry
from arena.league.model import League
from arena.submissions.class_downloads import items_from_same_sender, may_be_a_bot
from arena.submissions.discovery import ELSEWHERE_FOLDER, expand_glob, is_builtin, literal_path
from arena.submissions.folders import GENERATED_FOLDER_MARKERS
from arena.submissions.items import DiskItem
from arena.workbench.scaffold import own_kits_folder


@dataclass(frozen=True)
class _NamedPath:
    """A named path is one value of the league file that leads to files."""

    node: Node
    start: Path
    """This is the path up to its first wildcard."""
    sources: list[Path]
    """These are the files and folders to copy."""
    pattern: str = ""
    """This is the rest of a glob, from its first wildcard on."""


def copy_league(league: League, destination: Path) -> Path:
    """Copy a league that was read from a file into a new folder, and return the path of the copied league file."""
    assert league.path is not None
    file = Path(os.path.abspath(league.path))
    data = file.read_bytes()
    root = parse_document(data, str(file))
    fields = root.mapping()
    named_paths = _named_paths(league, fields, file.parent)
    layout = _Layout(file.parent, named_paths)

    destination.mkdir()
    sources = {layout.place_of(source): source for named in named_paths for source in named.sources}
    # The deepest come first, so that nothing is ever written through a link that was copied with a folder.
    for place in sorted(sources, key=lambda place: -len(place.parts)):
        source = Path(os.path.realpath(sources[place]))
        _copy_item(source, destination / place, source, Path(os.path.realpath(file)))

    # Nodes are told apart by identity, because two values of the file may be equal.
    new_paths = {id(named.node): new_path for named in named_paths if (new_path := layout.new_spelling(named))}
    for node, host_folder in _folders_left_on_host(league, fields):
        if not os.path.isabs(os.path.expanduser(node.text())):
            new_paths[id(node)] = host_folder
    copy = destination / file.name
    if new_paths:
        original = copy.with_name(f".{copy.name}.original")
        original.write_bytes(data)
        heading = f"# `arena backup` changed the paths in this file. The file as it was written is {original.name}.\n"
        data = (heading + format_document(root, lambda node: new_paths.get(id(node)))).encode()
    copy.write_bytes(data)
    return copy


class _Layout:
    """A layout says where each file goes in the copy."""

    def __init__(self, folder: Path, named_paths: list[_NamedPath]) -> None:
        self._folder = folder
        # If a bot or a glob covers the league's folder, then the files inside and outside it must stay together.
        self._moves_everything = any(map(self._covers_folder, named_paths))

    def place_of(self, path: Path) -> Path:
        """Return where the copy of a path is, relative to the copied league file."""
        path = Path(os.path.abspath(path))
        if path.is_relative_to(self._folder) and not self._moves_everything:
            return path.relative_to(self._folder)
        return Path(ELSEWHERE_FOLDER, *path.parts[1:])

    def new_spelling(self, named: _NamedPath) -> str | None:
        """Return the text that leads to the copy, or None if the league file's own text does."""
        place = self.place_of(named.start).as_posix()
        if PurePosixPath(place, named.pattern) == PurePosixPath(named.node.text().replace("\\", "/")):
            return None
        return f"{glob.escape(place)}/{named.pattern}" if named.pattern else place

    def _covers_folder(self, named: _NamedPath) -> bool:
        start = Path(os.path.abspath(named.start))
        return start in self._folder.parents or (start == self._folder and not named.pattern)


def _named_paths(league: League, fields: dict[str, Node], folder: Path) -> list[_NamedPath]:
    named_paths = []
    roster_node, _ = read_roster_keys(fields.get("roster"), None)
    if roster_node and league.roster:
        named_paths.append(_NamedPath(roster_node, league.roster, [league.roster]))
    if "game" in fields and league.setup.game.source is not None:
        game_file = Path(league.setup.game.name)
        kits = own_kits_folder(league.setup.game)
        named_paths.append(_NamedPath(fields["game"], game_file, [game_file, kits] if kits else [game_file]))
    for key in ("staff", "bots"):
        for node in fields[key].items() if key in fields else ():
            entry = read_entry(node, folder)
            if not is_builtin(entry):
                named_paths.append(_bot_path(node.find_deepest(("path",)), entry))
    return named_paths


def _folders_left_on_host(league: League, fields: dict[str, Node]) -> Iterator[tuple[Node, str]]:
    """Yield each value that names a folder which is not copied, with that folder's absolute path."""
    if "allow_read" in fields:
        yield from zip(fields["allow_read"].items(), league.setup.allow_read, strict=True)
    if league.grading and league.grading.earlier_results:
        nodes = fields["grading"].mapping()["earlier_results"].items()
        yield from zip(nodes, league.grading.earlier_results, strict=True)


def _bot_path(node: Node, entry: Entry) -> _NamedPath:
    if path := literal_path(entry):
        items = items_from_same_sender(DiskItem(path)) if entry.entry else [DiskItem(path)]
        return _NamedPath(node, path, [item.path for item in items])
    text = os.path.expanduser(entry.path.replace("\\", "/"))
    path = entry.folder / text
    archive = next((parent for parent in path.parents if os.path.isfile(parent)), None)
    if archive or not glob.has_magic(text):
        return _NamedPath(node, path, [archive] if archive else [])
    parts = text.split("/")
    start = "".join(f"{part}/" for part in takewhile(lambda part: not glob.has_magic(part), parts))
    # A file that is no bot is copied too, because it may be a learning platform's list of who sent what.
    matches = [match for match in expand_glob(text, entry.folder) if match.is_file() or may_be_a_bot(DiskItem(match))]
    return _NamedPath(node, entry.folder / start, matches, text.removeprefix(start))


def _copy_item(source: Path, target: Path, root: Path, league_file: Path) -> None:
    """Copy a file, a link or a folder that lies in `root`, without what arena leaves out of a bot."""
    is_copied = target.is_symlink() or target.is_file()
    if is_copied or source == league_file or len(source.parts) - len(root.parts) > MAX_DEPTH:
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_symlink():
        # Arena never reads through a link that leads out of a bot, but the link's target is part of the version.
        real_path = Path(os.path.realpath(source))
        if not target.exists():
            target.symlink_to(
                os.path.relpath(real_path, source.parent) if real_path.is_relative_to(root) else real_path
            )
    elif source.is_file():
        shutil.copy2(source, target)
    elif source.is_dir():
        target.mkdir(exist_ok=True)
        for child in source.iterdir():
            # The markers leave out every results folder, and the backup that is being written.
            if not is_junk(child.name) and (child.is_symlink() or not _is_generated(child)):
                _copy_item(child, target / child.name, root, league_file)


def _is_generated(path: Path) -> bool:
    return any(os.path.exists(path / marker) for marker in GENERATED_FOLDER_MARKERS)
