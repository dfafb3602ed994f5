"""Test what each language recognises, and what it requires of the host."""

import subprocess
import sys
from dataclasses import replace

import pytest

from arena.league.bots.spec import Recipe
from arena.submissions.languages.detection import detect_recipe
from arena.submissions.languages.registry import BUILD_SYSTEMS, LANGUAGES, language_of
from arena.submissions.languages.samples import LANGUAGE_SAMPLES, PROJECT_SAMPLES
from arena.submissions.languages.toolchains import MissingToolchainError
from arena.tournament.workers.sample_check import sample_bot

C_MAIN = b"int main() {}"
GO = {"cmd/play.go": b"func main() {}", "cmd/cards.go": b"", "lib/deck.go": b""}
JAVA = {"src/Play.java": b"package fr; class Start { void main() {} }", "src/Card.java": b"", "json.jar": b""}


@pytest.mark.parametrize(
    ("tree", "recipe"),
    [
        ({"cards.py": b"", "play.py": b"input()"}, Recipe("python", "play.py", file="play.py")),
        ({"cards.js": b"", "index.mjs": b""}, Recipe("javascript", "index.mjs", file="index.mjs")),
        (JAVA, Recipe("java", "fr.Start", ("src/Card.java", "src/Play.java", "json.jar"), file="src/Play.java")),
        ({"Go.java": b"record Move() {} void main() {}"}, Recipe("java", "Go", ("Go.java",), file="Go.java")),
        ({"cards.c": b"", "play.c": C_MAIN}, Recipe("c", "play.c", ("play.c", "cards.c"), file="play.c")),
        ({"a.cc": b"", "b.cc": b'#include "a.cc"\n' + C_MAIN}, Recipe("cpp", "b.cc", ("b.cc",), file="b.cc")),
        ({"cards.rs": b"", "play.rs": b"fn main() {}"}, Recipe("rust", "play.rs", file="play.rs")),
        (GO, Recipe("go", "cmd/play.go", ("cmd/cards.go", "cmd/play.go"), file="cmd/play.go")),
        (GO | {"go.mod": b""}, Recipe("go", "cmd/play.go", project="go", file="cmd/play.go")),
        ({"run.sh": b"", "main.py": b""}, Recipe("custom", run="sh './run.sh'", file="run.sh")),
        ({"play.sh": b"#!/bin/sh"}, Recipe("custom", run="'./play.sh'", file="play.sh")),
    ],
)
def test_a_recipe_names_what_to_start_what_to_compile_and_the_file_that_runs(tree, recipe):
    assert replace(detect_recipe(tree), built_with="", unused=(), fallback=None) == recipe


@pytest.mark.parametrize("key", LANGUAGES)
def test_a_language_s_sample_is_recognised_as_that_language(key):
    bot, tree = sample_bot(LANGUAGE_SAMPLES[key])
    recipe = bot.program.recipe
    assert recipe.language == language_of(recipe.file) == key
    assert recipe.file in tree


@pytest.mark.parametrize("key", BUILD_SYSTEMS)
def test_every_build_system_has_a_sample_that_uses_it(key):
    assert sample_bot(PROJECT_SAMPLES[key])[0].program.recipe.project == key


@pytest.mark.parametrize(
    ("file", "source", "entry"),
    [
        ("MyBot.kt", "fun main() {}", "MyBotKt"),
        ("my-bot (1).kt", "package fr.`in`\nsuspend fun main(args: Array<String>) {}", "fr.in.My_bot__1_Kt"),
        ("2024.kt", "fun main() {}", "_2024Kt"),
        ("Bot.kt", '@file:JvmName("Start")\nfun main() {}', "Start"),
        ("Bot.kt", "class Card\nobject Player {\n  @JvmStatic\n  fun main(args: Array<String>) {} }", "Player"),
        ("Strategy.kt", "fun choose() = 0", "StrategyKt"),
    ],
)
def test_a_kotlin_bot_is_started_by_the_class_that_kotlinc_makes(file, source, entry):
    recipe = detect_recipe({file: source.encode()}, file)
    assert (recipe.language, recipe.entry, recipe.with_kit) == ("kotlin", entry, False)


def test_only_a_start_script_that_compiles_one_bot_has_that_bot_as_its_fallback():
    bot = b'int main() { puts("ready"); }'
    assert detect_recipe({"run.sh": b"cc bot.c && ./a.out", "bot.c": bot}).fallback.file == "bot.c"
    assert detect_recipe({"run.sh": b"./a.out", "bot.c": bot}).fallback is None
    assert detect_recipe({"run.sh": b"cc old.c && ./a.out", "bot.c": bot, "old.c": bot + b" "}).fallback is None


def test_no_two_languages_share_a_suffix():
    suffixes = [suffix for language in LANGUAGES.values() for suffix in language.suffixes]
    assert len(suffixes) == len(set(suffixes))


@pytest.mark.parametrize(
    ("program", "advice"),
    [("javac", "a JDK"), ("java", "a JDK"), ("g++", "a C++ compiler"), ("dotnet", ".NET"), ("make", "make")],
)
def test_a_missing_tool_comes_with_advice(program, advice):
    message = str(MissingToolchainError(program))
    assert f"no `{program}`" in message
    assert f"Install {advice}:" in message


def test_importing_the_language_keys_loads_no_language_module():
    script = "import sys; from arena.submissions.languages import KIT_LANGUAGES; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert {name for name in loaded if name.startswith("arena.")} == {
        "arena.common",
        "arena.common.errors",
        "arena.submissions",
        "arena.submissions.languages",
    }
