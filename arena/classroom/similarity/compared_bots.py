"""Collect the bots to compare: the students' bots, the staff's, and the references that anyone can read."""

import ast
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from arena.classroom.borrowing import Borrowing, BorrowingFinder
from arena.classroom.builtin_files import source_files
from arena.classroom.similarity.result import Flag
from arena.classroom.similarity.sources import Sources, select_sources
from arena.classroom.teammates import students_by_bot
from arena.common.installation import PACKAGE_FOLDER, PUBLISHED_FOLDER
from arena.games.interface import Game
from arena.league.bots.cache import decode_tree
from arena.league.bots.tree import Tree, is_junk
from arena.league.grading import Grading
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.sdk.builtin import PREFIX
from arena.submissions.languages import KIT_LANGUAGES
from arena.submissions.languages.kits import Kits, kit_tree

Role = Literal["student", "earlier", "staff", "kit", "example", "builtin"]

PLAYING_KIT_NAME = "kit:python"
"""All the kits make the same choices, so only this one is run to compare play."""

_TUTORIAL = "docs/tutorials/tutorial.md"
_MANUAL_PAGES = {"protocol": "docs/reference/protocol.md", "sdk": "docs/reference/sdk.md"}


@dataclass(frozen=True, eq=False)
class ComparedBot:
    """A compared bot is a student's bot, a staff bot, or a reference: a kit, an example or a built-in bot.

    A student's bot from another results folder has the role "earlier".
    """

    name: str
    role: Role
    sources: Sources
    stored: StoredBot | None = None
    store: StoreReader | None = None
    """A reference has no stored version and no store."""
    team: str = ""
    students: frozenset[str] = frozenset()
    """These keys say whose work the bot is, if a roster shows that."""
    tree: Tree | None = None
    """The tree holds the files of a kit or an example, if it can be run."""
    needs_own_weights: bool = False
    """This is true of an example whose play comes from weights that each student trains."""
    borrowing: Borrowing = field(default_factory=Borrowing)

    @property
    def is_by_a_student(self) -> bool:
        return self.role in ("student", "earlier")

    @property
    def is_reference(self) -> bool:
        return self.stored is None

    def may_be_paired_with(self, other: "ComparedBot") -> bool:
        """Return whether a likeness between two students' bots matters. This class's bots come first in a pair."""
        is_own_earlier_bot = other.role == "earlier" and not self.students.isdisjoint(other.students)
        return self.role == "student" and not (self.team and self.team == other.team) and not is_own_earlier_bot

    def flag_against(self, other: "ComparedBot", why: str, **evidence: Any) -> Flag:
        return Flag(
            (self.name, other.name), why, reference=other.is_reference, earlier=other.role == "earlier", **evidence
        )


def load_league_bots(
    store: StoreReader, teams: Mapping[str, str], students: Mapping[str, frozenset[str]], grading: Grading
) -> Iterator[ComparedBot]:
    """Yield the league's staff bots, and the students' bots whose names are the keys of `teams`."""
    finder = BorrowingFinder(store)
    for bot in store.bots():
        if bot.name in teams or (bot.is_staff_under(grading) and bot.language != "builtin"):
            role: Role = "student" if bot.name in teams else "staff"
            team, owners = teams.get(bot.name, ""), students.get(bot.name, frozenset())
            sources = _sources_of(store, bot)
            yield ComparedBot(bot.name, role, sources, bot, store, team, owners, borrowing=finder.find(bot))


def load_earlier_bots(earlier: StoreReader, current_folder: Path) -> Iterator[ComparedBot]:
    """Yield the bots of another results folder. Of those that have the same files, yield only the first."""
    label = _distinct_part(earlier.folder, current_folder)
    finder = BorrowingFinder(earlier)
    students = students_by_bot(earlier.bots(), earlier.settings.full_roster)
    copies: dict[tuple[Role, str], list[StoredBot]] = defaultdict(list)
    for bot in earlier.bots():
        if bot.language != "builtin":
            role: Role = "staff" if bot.is_staff_under(earlier.settings.grading or Grading()) else "earlier"
            copies[role, bot.fingerprint].append(bot)
    for (role, _), bots in copies.items():
        bot = bots[0]
        owners = frozenset(student for copy in bots for student in students.get(copy.name, ()))
        sources = _sources_of(earlier, bot)
        yield ComparedBot(f"{label}:{bot.name}", role, sources, bot, earlier, "", owners, borrowing=finder.find(bot))


def _distinct_part(folder: Path, other: Path) -> str:
    """Return the folder's path, without the beginning that it shares with the other path."""
    path = Path(os.path.realpath(folder))
    shared = next((parent for parent in path.parents if parent in Path(os.path.realpath(other)).parents), None)
    return (path.relative_to(shared) if shared else path).as_posix()


def _sources_of(store: StoreReader, bot: StoredBot) -> Sources:
    if bot.program and bot.source_kept:
        return select_sources(decode_tree(store.source(bot)), bot.program.recipe)
    return Sources()


def load_kits(kits: Kits) -> Iterator[ComparedBot]:
    for language in KIT_LANGUAGES:
        name = f"kit:{language}"
        tree: Tree = {**kits.tree(language)}
        yield ComparedBot(name, "kit", select_sources(tree), tree=tree if name == PLAYING_KIT_NAME else None)


def load_builtin_bots(game: Game) -> Iterator[ComparedBot]:
    """Yield the game's own built-in bots that suit its rules, but not `random`, which has nothing to copy."""
    for name, target in game.bots.items():
        if not game.bot_obstacle(name):
            files = source_files(game, target.partition(":")[0]).values()
            tree: Tree = {file.name: file.read_bytes() for file in files}
            yield ComparedBot(PREFIX + name, "builtin", select_sources(tree))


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
            yield ComparedBot(
                f"example:{path.stem}-bot", "example", select_sources({"main.py": bot}), needs_own_weights=True
            )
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
