"""Choose which of a bot's files to compare, within a limit on their total size."""

import posixpath
from dataclasses import dataclass, field

from arena.common.decoding import decode_text
from arena.common.limits import MB
from arena.league.bots.spec import Recipe
from arena.league.bots.tree import Tree
from arena.submissions.languages import KIT_LANGUAGES, notebooks
from arena.submissions.languages.kits import is_strategy, is_unchanged_kit_file

MAX_SOURCE_BYTES = 250_000
"""At most this much of one bot's source is read. Pygments needs about a second for it."""

_MAX_NOTEBOOK_BYTES = 20 * MB
_LIBRARY_FOLDERS = {"node_modules", "vendor", "third_party", "site-packages", "target", "dist"}
_SUFFIXES_BY_LEXER = {
    "python": ".py .pyx .ipynb",
    "javascript": ".js .mjs .cjs",
    "typescript": ".ts .mts .cts",
    "java": ".java",
    "cpp": ".c .h .cpp .cc .cxx .hpp .hh .hxx",  # C uses the same lexer, so that a renamed file still matches.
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
    """The sources are the files of one bot that are compared, and the paths of those that did not fit the limit."""

    files: list[SourceFile] = field(default_factory=list)
    too_large: list[str] = field(default_factory=list)


def select_sources(tree: Tree, recipe: Recipe | None = None) -> Sources:
    """Return the source files of a tree that fit the size limit, with the most important first.

    A submission comes with its `recipe`. Its entry point then comes first, and the unchanged files of any released kit
    are left out, except for the kit's strategy file.
    """
    files = {path: data for path, data in notebooks.with_written_files(tree).items() if isinstance(data, bytes)}
    entry = recipe.file if recipe else ""
    unused = set(recipe.unused) if recipe else set()

    def reading_order(path: str) -> tuple[bool, bool, bool, int, str]:
        in_a_library = not _LIBRARY_FOLDERS.isdisjoint(path.split("/"))
        return path != entry, in_a_library, path in unused, len(files[path]), path

    sources = Sources()
    bytes_left = MAX_SOURCE_BYTES
    for path in sorted(files, key=reading_order):
        data = files[path]
        lexer = _lexer_for(path, data)
        if lexer is None or (recipe and is_unchanged_kit_file(path, data) and not is_kit_strategy_file(path)):
            continue
        if notebooks.is_notebook(path) and len(data) <= _MAX_NOTEBOOK_BYTES:
            data = notebooks.to_script(data)
        if len(data) > bytes_left:
            sources.too_large.append(path)
        else:
            bytes_left -= len(data)
            text = decode_text(data).replace("\r\n", "\n").replace("\r", "\n")
            sources.files.append(SourceFile(path, lexer, text + "\n"))
    return sources


def is_kit_strategy_file(path: str) -> bool:
    """Return whether the file has the name of a kit's strategy file, which students are meant to edit."""
    return any(is_strategy(posixpath.basename(path), language) for language in KIT_LANGUAGES)


def _lexer_for(path: str, data: bytes) -> str | None:
    """Return the name of the Pygments lexer for a file, or None if the file is not source.

    A script in an unknown language gets Python's lexer, which works well enough for any language with `#` comments.
    """
    return _LEXERS.get(posixpath.splitext(path)[1].lower()) or ("python" if data.startswith(b"#!") else None)
