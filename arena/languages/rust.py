"""Rust, built by rustc alone."""

import re
from collections.abc import Mapping
from typing import ClassVar

from arena.bots.spec import Recipe
from arena.languages.c import CC
from arena.languages.language import BINARY, Language, Tools, as_path
from arena.languages.tool import HomeQuestion, ToolSpec

RUSTC = ToolSpec(
    "rustc",
    install="Install Rust: `apt install rustc` or `brew install rust`.",
    comes_with=("cargo",),
    home_question=HomeQuestion(("--print", "sysroot")),
)


class Rust(Language):
    title = "Rust"
    suffixes = (".rs",)
    starts = re.compile(rb"\bfn\s+main\s*\(")
    tools = (RUSTC, CC)
    build_env: ClassVar[Mapping[str, str]] = {"CARGO_NET_OFFLINE": "true"}

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        options = ["-O", "--edition=2021", "--crate-name=bot", "-C", f"linker={tools['cc'].path}"]
        return [tools["rustc"].path, *options, "-o", BINARY, as_path(recipe.entry)]

    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]:
        return [BINARY]


LANGUAGE = Rust()
