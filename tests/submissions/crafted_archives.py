"""Build archives that no tool would make, and check the properties that every discovered bot must have."""

import io
import json
import os
import stat
import struct
import subprocess
import tarfile
import warnings
import zipfile
import zlib
from dataclasses import asdict
from typing import NamedTuple

from arena.games.registry import find_game
from arena.league.bots import cache
from arena.league.bots.spec import Entry
from arena.league.bots.tree_writer import write_tree
from arena.submissions.discovery import find_bots


class Link(NamedTuple):
    target: str


def raw_bytes(text):
    """Encode a name. A surrogate escape becomes the byte that it stands for, and any other surrogate is kept."""
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return text.encode(errors="surrogatepass")


def tar_entry(name="", data=b"", **fields):
    """Return one tar header with its data. Any field may be given a false value."""
    info = tarfile.TarInfo(os.fsdecode(raw_bytes(name)))
    for field, value in {"size": len(data), **fields}.items():
        setattr(info, field, value)
    return info.tobuf(tarfile.GNU_FORMAT) + data + bytes(-len(data) % tarfile.BLOCKSIZE)


def pax_entry(records, kind=tarfile.XHDTYPE):
    # Seven digits hold any length, which counts its own digits, a space, an equals sign and a newline.
    lines = [(raw_bytes(key), raw_bytes(value)) for key, value in records.items()]
    return tar_entry(data=b"".join(b"%07d %b=%b\n" % (len(k + v) + 10, k, v) for k, v in lines), type=kind)


def pax_tar(files):
    entries = []
    for name, content in files.items():
        if isinstance(content, Link):
            entries += [pax_entry({"path": name, "linkpath": content.target}), tar_entry(type=tarfile.SYMTYPE)]
        else:
            entries += [pax_entry({"path": name}), tar_entry(data=content)]
    return b"".join(entries) + bytes(1024)


def unchecked_zip(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive, warnings.catch_warnings(action="ignore"):
        for name, content in files.items():
            info = zipfile.ZipInfo()
            info.filename = name.encode(errors="replace").decode()
            if isinstance(content, Link):
                info.external_attr = (stat.S_IFLNK | 0o777) << 16
            archive.writestr(info, raw_bytes(content.target) if isinstance(content, Link) else content)
    return data.getvalue()


def seven_zip(files, method=b"\0", properties=b"", packed=None, sizes=None, count=None, damage=bytes):
    """Return a 7z with one uncompressed solid block.

    Any part may be given a false value. The header's checksum is computed after `damage` has changed the header.
    """

    def number(value):
        return b"\xff" + struct.pack("<Q", value)

    def record(kind, data):
        return kind + number(len(data)) + data

    contents = [raw_bytes(content.target) if isinstance(content, Link) else content for content in files.values()]
    modes = [stat.S_IFLNK if isinstance(content, Link) else stat.S_IFREG for content in files.values()]
    packed = packed or b"".join(contents)
    sizes = sizes or [len(content) for content in contents]
    coder = (
        bytes([len(method) | 0x20]) + method + record(b"", properties) if properties else bytes([len(method)]) + method
    )
    parts = [
        b"\1\4\6\0\1\x09" + number(len(packed)) + b"\0",
        b"\7\x0b\1\0\1" + coder + b"\x0c" + number(sum(sizes)) + b"\0",
        b"\x08\x0d" + number(len(files)) + b"\x09" + b"".join(map(number, sizes[:-1])),
        b"\x0a\1" + b"".join(struct.pack("<L", zlib.crc32(content)) for content in contents) + b"\0\0",
        b"\5" + number(count or len(files)),
        record(b"\x11", b"\0" + "".join(f"{name}\0" for name in files).encode("utf-16-le")),
        record(b"\x15", b"\1\0" + b"".join(struct.pack("<2H", 0x8000, mode) for mode in modes)) + b"\0\0",
    ]
    header = damage(b"".join(parts))
    start = struct.pack("<QQL", len(packed), len(header), zlib.crc32(header))
    return b"7z\xbc\xaf\x27\x1c\0\4" + struct.pack("<L", zlib.crc32(start)) + start + packed + header


def find_all(folder):
    return find_bots([Entry("*", folder)], find_game("bouffon").load())


def assert_harmless(bot, empty_folder):
    """Assert that the bot can be stored and, unless it has a problem, that its files and commands are usable."""
    json.dumps([asdict(bot), bot.fingerprint], ensure_ascii=False).encode()
    assert "\0" not in "".join([bot.name, bot.origin, bot.problem or "", *asdict(bot.author).values()])
    if bot.problem:
        return
    tree, folder = cache.load_tree(bot.program.source), empty_folder / "build"
    folder.mkdir()
    write_tree(tree, folder)
    assert os.listdir(empty_folder) == ["build"]
    assert files_in(folder) == tree
    recipe = bot.program.recipe
    class_path = ":".join(source for source in recipe.sources if source.endswith(".jar"))
    words = [recipe.entry, *recipe.sources, class_path, recipe.build or "", recipe.run or ""]
    subprocess.run(["/bin/sh", "-c", ":", *words], check=True)
    assert not (recipe.language == "java" and recipe.entry.startswith(("-", "@")))


def files_in(folder):
    return {
        str(path.relative_to(folder)): os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in folder.rglob("*")
        if path.is_symlink() or path.is_file()
    }
