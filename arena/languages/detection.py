"""Recognises a bot's language and its entry point from its files."""

import posixpath
import re
from collections.abc import Iterable

from arena.bots.spec import Recipe, Unusable
from arena.bots.tree import Tree
from arena.languages.registry import LANGUAGES, language_of

_ENTRY_NAMES = ("main", "bot", "__main__", "index")
_NOT_THE_BOT = re.compile(r"(.*/)?(node_modules|tests?|target|site-packages|cmake-build[^/]*)/.*|.*_test\.go")
_ASK = "Add a bot.yaml that says how to start it, such as `run: python3 main.py`."


def detect(tree: Tree) -> Recipe:
    scripts = [path for path in tree if path == "run.sh" or (len(tree) == 1 and path.endswith(".sh"))]
    if scripts:
        build = _script_command("build.sh", tree) if "build.sh" in tree else None
        return Recipe("custom", build=build, run=_script_command(scripts[0], tree), file=scripts[0])
    code = {
        path: data if isinstance(data, bytes) else b""
        for path, data in sorted(tree.items())
        if language_of(path) and not _NOT_THE_BOT.fullmatch(path)
    }
    if not code:
        raise Unusable(_nothing_found(tree))
    file = _entry_file(code)
    key = _key_of(file)
    language = LANGUAGES[key]
    own = {path: data for path, data in code.items() if language_of(path) == key}
    return Recipe(key, language.entry(file, own[file]), language.sources(file, own, tree), file=file)


def _key_of(source_file: str) -> str:
    key = language_of(source_file)
    assert key is not None
    return key


def _script_command(path: str, tree: Tree) -> str:
    content = tree[path]
    quoted = "'./" + path.replace("'", "'\\''") + "'"
    return quoted if isinstance(content, bytes) and content.startswith(b"#!") else f"sh {quoted}"


def _entry_file(code: dict[str, bytes]) -> str:
    starters = [path for path, data in code.items() if LANGUAGES[_key_of(path)].starts.search(data)]
    # In a compiled language the entry point is where `main` is, whatever the files are called.
    compiled = {key for key in map(_key_of, starters) if not LANGUAGES[key].interpreted}
    well_named = [path for path in code if _stem(path) in _ENTRY_NAMES]
    can_start = set(starters)
    named = [path for path in well_named if path in can_start or language_of(path) not in compiled]
    candidates = _shallowest(named or starters or code)
    if len({language_of(path) for path in candidates}) > 1:
        raise Unusable(f"It holds bots in several languages ({', '.join(candidates[:5])}). {_ASK}")
    if named:
        return min(candidates, key=lambda path: _ENTRY_NAMES.index(_stem(path)))
    if len(candidates) > 1:
        suffix = posixpath.splitext(candidates[0])[1]
        raise Unusable(f"Which file starts it: {', '.join(candidates[:5])}? Name that one main{suffix}. Or: {_ASK}")
    return candidates[0]


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0].lower()


def _shallowest(paths: Iterable[str]) -> list[str]:
    depths = {path: path.count("/") for path in paths}
    least = min(depths.values())
    return [path for path, depth in depths.items() if depth == least]


def _nothing_found(tree: Tree) -> str:
    if not tree:
        return "It is empty. Submit the bot's source files."
    if any(path.lower().endswith((".rar", ".7z")) for path in tree):
        return "It is a .rar or .7z archive, which arena cannot open. Submit a .zip."
    titles = ", ".join(language.title for language in LANGUAGES.values())
    return f"It holds no source file in {titles}, only {', '.join(sorted(tree)[:5])}. Submit the source. Or: {_ASK}"
