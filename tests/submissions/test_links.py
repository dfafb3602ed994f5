"""Test that links inside a bot stay links, and that no combination of them leads out of it."""

import os
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import FileBudget, is_inside_link, resolve_existing_path, subtree
from arena.league.bots.tree_writer import write_tree
from arena.league.bots.validation import validate_tree
from arena.submissions.archives.unpack import unpack
from arena.submissions.folders import read_folder
from tests.submissions.crafted_archives import Link, files_in, pax_tar, seven_zip, tar_entry, unchecked_zip
from tests.submissions.test_fuzz import fuzz, joined
from tests.support import bot_source, cli, run, write

PACKERS = {"zip": unchecked_zip, "tar": pax_tar, "7z": seven_zip}
KINDS = ["folder", *PACKERS]
QUICK_KINDS = ["folder", "zip", "tar"]


def write_folder(files, folder):
    folder.mkdir()
    for name, content in sorted(files.items(), key=lambda item: isinstance(item[1], Link)):
        path = folder / name
        if not any(map(Path.is_symlink, path.parents)):
            with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
                path.parent.mkdir(parents=True, exist_ok=True)
                if isinstance(content, Link):
                    path.symlink_to(content.target)
                else:
                    path.write_bytes(content)
    return folder


def pack_and_read(kind, files, folder):
    if kind == "folder":
        return read_folder(write_folder(files, folder / "bot"), FileBudget(), [])
    return unpack(f"bot.{kind}", PACKERS[kind](files), FileBudget())


@pytest.mark.parametrize("kind", KINDS)
def test_links_go_straight_to_their_files_and_folders(tmp_path, kind):
    files = {
        "modules/tool/bin/run.js": b"run",
        "modules/.bin/tool": Link("../tool/bin/run.js"),
        "chain": Link("./bin/tool"),
        "bin": Link("modules/.bin/"),
        "back": Link("bin/../tool"),
    }
    assert pack_and_read(kind, files, tmp_path) == {
        "modules/tool/bin/run.js": b"run",
        "modules/.bin/tool": "../tool/bin/run.js",
        "chain": "modules/tool/bin/run.js",
        "bin": "modules/.bin",
        "back": "modules/tool",
    }


@pytest.mark.parametrize("kind", KINDS)
def test_loops_and_dangling_links_are_dropped(tmp_path, kind):
    links = {"a": "b", "b": "a", "self": "self", "gone": "missing", "root": ".", "sub/up": "..", "sub/here": "."}
    files = {"sub/file": b""} | {name: Link(target) for name, target in links.items()}
    assert pack_and_read(kind, files, tmp_path) == {"sub/file": b""}


@pytest.mark.parametrize("kind", PACKERS)
def test_links_in_an_archive_cannot_combine_to_lead_out(tmp_path, kind):
    files = {"file": b"", "a/b/root": Link("../.."), "out": Link("a/b/root/../file")}
    assert pack_and_read(kind, files, tmp_path) == {"file": b""}
    with pytest.raises(UnusableBotError, match="both a file and a folder"):
        pack_and_read(kind, {"real/file": b"", "door": Link("real"), "door/planted": b""}, tmp_path)


def test_a_loop_does_not_hide_a_link_that_leads_out(tmp_path):
    private = write(tmp_path / "private", "the teacher's")
    files = {"out": Link(str(private)), "loop": Link("loop/../out")}
    assert pack_and_read("folder", files, tmp_path) == {"out": str(private)}


def test_an_absolute_link_into_the_folder_becomes_relative(tmp_path):
    files = {"file": b"", "sub/link": Link(str(tmp_path / "bot/file"))}
    assert pack_and_read("folder", files, tmp_path) == {"file": b"", "sub/link": "../file"}


def test_what_a_link_takes_from_a_folder_that_is_left_out_is_copied(tmp_path):
    files = {
        "main.py": b"",
        ".venv/lib/a.py": b"a",
        ".venv/lib/back": Link("../../main.py"),
        "target/CACHEDIR.TAG": b"",
        "target/bot": b"built",
        "lib": Link(".venv/lib"),
        "bot": Link("target/bot"),
        "all": Link("target"),
    }
    expected = {"main.py": b"", "lib/a.py": b"a", "lib/back": "../main.py", "bot": b"built"}
    assert pack_and_read("folder", files, tmp_path) == expected


