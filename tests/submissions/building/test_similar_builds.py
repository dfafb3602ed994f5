"""Test that a compiled bot is not compiled again when only a file changes that its build does not use."""

import os
import subprocess
from dataclasses import replace

import pytest

from arena.league.bots.cache import store_tree
from arena.league.bots.spec import BotSpec, Program
from arena.sandbox.host import sandbox_support
from arena.submissions.building import build as building
from arena.submissions.building.build import BuildSettings, build
from arena.submissions.languages.detection import detect_recipe
from tests.support import needs_sandbox

pytestmark = [needs_sandbox, pytest.mark.needs_programs("cc", "make", "cmake")]

READS_AT_START = r"""
#include <stdio.h>
#ifndef FOLDER
#define FOLDER "."
#endif
int main(void) { char path[] = FOLDER "/data/weights.bin", text[99]; puts(fgets(text, 99, fopen(path, "r"))); }
"""
PRINTS_MACRO = '#include <stdio.h>\nint main(void) { printf("%d\\n", VALUE); }'
EMBEDS = r"""
#include <stdio.h>
__asm__(".data\nweights: .incbin \"data/weights.bin\"\n.byte 0\n.text");
extern char weights[];
int main(void) { puts(weights); }
"""
CMAKE = "cmake_minimum_required(VERSION 3.10)\nproject(bot C)\nadd_executable(bot main.c)\n"


@pytest.fixture
def play(tmp_path, monkeypatch):
    """Return a function that builds and starts a bot. It returns the output, and whether a compiler ran."""
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    compiled = []
    compile_in_place = building.compile_in_place
    monkeypatch.setattr(building, "compile_in_place", lambda command: compiled.append(1) or compile_in_place(command))

    def build_and_start(files, weights):
        tree = {path: text.encode() for path, text in (files | {"data/weights.bin": weights}).items()}
        program = Program(replace(detect_recipe(tree), fallback=None), store_tree(tree))
        compiled.clear()
        command = build(BotSpec("bot", program), BuildSettings(sandbox_support().isolation, 256)).command
        build_and_start.folder = command.folder
        return subprocess.check_output(command.argv, cwd=command.folder, text=True).strip(), bool(compiled)

    return build_and_start


@pytest.mark.parametrize(
    "project", [{}, {"Makefile": "bot: main.c\n\tcc -g -o bot main.c\n"}, {"CMakeLists.txt": CMAKE}], ids=len
)
def test_new_weights_need_no_compiler_and_new_source_does(project, play):
    files = {"main.c": READS_AT_START, **project}
    assert play(files, "1") == ("1", True)
    assert play(files, "22") == ("22", False)
    assert play(files | {"main.c": READS_AT_START + "\n"}, "22") == ("22", True)
    assert play(files | {"another.txt": ""}, "22") == ("22", True)


@pytest.mark.parametrize(
    "files",
    [
        {"main.c": EMBEDS},
        {"main.c": PRINTS_MACRO, "build.sh": "cc -DVALUE=$(cat data/*) -o bot main.c"},
        {"main.c": PRINTS_MACRO, "build.sh": "cc -DVALUE=$(stat -c %s data/weights.bin) -o bot main.c"},
        {"main.c": READS_AT_START, "build.sh": 'cc -O2 -DFOLDER=\\"$PWD\\" -o bot main.c'},
        {"main.c": READS_AT_START, "build.sh": 'mkdir x; mv data x; cc -DFOLDER=\\"x\\" -o bot main.c'},
        {"main.c": READS_AT_START, "build.sh": 'mkdir -p x/data; ln data/* x/data; cc -DFOLDER=\\"x\\" -o bot main.c'},
        {"main.c": READS_AT_START, "build.sh": 'ln -s "$PWD" x; cc -DFOLDER=\\"x\\" -o bot main.c'},
    ],
    ids=["embedded", "read", "measured", "by full path", "moved", "hard link", "link"],
)
def test_a_bot_never_plays_with_the_old_weights(files, play):
    assert play(files, "1") == ("1", True)
    output, was_compiled = play(files, "2 ")
    assert (output, was_compiled) == ("2", True)


def test_a_damaged_build_is_not_copied(play):
    files = {"main.c": READS_AT_START}
    play(files, "1")
    os.truncate(os.path.join(play.folder, "arena-bot.bin"), 100)
    assert play(files, "2") == ("2", True)
