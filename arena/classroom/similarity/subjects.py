"""What is compared: the students' bots, and the references that they may have taken from."""

import ast
import importlib.util
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from arena.classroom.borrowing import Borrowing, BorrowingFinder
from arena.classroom.similarity.sources import Sources, sources_in
from arena.common.installation import PACKAGE, PUBLISHED
from arena.games.interface import Game
from arena.league.bots.cache import tree_in
from arena.league.bots.tree import Tree, is_litter
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.sdk.builtin import PREFIX
from arena.submissions.languages import LANGUAGE_KEYS
from arena.submissions.languages.kits import kit_tree

Role = Literal["student", "staff", "kit", "example", "builtin"]

PLAYING_KIT = "kit:python"
"""All kits play alike, so one is asked."""

_TUTORIAL = "docs/tutorials/tutorial.md"
_PAGES = {"protocol": "docs/reference/protocol.md", "sdk": "docs/reference/sdk.md"}


@dataclass(frozen=True, eq=False)
class Subject:
    name: str
    role: Role
    sources: Sources
    stored: StoredBot | None = None
    tree: Tree | None = None
    """The files of a reference that can play."""
    module: str = ""
    """A built-in's."""
    borrowing: Borrowing = field(default_factory=Borrowing)


def entered_subjects(store: StoreReader) -> Iterator[Subject]:
    finder = BorrowingFinder(store)
    for bot in store.bots():
        if bot.language != "builtin":
            sources = Sources()
            if bot.program and bot.source_kept:
                sources = sources_in(tree_in(store.source(bot)), bot.program.recipe)
            yield Subject(bot.name, "staff" if bot.staff else "student", sources, bot, borrowing=finder.find(bot))


def kit_subjects() -> Iterator[Subject]:
    for language in LANGUAGE_KEYS:
        name, tree = f"kit:{language}", kit_tree(language)
        yield Subject(name, "kit", sources_in(tree), tree=tree if name == PLAYING_KIT else None)


def builtin_subjects(game: Game) -> Iterator[Subject]:
    """Not `random`: there is nothing in it to copy."""
    for name, target in game.bots.items():
        module = target.partition(":")[0]
        yield Subject(PREFIX + name, "builtin", sources_in(_with_its_helpers(module)), module=module)


def published_folder() -> Path | None:
    return next((folder for folder in (PUBLISHED, PACKAGE.parent) if (folder / _TUTORIAL).is_file()), None)


def example_subjects(published: Path) -> Iterator[Subject]:
    steps = _python_blocks(published / _TUTORIAL)  # Each adds to the ones before.
    for number in range(1, len(steps) + 1):
        solution: Tree = {"strategy.py": b"\n".join(steps[:number])}
        name = "tutorial" if number == 1 else f"tutorial-{number}"
        yield Subject(name, "example", sources_in(solution), tree=kit_tree("python") | solution)
    for path in sorted((published / "bots").iterdir()):
        if not is_litter(path.name):
            files = [file for file in path.iterdir() if file.is_file()] if path.is_dir() else [path]
            tree: Tree = {file.name: file.read_bytes() for file in files}
            yield Subject(f"example:{path.stem}", "example", sources_in(tree), tree=tree)
    for path in sorted((published / "examples").glob("*.py")):
        yield Subject(f"example:{path.stem}", "example", sources_in({path.name: path.read_bytes()}))
        if bot := _bot_written_by(path):
            yield Subject(f"example:{path.stem}-bot", "example", sources_in({"main.py": bot}))
    for path in sorted((published / "examples").glob("*.cpp")):
        yield Subject(f"example:{path.stem}", "example", sources_in({path.name: path.read_bytes()}))
    for page, location in _PAGES.items():
        for number, block in enumerate(_python_blocks(published / location), 1):
            yield Subject(f"manual:{page}-{number}", "example", sources_in({f"{page}.py": block}))


def _python_blocks(page: Path) -> list[bytes]:
    return re.findall(rb"```python\r?\n(.*?)```", page.read_bytes(), re.DOTALL)


def _bot_written_by(script: Path) -> bytes | None:
    """An example that writes a bot out holds its source in a string."""
    texts = (node.value for node in ast.walk(ast.parse(script.read_bytes())) if isinstance(node, ast.Constant))
    return next((text.encode() for text in texts if isinstance(text, str) and "def choose(" in text), None)


def _with_its_helpers(module: str) -> Tree:
    """A module, and those beside it that it imports from."""
    spec = importlib.util.find_spec(module)
    if not (spec and spec.origin and (path := Path(spec.origin)).is_file()):
        return {}
    package = re.escape(module.rpartition(".")[0])
    helpers = re.findall(rf"(?m)^from {package}\.(\w+) import", path.read_text("utf-8", errors="replace"))
    files = [path, *(path.with_name(f"{helper}.py") for helper in helpers)]
    return {file.name: file.read_bytes() for file in files if file.is_file()}