def test_a_hard_link_is_a_copy():
    hard = tar_entry("sub/hard", type=tarfile.LNKTYPE, linkname="file")
    soft = tar_entry("soft", type=tarfile.SYMTYPE, linkname="sub/hard")
    tree = unpack("bot.tar", tar_entry("file", b"x") + soft + hard, FileBudget())
    assert tree == {"file": b"x", "sub/hard": b"x", "soft": "sub/hard"}


@pytest.mark.parametrize("target", ["..", "../file", "out", "out/x", "link", "other", "./file", "", "a\0"])
def test_a_link_that_does_not_go_straight_is_refused(target):
    with pytest.raises(UnusableBotError, match="The link `link` does not lead straight"):
        validate_tree({"file": b"", "out": "/etc", "other": "file", "link": target})


def test_where_a_path_leads():
    tree = {"a/b/file": b"", "short": "a/b", "a/link": "b/file", "out": "/etc", "loop": "loop"}
    expected = {"short/file": "a/b/file", "a/link": "a/b/file", "./short/": "a/b", "short/..": "a", ".": ""}
    assert {path: resolve_existing_path(tree, path) for path in expected} == expected
    for path in ["out", "out/passwd", "loop", "..", "/a", "missing", "a/b/fil", "a/link/.."]:
        assert resolve_existing_path(tree, path) is None, path


def test_a_subtree_copies_only_what_its_links_would_lose():
    tree = {
        "bot/main": b"main",
        "bot/same": "main",
        "bot/out": "/etc",
        "bot/notes": "../notes",
        "bot/lib": "../shared",
        "notes": b"notes",
        "shared/a": b"a",
        "shared/b": "a",
        "shared/home": "../bot/main",
        "shared/circle": "../bot",
    }
    kept = {"main": b"main", "same": "main", "out": "/etc"}
    assert subtree(tree, "bot") == kept | {"notes": b"notes", "lib/a": b"a", "lib/b": "a", "lib/home": "../main"}
    assert subtree(tree, "") == tree
    assert subtree(tree, "bot/out") == {}


def test_a_subtree_keeps_to_the_limits():
    with pytest.raises(UnusableBotError, match="more than 200 MB"):
        subtree({"big": bytes(1 << 20)} | {f"bot/{number}": "../big" for number in range(300)}, "bot")
    with pytest.raises(UnusableBotError, match="more than 5,000 files"):
        subtree({f"{level}/{name}": f"../{level + 1}" for level in range(25) for name in "ab"}, "0")
    with pytest.raises(UnusableBotError, match="more than 32 deep"):
        subtree({f"{level}/next": f"../{level + 1}" for level in range(2000)}, "0")


@fuzz
@given(
    st.sampled_from(QUICK_KINDS),  # A 7z's links use the same code as a zip's, and each 7z would cost a process.
    st.dictionaries(
        joined(st.sampled_from("abc"), 3, "/"),
        st.just(b"") | st.builds(Link, joined(st.sampled_from(["a", "b", "c", "..", "."]), 4, "/")),
        max_size=8,
    ),
)
def test_any_links_stay_inside(kind, files):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        try:
            whole = pack_and_read(kind, files, folder)
        except UnusableBotError:
            return
        for built, tree in ((folder / "whole", whole), (folder / "part", subtree(whole, "a"))):
            validate_tree(tree)
            write_tree(tree, built)
            assert files_in(built) == tree
            assert all((built / path).resolve().is_relative_to(built) for path in tree if is_inside_link(tree[path]))


def test_a_bot_plays_through_its_links_and_gets_them_back(tmp_path):
    source = bot_source(setup="assert os.path.islink('data') and open('data/book').read() == 'moves'")
    files = {"main.py": source.encode(), "deep/data/book": b"moves", "data": Link("deep/data")}
    results = run(tmp_path, write_folder(files, tmp_path / "linked"), "builtin:random")
    assert [(row["games"], row["faults"]) for row in results.standings()] == [(2, 0), (2, 0)]
    assert "Left out" not in cli("versions", tmp_path / "out", "--get", "linked", tmp_path / "back").stderr
    assert os.readlink(tmp_path / "back/data") == "deep/data"
