"""A submitted file or folder, on the disk or still inside a download's zip. Both give the same tree."""

import os
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from arena.common.decoding import decode_text
from arena.league.bots.spec import Unusable
from arena.league.bots.tree import Budget, Tree, is_litter
from arena.submissions.archives import unpack
from arena.submissions.archives.decoder import Decoder
from arena.submissions.archives.members import Member, is_zipped_link, zip_member, zip_name
from arena.submissions.folders import MARKS_OF_GENERATED, is_folder, read_file, read_folder


@dataclass(frozen=True)
class OnDisk:
    path: Path

    @cached_property
    def is_folder(self) -> bool:
        return is_folder(self.path)

    @property
    def parent(self) -> "OnDisk":
        return OnDisk(self.path.parent)

    def text(self, most_bytes: int) -> str:
        with suppress(OSError):
            if self.path.is_file() and self.path.stat().st_size <= most_bytes:
                return decode_text(self.path.read_bytes())
        return ""

    def children(self) -> list["OnDisk"]:
        try:
            return [OnDisk(path) for path in sorted(self.path.iterdir()) if not is_litter(path.name)]
        except OSError:
            return []

    def beside(self, name: str) -> "OnDisk | None":
        return OnDisk(self.path.with_name(name)) if os.path.lexists(self.path.with_name(name)) else None

    def data(self, budget: Budget) -> bytes:
        return read_file(self.path, budget)

    def files(self, budget: Budget, private: Collection[Path]) -> Tree:
        return read_folder(self.path, budget, private)


class Zipped:
    """Its `path` goes through the zip as through a folder. Nothing is extracted, and each bot has its own limits."""

    def __init__(
        self,
        archive: zipfile.ZipFile,
        path: Path,
        members: Sequence[tuple[str, zipfile.ZipInfo]],
        parent: "Zipped | None" = None,
    ) -> None:
        self.path, self._archive, self._members, self.parent = path, archive, members, parent
        self.is_folder = parent is None or any(name or info.is_dir() for name, info in members)

    @classmethod
    def root_of(cls, archive: zipfile.ZipFile, path: Path) -> "Zipped":
        return cls(archive, path, [(zip_name(info).replace("\\", "/"), info) for info in archive.infolist()])

    def text(self, most_bytes: int) -> str:
        with suppress(Unusable):
            if not self.is_folder and self._members[-1][1].file_size <= most_bytes:
                return decode_text(self.data(Budget()))
        return ""

    def children(self) -> list["Zipped"]:
        return list(self._children.values())

    def beside(self, name: str) -> "Zipped | None":
        return self.parent._children.get(name) if self.parent else None

    def data(self, budget: Budget) -> bytes:
        with closing(Decoder()) as decoder:
            member = self._member("", self._members[-1][1], decoder)
            budget.spend(member.size)
            return member.read()

    def files(self, budget: Budget, private: Collection[Path]) -> Tree:
        with closing(Decoder()) as decoder:
            return unpack.collect(self._own_files(decoder), budget)

    @cached_property
    def _children(self) -> dict[str, "Zipped"]:
        by_name = defaultdict(list)
        for name, info in self._members:
            first, _, rest = name.removeprefix("./").lstrip("/").partition("/")
            if first.strip(".") and not is_litter(first):
                by_name[first].append((rest, info))
        return {name: Zipped(self._archive, self.path / name, own, self) for name, own in sorted(by_name.items())}

    def _own_files(self, decoder: Decoder) -> Iterator[Member]:
        places = (name.rpartition("/") for name, _ in self._members)
        generated = tuple(f"{folder}/" for folder, _, file in places if folder and file in MARKS_OF_GENERATED)
        for name, info in self._members:
            if name and not name.endswith("/") and not name.startswith(generated):
                yield self._member(name, info, decoder)

    def _member(self, name: str, info: zipfile.ZipInfo, decoder: Decoder) -> Member:
        """The platform made this zip, so no student is to blame for its flaws."""

        def read() -> bytes:
            try:
                return zip_member(self._archive, info, decoder).read()
            except Unusable as problem:
                raise Unusable(f"Its part of the download cannot be read. {problem}", "unclear") from None

        return Member(name, info.file_size, read, is_zipped_link(info))


Sent = OnDisk | Zipped
