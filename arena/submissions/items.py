"""Read a submitted file or folder, from the disk or from inside a downloaded zip. Both give the same tree."""

import os
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from arena.common.decoding import decode_text
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import FileBudget, Tree, is_junk
from arena.submissions.archives import unpack
from arena.submissions.archives.decoder import Decoder
from arena.submissions.archives.members import ArchiveMember, is_zipped_link, zip_member, zip_name
from arena.submissions.folders import GENERATED_FOLDER_MARKERS, is_folder, read_file, read_folder


@dataclass(frozen=True)
class DiskItem:
    """A disk item is a submitted file or folder on the disk."""

    path: Path

    @cached_property
    def is_folder(self) -> bool:
        return is_folder(self.path)

    @property
    def parent(self) -> "DiskItem":
        return DiskItem(self.path.parent)

    def text(self, max_bytes: int) -> str:
        """Return the file's text, or "" if it is too large, cannot be read or is not a file."""
        with suppress(OSError):
            if self.path.is_file() and self.path.stat().st_size <= max_bytes:
                return decode_text(self.path.read_bytes())
        return ""

    def children(self) -> list["DiskItem"]:
        try:
            return [DiskItem(path) for path in sorted(self.path.iterdir()) if not is_junk(path.name)]
        except OSError:
            return []

    def file_names(self) -> list[str]:
        return _file_names(self)

    def sibling(self, name: str) -> "DiskItem | None":
        return DiskItem(self.path.with_name(name)) if os.path.lexists(self.path.with_name(name)) else None

    def data(self, budget: FileBudget) -> bytes:
        return read_file(self.path, budget)

    def files(self, budget: FileBudget, private: Collection[Path]) -> Tree:
        return read_folder(self.path, budget, private)


class ZipItem:
    """A zip item is a submitted file or folder inside a downloaded zip.

    Its `path` treats the zip as a folder. Nothing is extracted to the disk, and each bot has its own size limits.
    """

    def __init__(
        self,
        archive: zipfile.ZipFile,
        path: Path,
        members: Sequence[tuple[str, zipfile.ZipInfo]],
        parent: "ZipItem | None" = None,
    ) -> None:
        self.path = path
        self.parent = parent
        self._archive = archive
        self._members = members
        self.is_folder = parent is None or any(name or info.is_dir() for name, info in members)

    @classmethod
    def root_of(cls, archive: zipfile.ZipFile, path: Path) -> "ZipItem":
        return cls(archive, path, [(zip_name(info).replace("\\", "/"), info) for info in archive.infolist()])

    def text(self, max_bytes: int) -> str:
        with suppress(UnusableBotError):
            if not self.is_folder and self._members[-1][1].file_size <= max_bytes:
                return decode_text(self.data(FileBudget()))
        return ""

    def children(self) -> list["ZipItem"]:
        return list(self._children.values())

    def file_names(self) -> list[str]:
        return _file_names(self)

    def sibling(self, name: str) -> "ZipItem | None":
        return self.parent._children.get(name) if self.parent else None

    def data(self, budget: FileBudget) -> bytes:
        with closing(Decoder()) as decoder:
            member = self._member("", self._members[-1][1], decoder)
            budget.count_file(member.size)
            return member.read()

    def files(self, budget: FileBudget, private: Collection[Path]) -> Tree:
        with closing(Decoder()) as decoder:
            return unpack.read_members(self._file_members(decoder), budget)

    @cached_property
    def _children(self) -> dict[str, "ZipItem"]:
        by_name = defaultdict(list)
        for name, info in self._members:
            first, _, rest = name.removeprefix("./").lstrip("/").partition("/")
            if first.strip(".") and not is_junk(first):
                by_name[first].append((rest, info))
        return {
            name: ZipItem(self._archive, self.path / name, members, self) for name, members in sorted(by_name.items())
        }

    def _file_members(self, decoder: Decoder) -> Iterator[ArchiveMember]:
        split_names = (name.rpartition("/") for name, _ in self._members)
        generated_folders = tuple(
            f"{folder}/" for folder, _, file in split_names if folder and file in GENERATED_FOLDER_MARKERS
        )
        for name, info in self._members:
            if name and not name.endswith("/") and not name.startswith(generated_folders):
                yield self._member(name, info, decoder)

    def _member(self, name: str, info: zipfile.ZipInfo, decoder: Decoder) -> ArchiveMember:
        """Return one member of the zip.

        A learning platform made this zip, so read errors are not blamed on a student.
        """

        def read() -> bytes:
            try:
                return zip_member(self._archive, info, decoder).read()
            except UnusableBotError as error:
                raise UnusableBotError(f"Its part of the download cannot be read. {error}", "unclear") from None

        return ArchiveMember(name, info.file_size, read, is_zipped_link(info))


SubmittedItem = DiskItem | ZipItem


def _file_names(item: SubmittedItem) -> list[str]:
    """Return the names of the item's files, with the contents of its archives. What cannot be read keeps its name."""
    budget = FileBudget()
    try:
        tree = item.files(budget, ()) if item.is_folder else {item.path.name: item.data(budget)}
        names: list[str] = []
        for name, data in tree.items():
            names += (
                unpack.unpack(name, data, budget) if isinstance(data, bytes) and unpack.is_archive(name) else [name]
            )
        return names
    except UnusableBotError:
        return [item.path.name]
