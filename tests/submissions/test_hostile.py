"""Test that submissions that could stop or stall a league are left out with a reason.

A failure of the host is never blamed on a bot.
"""

import errno
import gzip
import os
import struct
import tarfile
import zipfile
import zlib
from pathlib import Path

import pytest

from arena.common.errors import HostError
from arena.league.bots import cache
from arena.submissions.archives import unpack
from tests.submissions.crafted_archives import (
    Link,
    assert_harmless,
    find_all,
    pax_entry,
    pax_tar,
    tar_entry,
    unchecked_zip,
)
from tests.support import bot_source, needs_linux, run, write, write_bot, zipped

BOT = bot_source().encode()
MAIN = tar_entry("main.py", BOT)
LONG_FOLDER = "/".join(["d" * 250] * 10)


def tar_with_manifest(text):
    return pax_tar({"main.py": BOT, "bot.yaml": text.encode()})


def many_files(suffix, count):
    return {f"{LONG_FOLDER}/{number}{suffix}": b"" for number in range(count)}


def sparse_tar(holes):
    pieces = ",".join(f"{2 * number},1" for number in range(holes))
    records = {"GNU.sparse.map": pieces, "GNU.sparse.realsize": str(2 * holes)}
    return pax_entry(records) + tar_entry("data", b"x" * holes) + MAIN


TARS = {
    "nul": (lambda: pax_tar({"main.py": BOT, "b\0é": b""}), "No file can be called `b\\x00é`"),
    "deep": (lambda: pax_tar({"main.py": BOT, f"{LONG_FOLDER}/{LONG_FOLDER}": b""}), "is too long"),
    "renamed": (lambda: pax_tar({"a.java": b"public class B { void main(", "B.java/x": b""}), "a file and a folder"),
    "option": (lambda: pax_tar({"-version.java": b"int x;"}), "cannot start a class called `-version`"),
    "class": (lambda: pax_tar({"a.java": b"class " + b"A" * 140_000 + b"{ void main("}), "cannot start a class"),
    "braces": (lambda: pax_tar({"a.java": b"{" * 6_000_000}), "far too large"),
    "words": (lambda: pax_tar({"a.java": b"public " * 5_000_000}), "far too large"),
    "sources": (lambda: pax_tar({"main.c": b"int main("} | many_files(".c", 500)), "do not fit in one command"),
    "jars": (lambda: pax_tar({"Main.java": b""} | many_files(".jar", 60)), "do not fit in one command"),
    "run": (lambda: tar_with_manifest("run: " + "x" * 140_000), "Its `run` is longer than"),
    "build": (lambda: tar_with_manifest("build: " + "é" * 70_000), "Its `build` is longer than"),
    "aliases": (lambda: tar_with_manifest(f"run: [&a {'x' * 20_000}{', *a' * 1000}]"), "characters, aliases included"),
    "header": (lambda: pax_entry({"comment": "x" * 5_000_000}) + MAIN, "headers are far too large"),
    "digits": (lambda: pax_entry({"comment": "1" * 20_000}) + MAIN, "headers are far too large"),
    "overlap": (lambda: tar_entry(data=b"2 " * 5000 + b"=", type=tarfile.XHDTYPE) + MAIN, "headers are far too large"),
    "globals": (lambda: pax_entry({"a": "x" * 100_000}, tarfile.XGLTYPE) + MAIN * 600, "headers are far too large"),
    "holes": (lambda: sparse_tar(3000), "headers are far too large"),
    "vast": (lambda: pax_entry({"GNU.sparse.size": str(2**60)}) + MAIN, "more than 200 MB"),
    "credit": (
        lambda: b"".join(pax_entry({"GNU.sparse.realsize": str(size)}) + MAIN for size in (-(2**60), 2**60)),
        "more than 200 MB",
    ),
}


@pytest.mark.parametrize("case", TARS)
def test_a_crafted_tar_has_a_reason_for_its_author(tmp_path, case):
    make, reason = TARS[case]
    write(tmp_path / "bot.tar", make())
    [bot] = find_all(tmp_path)
    assert reason in bot.problem


@needs_linux
def test_the_other_bots_play_next_to_hostile_submissions(tmp_path):
    class_folder = tmp_path / "class"
    cases = ["nul", "deep", "renamed", "option", "run", "digits", "credit"]
    for case in cases:
        write(class_folder / f"{case}.tgz", gzip.compress(TARS[case][0]()))
    (class_folder / "loop").symlink_to("loop")
    (class_folder / "far").symlink_to("x" * 300)
    os.mkfifo(class_folder / "pipe.py")
    write_bot(class_folder / "good.py")
    write_bot(class_folder / os.fsdecode(b"caf\xe9/main.py"))
    rows = run(tmp_path, class_folder / "*").standings()
    assert {row["bot"]: (row["games"], row["faults"]) for row in rows if not row["excluded"]} == {
        "good": (2, 0),
        "caf\\udce9": (2, 0),
    }
    reasons = {row["bot"]: row["excluded"] for row in rows if row["excluded"]}
    assert reasons.keys() == {*cases, "loop", "far", "pipe"}
    assert all(TARS[case][1] in reasons[case] for case in cases)


