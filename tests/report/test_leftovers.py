"""Test what a killed `arena report` leaves behind."""

import signal
import subprocess
import sys

import pytest

from arena.common.atomic import replacing_folder
from tests.support import cli, write

KILLED = """
import os, signal, sys
from pathlib import Path
from arena.common.atomic import replacing_folder

renames_left = int(sys.argv[2])

def kill_before_a_rename(event, _):
    global renames_left
    if event == "os.rename" and (renames_left := renames_left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(kill_before_a_rename)
with replacing_folder(Path(sys.argv[1]), "report") as draft:
    (draft / "index.html").write_text("killed")
"""


def kill_a_writer(folder, renames):
    process = subprocess.run([sys.executable, "-c", KILLED, folder, str(renames)], timeout=120)
    assert process.returncode == -signal.SIGKILL


def publish(folder, text):
    with replacing_folder(folder, "report") as draft:
        write(draft / "index.html", text)


def hidden(folder):
    return sorted(path.name for path in folder.glob(".*"))


@pytest.mark.slow
@pytest.mark.parametrize("renames", [0, 1])
def test_the_next_report_clears_what_a_killed_one_left(copy, renames):
    for name in ("report", "feedback"):
        kill_a_writer(copy.folder / name, renames)
    assert len(hidden(copy.folder)) == 2
    cli("report", copy.folder, "--review", 0)
    assert hidden(copy.folder) == []
    assert "Leaderboard" in (copy.folder / "report/index.html").read_text()
    assert (copy.folder / "feedback/crasher.txt").exists()


def test_a_kill_between_the_renames_keeps_the_earlier_report_even_if_the_next_fails(tmp_path):
    publish(tmp_path / "report", "earlier")
    kill_a_writer(tmp_path / "report", renames=1)
    assert not (tmp_path / "report").exists()
    with pytest.raises(KeyboardInterrupt), replacing_folder(tmp_path / "report", "report"):
        raise KeyboardInterrupt
    assert (tmp_path / "report/index.html").read_text() == "earlier"
    assert hidden(tmp_path) == []


def test_a_scratch_folder_that_was_killed_before_it_had_a_lock_is_cleared(tmp_path):
    (tmp_path / ".report-k3x_9a0q").mkdir(mode=0o700)
    publish(tmp_path / "report", "next")
    assert hidden(tmp_path) == []


def test_a_persons_own_folders_stay(tmp_path):
    write(tmp_path / ".report-mine/new/.arena", "")
    write(tmp_path / ".report-20240101/.arena", "a report that was moved here")
    write(tmp_path / ".report-backup_1/old/thesis.tex", "").parent.parent.chmod(0o700)
    write(tmp_path / ".report-a_file_1", "")
    (tmp_path / ".report-unfilled").mkdir()
    (tmp_path / ".report-unfilled").chmod(0o755)
    (tmp_path / ".report-a_link_1").symlink_to(".report-mine")
    before = set(tmp_path.rglob("*"))
    publish(tmp_path / "report", "next")
    assert before < set(tmp_path.rglob("*"))


def test_a_report_that_is_being_written_is_left_alone(tmp_path):
    with replacing_folder(tmp_path / "report", "report") as slow:
        (slow / "index.html").write_text("slow")
        publish(tmp_path / "report", "quick")
    assert (tmp_path / "report/index.html").read_text() == "slow"
    assert hidden(tmp_path) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", ["report/.git/HEAD", "feedback/crasher.txt"])
def test_a_file_that_somebody_added_or_edited_is_kept(copy, name):
    cli("report", copy.folder, "--review", 0)
    write(copy.folder / name, "mine")
    folder, _, inside = name.partition("/")
    assert f"is kept as {folder}.previous-1" in cli("report", copy.folder, "--review", 0).stderr
    assert (copy.folder / f"{folder}.previous-1" / inside).read_text() == "mine"
    write(copy.folder / folder / ".DS_Store", "")
    cli("report", copy.folder, "--review", 0)
    assert [path.name for path in copy.folder.glob("*.previous-*")] == [f"{folder}.previous-1"]
