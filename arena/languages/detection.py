"""Recognises a bot's language and its entry point from its files."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from arena.bots.spec import Recipe, Unusable
from arena.bots.tree import Tree
from arena.limits import MB


class Language(NamedTuple):
    title: str
    suffixes: tuple[str, ...]
    starts: re.Pattern[bytes]
    """Found in a file that can start the program."""


_C_MAIN = re.compile(rb"\bmain\s*\(")
LANGUAGES = {
    "python": Language("Python", (".py",), re.compile(rb"__main__|stdin|input\(|^run\(", re.MULTILINE)),
    "javascript": Language("JavaScript", (".js", ".mjs", ".cjs"), re.compile(rb"stdin")),
    "java": Language("Java", (".java",), re.compile(rb"\bvoid\s+main\s*\(")),
    "c": Language("C", (".c",), _C_MAIN),
    "cpp": Language("C++", (".cpp", ".cc", ".cxx"), _C_MAIN),
    "rust": Language("Rust", (".rs",), re.compile(rb"\bfn\s+main\s*\(")),
    "go": Language("Go", (".go",), re.compile(rb"\bfunc\s+main\s*\(")),
}
INTERPRETED = ("python", "javascript")

_BY_SUFFIX = {suffix: key for key, language in LANGUAGES.items() for suffix in language.suffixes}
_ENTRY_NAMES = ("main", "bot", "__main__", "index")
_NOT_THE_BOT = re.compile(r"(.*/)?(node_modules|tests?|target|site-packages|cmake-build[^/]*)/.*|.*_test\.go")
# Possessive, or the regex would keep a place to go back to for each character of a string.
_JAVA_NOISE = re.compile(rb'//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?', re.DOTALL)
_MOST_JAVA_BYTES = 32 * MB
_MOST_JAVA_MARKS = 5_000_000
_JAVA_TYPE = rb"(?:class|interface|enum|record)\s+([\w$\x80-\xff]+)"
_ASK = "Add a bot.yaml that says how to start it, such as `run: python3 main.py`."


def language_of(path: str) -> str | None:
    return _BY_SUFFIX.get(posixpath.splitext(path)[1].lower())


def detect(tree: Tree) -> Recipe:
    scripts = [path for path in tree if path == "run.sh" or (len(tree) == 1 and path.endswith(".sh"))]
    if scripts:
        build = _script_command("build.sh", tree) if "build.sh" in tree else None
        return Recipe("custom", build=build, run=_script_command(scripts[0], tree))
    code = {
        path: data if isinstance(data, bytes) else b""
        for path, data in sorted(tree.items())
        if language_of(path) and not _NOT_THE_BOT.fullmatch(path)
    }
    if not code:
        raise Unusable(_nothing_found(tree))
    entry = _entry_file(code)
    language = language_of(entry)
    assert language is not None
    own = {path: data for path, data in code.items() if language_of(path) == language}
    if language == "java":
        jars = [path for path in sorted(tree) if path.endswith(".jar")]
        return Recipe(language, _java_class(entry, own[entry]), (*own, *jars))
    if language in ("c", "cpp"):
        return Recipe(language, entry, _translation_units(entry, own))
    if language == "go" and "go.mod" not in tree:
        return Recipe(language, entry, tuple(p for p in own if posixpath.dirname(p) == posixpath.dirname(entry)))
    return Recipe(language, entry)


def limit_java(tree: Tree) -> None:
    """Finding a class takes a step for each word, brace, string and comment, and a small zip can hold 200 MB."""
    sources = [data for path, data in tree.items() if language_of(path) == "java" and isinstance(data, bytes)]
    marks = sum(source.count(mark) for source in sources for mark in b'{}"/')
    if marks > _MOST_JAVA_MARKS or sum(map(len, sources)) > _MOST_JAVA_BYTES:
        raise Unusable("Its Java source is far too large. Keep data in files of its own, and libraries in a .jar.")


def public_java_class(source: bytes) -> str | None:
    depth = 0
    for token in re.finditer(rb"[{}]|\bpublic\s+(?:\w+\s+){0,3}?" + _JAVA_TYPE, _JAVA_NOISE.sub(b" ", source)):
        if token[1] and depth == 0:
            return token[1].decode(errors="replace")[:60]
        depth += (token[0] == b"{") - (token[0] == b"}")
    return None


def _script_command(path: str, tree: Tree) -> str:
    content = tree[path]
    quoted = "'./" + path.replace("'", "'\\''") + "'"
    return quoted if isinstance(content, bytes) and content.startswith(b"#!") else f"sh {quoted}"


def _entry_file(code: dict[str, bytes]) -> str:
    starters = [path for path, data in code.items() if LANGUAGES[language_of(path) or ""].starts.search(data)]
    # In a compiled language the entry point is where `main` is, whatever the files are called.
    compiled = {language_of(path) for path in starters} - set(INTERPRETED)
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


def _java_class(entry: str, source: bytes) -> str:
    source = _JAVA_NOISE.sub(b" ", source)
    package = re.search(rb"\bpackage\s+([\w.]+)\s*;", source)
    name, depth = posixpath.splitext(posixpath.basename(entry))[0], 0
    for token in re.finditer(rb"[{}]|\bvoid\s+main\s*\(|\b" + _JAVA_TYPE, source):
        if token[0].startswith(b"void"):
            break
        if token[1] and depth == 0:
            name = token[1].decode(errors="replace")
        depth += (token[0] == b"{") - (token[0] == b"}")
    return f"{package[1].decode()}.{name}" if package else name


def _translation_units(entry: str, sources: dict[str, bytes]) -> tuple[str, ...]:
    """The entry file, and the others that neither have a `main` of their own nor are included whole."""
    never_included = {posixpath.basename(path) for path in sources}
    for data in sources.values():
        for include in re.finditer(rb'#[ \t]*include[ \t]*"([^"\n]{1,255})"', data):
            never_included.discard(include[1].rpartition(b"/")[2].decode(errors="replace"))
    others = [
        path
        for path, data in sources.items()
        if path != entry and posixpath.basename(path) in never_included and not re.search(rb"\bint\s+main\s*\(", data)
    ]
    return (entry, *others)


def _nothing_found(tree: Tree) -> str:
    if not tree:
        return "It is empty. Submit the bot's source files."
    if any(path.lower().endswith((".rar", ".7z")) for path in tree):
        return "It is a .rar or .7z archive, which arena cannot open. Submit a .zip."
    titles = ", ".join(language.title for language in LANGUAGES.values())
    return f"It holds no source file in {titles}, only {', '.join(sorted(tree)[:5])}. Submit the source. Or: {_ASK}"
