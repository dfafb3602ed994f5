"""Test that a failure says what is missing, and that a correct project is never blamed for its host."""

import json
import os
import shutil

import pytest

import arena
from tests.submissions.languages.layouts import LAYOUTS
from tests.submissions.languages.programs import KOTLIN_BOT, TYPESCRIPT_LOOP, c_bot, python_bot, write_files
from tests.support import (
    SIMULATED_HOSTS,
    cli_process,
    grades_of,
    needs,
    needs_sandbox,
    row_of,
    run,
    write,
    write_league,
)

LFS_POINTER = f"version https://git-lfs.example/spec/v1\noid sha256:{'0' * 64}\nsize 123456\n"
LOADS_WEIGHTS = f"import json\njson.load(open('model/weights.json'))\n{python_bot(9)}"


def exclusion(tmp_path, files):
    """Return the reason why a bot with these files is left out, and its status in the grades."""
    bot = write_files(tmp_path / "bot", files)
    results = run(tmp_path, bot, "builtin:random", "builtin:greedy", grading={"base": 8})
    return row_of(results, "bot")["excluded"], grades_of(results.folder)["bot"][0]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"main.py": LOADS_WEIGHTS, "model/weights.json": LFS_POINTER}, ["model/weights.json", "git lfs pull"]),
        ({"main.py": LFS_POINTER}, ["main.py", "git lfs pull"]),
        ({"bot.zip": LFS_POINTER}, ["bot.zip", "git lfs pull"]),
        ({"main.py": LOADS_WEIGHTS, "model/.weights.json.icloud": ""}, ["model/weights.json", "iCloud"]),
        ({"main.py": LOADS_WEIGHTS, "model/weights.json.dvc": ""}, ["model/weights.json", "dvc pull"]),
        ({"main.py": LOADS_WEIGHTS, ".gitmodules": '[submodule "m"]\r\n\tpath = model\r\n'}, ["of model", "submodule"]),
        ({"run.sh": "cd .\nno-such-compiler bot.hs", "bot.hs": ""}, ["no `no-such-compiler`"]),
        ({"run.sh": "env no-such-runtime bot.hs", "bot.hs": ""}, ["no `no-such-runtime`"]),
    ],
)
def test_a_missing_program_or_missing_contents_are_named_and_blame_nobody(files, words, tmp_path):
    reason, status = exclusion(tmp_path, files)
    assert [word for word in words if word not in reason] == []
    assert status == "unclear"


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"main.py": f"import absent.part\n{python_bot(9)}"}, "The module `absent` is neither"),
        ({"main.py": LOADS_WEIGHTS, "report.pdf": LFS_POINTER}, "model/weights.json"),
        ({"main.py": f"raise LookupError('not found')\n{python_bot(9)}"}, "LookupError: not found"),
        ({"run.sh": "cd .\nplay.py", "play.py": ""}, "play.py: not found"),
        pytest.param({"main.js": 'require("absent"); process.stdin'}, "The module `absent`", marks=needs("javascript")),
        pytest.param({"main.c": f"#include <absent/x.h>\n{c_bot()}"}, "The header `absent/x.h`", marks=needs("c")),
    ],
)
def test_what_the_author_left_out_is_named(files, words, tmp_path):
    reason, status = exclusion(tmp_path, files)
    assert words in reason
    assert status == ("unclear" if "absent" in words else "excluded")  # A teacher can install a library.


def run_class(tmp_path, bots, env):
    """Play a class in a new process with this environment, and return each bot's row."""
    for name, files in bots.items():
        write_files(tmp_path / "class" / name, files)
    write_league(tmp_path / "league.yaml", "class/*", "builtin:random", "builtin:greedy", grading={"base": 8})
    cli_process("run", "league.yaml", "--out", "out", cwd=tmp_path, env=env)
    return {row["bot"]: row for row in arena.load(tmp_path / "out").versions()}


def path_with(folder):
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


