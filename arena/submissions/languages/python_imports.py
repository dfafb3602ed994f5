"""Follows a Python bot's imports to its own files."""

import posixpath
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, takewhile
from typing import NamedTuple

from arena.submissions.languages.survey import Code, folders_above, grouped, inside, nearest, relative_to, stem_of

_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*+(?:from[ \t]++(?P<dots>\.{0,40}+)(?P<module>[\w.]{0,300}+)[ \t]*+)?import[ \t]*+"
    r"(?P<names>\([^()]{0,2000}+\)|[^;#\n]{0,2000}+)",
    re.MULTILINE,
)
_MOST_STATEMENTS, _MOST_IN_A_FILE = 10_000, 300
_UNNAMED = "arena_bot"
_BY_NAME = re.compile(rb"import_module|__import__|runpy|spec_from_file|\bexec\(|subprocess")
_ABOVE = ".."
"""The root that holds the bot's own folder, which unpacking has left without a name."""


@dataclass
class Imported:
    files: set[str] = field(default_factory=set)
    roots: set[str] = field(default_factory=set)
    """The folders that Python has to search for them."""
    is_relative: bool = False


class _Statement(NamedTuple):
    dots: int
    module: str
    names: tuple[str, ...]


class Imports:
    def __init__(self, code: Code) -> None:
        self.code = code
        self._statements: dict[str, set[_Statement]] = {}
        room = _MOST_STATEMENTS
        for path in sorted(code, key=lambda path: path.count("/")):
            found = list(islice(_statements(code[path].decode(errors="replace")), min(room, _MOST_IN_A_FILE)))
            self._statements[path], room = set(found), room - len(found)
        self._by_stem = grouped(code, stem_of)
        self._own_names = {stem_of(part) for path in code for part in path.split("/")}

    def of(self, file: str) -> Imported:
        found = Imported()
        for statement in self._statements[file]:
            if statement.dots:
                found.is_relative = True
                found.files |= self._below(inside(file, "/".join([".."] * statement.dots)), statement)
            else:
                roots, files = self._find(file, statement)
                found.files |= files
                found.roots.update(roots)
        if _BY_NAME.search(self.code[file]):
            strings = b" ".join(re.findall(rb"""["']([\w./]{1,200})["']""", self.code[file])).decode()
            for word in self._by_stem.keys() & re.findall(r"\w+", strings):
                found.files.add(nearest(self._by_stem[word], file))
        return found

    def module_of(self, file: str) -> tuple[str, str]:
        """The root to search, and the file's dotted name there."""
        climb = max((statement.dots for statement in self._statements[file]), default=0)
        folders = folders_above(file)[climb:]
        root = next((each for each in folders if not each or inside(each, "__init__.py") not in self.code), _ABOVE)
        path = f"{self.package}/{file}" if root == _ABOVE else relative_to(root, file)
        return root, posixpath.splitext(path)[0].removesuffix("/__init__").replace("/", ".")

    @cached_property
    def package(self) -> str:
        """What the files at the top call the package that they make up."""
        if {"__init__.py", "__main__.py"}.isdisjoint(self.code):
            return _UNNAMED
        modules = {stem_of(path.partition("/")[0]) for path in self.code}
        exported = set(re.findall(r"\w+", self.code.get("__init__.py", b"").decode(errors="replace")))
        own, foreign = Counter[str](), set()
        for dots, module, names in chain.from_iterable(self._statements.values()):
            top, *rest = module.split(".")
            if dots or top in modules or _is_the_hosts(top):
                continue
            if rest and rest[0] not in modules:
                foreign.add(top)
            elif rest or (names and (modules | (exported if top not in exported else set())).issuperset(names)):
                own[top] += 1
        return max(sorted(own.keys() - foreign), key=own.__getitem__, default=_UNNAMED)

    def _find(self, file: str, statement: _Statement) -> tuple[list[str], set[str]]:
        """The root, if one has to be searched, and the files."""
        top, _, rest = statement.module.partition(".")
        if top not in self._own_names:
            is_itself = top == self.package
            return ([_ABOVE], self._below("", statement._replace(module=rest))) if is_itself else ([], set())
        folders = folders_above(file)
        if _is_the_hosts(top):  # No folder is added that would hide it.
            return [], self._below(folders[0], statement)
        near = [*folders[:3], *folders[3:][-2:]]
        for root in [*near, *(inside(folder, "src") for folder in near)]:
            if (files := self._below(root, statement)) and files != {file}:
                return [root], files
        # It may put a folder of its own on sys.path.
        return [], {nearest(self._by_stem[top], file)} if top in self._by_stem else set()

    def _below(self, root: str, statement: _Statement) -> set[str]:
        path = "" if root in ("", ".") else f"{root}/"
        files = [] if statement.module else [f"{path}__init__.py"]
        for part in takewhile(self._own_names.__contains__, statement.module.split(".") if statement.module else ()):
            files.append(self._module(path + part))
            path += f"{part}/"
        files += [self._module(path + name) for name in self._own_names.intersection(statement.names)]
        return {file for file in files if file in self.code}

    def _module(self, path: str) -> str:
        """A package hides a module of its name."""
        return f"{path}/__init__.py" if f"{path}/__init__.py" in self.code else f"{path}.py"


def _is_the_hosts(module: str) -> bool:
    return module in sys.stdlib_module_names or module == "arena"


def _statements(text: str) -> Iterator[_Statement]:
    for match in _IMPORT.finditer(text):
        items = re.sub(r"#.*", "", match["names"]).strip("() \t\r\\").split(",")[:50]
        names = tuple(words[0] for words in map(str.split, items) if words and re.fullmatch(r"\w[\w.]*", words[0]))
        if match["dots"] is None:
            yield from (_Statement(0, name, ()) for name in names)
        else:
            yield _Statement(len(match["dots"]), match["module"], names)
