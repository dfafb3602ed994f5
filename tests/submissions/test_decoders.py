"""Test 7z archives and deflate64 zips, whose decoders run in a separate process."""

import io
import lzma
import os
import random
import struct
import subprocess
import sys
import tarfile
import zipfile
import zlib

import inflate64
import py7zr
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.common.errors import HostError
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import FileBudget
from arena.submissions.archives import decoder
from arena.submissions.archives.members import tar_members
from arena.submissions.archives.unpack import is_archive, stem, unpack
from tests.submissions.crafted_archives import Link, seven_zip
from tests.submissions.test_fuzz import fuzz
from tests.support import bot_source, children_of, env_with_startup_code, run, write

BOT = bot_source().encode()
NOISE = random.Random(1).randbytes(40_000)
FILES = {
    "bot/.git/pack": NOISE,
    "bot/main.py": BOT,
    "bot/é/far": NOISE * 2,
    "bot/empty": b"",
    "bot/nil": bytes(3 << 20),
}
KEPT = {name: data for name, data in FILES.items() if ".git" not in name}
METHODS = {
    "lzma2": [py7zr.FILTER_LZMA2],
    "lzma": [py7zr.FILTER_LZMA],
    "x86 lzma2": [py7zr.FILTER_X86, py7zr.FILTER_LZMA2],
    "x86 lzma": [py7zr.FILTER_X86, py7zr.FILTER_LZMA],
    "ppmd": [py7zr.FILTER_PPMD],
    "bzip2": [py7zr.FILTER_BZIP2],
    "deflate": [py7zr.FILTER_DEFLATE],
    "copy": [py7zr.FILTER_COPY],
}
LZMA2, PPMD, DEFLATE = b"\x21", b"\3\4\1", b"\4\1\x08"


def packed_7z(files, method="lzma2", **options):
    data = io.BytesIO()
    filters = None if "password" in options else [{"id": filter_id} for filter_id in METHODS[method]]
    with py7zr.SevenZipFile(data, "w", filters=filters, **options) as archive:
        for name, content in files.items():
            archive.writestr(content, name)
    return data.getvalue()


def deflate64_zip(files, copies=1, padding=b"", **false_fields):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            deflater = inflate64.Deflater()
            archive.writestr(name, deflater.deflate(content) + deflater.flush() + padding)
            fields = {"compress_type": 9, "file_size": len(content), "CRC": zlib.crc32(content)} | false_fields
            for field, value in fields.items():
                setattr(archive.filelist[-1], field, value)
        archive.filelist *= copies
    return data.getvalue()


def deflated_zeros(megabytes):
    compressor = zlib.compressobj(wbits=-15)
    return (compressor.compress(bytes(1 << 20)) + compressor.flush(zlib.Z_FULL_FLUSH)) * megabytes


def refusal(name, data):
    with pytest.raises(UnusableBotError) as caught:
        unpack(name, data, FileBudget())
    return str(caught.value)


@pytest.mark.parametrize("method", METHODS)
def test_a_7z_gives_its_files_without_stray_files(method):
    files = FILES if method != "ppmd" else {"bot/.git/pack": BOT * 9, "bot/main.py": BOT}
    assert unpack("bot.7Z", packed_7z(files, method), FileBudget()) == {
        name: KEPT[name] for name in files if name in KEPT
    }


def test_a_7z_may_have_folders_links_and_several_blocks(tmp_path):
    write(tmp_path / "bot/deep/data", "data")
    write(tmp_path / "bot/empty", "")
    (tmp_path / "bot/link").symlink_to("deep/data")
    with py7zr.SevenZipFile(tmp_path / "bot.7z", "w") as archive:
        archive.writeall(tmp_path / "bot", "bot")
    with py7zr.SevenZipFile(tmp_path / "bot.7z", "a") as archive:
        archive.writestr(BOT, "bot/main.py")
    tree = unpack("bot.7z", (tmp_path / "bot.7z").read_bytes(), FileBudget())
    assert tree == {"bot/deep/data": b"data", "bot/empty": b"", "bot/link": "deep/data", "bot/main.py": BOT}