def test_a_host_without_kotlin_lacks_it_in_every_layout(tmp_path):
    bots = {
        "alone": {"MyBot.kt": KOTLIN_BOT},
        "script": {"MyBot.kt": KOTLIN_BOT, "run.sh": "kotlinc MyBot.kt -d bot.jar 2>&-\nexit 1"},
        "built": {"MyBot.kt": KOTLIN_BOT, "build.sh": "kotlinc MyBot.kt -d bot.jar", "run.sh": "java -jar bot.jar"},
        "gradle": {"build.gradle.kts": "", "src/main/kotlin/MyBot.kt": KOTLIN_BOT},
    }
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/sh").symlink_to(shutil.which("sh"))
    if shutil.which("kotlinc", path="/usr/local/bin:/usr/bin:/bin"):
        pytest.skip("this host's kotlinc cannot be hidden from a bot")
    run_class(tmp_path, bots, {"PATH": str(tmp_path / "bin")})
    results = arena.load(tmp_path / "out")
    assert [name for name in bots if "This host has no `kotlinc`" not in row_of(results, name)["excluded"]] == []
    assert grades_of(tmp_path / "out") == dict.fromkeys(bots, ("unclear", ""))


@pytest.mark.needs_programs("kotlinc", "javac")
def test_a_run_script_that_compiles_falls_back_on_arena_s_own_build(tmp_path):
    script = "set -e\ntouch bot.jar\nkotlinc MyBot.kt -include-runtime -d bot.jar\njava -jar bot.jar"
    results = run(tmp_path, write_files(tmp_path / "bot", {"MyBot.kt": KOTLIN_BOT, "run.sh": script}), "builtin:random")
    [row] = [row for row in results.versions() if row["bot"] == "bot"]
    assert (row["entry"], row["status"]) == ("MyBot.kt", "playing")
    assert "Running run.sh did not work here" in row["notes"][0]


@needs_sandbox
@pytest.mark.needs_programs("rustc", "cargo", "cc")
def test_cargo_builds_a_library_under_landlock_s_first_version(tmp_path):
    project = LAYOUTS["cargo with a library"].files
    bots = {"good": project, "bad": project | {"src/lib.rs": "oops"}}
    rows = run_class(tmp_path, bots, {"PYTHONPATH": str(SIMULATED_HOSTS / "first_landlock")})
    assert not [note for note in rows["good"]["notes"] if "fell back" in note]
    assert grades_of(tmp_path / "out") == {"good": ("graded", "8"), "bad": ("excluded", "0")}


@pytest.mark.needs_programs("node", "tsc")
def test_a_compiler_under_a_private_npm_prefix_can_start_a_program_from_another_package(tmp_path):
    """TypeScript 7 is installed like this."""
    launcher = """#!/usr/bin/env node
        const program = require.resolve("@typescript/native/tsc");
        require("child_process").execFileSync(program, process.argv.slice(2));"""
    packages = tmp_path / "prefix/lib/node_modules"
    write(packages / "typescript/bin/tsc", launcher).chmod(0o755)
    write(packages / "typescript/package.json", json.dumps({"name": "typescript"}))
    native = '#!/bin/sh\nmkdir arena-build; sed "s/: any//g; /^declare/d; s/^export //" bot.ts >arena-build/bot.js'
    write(packages / "@typescript/native/tsc", native).chmod(0o755)
    write_files(tmp_path / "prefix/bin", {"tsc": (packages / "typescript/bin/tsc",)})
    run_class(tmp_path, {"typed": {"bot.ts": f"{TYPESCRIPT_LOOP}play(9);\n"}}, path_with(tmp_path / "prefix/bin"))
    assert grades_of(tmp_path / "out") == {"typed": ("graded", "8")}


@pytest.mark.needs_programs("cc", "make")
def test_a_broken_build_system_is_the_host_s_fault_although_the_compiler_works(tmp_path):
    write(tmp_path / "tools/bin/cmake", "#!/bin/sh\necho 'Could not find CMAKE_ROOT' >&2; exit 1").chmod(0o755)
    project = {"CMakeLists.txt": "add_definitions(-DSET_BY_CMAKE=9)", "main.c": c_bot("SET_BY_CMAKE")}
    run_class(tmp_path, {"made": project, "loose": {"main.c": "oops"}}, path_with(tmp_path / "tools/bin"))
    assert "arena's own CMake sample" in row_of(arena.load(tmp_path / "out"), "made")["excluded"]
    assert grades_of(tmp_path / "out") == {"made": ("unclear", ""), "loose": ("excluded", "0")}
