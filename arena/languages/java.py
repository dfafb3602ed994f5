"""Java, which starts a class and not a file."""

import posixpath
import re

from arena.bots.spec import Recipe, Unusable
from arena.bots.tree import Tree
from arena.languages.language import Code, Language, Tools, as_path
from arena.languages.tool import HomeQuestion, ToolSpec
from arena.limits import MB
from arena.sandbox.command import SCRATCH

JAVAC = ToolSpec(
    "javac",
    install="Install a JDK: `apt install default-jdk-headless` or `brew install openjdk`.",
    comes_with=("java",),
    version_argument="-version",
    home_question=HomeQuestion(("-J-XshowSettings:properties", "-version"), r"java\.home = (.+)"),
)

_CLASSES = "arena-classes"
_JAVAC_OPTIONS = ("-J-XX:-UsePerfData", "-J-XX:TieredStopAtLevel=1", "-J-Xmx1g", "-encoding", "UTF-8", "-proc:none")
# Java takes neither from the environment.
_FOLDERS = (f"-Djava.io.tmpdir={SCRATCH}", f"-Duser.home={SCRATCH}")
# Possessive, or the regex would keep a place to go back to for each character of a string.
_NOISE = re.compile(rb'//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?', re.DOTALL)
_TYPE = rb"(?:class|interface|enum|record)\s+([\w$\x80-\xff]+)"
_MOST_BYTES = 32 * MB
_MOST_MARKS = 5_000_000


class Java(Language):
    title = "Java"
    suffixes = (".java",)
    starts = re.compile(rb"\bvoid\s+main\s*\(")
    tools = (JAVAC,)

    def entry(self, file: str, source: bytes) -> str:
        """The full name of the class that holds `main`."""
        source = _NOISE.sub(b" ", source)
        package = re.search(rb"\bpackage\s+([\w.]+)\s*;", source)
        name, depth = posixpath.splitext(posixpath.basename(file))[0], 0
        for token in re.finditer(rb"[{}]|\bvoid\s+main\s*\(|\b" + _TYPE, source):
            if token[0].startswith(b"void"):
                break
            if token[1] and depth == 0:
                name = token[1].decode(errors="replace")
            depth += (token[0] == b"{") - (token[0] == b"}")
        return f"{package[1].decode()}.{name}" if package else name

    def sources(self, file: str, code: Code, tree: Tree) -> tuple[str, ...]:
        jars = [path for path in sorted(tree) if path.endswith(".jar")]
        return (*code, *jars)

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        files = [as_path(source) for source in recipe.sources if not source.endswith(".jar")]
        return [tools["javac"].path, *_JAVAC_OPTIONS, "-cp", _class_path(recipe), "-d", _CLASSES, *files]

    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]:
        return [tools["javac"].sibling("java"), *_jvm_options(memory_mb), "-cp", _class_path(recipe), recipe.entry]

    def explicit_run_env(self, memory_mb: int) -> dict[str, str]:
        return {"JAVA_TOOL_OPTIONS": " ".join(f'"{option}"' for option in _jvm_options(memory_mb))}


LANGUAGE = Java()


def limit_java(tree: Tree) -> None:
    """Finding a class takes a step for each word, brace, string and comment, and a small zip can hold 200 MB."""
    sources = [
        data
        for path, data in tree.items()
        if posixpath.splitext(path)[1].lower() in Java.suffixes and isinstance(data, bytes)
    ]
    marks = sum(source.count(mark) for source in sources for mark in b'{}"/')
    if marks > _MOST_MARKS or sum(map(len, sources)) > _MOST_BYTES:
        raise Unusable("Its Java source is far too large. Keep data in files of its own, and libraries in a .jar.")


def public_java_class(source: bytes) -> str | None:
    depth = 0
    for token in re.finditer(rb"[{}]|\bpublic\s+(?:\w+\s+){0,3}?" + _TYPE, _NOISE.sub(b" ", source)):
        if token[1] and depth == 0:
            return token[1].decode(errors="replace")[:60]
        depth += (token[0] == b"{") - (token[0] == b"}")
    return None


def _class_path(recipe: Recipe) -> str:
    jars = [as_path(source) for source in recipe.sources if source.endswith(".jar")]
    return ":".join([_CLASSES, ".", *jars])


def _jvm_options(memory_mb: int) -> list[str]:
    # Left alone, a JVM sizes its heap by the host's memory, and lets garbage grow past the limit.
    heap_mb = max(memory_mb // 4, min(memory_mb - 64, memory_mb * 4 // 5))
    return [f"-Xmx{heap_mb}m", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Dfile.encoding=UTF-8", *_FOLDERS]
