"""Chooses which of a bot's files to read, within a budget."""

import posixpath
from dataclasses import dataclass, field

from arena.common.decoding import decode_text
from arena.common.limits import MB
from arena.league.bots.spec import Recipe
from arena.league.bots.tree import Tree
from arena.submissions.languages import notebooks
from arena.submissions.languages.kits import is_from_a_kit, is_strategy
from arena.submissions.languages.registry import LANGUAGES

MOST_BYTES = 250_000
"""Of one bot's source. Pygments reads about that much in a second."""

_LARGEST_NOTEBOOK = 20 * MB
_LIBRARY_FOLDERS = {"node_modules", "vendor", "third_party", "site-packages", "target", "dist"}
_SUFFIXES_BY_LEXER = {
    "python": ".py .pyx .ipynb",
    "javascript": ".js .mjs .cjs",
    "typescript": ".ts .mts .cts",
    "java": ".java",
    "cpp": ".c .h .cpp .cc .cxx .hpp .hh .hxx",  # C too, so that a renamed file still matches.
    "rust": ".rs",
    "go": ".go",
    "csharp": ".cs",
    "kotlin": ".kt",
    "ruby": ".rb",
    "perl": ".pl",
    "lua": ".lua",
    "haskell": ".hs",
    "ocaml": ".ml",
    "bash": ".sh",
}
_LEXERS = {suffix: lexer for lexer, suffixes in _SUFFIXES_BY_LEXER.items() for suffix in suffixes.split()}


@dataclass(frozen=True)
class SourceFile:
    path: str
    lexer: str
    text: str


@dataclass
class Sources:
    files: list[SourceFile] = field(default_factory=list)
    too_large: list[str] = field(default_factory=list)


def sources_in(tree: Tree, recipe: Recipe | None = None) -> Sources:
    """Given a submission's recipe, what it runs comes first, and the plumbing of any released kit is left out."""
    files = {path: data for path, data in notebooks.with_their_files(tree).items() if isinstance(data, bytes)}
    entry, unused = (recipe.file, set(recipe.unused)) if recipe else ("", set())

    def importance(path: str) -> tuple[bool, bool, bool, int, str]:
        in_a_library = not _LIBRARY_FOLDERS.isdisjoint(path.split("/"))
        return path != entry, in_a_library, path in unused, len(files[path]), path

    sources, room = Sources(), MOST_BYTES
    for path in sorted(files, key=importance):
        data = files[path]
        lexer = _lexer_for(path, data)
        if lexer is None or (recipe and is_from_a_kit(path, data) and not is_a_kits_strategy(path)):
            continue
        if notebooks.is_notebook(path) and len(data) <= _LARGEST_NOTEBOOK:
            data = notebooks.script_of(data)
        if len(data) > room:
            sources.too_large.append(path)
        else:
            room -= len(data)
            text = decode_text(data).replace("\r\n", "\n").replace("\r", "\n")
            sources.files.append(SourceFile(path, lexer, text + "\n"))
    return sources


def is_a_kits_strategy(path: str) -> bool:
    return any(is_strategy(posixpath.basename(path), language) for language in LANGUAGES)


def _lexer_for(path: str, data: bytes) -> str | None:
    """Python's does well enough for a script in any language that has `#` comments."""
    return _LEXERS.get(posixpath.splitext(path)[1].lower()) or ("python" if data.startswith(b"#!") else None)
