"""Test the part of the Windows backend that needs only text and files. tests/other_hosts/wine tests the rest."""

import os
import sys

import pytest

from arena.common.system.files import windows_name_problem
from arena.common.system.programs import existing_folders
from arena.common.system.windows.command_lines import (
    NotInstalledError,
    find_program,
    quote_word,
    split_words,
    translate_command,
)
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree_writer import with_copies_for_links
from tests.support import write


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Return a function that translates a command, and gives its line and its folder without the temporary path."""
    monkeypatch.setenv("COMSPEC", "cmd.exe")
    for name in ("tools/gcc.exe", "tools/npm.cmd", "tools/npm", "bot/go.bat", "bot/src/made.exe", "bot/src/made"):
        write(tmp_path / name, "")

    def launch(*argv):
        line, folder = translate_command(argv, str(tmp_path / "bot"), str(tmp_path / "tools"))
        return line.replace(f"{tmp_path}/", "").replace(sys.executable, "PYTHON"), os.path.relpath(folder, tmp_path)

    return launch


@pytest.mark.parametrize(
    ("argv", "line", "folder"),
    [
        (["python3", "a b.py"], 'PYTHON "a b.py"', "bot"),
        (["cc", "a.c"], "tools/gcc.exe a.c", "bot"),
        (["./src/made"], "bot/src/made.exe", "bot"),
        (["npm", "run"], 'cmd.exe /d /q /s /c "tools/npm.cmd run"', "bot"),
        (["go.bat", "a&b", ""], 'cmd.exe /d /q /s /c "bot/go.bat "a&b" """', "bot"),
        (["/bin/sh", "-c", 'cd "./$0" && exec "$@"', "src", "./made", "$x"], "bot/src/made.exe $x", "bot/src"),
        (["/bin/sh", "-c", "cd src && python a.py '$x' \"$@\"", "sh", "1"], "PYTHON a.py $x 1", "bot/src"),
        (["/bin/sh", "-ec", "cc *.c >/dev/null; ./a"], 'cmd.exe /d /q /s /c "tools/gcc.exe *.c >NUL && .\\a"', "bot"),
        (["/bin/sh", "-ec", "./go.bat\ncc a.c"], 'cmd.exe /d /q /s /c "call bot/go.bat && tools/gcc.exe a.c"', "bot"),
    ],
)  # fmt: skip
def test_a_unix_command_becomes_a_windows_one(launch, argv, line, folder):
    assert launch(*argv) == (line, folder)


@pytest.mark.parametrize(
    "script", ["a | b", "a > f", "a $X", 'a "$X"', "X=1 a", "a || b", "a &", "a # b", "a 'b", "(a)"]
)
def test_a_script_that_needs_a_shell_fails_without_sh_and_uses_sh_once_it_is_installed(launch, tmp_path, script):
    with pytest.raises(NotInstalledError, match="sh"):
        launch("/bin/sh", "-c", script)
    write(tmp_path / "tools/sh.exe", "")
    assert launch("/bin/sh", "-c", script)[0].startswith("tools/sh.exe -c ")


def test_a_script_is_started_by_its_interpreter(launch, tmp_path):
    write(tmp_path / "bot/one", "#!/usr/bin/env -S python3 -u\r\n")
    write(tmp_path / "bot/two", "#!/usr/bin/perl\n")
    assert launch("./one", "x")[0] == "PYTHON -u ./one x"
    with pytest.raises(NotInstalledError, match="perl"):
        launch("./two")


def test_a_file_in_the_current_folder_is_not_mistaken_for_a_tool(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "gcc.exe", "").parent)
    assert find_program("gcc", "", str(tmp_path)) is None


def test_words_keep_their_backslashes_and_are_quoted_with_double_quotes():
    assert split_words(r"""C:\a\b "c d"'e' f\ g""") == [r"C:\a\b", "c de", "f g"]
    assert list(map(quote_word, [r"results\zoé", "my bot", "a&b"])) == [r"results\zoé", '"my bot"', '"a&b"']
    with pytest.raises(ValueError, match="closing"):
        split_words("a 'b")


def test_installers_folders_are_found_the_latest_first(tmp_path, monkeypatch):
    home = tmp_path / "Program [Files]"
    for version in ("8", "21.0.1", "17"):
        (home / f"jdk-{version}/bin").mkdir(parents=True)
    monkeypatch.setenv("PROGRAMS", str(home))
    folders = existing_folders(["%UNSET%/bin", "%PROGRAMS%/jdk*/bin"])
    assert folders == [str(home / f"jdk-{version}/bin") for version in ("21.0.1", "17", "8")]


def test_only_names_that_windows_refuses_have_a_problem():
    refused = ["con", "AUX.py", "nul.tar.gz", "com1", "LPT9.c", "prn .txt", "a:b", "a\\b", "what?", "end.", "end "]
    assert [name for name in refused if not windows_name_problem(name)] == []
    assert [name for name in ["console", "aux_io.py", "com10", ".git", "..", "é e"] if windows_name_problem(name)] == []


def test_links_become_copies_even_one_that_leads_upwards():
    tree = {"a/file": b"1", "same": "a/file", "short": "a", "home/pkg": ".."}
    copies = ["a/file", "same", "short/file", "home/pkg/a/file", "home/pkg/same"]
    assert with_copies_for_links(tree) == dict.fromkeys(copies, b"1")
    with pytest.raises(UnusableBotError, match="leads out of it") as refusal:
        with_copies_for_links({"data": "/big/data"})
    assert refusal.value.blame == "host"
