"""Detect whether a submission is an unchanged starter kit, or calls on a strong player that comes with arena.

Those players are the built-in bots, their weights, and the search in the C++ kit.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from arena.classroom.builtin_files import owners_of_modules, owners_of_weights
from arena.common.errors import GameError, InputError
from arena.common.text import one_line, quote
from arena.league.bots.cache import decode_tree
from arena.league.bots.tree import Tree
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.sdk import builtin
from arena.submissions.languages import notebooks
from arena.submissions.languages.kits import Kits, default_kits
from arena.submissions.languages.registry import language_of

# Strings are matched too, so that a `#` or a quote inside a string does not start a comment or another string.
_COMMENT_OR_STRING = re.compile(
    rb"""
      (?P<comment> \#.* )
    | (?P<docstring> ^[ \t]*[rRuU]? )? (?P<quotes> "{3} | '{3} ) (?s:.*?) (?: (?P=quotes) | \Z )
    | " (?: \\. | [^"\\\n] )*+ "?
    | ' (?: \\. | [^'\\\n] )*+ '?
    """,
    re.MULTILINE | re.VERBOSE,
)
_CPP_COMMENT = re.compile(rb"//.*|/\*(?s:.*?)(?:\*/|\Z)")
_SEARCH_CALL = re.compile(rb"(?P<prefix>kit::)?\bsearch\s*\(\s*\w+\s*,\s*\w+\s*,\s*(?P<playouts>\w*)")
_COMMAND = "its command"
_ANY_BUILTIN = "builtin"
_WEIGHTS_SAMPLES = 4
_BYTES_PER_SAMPLE = 64
_MAX_QUOTED_CHARS = 100


@dataclass(frozen=True)
class Borrowing:
    """A borrowing says what a submission takes from arena's own starter kits and built-in bots."""

    is_unchanged_kit: bool = False
    uses: Mapping[str, str] = field(default_factory=dict)
    """This maps the name of each player that the bot calls on, such as `builtin:expert`, to the evidence."""


def kits_of(store: StoreReader) -> Kits:
    """Return the kits of the league's game. If its file is missing or broken, return the default game's."""
    try:
        return Kits.of(store.game_spec().load())
    except (GameError, InputError):
        return default_kits()


class BorrowingFinder:
    def __init__(self, store: StoreReader) -> None:
        self._store = store
        self._kits = kits_of(store)
        try:
            game = store.game_spec().load()
        except (GameError, InputError):  # The game's file is missing or broken.
            modules, weights = {}, {}
        else:
            modules, weights = owners_of_modules(game), owners_of_weights(game)
        self._module_owners = modules | {builtin.__name__: _ANY_BUILTIN}
        self._module_patterns = {module: re.compile(_module_pattern(module)) for module in self._module_owners}
        self._weights = {path: (owner, _samples(path.read_bytes())) for path, owner in weights.items()}
        names = {module.rsplit(".", 1)[0].encode() for module in self._module_owners}
        self._any_name = re.compile(b"|".join(map(re.escape, names | {path.name.encode() for path in weights})))

    def find(self, bot: StoredBot) -> Borrowing:
        """Search the bot's command and files. Comments, docstrings and unused files are ignored."""
        if not bot.source_kept or bot.program is None:
            return Borrowing()
        recipe = bot.program.recipe
        files = _used_files(decode_tree(self._store.source(bot)), recipe.unused)
        code_files = {path: data for path, data in files.items() if language_of(path)}
        uses = dict(_kit_search(code_files))
        if (
            code_files
            and not uses
            and not bot.commands_from_league
            and all(self._kits.holds_file(path, data) for path, data in code_files.items())
        ):
            return Borrowing(is_unchanged_kit=True)
        texts = {_COMMAND: (recipe.run or "").encode()}
        for path, data in files.items():
            if path in code_files or data.startswith(b"#!"):
                script = notebooks.to_script(data) if notebooks.is_notebook(path) else data
                if self._any_name.search(script):  # Removing comments is slow, so this is checked first.
                    texts[path] = _without_comments(script)
        for owner, evidence in (*self._imports(texts), *self._weights_used(files, texts)):
            uses.setdefault(owner, evidence)
        return Borrowing(uses=uses)

    def _imports(self, texts: Mapping[str, bytes]) -> Iterator[tuple[str, str]]:
        places = {
            module: _quote_line(path, text, match.end())
            for module, pattern in self._module_patterns.items()
            for path, text in texts.items()
            if (match := pattern.search(text))
        }
        for module, place in places.items():
            if not any(other.startswith(f"{module}.") for other in places):  # Report a module, not also its package.
                yield self._module_owners[module], f"It imports the built-in module {module}, in {place}."

    def _weights_used(self, files: Mapping[str, bytes], texts: Mapping[str, bytes]) -> Iterator[tuple[str, str]]:
        """Yield the owner of each file of weights that the bot holds a copy of, or else names in its code."""
        own_names = {path.rpartition("/")[2] for path in files}
        named: dict[str, tuple[str, str]] = {}
        for weights, (owner, samples) in self._weights.items():
            for path, data in files.items():
                if any(sample in data for sample in samples):
                    yield owner, f"Its file {one_line(path)} holds the built-in weights, {weights.name}."
            for path, text in texts.items() if weights.name not in own_names else ():
                if (offset := text.find(weights.name.encode())) >= 0:
                    evidence = f"It names the built-in weights, in {_quote_line(path, text, offset)}."
                    named.setdefault(weights.name, (owner, evidence))
        yield from named.values()


