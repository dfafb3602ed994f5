"""Test fallback recipes, lone strategy files, debug builds, and every output that says which program ran."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import arena
from arena.league.bots.cache import cache_folder
from arena.referee.process import TableSeat
from arena.results.store.reader import StoreReader
from arena.submissions.languages import KIT_LANGUAGES
from arena.submissions.languages.kits import is_strategy, kit_tree
from tests.submissions.languages.layouts import LAYOUTS, crate
from tests.submissions.languages.programs import GO_LOOP, NODE_LOOP, RUST_LOOP, c_bot, python_bot, write_files
from tests.support import (
    SIMULATED_HOSTS,
    bot_source,
    cli,
    cli_process,
    faults_of,
    league,
    needs,
    needs_sandbox,
    row_of,
    run,
    write,
    write_league,
)


def first_log(results, name="bot"):
    return next(StoreReader(results.folder).logs(name))[1]


def version_of(results, name="bot"):
    return next(row for row in results.versions() if row["bot"] == name)


@pytest.mark.parametrize("language", [pytest.param(key, marks=needs(key)) for key in KIT_LANGUAGES])
def test_a_strategy_alone_plays_with_the_kits_other_files(tmp_path, language):
    [(name, text)] = [file for file in kit_tree(language).items() if is_strategy(file[0], language)]
    strategy_file = write(tmp_path / name.replace(".", " (1)."), text)
    config = league({"name": "bot", "path": str(strategy_file)}, "builtin:random", games_per_bot=34)
    results = arena.run(config, tmp_path / "out", workers=1)
    assert faults_of(results, "bot") == [None] * 34
    store = StoreReader(results.folder)
    last = store.tables("played")[-1]
    reused = {
        store.bot(version).name: store.process_history(TableSeat(last.first_game, seat)).games_before > 0
        for seat, version in enumerate(last.bots)
    }
    assert reused == {"bot": False, "random": True}, "The author did not declare the bot reusable."
    assert version_of(results)["entry"] == strategy_file.name


@needs("c")
@pytest.mark.parametrize(
    ("makefile", "reason"),
    [
        ("bot: bot.c\n\tcc -o bot bot.c -lnowhere\n", "nowhere"),
        ("all:\n\tcc -o $$(printf '\\377') bot.c\n", "made no executable"),
        ("help:\n\techo try make bot\n", "made no executable"),
        pytest.param(
            "bot: bot.c\n\tcc -fsanitize=address -DDEPTH=9 -o bot bot.c\n",
            "cannot run in the sandbox",
            marks=needs_sandbox,
        ),
    ],
)
def test_a_build_that_cannot_work_here_falls_back_and_everyone_is_told(tmp_path, makefile, reason):
    bot = write_files(tmp_path / "bot", {"Makefile": makefile, "bot.c": c_bot()})
    result = cli("run", write_league(tmp_path / "league.yaml", bot, "builtin:random"), "--out", tmp_path / "out")
    cli("report", tmp_path / "out")
    assert first_log(arena.load(tmp_path / "out")) == "1"
    for output in (result.stderr, (tmp_path / "out/feedback/bot.txt").read_text()):
        assert "its Makefile did not work" in output
        assert reason in output


@needs("rust")
def test_cargo_without_its_libraries_says_how_to_send_them(tmp_path):
    files = {
        "Cargo.toml": crate("bot", '[dependencies]\nrand = "0.8"'),
        "src/main.rs": f"{RUST_LOOP}fn main() {{ play(rand::random()) }}",
    }
    checked = arena.check_bot(write_files(tmp_path / "bot", files))
    assert (checked.fault, checked.entry) == ("build", "src/main.rs")
    assert "`cargo vendor`" in checked.detail


@needs("rust")
def test_cargo_ignores_the_settings_of_the_hosts_user(tmp_path, monkeypatch):
    write(tmp_path / ".cargo/config.toml", "[build]\nrustc = 'nothing'")
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / ".cache/arena"))
    results = run(tmp_path, write_files(tmp_path / "bot", LAYOUTS["a cargo workspace"].files), "builtin:random")
    assert (first_log(results), version_of(results)["notes"]) == ("9", [])


@needs("c")
def test_a_version_keeps_the_recipe_that_it_was_admitted_by(tmp_path):
    makefile = f"bot: bot.c\n\ttest -e {tmp_path}/mended\n\tcc -DDEPTH=9 -o bot bot.c\n"
    bot = write_files(tmp_path / "bot", {"Makefile": makefile, "bot.c": c_bot()})
    arena.run(league(bot, "builtin:random"), tmp_path / "out")
    write(tmp_path / "mended", "")
    results = arena.run(league(bot, "builtin:random", games_per_bot=6), tmp_path / "out")
    assert [text for _, text in StoreReader(results.folder).logs("bot")] == ["1", "1"]
    assert first_log(arena.run(league(bot, "builtin:random"), tmp_path / "out", fresh=True)) == "9"


@needs("csharp")
@needs_sandbox
def test_without_namespaces_a_dotnet_project_falls_back_at_once(tmp_path):
    bot = write_files(tmp_path / "bot", LAYOUTS["loose c#"].files | {"bot.csproj": "<Project/>"})
    without = [sys.executable, SIMULATED_HOSTS / "without.py", "namespaces"]
    output = cli_process("check", bot, "--league", write_league(tmp_path / "l.yaml", "bot"), prefix=without).stdout
    assert "Build: `csc -optimize`" in output
    assert "no namespaces" in output


@needs("javascript")
def test_a_script_that_the_build_no_longer_makes_does_not_play(tmp_path):
    files = LAYOUTS["npm with a linked compiler"].files | {"dist/index.js": f"{NODE_LOOP}play(1);"}
    files["package.json"] = files["package.json"].replace("dist/bot.js", "dist/index.js")
    results = run(tmp_path, write_files(tmp_path / "bot", files), "builtin:random")
    assert first_log(results) == "9"
    assert "does not make dist/index.js" in version_of(results)["notes"][0]


@needs("go")
def test_a_module_for_a_later_go_falls_back_on_the_hosts(tmp_path):
    files = {"go.mod": "module bot\n\ngo 1.999.4\n", "main.go": f'package main{GO_LOOP}func main() {{ Play("9") }}'}
    results = run(tmp_path, write_files(tmp_path / "bot", files), "builtin:random")
    assert first_log(results) == "9"
    assert "did not work here" in version_of(results)["notes"][0]


@needs("c")
def test_a_compiler_that_the_host_lacks_is_not_blamed_on_the_bot(tmp_path):
    files = {"Makefile": "bot: bot.c\n\tgcc-99 -DWORD=9 -o bot bot.c\n", "bot.c": c_bot("WORD")}
    results = run(tmp_path, write_files(tmp_path / "class/bot", files).parent / "*", "builtin:random", "builtin:greedy")
    assert StoreReader(results.folder).bot("bot").may_be_blameless


def test_a_bot_that_fails_is_not_replaced_by_the_one_beside_it(tmp_path):
    bot = write_files(tmp_path / "bot", kit_tree("python") | {"agent.py": "import missing\n" + python_bot(1)})
    reason = row_of(run(tmp_path, bot, "builtin:random", "builtin:greedy"), "bot")["excluded"]
    assert "`packages`" in reason
    assert "`dependencies: fetch`" in reason
    assert reason.endswith("Entry point: agent.py. Build: none.\nNot used: main.py, strategy.py.")


def test_an_ambiguous_submission_gets_no_grade_instead_of_zero(tmp_path):
    write_files(tmp_path / "class/ada", {"bot.py": python_bot(1), "bot (1).py": python_bot(2)})
    write(tmp_path / "class/ben.py", bot_source())
    results = run(tmp_path, tmp_path / "class/*", staff=["builtin:random"], grading={"base": 8})
    assert {row["bot"]: row["grade"] for row in arena.grade(results.folder).rows} == {"ada": None, "ben": 8}


@needs("c")
def test_check_a_dry_run_and_feedback_describe_the_program_alike(tmp_path):
    bot = write_files(tmp_path / "bot", LAYOUTS["make"].files)
    file = write_league(tmp_path / "league.yaml", bot, "builtin:random")
    cli("run", file, "--out", tmp_path / "out")
    cli("report", tmp_path / "out")
    for output in (
        cli("check", bot).stdout,
        cli("check", "--league", file).stdout,
        cli("run", file, "--dry-run", "--out", tmp_path / "new").stdout,
        (tmp_path / "out/feedback/bot.txt").read_text(),
    ):
        assert re.search(r"Entry point: bot_v2\.c\. Build: its Makefile\.\s+Not used: bot\.c, tester\.c\.", output)
    assert "bot_v2" not in "".join(path.read_text() for path in (tmp_path / "out/report").rglob("*.html"))


def test_a_start_up_fault_in_a_game_says_what_ran(tmp_path):
    count = f"open({str(tmp_path / 'starts')!r}, 'a+')"
    setup = f"with {count} as file:\n    file.write('x')\n    assert file.tell() == 1"
    bot = write_files(tmp_path / "bot", {"main.py": bot_source(setup=setup), "spare.py": "x = 1"})
    fault, _ = faults_of(run(tmp_path, bot, "builtin:random", sandbox="off"), "bot")
    assert fault["kind"] == "startup"
    assert fault["detail"].endswith("Entry point: main.py. Build: none.\nNot used: spare.py.")


def test_a_script_whose_interpreter_is_missing_is_not_blamed(tmp_path):
    write(tmp_path / "class/ada.rb", "#!/usr/bin/env no-such-ruby\nputs 'ready'")
    results = run(tmp_path, tmp_path / "class/*", "builtin:random", "builtin:greedy")
    reason = row_of(results, "ada")["excluded"]
    assert reason.startswith("build: ")
    assert "no `no-such-ruby`" in reason
    assert StoreReader(results.folder).bot("ada").may_be_blameless


@pytest.mark.parametrize(
    ("language", "files"),
    [
        pytest.param("c", {"bot.c": c_bot()}, marks=needs("c")),
        pytest.param("cpp", LAYOUTS["lux cmake"].files, marks=needs("cpp")),
        pytest.param("rust", {"bot.rs": f"{RUST_LOOP}fn main() {{ play(1) }}"}, marks=needs("rust")),
    ],
)
def test_a_native_bot_is_built_with_symbols_and_check_says_where(tmp_path, language, files):
    output = cli("check", write_files(tmp_path / "bot", files), "--league", write_league(tmp_path / "l.yaml", "bot"))
    executable = Path(re.search(r"To debug it: gdb (\S+)", output.stdout)[1])
    assert executable.is_relative_to(cache_folder())
    assert b".debug_line" in executable.read_bytes()
    hello = json.dumps({"type": "hello"}) + "\n"
    assert subprocess.run([executable], input=hello, capture_output=True, text=True).stdout == '{"ready":true}\n'