def test_a_deflate64_zip_gives_its_files():
    assert unpack("bot.zip", deflate64_zip(FILES), FileBudget()) == KEPT


def test_7z_and_deflate64_bots_play_next_to_a_damaged_archive(tmp_path):
    write(tmp_path / "class/seven.7z", packed_7z(FILES))
    write(tmp_path / "class/windows.zip", deflate64_zip(FILES))
    write(tmp_path / "class/cut.7z", packed_7z(FILES)[:-9])
    rows = {row["bot"]: row for row in run(tmp_path, tmp_path / "class/*").standings()}
    assert "damaged" in rows.pop("cut")["excluded"]
    assert {name: (row["games"], row["faults"]) for name, row in rows.items()} == {"seven": (2, 0), "windows": (2, 0)}


def test_a_7z_is_known_by_its_suffix():
    assert (is_archive("a.7z"), stem("a.b.7z")) == (True, "a.b")


MAIN = {"main.py": BOT}
HOSTILE_7Z = {
    "other kind": (lambda: b"not a 7z", "damaged"),
    "password": (lambda: packed_7z(MAIN, password="x"), "has a password"),
    "hidden names": (lambda: packed_7z(MAIN, password="x", header_encryption=True), "has a password"),
    "path": (lambda: seven_zip({"../main.py": BOT}), "leaves its folder"),
    "root": (lambda: seven_zip({"/main.py": BOT}), "leaves its folder"),
    "drive": (lambda: seven_zip({"C:\\main.py": BOT}), "leaves its folder"),
    "link": (lambda: seven_zip({"data": Link("../rival")}), "the link `data` leaves its folder"),
    "large": (lambda: seven_zip(MAIN, sizes=[2**60]), "more than 200 MB"),
    "credit": (lambda: seven_zip({"a": b"a", "b": b"b"}, sizes=[9, -7]), "damaged"),
    "short": (lambda: seven_zip(MAIN, sizes=[10**6]), "damaged"),
    "changed": (lambda: seven_zip(MAIN, packed=BOT.upper()), "checksum is wrong"),
    "many": (lambda: seven_zip({str(number): b"x" for number in range(5001)}), "more than 5,000 files"),
    "listing": (lambda: seven_zip({f".git/{number}": b"x" for number in range(50_001)}), "far too many files"),
    "count": (lambda: seven_zip(MAIN, count=2**40), "Submit only|damaged"),
    "litter": (lambda: seven_zip({".git/pack": b""} | MAIN, sizes=[2**40, len(BOT)]), "1,024 MB of stray files"),
    "method": (lambda: seven_zip(MAIN, method=b"\x7f\x7f"), "unusual compression"),
    "dictionary": (lambda: seven_zip(MAIN, method=LZMA2, properties=b"\x27"), "1,024 MB of memory"),
    "model": (lambda: seven_zip(MAIN, method=PPMD, properties=struct.pack("<BL", 6, 2**32 - 99)), "plain zip"),
    "bomb": (lambda: seven_zip(MAIN, method=DEFLATE, packed=deflated_zeros(1000)), "1,024 MB of memory"),
}


@pytest.mark.parametrize("case", HOSTILE_7Z)
def test_a_crafted_7z_has_a_reason_for_its_author(case):
    if sys.platform != "linux" and case in ("count", "dictionary", "model", "bomb"):
        pytest.skip("only Linux holds a decoder to its memory limit")
    make, reason = HOSTILE_7Z[case]
    before = set(children_of(os.getpid()))
    with pytest.raises(UnusableBotError, match=reason):
        unpack("bot.7z", make(), FileBudget())
    assert set(children_of(os.getpid())) <= before


def test_stray_files_at_the_end_of_a_block_are_never_decoded():
    assert unpack("bot.7z", seven_zip(MAIN | {".git/pack": b""}, sizes=[len(BOT), 2**40]), FileBudget()) == MAIN