def _kit_search(code_files: Mapping[str, bytes]) -> Iterator[tuple[str, str]]:
    """Yield the C++ kit and the evidence, if the bot has turned on that kit's search."""
    texts = {
        path: _CPP_COMMENT.sub(_only_line_ends, data)
        for path, data in code_files.items()
        if b"kit::" in data or b"namespace kit" in data
    }
    for path, text in texts.items():
        for call in _SEARCH_CALL.finditer(text):
            is_zero = re.compile(rb"\b%b[ \t={]+0\s*[;}\n]" % call["playouts"])
            is_off = call["playouts"] == b"0" or (call["playouts"] and any(map(is_zero.search, texts.values())))
            if (call["prefix"] or b"namespace kit" in text) and not is_off:
                place = _quote_line(path, text, call.start())
                yield "kit:cpp", f"It uses the search that comes with the kit, in {place}."


def _samples(weights: bytes) -> list[bytes]:
    """Return a few pieces from inside a file. Weights are compressed, so no other file has such a piece by chance."""
    step = len(weights) // (_WEIGHTS_SAMPLES + 1)
    return [weights[number * step :][:_BYTES_PER_SAMPLE] for number in range(1, _WEIGHTS_SAMPLES + 1)]


def _quote_line(path: str, text: bytes, offset: int) -> str:
    """Return the file, the number and the text of the line at this offset."""
    line = text[text.rfind(b"\n", 0, offset) + 1 :].partition(b"\n")[0].strip()
    number = text.count(b"\n", 0, offset) + 1
    place = path if path == _COMMAND else f"line {number} of {one_line(path)}"
    return f"{place}: {quote(line, _MAX_QUOTED_CHARS)}"


def _module_pattern(module: str) -> bytes:
    """Return a pattern for the module's full name, and for an import of it from its package."""
    package, _, name = module.rpartition(".")
    if not package:  # A single word could be any variable.
        return rf"\b(?:import|from)[ \t]+{name}\b".encode()
    imported_names = r"(?:\([^)]{0,500}|[\w \t,]{0,500})"
    from_package = rf"from[ \t]+{re.escape(package)}[ \t]+import[ \t]*+{imported_names}\b{name}\b"
    return rf"\b{re.escape(module)}\b|{from_package}".encode()


def _used_files(tree: Tree, unused: tuple[str, ...]) -> dict[str, bytes]:
    files = notebooks.with_written_files(tree)
    return {path: data for path, data in files.items() if isinstance(data, bytes) and path not in unused}


def _without_comments(code: bytes) -> bytes:
    def replacement(match: re.Match[bytes]) -> bytes:
        return match[0] if match["comment"] is None and match["docstring"] is None else _only_line_ends(match)

    return _COMMENT_OR_STRING.sub(replacement, code)


def _only_line_ends(match: re.Match[bytes]) -> bytes:
    """Return the match's line ends, so that the lines after it keep their numbers."""
    return b"\n" * match[0].count(b"\n")
