"""Follows a Python bot's imports to its own files."""

import posixpath
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from arena.languages.survey import Code, folders_above, grouped, inside, relative_to, stem_of

_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*+(?:from[ \t]++(?P<dots>\.{0,40}+)(?P<module>[\w.]{0,300}+)[ \t]*+)?import[ \t]*+"
    r"(?P<names>\([^()]{0,2000}+\)|[^;#\n]{0,2000}+)",
    re.MULTILINE,
)
_BY_NAME = re.compile(r"import_module|__import__|runpy|spec_from_file|\bexec\(|subprocess")
_ABOVE = ".."
"""The root that holds the bot's own folder, which unpacking has left without a name."""


@dataclass
class Imported:
    files: set[str] = field(default_factory=set)
    roots: set[str] = field(default_factory=set)
    """The folders that Python has to search for them."""
    is_relative: bool = False


class Imports:
    def __init__(self, code: Code) -> None:
        self.code = code

    def of(self, file: str) -> Imported:
        found, text = Imported(), self.code[file].decode(errors="replace")
        for dots, module, names in set(_statements(text)):
            if dots:
                found.is_relative = True
                found.files |= self._below(inside(file, "/".join([".."] * dots)), module, names)
            else:
                roots, files = self._find(file, module, names)
                found.files |= files
                found.roots.update(roots)
        if _BY_NAME.search(text):
            words = set(re.findall(r"\w+", " ".join(re.findall(r"""["']([\w./]{1,200})["']""", text))))
            found.files.update(path for word in words for path in self._by_stem.get(word, ())[:20])
        return found

    def module_of(self, file: str) -> tuple[str, str]:
        """The root to search, and the file's dotted name there."""
        climb = max((dots for dots, _, _ in _statements(self.code[file].decode(errors="replace"))), default=0)
        folders = folders_above(file)
        roots = (folder for folder in folders[climb:] if not folder or inside(folder, "__init__.py") not in self.code)
        root = next(roots, _ABOVE)
        path = f"{self._package}/{file}" if root == _ABOVE else relative_to(root, file)
        return root, posixpath.splitext(path)[0].removesuffix("/__init__").replace("/", ".")

    def _find(self, file: str, module: str, names: tuple[str, ...]) -> tuple[list[str], set[str]]:
        """The root, if one has to be added, and the files."""
        top, _, rest = module.partition(".")
        folders = folders_above(file)
        if top in sys.stdlib_module_names or top == "arena":  # No folder is added that would hide one of these.
            return [], self._below(folders[0], module, names)
        for root in [*folders, *(inside(folder, "src") for folder in folders)]:
            if (files := self._below(root, module, names)) and files != {file}:
                return [root], files
        if top == self._package:
            return [_ABOVE], self._below("", rest, names)
        # It may put a folder of its own on sys.path.
        return [], set(self._by_stem.get(top, ())[:1])

    def _below(self, root: str, module: str, names: tuple[str, ...]) -> set[str]:
        parts = module.split(".")[:40] if module else []
        paths = ["/".join(parts[: length + 1]) for length in range(len(parts))] or ["."]
        paths += [posixpath.join(*parts, name) for name in names]
        files = {inside(root, path + end) for path in paths for end in (".py", "/__init__.py")}
        return {file for file in files if file in self.code}

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        return grouped(self.code, stem_of)

    @cached_property
    def _package(self) -> str:
        return own_package_name(self.code)


def own_package_name(code: Code) -> str:
    """What the files at the top call the package that they make up."""
    modules = {stem_of(path.partition("/")[0]) for path in code}
    exported = set(re.findall(r"\w+", code.get("__init__.py", b"").decode(errors="replace"))) | modules
    votes = Counter[str]()
    if not {"__init__.py", "__main__.py"}.isdisjoint(code):
        for data in code.values():
            for dots, module, names in set(_statements(data.decode(errors="replace"))):
                top, *rest = module.split(".")
                if not (dots or top in modules or top in sys.stdlib_module_names or top == "arena"):
                    is_own = rest[0] in modules if rest else bool(names) and modules.issuperset(names)
                    is_own |= not rest and bool(names) and exported.issuperset(names) and top not in exported
                    votes[top] += 1 if is_own else -len(code) * bool(rest)
    return next((name for name, count in votes.most_common(1) if count > 0), "arena_bot")


def _statements(text: str) -> Iterator[tuple[int, str, tuple[str, ...]]]:
    """How many dots it starts with, the module, and the names taken from it."""
    for match in _IMPORT.finditer(text):
        items = re.sub(r"#.*", "", match["names"]).strip("() \t\r\\").split(",")
        names = tuple(words[0] for words in map(str.split, items) if words and re.fullmatch(r"\w[\w.]*", words[0]))
        if match["dots"] is None:
            yield from ((0, name, ()) for name in names)
        else:
            yield len(match["dots"]), match["module"], names