def test_a_7z_gives_no_more_than_it_claims():
    packed = lzma.compress(bytes(9 << 20), lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA2, "preset": 0}])
    archive = seven_zip({"zeros": bytes(5)}, method=LZMA2, properties=b"\x10", packed=packed)
    assert unpack("bot.7z", archive, FileBudget()) == {"zeros": bytes(5)}


@pytest.mark.parametrize(
    ("false_fields", "reason"),
    [
        ({"file_size": 10}, "checksum is wrong"),
        ({"file_size": 2**31}, "more than 200 MB"),
        ({"compress_size": 10}, "damaged"),
        ({"compress_size": 2**31}, "damaged"),
        ({"flag_bits": 1}, "has a password"),
        ({"copies": 500, "padding": bytes(1 << 20)}, "(?i)overlap"),
    ],
)
def test_a_crafted_deflate64_zip_has_a_reason_for_its_author(false_fields, reason):
    with pytest.raises(UnusableBotError, match=reason):
        unpack("bot.zip", deflate64_zip(MAIN, **false_fields), FileBudget())


@settings(fuzz, max_examples=fuzz.max_examples // 10)
@given(st.sampled_from(["zip", "header", *METHODS]), st.integers(0, 999), st.binary(min_size=1, max_size=1))
def test_any_damage_is_refused_or_changes_no_content(kind, position, byte):
    def damage(original):
        start = position % len(original)
        return original[:start] + byte + original[start + 1 :]

    if kind == "zip":
        name, archive = "bot.zip", damage(deflate64_zip(MAIN))
    elif kind == "header":
        name, archive = "bot.7z", seven_zip(MAIN, damage=damage)
    else:
        name, archive = "bot.7z", damage(packed_7z(MAIN, kind))
    try:
        tree = unpack(name, archive, FileBudget())
    except UnusableBotError as unusable:
        assert unusable.blame == "bot"
    else:
        assert set(tree.values()) <= {BOT, b""}


@pytest.mark.parametrize(
    ("failure", "error", "reason"),
    [
        ("os.abort()", UnusableBotError, "damaged"),
        ("os._exit(127)", UnusableBotError, "damaged"),
        ("time.sleep(100)", UnusableBotError, "takes too long"),
        ("all(iter(lambda: 1, 0))", UnusableBotError, "takes too long"),
        ("os.kill(os.getpid(), 9)", HostError, "Something killed"),
    ],
)
def test_a_decoder_that_crashes_or_hangs_only_raises_an_error(tmp_path, monkeypatch, failure, error, reason):
    code = f"import inflate64, os, time\ninflate64.Inflater = lambda: {failure}"
    monkeypatch.setenv("PYTHONPATH", env_with_startup_code(tmp_path, code)["PYTHONPATH"])
    if reason == "takes too long":
        monkeypatch.setattr(decoder, "_MAX_WALL_SECONDS" if "sleep" in failure else "_MAX_CPU_SECONDS", 1)
    with pytest.raises(error, match=reason):
        unpack("bot.zip", deflate64_zip(MAIN), FileBudget())


def test_a_missing_library_is_the_hosts_failure(tmp_path, monkeypatch):
    monkeypatch.setenv(
        "PYTHONPATH", env_with_startup_code(tmp_path, "import sys\nsys.modules['py7zr'] = None")["PYTHONPATH"]
    )
    with pytest.raises(HostError, match="could not load py7zr"):
        unpack("bot.7z", seven_zip(MAIN), FileBudget())


def test_arena_itself_loads_no_decoder():
    code = "import sys, arena.submissions.archives.unpack; sys.exit(bool({'py7zr', 'inflate64'} & sys.modules.keys()))"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_tar_gz_that_is_cut_off_between_two_files_is_refused():
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name in ("main.py", "strategy.py"):
            tar.addfile(tarfile.TarInfo(name))
    compressor = zlib.compressobj(wbits=31)
    first_file = compressor.compress(archive.getvalue()[: tarfile.BLOCKSIZE]) + compressor.flush(zlib.Z_SYNC_FLUSH)
    with pytest.raises(UnusableBotError, match="ends early"):
        list(tar_members(first_file))
