"""How release 1.0 chose a bot's recipe. It must not change.

That release stored no recipes, so this gives them back for its results. It is also the last fallback, so that what
played then still plays.
"""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace

from arena.league.bots.spec import Recipe
from arena.league.bots.tree import Tree
from arena.submissions.languages.c import translation_units
from arena.submissions.languages.java import class_with_main
from arena.submissions.languages.registry import LANGUAGES
from arena.submissions.languages.scripts import start_script

_C_MAIN = rb"\bmain\s*\("
_LANGUAGES = {
    "python": ((".py",), rb"(?m)__main__|stdin|input\(|^run\("),
    "javascript": ((".js", ".mjs", ".cjs"), rb"stdin"),
    "java": ((".java",), rb"\bvoid\s+main\s*\("),
    "c": ((".c",), _C_MAIN),
    "cpp": ((".cpp", ".cc", ".cxx"), _C_MAIN),
    "rust": ((".rs",), rb"\bfn\s+main\s*\("),
    "go": ((".go",), rb"\bfunc\s+main\s*\("),
}
_BY_SUFFIX = {suffix: key for key, (suffixes, _) in _LANGUAGES.items() for suffix in suffixes}
_ENTRY_NAMES = ("main", "bot", "__main__", "index")
_NOT_THE_BOT = re.compile(r"(.*/)?(node_modules|tests?|target|site-packages|cmake-build[^/]*)/.*|.*_test\.go")


def language_then(path: str) -> str:
    return _BY_SUFFIX.get(posixpath.splitext(path)[1].lower(), "")


def recipe_then(tree: Tree) -> Recipe | None:
    """None if that release refused these files."""
    if script := start_script(tree):
        return script
    code = {
        path: data if isinstance(data, bytes) else b""
        for path, data in sorted(tree.items())
        if language_then(path) and not _NOT_THE_BOT.fullmatch(path)
    }
    if not code or (file := _entry_file(code)) is None:
        return None
    key = language_then(file)
    own = {path: data for path, data in code.items() if language_then(path) == key}
    recipe = Recipe(key, file, file=file, built_with=LANGUAGES[key].built_with)
    if key == "java":
        jars = [path for path in sorted(tree) if path.endswith(".jar")]
        return replace(recipe, entry=class_with_main(file, own[file]), sources=(*own, *jars))
    if key in ("c", "cpp"):
        return replace(recipe, sources=translation_units(file, own))
    if key == "go" and "go.mod" not in tree:
        folder = posixpath.dirname(file)
        return replace(recipe, sources=tuple(path for path in own if posixpath.dirname(path) == folder))
    return recipe


def _entry_file(code: dict[str, bytes]) -> str | None:
    starters = {path for path, data in code.items() if re.search(_LANGUAGES[language_then(path)][1], data)}
    compiled = set(map(language_then, starters)) - {"python", "javascript"}
    well_named = [path for path in code if _stem(path) in _ENTRY_NAMES]
    named = [path for path in well_named if path in starters or language_then(path) not in compiled]
    candidates = _shallowest(named or starters or code)
    if len(set(map(language_then, candidates))) > 1:
        return None
    if named:
        return min(candidates, key=lambda path: _ENTRY_NAMES.index(_stem(path)))
    return candidates[0] if len(candidates) == 1 else None


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0].lower()


def _shallowest(paths: Iterable[str]) -> list[str]:
    depths = {path: path.count("/") for path in paths}
    least = min(depths.values())
    return [path for path, depth in depths.items() if depth == least]