def test_odd_but_harmless_things_still_play(tmp_path):
    write(tmp_path / "class/sparse.tar", sparse_tar(3))
    write(tmp_path / "class/attributes.tar", pax_entry({"SCHILY.xattr.com.apple.ResourceFork": "x" * 500_000}) + MAIN)
    write(tmp_path / "class/litter.tar", pax_tar({"bot/main.py": BOT, ".git/\0": b"", "\0.pdf": b""}))
    write(tmp_path / "class/folder/main.py", BOT)
    (tmp_path / "class/folder/loop").symlink_to("loop")
    (tmp_path / "class/folder/up").symlink_to(".")
    os.mkfifo(tmp_path / "class/folder/pipe")
    trees = {bot.name: bot.problem or cache.load_tree(bot.program.source) for bot in find_all(tmp_path / "class")}
    plain = {"main.py": BOT}
    assert trees == {"attributes": plain, "folder": plain, "litter": plain, "sparse": plain | {"data": b"x\0x\0x\0"}}


def test_a_refused_bot_keeps_the_version_that_its_files_and_commands_give(tmp_path):
    write(tmp_path / "bot.tar", pax_tar({"run.sh": b"", f"{LONG_FOLDER}/{LONG_FOLDER}": b""}))
    [bot] = find_all(tmp_path)
    assert bot.problem
    assert bot.fingerprint == "e8328a702449e022dbed3ab88902014cecd1a5e61426c6c629bfbca22696f7b3"


def test_a_zip_cannot_hide_a_huge_listing_in_its_64_bit_record(tmp_path):
    listing = bytes(17 << 20)
    record = struct.pack("<4sQ2H2L4Q", b"PK\6\6", 44, 45, 45, 0, 0, 1, 1, len(listing), 0)
    locator = struct.pack("<4sLQL", b"PK\6\7", 0, len(listing), 1)
    write(tmp_path / "bot.zip", listing + record + locator + zipped({}))
    assert "far too many files" in find_all(tmp_path)[0].problem


def test_a_zip_cannot_have_the_same_bytes_inflated_for_every_file(tmp_path):
    empty_blocks = b"\0\0\0\xff\xff" * 200_000
    with zipfile.ZipFile(tmp_path / "bot.zip", "w") as archive:
        archive.writestr("a", empty_blocks + zlib.compress(b"x", wbits=-15))
        [info] = archive.filelist
        info.compress_type, info.file_size, info.CRC = zipfile.ZIP_DEFLATED, 1, zlib.crc32(b"x")
        archive.filelist *= 500
    assert "overlap" in find_all(tmp_path)[0].problem.lower()


def test_a_link_in_a_zip_cannot_be_megabytes_long(tmp_path):
    write(tmp_path / "bot.zip", unchecked_zip({"main.py": BOT, "link": Link("a/../" * 300_000)}))
    assert "too long" in find_all(tmp_path)[0].problem


def test_a_long_chain_of_links_is_refused(tmp_path):
    write_bot(tmp_path / "class/inside/main.py")
    for number in range(1200):
        (tmp_path / f"class/inside/{number}").symlink_to(str(number + 1))
    (tmp_path / "class/itself").symlink_to("inside/0")
    problems = {bot.name: bot.problem for bot in find_all(tmp_path / "class")}
    assert "far too many links" in problems["inside"]
    assert "Cannot read itself" in problems["itself"]


@needs_linux
@pytest.mark.parametrize(
    ("names", "reason"),
    [([b"\xff" * 100], "too long"), ([b"\xfe", b"\xff/x"], "both a file and a folder")],
)
def test_names_in_a_folder_are_checked_after_decoding(tmp_path, names, reason):
    for name in [b"main.py", *names]:
        write(tmp_path / "class/bot" / os.fsdecode(name), BOT)
    [bot] = find_all(tmp_path / "class")
    assert reason in bot.problem
    assert_harmless(bot, tmp_path)


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize("method", ["read_bytes", "iterdir"])
def test_only_what_a_submission_can_cause_is_its_problem(tmp_path, monkeypatch, method):
    write_bot(tmp_path / "bot/main.py")
    monkeypatch.setattr(Path, method, raising(OSError(errno.EACCES, "Permission denied")))
    assert "Permission denied" in find_all(tmp_path)[0].problem
    for number in (errno.EIO, errno.EMFILE, errno.ENOMEM, errno.ESTALE):
        monkeypatch.setattr(Path, method, raising(OSError(number, os.strerror(number))))
        with pytest.raises(HostError, match=os.strerror(number)):
            find_all(tmp_path)


def test_a_lack_of_memory_is_the_hosts_failure(tmp_path, monkeypatch):
    write(tmp_path / "bot.tgz", gzip.compress(MAIN))
    monkeypatch.setattr(zlib, "decompressobj", raising(MemoryError()))
    with pytest.raises(HostError, match="out of memory"):
        find_all(tmp_path)


def test_a_mistake_of_arenas_own_is_not_a_damaged_archive(tmp_path, monkeypatch):
    write(tmp_path / "bot.tar", MAIN)
    monkeypatch.setattr(unpack, "is_junk", raising(KeyError("arena's own")))
    with pytest.raises(KeyError, match="arena's own"):
        find_all(tmp_path)
