import subprocess

from arena.common.installation import helper_command
from tests.support import write


def test_a_helper_imports_this_copy_of_arena_and_nothing_from_the_current_folder(tmp_path):
    for name in ("arena/__init__.py", "difflib.py"):
        write(tmp_path / name, "raise SystemExit('A file of the current folder was imported.')")
    # With -S, an installed arena cannot be found.
    command = helper_command("arena.common.text:quote", "text", options=["-S"])
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr == ""


def test_a_helper_receives_its_arguments_as_text():
    command = helper_command("builtins:print", 7, "two words", "--flag")
    assert subprocess.run(command, capture_output=True, text=True).stdout == "7 two words --flag\n"
