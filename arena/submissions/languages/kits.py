"""Read the starter kits, to write them out, to complete a strategy file, and to recognise their unchanged files.

A kit for any game is in `kits/any_game`. A game may have a folder of its own files, which are added to that kit.
"""

import codecs
import hashlib
import json
import posixpath
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from arena.common.errors import InputError
from arena.common.installation import PACKAGE_FOLDER
from arena.common.limits import MB
from arena.games.interface import Game
from arena.games.registry import GameSpec
from arena.league.bots.tree import Tree, is_junk
from arena.submissions.languages.names import without_copy_mark
from arena.submissions.languages.registry import LANGUAGES

KITS_FOLDER = PACKAGE_FOLDER / "kits"
DIGESTS_FILE = KITS_FOLDER / "digests.txt"
"""This file lists the digests of the source files of every kit that was ever released."""

_GAME_NAME_PLACEHOLDER = b'"$game"'
_GAME_NAME = re.compile(rb'(?i)(game_?name[^"=]{0,10}=)"[^"]*"')
"""This matches the line of a kit that names its game, in each kit's spelling and without spaces."""
_REUSABLE_FLAG = re.compile(rb', ?\\?"?reusable\\?"?[:=] ?[Tt]rue')
"""This matches the flag by which a bot says that it is reusable, in each kit's spelling."""
_FORWARD_MODEL_FOLDER = "kit/"
"""This folder holds a kit's forward model.

A strategy gets the folder only if it includes a file from it, so that it cannot clash with an older strategy's files.
"""


@dataclass(frozen=True)
class Kits:
    """These are the starter kits of one game."""

    game: str
    own_folder: str | None

    @staticmethod
    def of(game: Game) -> "Kits":
        return Kits(game.name, None if game.kits is None else str(game.kits))

    def tree(self, language: str) -> dict[str, bytes]:
        """Return a kit's files, keyed by their paths within the kit."""
        files = files_in(KITS_FOLDER / "any_game" / language)
        if self.own_folder is not None:
            if not Path(self.own_folder).is_dir():
                raise InputError(f"The kits of {self.game} are missing. Put their folder back as {self.own_folder}.")
            files |= files_in(Path(self.own_folder, language))
        name = json.dumps(self.game, ensure_ascii=False).encode()
        return {path: data.replace(_GAME_NAME_PLACEHOLDER, name) for path, data in sorted(files.items())}

    def holds_file(self, path: str, data: bytes) -> bool:
        """Return whether this is an unchanged file of any released kit, or of the game's own kits."""
        return is_unchanged_kit_file(path, data) or (len(data) < 1 * MB and digest_of(path, data) in self._own_digests)

    @cached_property
    def _own_digests(self) -> set[str]:
        own_files = files_in(Path(self.own_folder)) if self.own_folder else {}
        return {digest_of(path, data) for path, data in own_files.items()}


@cache
def default_kits() -> Kits:
    return Kits.of(GameSpec().load())


def kit_tree(language: str) -> Tree:
    """Return the files of the default game's kit."""
    return {**default_kits().tree(language)}


def files_in(folder: Path) -> dict[str, bytes]:
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix(): (folder / path).read_bytes() for path in paths if not any(map(is_junk, path.parts))}


def is_strategy(path: str, language: str) -> bool:
    """Return whether the path is named like the kit's strategy file, which is the one file that authors edit."""
    return without_copy_mark(path).lower() == f"strategy{LANGUAGES[language].suffixes[0]}"


def complete_with_kit(tree: Tree, strategy: str, language: str, kits: Kits) -> Tree:
    """Return the starter kit with the bot's files added, replacing the kit's files of the same name.

    The kit's `reusable` flag is removed, because the author may never have seen it.
    """
    kit = {name: _REUSABLE_FLAG.sub(b"", data) for name, data in kits.tree(language).items()}
    if not _includes_missing_file(tree, [name for name in kit if name.startswith(_FORWARD_MODEL_FOLDER)]):
        kit = {name: data for name, data in kit.items() if not name.startswith(_FORWARD_MODEL_FOLDER)}
    strategy_name = next(name for name in kit if is_strategy(name, language))
    others = {path: content for path, content in tree.items() if path != strategy}
    return kit | others | {strategy_name: tree[strategy]}


def _includes_missing_file(tree: Tree, names: list[str]) -> bool:
    """Return whether the tree has an `#include` of one of these files, but does not contain that file."""
    absent = (name for name in names if not any(f"/{path}".endswith(f"/{name}") for path in tree))
    includes = [re.compile(rb'include[ \t]*["<][./]{0,30}%b[">]' % re.escape(name).encode()) for name in absent]
    return any(include.search(data) for include in includes for data in tree.values() if isinstance(data, bytes))


def is_unchanged_kit_file(path: str, data: bytes) -> bool:
    return len(data) < 1 * MB and digest_of(path, data) in _released_digests()


def digest_of(path: str, data: bytes) -> str:
    """Return a digest of a file that ignores its line ends, its indentation and the name of a kit's game."""
    code = _GAME_NAME.sub(rb"\1", b"".join(data.removeprefix(codecs.BOM_UTF8).split()))
    return f"{hashlib.sha256(code).hexdigest()[:20]} {posixpath.splitext(path)[1].lower()}"


@cache
def _released_digests() -> set[str]:
    return set(DIGESTS_FILE.read_text().splitlines())
