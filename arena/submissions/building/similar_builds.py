"""Copy an earlier build instead of compiling, when a bot differs only in data files that the build never opened.

This is for bots that compile to an executable, in Linux's sandbox. A *family* is a set of bots with the same recipe,
the same file names and the same source files. The cache records the latest real build of each family.
"""

import hashlib
import os
import posixpath
import shutil
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from arena.common.atomic import write_atomically
from arena.league.bots.tree import Tree
from arena.sandbox.file_watch import watching_files
from arena.submissions.building import seal
from arena.submissions.languages.registry import LANGUAGES
from arena.submissions.paths import suffix_of

_SOURCE_SUFFIXES = {
    suffix for language in LANGUAGES.values() for suffix in (*language.suffixes, *language.header_suffixes)
}
_MAX_WATCHED_FILES = 1000
_ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
_ELF_LOADED_SEGMENT = 1
_PIECE_LENGTH = 8
"""A compiler may split a string into pieces, but none is shorter than this."""


@dataclass(frozen=True)
class BuildRecord:
    folder_name: str
    opened: dict[str, str]
    """This maps each data file that the build opened, moved or changed to its hash."""
    sizes: dict[str, int]
    """This maps each data file that a build script names to its size, which a script can read without opening it."""


class BuildFamily:
    def __init__(self, conditions: str, tree: Tree, folder: Path) -> None:
        """Describe the bot with these files that is built in this folder. `conditions` covers its recipe and tools."""
        self._folder = folder
        data = {path: content for path, content in tree.items() if isinstance(content, bytes) and not _is_source(path)}
        self._data = dict(sorted(data.items(), key=lambda item: -len(item[1]))[:_MAX_WATCHED_FILES])
        self._tree = tree
        shared_part = {path: None if path in self._data else content for path, content in tree.items()}
        key = _hash(msgspec.msgpack.encode((conditions, shared_part), order="sorted"))
        self._record_path = folder.with_name(f"{key}.family")

    def build(self, compile_in_place: Callable[[], str]) -> str:
        """Compile the files in the folder, and record which data files that used. Return the build's output."""
        with watching_files([self._folder / path for path in self._data]) as was_touched:
            output = compile_in_place()
            opened = {path: data for path, data in self._data.items() if was_touched(self._folder / path)}
        scripts = [data for data in opened.values() if b"\0" not in data[:1024]]
        scripts += [data for path, data in self._tree.items() if isinstance(data, bytes) and _may_run_in_build(path)]
        sizes = {
            path: len(data)
            for path, data in self._data.items()
            if any(posixpath.basename(path).encode() in script for script in scripts)
        }
        record = BuildRecord(self._folder.name, {path: _hash(data) for path, data in opened.items()}, sizes)
        write_atomically(self._record_path, msgspec.json.encode(record))
        return output

    def find_earlier_build(self) -> BuildRecord | None:
        """Return the record of the family's latest build, if all that it used is the same for this bot."""
        try:
            record = msgspec.json.decode(self._record_path.read_bytes(), type=BuildRecord)
            return record if record.folder_name != self._folder.name and self._has_same_inputs(record) else None
        except (OSError, ValueError, KeyError):
            return None

    def copy(self, record: BuildRecord) -> bool:
        """Add what an earlier build made to the files in the folder. Return False if only a part could be copied."""
        try:
            return self._copy_from(self._folder.with_name(record.folder_name), self._data.keys() - record.opened.keys())
        except (OSError, ValueError, struct.error):  # The earlier build is damaged, or has just been removed.
            return False

    def _has_same_inputs(self, record: BuildRecord) -> bool:
        if any(_hash(self._data[path]) != digest for path, digest in record.opened.items()):
            return False
        return all(len(self._data[path]) == size for path, size in record.sizes.items())

    def _copy_from(self, earlier: Path, unopened: set[str]) -> bool:
        digests = seal.sealed_digests(earlier)
        if not unopened <= digests.keys():
            return False
        for path in self._tree.keys() - digests.keys():
            (self._folder / path).unlink()
        for path in sorted(digests.keys() - unopened):
            source, target = earlier / path, self._folder / path
            if source.is_dir() and not source.is_symlink():
                if target.is_symlink():  # Nothing may be written through a link.
                    return False
                target.mkdir(exist_ok=True)
                continue
            if not (source.is_symlink() or source.is_file()):
                return False
            target.unlink(missing_ok=True)
            shutil.copy2(source, target, follow_symlinks=False)
            if seal.digest_of(str(target)) != digests[path] or not self._relocate(target, earlier):
                return False
        return True

    def _relocate(self, file: Path, earlier: Path) -> bool:
        """Make a copied file name the new folder. Return False if it may still lead to the earlier folder's data."""
        old_name, new_name = earlier.name.encode(), self._folder.name.encode()  # Both have the same length.
        if file.is_symlink():
            return old_name not in os.fsencode(os.readlink(file))
        content = file.read_bytes()
        if content.startswith(_ELF_64_LITTLE_ENDIAN):
            return not any(piece in segment for segment in _loaded_segments(content) for piece in _pieces(old_name))
        if old_name in content:
            file.write_bytes(content.replace(old_name, new_name))
        return True


def _is_source(path: str) -> bool:
    return suffix_of(path) in _SOURCE_SUFFIXES


def _may_run_in_build(source: str) -> bool:
    return suffix_of(source) == ".py" or posixpath.basename(source) == "build.rs"


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _pieces(name: bytes) -> list[bytes]:
    return [name[start : start + _PIECE_LENGTH] for start in range(len(name) - _PIECE_LENGTH + 1)]


def _loaded_segments(program: bytes) -> Iterator[bytes]:
    """Yield the parts of a program that it can use when it runs. Its debugging symbols always name its folder."""
    (table_offset,) = struct.unpack_from("<Q", program, 32)
    entry_size, entries = struct.unpack_from("<HH", program, 54)
    for number in range(min(entries, 64)):
        kind, _, offset, _, _, size = struct.unpack_from("<IIQQQQ", program, table_offset + number * entry_size)
        if kind == _ELF_LOADED_SEGMENT:
            yield program[offset : offset + size]
