"""Provide a correct bot for each language and each build system. If a sample fails, the host is at fault."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from arena.league.bots.tree import Tree
from arena.submissions.languages import KIT_LANGUAGES
from arena.submissions.languages.kits import kit_tree
from arena.submissions.languages.registry import LANGUAGES


@dataclass(frozen=True)
class Sample:
    key: str
    title: str
    language: str
    own_files: Mapping[str, str] = field(default_factory=dict, hash=False)
    with_kit: bool = True
    """If this is true, the sample's own files are added to its language's starter kit."""

    @property
    def description(self) -> str:
        return f"{self.title} sample" if self.own_files else f"{self.title} kit"

    def files(self) -> Tree:
        kit = kit_tree(self.language) if self.with_kit else {}
        return kit | {path: text.encode() for path, text in self.own_files.items()}


_KOTLIN_BOT = r"""
fun main() {
    for (line in generateSequence(::readLine)) {
        val id = Regex("\"id\":(\\d+)").find(line)?.groupValues?.get(1)
        if ("\"type\":\"hello\"" in line) println("{\"ready\":true}")
        if ("\"type\":\"turn\"" in line) println("{\"id\":$id,\"action\":0}")
    }
}
"""
_TYPESCRIPT_BOT = """
declare const require: any, process: any;
require("readline").createInterface({ input: process.stdin }).on("line", (line: string) => {
  const message = JSON.parse(line);
  if (message.type === "hello") console.log(JSON.stringify({ ready: true }));
  if (message.type === "turn") console.log(JSON.stringify({ id: message.id, action: 0 }));
});
export {};
"""
# Real projects have libraries and build steps of their own, which ask more of a sandbox than one compiler call does.
_MAKEFILE = """\
bot: main.c strategy.c libjson.a
\t$(CC) -o $@ $^ -lm
libjson.a: json.o
\t$(AR) rcs $@ $^
"""
_CMAKE_LISTS = """\
cmake_minimum_required(VERSION 3.10)
project(bot C)
add_library(json STATIC json.c)
add_executable(bot main.c strategy.c)
target_link_libraries(bot json m)
"""
_CARGO_MANIFEST = """\
package = { name = "bot", version = "0.1.0", edition = "2021" }
lib = { name = "library", path = "lib.rs" }
bin = [{ name = "bot", path = "main.rs" }]
"""
_DOTNET_PROJECT = """\
<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<OutputType>Exe</OutputType><TargetFramework>net8.0</TargetFramework><ImplicitUsings>enable</ImplicitUsings>
</PropertyGroup></Project>
"""

LANGUAGE_SAMPLES = {
    **{key: Sample(key, LANGUAGES[key].title, key) for key in KIT_LANGUAGES},
    "kotlin": Sample("kotlin", "Kotlin", "kotlin", {"Main.kt": _KOTLIN_BOT}, with_kit=False),
}
PROJECT_SAMPLES = {
    "script": Sample("script", "build.sh", "c", {"build.sh": "cc -o bot main.c strategy.c json.c -lm\n"}),
    "make": Sample("make", "Make", "c", {"Makefile": _MAKEFILE}),
    "cmake": Sample("cmake", "CMake", "c", {"CMakeLists.txt": _CMAKE_LISTS}),
    "cargo": Sample(
        "cargo", "Cargo", "rust", {"Cargo.toml": _CARGO_MANIFEST, "lib.rs": "", "build.rs": "fn main() {}"}
    ),
    "go": LANGUAGE_SAMPLES["go"],  # The kit is a module.
    "npm": Sample("npm", "npm", "javascript", {"package.json": '{"scripts": {"build": "node --check main.js"}}'}),
    "tsc": Sample(
        "tsc",
        "TypeScript",
        "javascript",
        {"main.ts": _TYPESCRIPT_BOT, "tsconfig.json": '{"compilerOptions": {"module": "commonjs", "types": []}}'},
        with_kit=False,
    ),
    "dotnet": Sample("dotnet", ".NET project", "csharp", {"bot.csproj": _DOTNET_PROJECT}),
}
"""The keys are those of the build systems."""
ALL_SAMPLES = list(dict.fromkeys([*LANGUAGE_SAMPLES.values(), *PROJECT_SAMPLES.values()]))
