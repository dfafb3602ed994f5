"""Resolve a Python bot's imports to its own files. A root is a folder that Python searches for modules."""

import posixpath
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from arena.league.bots.tree import Tree
from arena.submissions.languages.survey import Code, group_by
from arena.submissions.paths import join_path, nearest_file, parent_folders, relative_to, stem_of

_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*+(?:from[ \t]++(?P<dots>\.{0,40}+)(?P<module>[\w.]{0,300}+)[ \t]*+)?import[ \t]*+"
    r"(?P<names>\([^()]{0,2000}+\)|[^;#\n]{0,2000}+)",
    re.MULTILINE,
)
_MAX_STATEMENTS = 10_000
_MAX_STATEMENTS_PER_FILE = 300
_PROJECT_FILES = ("pyproject.toml", "setup.py")
_MAX_PROJECTS = 10
_DEFAULT_PACKAGE_NAME = "arena_bot"
_DYNAMIC_IMPORT = re.compile(rb"import_module|__import__|runpy|spec_from_file|\bexec\(|subprocess")
_PARENT_ROOT = ".."
"""This root is the parent of the bot's own folder. Unpacking has removed the name of the bot's folder."""


@dataclass
class ImportedFiles:
    """These are the bot's files that one file imports."""

    files: set[str] = field(default_factory=set)
    roots: set[str] = field(default_factory=set)
    """Python must search these folders to find the files."""
    is_relative: bool = False


class _ImportStatement(NamedTuple):
    dots: int
    module: str
    names: tuple[str, ...]


class ImportResolver:
    """An import resolver holds the import statements of a bot's files."""

    def __init__(self, code: Code, tree: Tree) -> None:
        self.code = code
        projects = [posixpath.dirname(path) for path in tree if posixpath.basename(path) in _PROJECT_FILES]
        self._project_roots = [
            root for folder in sorted(set(projects))[:_MAX_PROJECTS] for root in (folder, join_path(folder, "src"))
        ]
        """A library inside the bot may be a project of its own, which its author installed with pip or Poetry."""
        self._statements: dict[str, set[_ImportStatement]] = {}
        statements_left = _MAX_STATEMENTS
        for path in sorted(code, key=lambda path: path.count("/")):
            statements = list(
                islice(
                    _parse_imports(code[path].decode(errors="replace")), min(statements_left, _MAX_STATEMENTS_PER_FILE)
                )
            )
            self._statements[path] = set(statements)
            statements_left -= len(statements)
        self._by_stem = group_by(code, stem_of)
        self._own_names = {stem_of(part) for path in code for part in path.split("/")}

    def imports_of(self, file: str) -> ImportedFiles:
        imported = ImportedFiles()
        for statement in self._statements[file]:
            if statement.dots:
                imported.is_relative = True
                imported.files |= self._files_below(join_path(file, "/".join([".."] * statement.dots)), statement)
            else:
                roots, files = self._resolve_absolute(file, statement)
                imported.files |= files
                imported.roots.update(roots)
        if _DYNAMIC_IMPORT.search(self.code[file]):
            strings = b" ".join(re.findall(rb"""["']([\w./]{1,200})["']""", self.code[file])).decode()
            for word in self._by_stem.keys() & re.findall(r"\w+", strings):
                imported.files.add(nearest_file(self._by_stem[word], file))
        return imported

    def module_of(self, file: str) -> tuple[str, str]:
        """Return the root to search, and the file's dotted module name below that root."""
        levels_up = max((statement.dots for statement in self._statements[file]), default=0)
        folders = parent_folders(file)[levels_up:]
        root = next(
            (folder for folder in folders if not folder or join_path(folder, "__init__.py") not in self.code),
            _PARENT_ROOT,
        )
        path = f"{self.package}/{file}" if root == _PARENT_ROOT else relative_to(root, file)
        return root, posixpath.splitext(path)[0].removesuffix("/__init__").replace("/", ".")

    @cached_property
    def package(self) -> str:
        """Return the name under which the bot's files import the bot's top folder as a package."""
        if {"__init__.py", "__main__.py"}.isdisjoint(self.code):
            return _DEFAULT_PACKAGE_NAME
        modules = {stem_of(path.partition("/")[0]) for path in self.code}
        exported = set(re.findall(r"\w+", self.code.get("__init__.py", b"").decode(errors="replace")))
        votes = Counter[str]()
        foreign = set()
        for dots, module, names in chain.from_iterable(self._statements.values()):
            top, *rest = module.split(".")
            if dots or top in modules or _is_host_module(top):
                continue
            if rest and rest[0] not in modules:
                foreign.add(top)
            elif rest:
                votes[top] += 1
            elif names:
                importable = modules if top in exported else modules | exported
                if importable.issuperset(names):
                    votes[top] += 1
        return max(sorted(votes.keys() - foreign), key=lambda name: votes[name], default=_DEFAULT_PACKAGE_NAME)

    def _resolve_absolute(self, file: str, statement: _ImportStatement) -> tuple[list[str], set[str]]:
        """Return the roots that must be searched, of which there is at most one, and the imported files."""
        top, _, rest = statement.module.partition(".")
        if top not in self._own_names:
            if top == self.package:
                return [_PARENT_ROOT], self._files_below("", statement._replace(module=rest))
            return [], set()
        folders = parent_folders(file)
        if _is_host_module(top):  # No root is added, because it would hide the host's module.
            return [], self._files_below(folders[0], statement)
        likely_roots = folders[:3] + folders[3:][-2:]  # These are the three nearest folders and the two outermost.
        src_roots = [join_path(folder, "src") for folder in likely_roots]
        for root in likely_roots + src_roots + self._project_roots:
            files = self._files_below(root, statement)
            if files and files != {file}:
                return [root], files
        if top in self._by_stem:  # The bot may add one of its own folders to sys.path.
            return [], {nearest_file(self._by_stem[top], file)}
        return [], set()

    def _files_below(self, root: str, statement: _ImportStatement) -> set[str]:
        path = "" if root in ("", ".") else f"{root}/"
        files = [] if statement.module else [f"{path}__init__.py"]
        parts = statement.module.split(".") if statement.module else []
        for part in parts:
            if part not in self._own_names:
                break
            files.append(self._module_file(path + part))
            path += f"{part}/"
        files += [self._module_file(path + name) for name in self._own_names.intersection(statement.names)]
        return {file for file in files if file in self.code}

    def _module_file(self, path: str) -> str:
        """Return the file of the module at this path. A package takes priority over a module with the same name."""
        return f"{path}/__init__.py" if f"{path}/__init__.py" in self.code else f"{path}.py"


def imported_top_level_names(source: bytes) -> set[str]:
    """Return the first part of each absolute import in a file, such as `numpy` for `numpy.linalg`."""
    statements = islice(_parse_imports(source.decode(errors="replace")), _MAX_STATEMENTS_PER_FILE)
    return {statement.module.partition(".")[0] for statement in statements if not statement.dots}


def _is_host_module(module: str) -> bool:
    return module in sys.stdlib_module_names or module == "arena"


def _parse_imports(text: str) -> Iterator[_ImportStatement]:
    for match in _IMPORT.finditer(text):
        items = re.sub(r"#.*", "", match["names"]).strip("() \t\r\\").split(",")[:50]
        names = tuple(words[0] for words in map(str.split, items) if words and re.fullmatch(r"\w[\w.]*", words[0]))
        if match["dots"] is None:
            yield from (_ImportStatement(0, name, ()) for name in names)
        else:
            yield _ImportStatement(len(match["dots"]), match["module"], names)
