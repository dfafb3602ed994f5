"""Collect the bots to compare: the students' bots, and the references that they may have copied from."""

import ast
import importlib.util
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from arena.classroom.borrowing import Borrowing, BorrowingFinder
from arena.classroom.similarity.sources import Sources, select_sources
from arena.common.installation import PACKAGE_FOLDER, PUBLISHED_FOLDER
from arena.games.interface import Game
from arena.league.bots.cache import decode_tree
from arena.league.bots.tree import Tree, is_junk
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.sdk.builtin import PREFIX
from arena.submissions.languages import KIT_LANGUAGES
from arena.submissions.languages.kits import kit_tree

Role = Literal["student", "staff", "kit", "example", "builtin"]

PLAYING_KIT_NAME = "kit:python"
"""All the kits make the same choices, so only this one is run to compare play."""

_TUTORIAL = "docs/tutorials/tutorial.md"
_MANUAL_PAGES = {"protocol": "docs/reference/protocol.md", "sdk": "docs/reference/sdk.md"}


@dataclass(frozen=True, eq=False)
class ComparedBot:
    """A compared bot is a student's bot, or a reference such as a kit, an example, a built-in bot or a staff bot."""

    name: str
    role: Role
    sources: Sources
    stored: StoredBot | None = None
    """Only a student's bot or a staff bot is stored."""
    tree: Tree | None = None
    """The tree holds the files of a kit or an example, if it can be run."""
    module: str = ""
    """Only a built-in bot has a module."""
    borrowing: Borrowing = field(default_factory=Borrowing)


def load_league_bots(store: StoreReader) -> Iterator[ComparedBot]:
    """Yield the students' bots and the staff bots of the league, except for built-in bots."""
    finder = BorrowingFinder(store)
    for bot in store.bots():
        if bot.language != "builtin":
            sources = Sources()
            if bot.program and bot.source_kept:
                sources = select_sources(decode_tree(store.source(bot)), bot.program.recipe)
            yield ComparedBot(bot.name, "staff" if bot.staff else "student", sources, bot, borrowing=finder.find(bot))


def load_kits() -> Iterator[ComparedBot]:
    for language in KIT_LANGUAGES:
        name = f"kit:{language}"
        tree = kit_tree(language)
        yield ComparedBot(name, "kit", select_sources(tree), tree=tree if name == PLAYING_KIT_NAME else None)


def load_builtin_bots(game: Game) -> Iterator[ComparedBot]:
    """Yield the game's own built-in bots that suit its rules, but not `random`, which has nothing to copy."""
    for name, target in game.bots.items():
        if game.bot_obstacle(name):
            continue
        module = target.partition(":")[0]
        yield ComparedBot(PREFIX + name, "builtin", select_sources(_module_with_helpers(module)), module=module)


def find_published_folder() -> Path | None:
    """Return the folder with the tutorial and the examples, in an installed arena or in a clone, or else None."""
    return next(
        (folder for folder in (PUBLISHED_FOLDER, PACKAGE_FOLDER.parent) if (folder / _TUTORIAL).is_file()), None
    )


def load_examples(published: Path) -> Iterator[ComparedBot]:
    """Yield the tutorial's solutions, the programs in bots/ and examples/, and the samples in the manual."""
    steps = _python_blocks(published / _TUTORIAL)  # Each step adds to the steps before it.
    for number in range(1, len(steps) + 1):
        solution: Tree = {"strategy.py": b"\n".join(steps[:number])}
        name = "tutorial" if number == 1 else f"tutorial-{number}"
        yield ComparedBot(name, "example", select_sources(solution), tree=kit_tree("python") | solution)
    for path in sorted((published / "bots").iterdir()):
        if not is_junk(path.name):
            files = [file for file in path.iterdir() if file.is_file()] if path.is_dir() else [path]
            tree: Tree = {file.name: file.read_bytes() for file in files}
            yield ComparedBot(f"example:{path.stem}", "example", select_sources(tree), tree=tree)
    for path in sorted((published / "examples").glob("*.py")):
        yield ComparedBot(f"example:{path.stem}", "example", select_sources({path.name: path.read_bytes()}))
        if bot := _embedded_bot_source(path):
            yield ComparedBot(f"example:{path.stem}-bot", "example", select_sources({"main.py": bot}))
    for path in sorted((published / "examples").glob("*.cpp")):
        yield ComparedBot(f"example:{path.stem}", "example", select_sources({path.name: path.read_bytes()}))
    for page, location in _MANUAL_PAGES.items():
        for number, block in enumerate(_python_blocks(published / location), 1):
            yield ComparedBot(f"manual:{page}-{number}", "example", select_sources({f"{page}.py": block}))


def _python_blocks(page: Path) -> list[bytes]:
    return re.findall(rb"```python\r?\n(.*?)```", page.read_bytes(), re.DOTALL)


def _embedded_bot_source(script: Path) -> bytes | None:
    """Return the source of the bot that an example script writes to a file, if any. It is a string in the script."""
    texts = (node.value for node in ast.walk(ast.parse(script.read_bytes())) if isinstance(node, ast.Constant))
    return next((text.encode() for text in texts if isinstance(text, str) and "def choose(" in text), None)


def _module_with_helpers(module: str) -> Tree:
    """Return the files of a module and of the modules in the same package that it imports from."""
    spec = importlib.util.find_spec(module)
    if not spec or not spec.origin:
        return {}
    path = Path(spec.origin)
    if not path.is_file():
        return {}
    package = re.escape(module.rpartition(".")[0])
    helpers = re.findall(rf"(?m)^from {package}\.(\w+) import", path.read_text("utf-8", errors="replace"))
    files = [path, *(path.with_name(f"{helper}.py") for helper in helpers)]
    return {file.name: file.read_bytes() for file in files if file.is_file()}
