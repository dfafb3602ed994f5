"""Test a bot author's commands on Windows."""

import json
import re
import shutil
from contextlib import contextmanager

import pytest

import arena
from tests.practice.support import fetch, screen_on
from tests.support import ROOT, SHORT_RULES, cli, write, write_bot, write_league, write_zip

RANDOM = "builtin:random"


@pytest.fixture
def quick(windows):
    write_league(windows.folder / "quick.yaml", RANDOM, "builtin:greedy")
    return "--league", "quick.yaml"


@pytest.mark.parametrize("language", ["python", "c", "javascript"])
def test_a_new_kit_passes_its_check_and_plays_as_on_linux(windows, quick, language):
    assert 'arena check "mon bot"' in windows("new", "mon bot", "--lang", language).stdout
    assert " passed " in windows("check", "mon bot", *quick).stdout
    match = ("match", "mon bot", RANDOM, "--seed", 7, *quick)
    assert windows(*match).stdout == cli(*match, cwd=windows.folder).stdout


def test_a_comparison_is_stored_and_can_be_read_in_every_way(windows, quick):
    write_league(windows.folder / "quick.yaml", RANDOM, "builtin:greedy", luck="auto")
    windows("new", "mine", "--lang", "c")
    write_bot(windows.folder / "zoé.py", "print('thinking €', file=sys.stderr); reply(len(message['legal']) - 1)")
    compare = ("compare", "mine", "zoé.py", "--seed", 3, "--max-games", 64, "--format", "json", *quick)
    verdict = json.loads(windows(*compare, "--out", "kept").stdout)
    assert verdict["games"] == json.loads(cli(*compare, cwd=windows.folder).stdout)["games"]
    assert "thinking €" in windows("logs", "kept", "zoé").stdout
    for command in (["standings", "kept"], ["replay", "kept", 1], ["explain", "kept", "mine"], ["export", "kept"]):
        assert windows(*command).stdout == cli(*command, cwd=windows.folder).stdout
    assert "zoé" in windows("replay", "kept", 1, "--as", "zoé", "--into", "zoé.py").stdout
    for _ in range(2):
        windows("report", "kept")
    assert "zoé" in (windows.folder / "kept/report/index.html").read_text()
    assert not list((windows.folder / "kept").glob(".report-*"))


def test_a_comparison_leaves_nothing_in_the_cache(windows, quick, windows_cache):
    windows("compare", "builtin:greedy", RANDOM, "--max-games", 32, *quick)
    assert not list((windows_cache / "comparisons").iterdir())


def test_tuning_gives_the_same_values_as_on_linux(windows, quick):
    write_league(windows.folder / "quick.yaml", RANDOM, "builtin:greedy", luck="auto")
    write_bot(windows.folder / "dial.py", "reply(int(os.environ['pick']) % len(message['legal']))")
    tune = ("tune", "dial.py", "--param", "pick=1:0:3", "--against", RANDOM, "--max-games", 400, "--seed", 1, *quick)
    there = json.loads(windows(*tune, "--format", "json", "--out", "there").stdout)
    here = json.loads(cli(*tune, "--format", "json", "--out", "here", cwd=windows.folder).stdout)
    assert (there["best"], there["verdict"]) == (here["best"], here["verdict"])


def test_a_person_plays_a_game(windows, quick):
    shown = windows("play", RANDOM, "--seed", 1, *quick, typed="1\r\n" * 500).stdout
    assert shown == cli("play", RANDOM, "--seed", 1, *quick, input="1\n" * 500, cwd=windows.folder).stdout


def test_a_person_plays_in_a_browser_and_goes_on_after_a_kill(windows, quick):
    write_bot(windows.folder / "mine.py", "print('thinking', file=sys.stderr); reply()")

    @contextmanager
    def running():
        with windows.start("python", "-m", "arena", "play", "mine.py", "--web", *quick) as process:
            try:
                yield next(line.decode().strip() for line in process.stdout if b"http://" in line)
            finally:
                process.kill()

    with running() as address:
        before = screen_on(address).play(2)
    with running() as address:
        after = screen_on(address)
        assert after.state["id"] == before.state["id"]
        assert after.play().ask("review")["review"]["people"][0]["luck"] is not None
        assert b"thinking" in fetch(f"{address}replay.html")[1]


def test_a_ladder_takes_versions(windows):
    write_league(windows.folder / "ladder/league.yaml", RANDOM, format="ladder", sandbox="off", games_per_bot=8)
    write_bot(windows.folder / "mine.py")
    version = json.loads(windows("submit", "mine.py", "--to", "ladder", "--format", "json").stdout)["version"]
    assert "mine" in windows("run", "ladder\\league.yaml", "--out", "ladder").stdout
    windows("versions", "ladder", "--get", version, "back")
    assert (windows.folder / "back/mine.py").read_bytes() == (windows.folder / "mine.py").read_bytes()


def test_the_api_works_from_a_virtual_environment_with_no_main_guard(windows):
    script = f"""\
import arena, json
league = {{"bots": ["mine.py", "{RANDOM}"], "games_per_bot": 4, "seats": 2, "sandbox": "off", "rules": {SHORT_RULES}}}
results = arena.run(league, "out")
arena.write_report("out")
print(json.dumps([len(list(results.games())), sum(len(game["faults"]) for game in results.games())]))
"""
    write(windows.folder / "script.py", script)
    write_bot(windows.folder / "mine.py")
    windows.call("python", "-m", "venv", "--without-pip", "--system-site-packages", "env")
    assert json.loads(windows.call("env/Scripts/python.exe", "script.py").stdout) == [4, 0]


def test_a_legacy_code_page_garbles_nothing_and_stops_nothing(windows, quick):
    write_bot(windows.folder / "Żółć.py", setup="assert open('Żółć.py').read().count('Ż') == 2")
    shown = windows("match", "Żółć.py", RANDOM, *quick, env={"PYTHONIOENCODING": "cp437"}).stdout
    assert "Żółć" in shown
    assert "forfeit" not in shown
    as_a_console = "import sys; from arena import cli; sys.stdout.isatty = lambda: True; cli.main()"
    command = ("python", "-c", as_a_console, "check", "Żółć.py", *quick)
    with windows.start(*command, env={"PYTHONIOENCODING": "cp437"}) as process:
        assert "?ó?? (python) passed" in process.communicate(timeout=300)[0].decode("cp437")


FIRST = (ROOT / "bots/first_legal.py").read_text()
SHEDDER = (ROOT / "bots/shedder.c").read_text()
STARTS = {
    "a batch file": {"bot.yaml": "run: go.bat 'two words'", "go.bat": 'if %1=="two words" python a.py', "a.py": FIRST},
    "a batch file alone": {"run.bat": "@echo off\r\npython code.txt\r\n", "code.txt": FIRST},
    "python3, in a folder": {"bot.yaml": "run: cd src && python3 a.py", "src/a.py": FIRST},
    "a script with #!": {"bot.yaml": "run: ./go", "go": "#!/usr/bin/env python3\n" + FIRST},
    "a build in two steps": {"bot.yaml": "build: cc -c *.c && cc a.o -o bot\nrun: ./bot", "a.c": "KIT"},
    "a build by a batch file": {"bot.yaml": "build: b.bat\nrun: .\\bot.exe", "b.bat": "gcc a.c -o bot", "a.c": "KIT"},
    "a Makefile": {"Makefile": "bot: a.c\n\tgcc a.c -o bot\n", "a.c": "KIT"},
    "getline": {"main.c": SHEDDER},
    "a package": {"__init__.py": "", "main.py": "from . import rest\n", "rest.py": FIRST},
}  # fmt: skip


@pytest.mark.parametrize("way", STARTS)
def test_ways_to_start_a_bot(windows, quick, way):
    portable = SHEDDER.replace(
        "getline(&line, &capacity, stdin) > 0", "fgets(line = realloc(line, 1 << 20), 1 << 20, stdin)"
    )
    write_zip(windows.folder / "mine.zip", {name: text.replace("KIT", portable) for name, text in STARTS[way].items()})
    shown = windows("match", "mine.zip", RANDOM, *quick)
    assert "forfeit" not in shown.stdout
    assert "fell back" not in shown.stderr


def test_an_exe_alone_is_a_bot(windows, quick):
    write(windows.folder / "source/main.c", SHEDDER)
    built = re.search(r"gdb \W?Z:(.*\.bin)", windows("check", "source", *quick).stdout)[1]
    shutil.copy(built.replace("\\", "/"), windows.folder / "mine.exe")
    assert "forfeit" not in windows("match", "mine.exe", RANDOM, *quick).stdout


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"main.py": FIRST, "aux.py": ""}, "Windows keeps the name aux for a device"),
        ({"main.py": FIRST, "what?.txt": ""}, "Windows allows no '?' in a name"),
        ({"main.py": FIRST, "data.txt": "", "Data.txt": ""}, "are the same file"),
        ({"run.sh": "python3 a.py | cat", "a.py": FIRST}, "winget install Git.Git"),
        ({"Main.java": "class Main { public static void main(String[] a) { /* ready */ } }"}, "winget install Eclipse"),
    ],
)
def test_what_windows_cannot_do_is_named_and_is_not_the_bots_fault(windows, files, advice):
    write_zip(windows.folder / "mine.zip", files)
    write_league(windows.folder / "league.yaml", "mine.zip", RANDOM, "builtin:greedy", sandbox="off")
    assert advice in windows("run", "league.yaml", status=arena.HostError.exit_status).stderr


@pytest.mark.parametrize(
    "command", [("new", "con", "--lang", "c"), ("init", "a/nul.txt"), ("new", "bot.", "--lang", "c")]
)
def test_a_name_that_windows_keeps_is_refused(windows, command):
    assert "Choose another name" in windows(*command, status=2).stderr
    assert not list(windows.folder.iterdir())


def test_doctor_finds_the_toolchains_and_names_the_rest(windows):
    shown = windows("doctor").stdout
    assert re.findall(r"^(Python|JavaScript|C) +yes", shown, re.MULTILINE) == ["Python", "JavaScript", "C"]
    assert "winget install GoLang.Go" in shown
    assert "wsl --install" in shown
