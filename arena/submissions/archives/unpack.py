"""Unpack untrusted archives into memory."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import closing

from arena.common.text import quote
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import (
    MAX_DEPTH,
    MAX_NAME_BYTES,
    FileBudget,
    Tree,
    find_path_conflict,
    follow_links,
    is_junk,
    with_links,
)
from arena.submissions.archives.decoder import Decoder
from arena.submissions.archives.members import ArchiveMember, seven_zip_members, tar_members, zip_members

_SUFFIX = re.compile(r"(\.zip)+$|\.(tar|tgz|tar\.gz)$", re.IGNORECASE)
_MAX_SUFFIX_LENGTH = len(".tar.gz\n")  # `$` also matches before a final newline.
_MAX_LINK_LENGTH = 4095


def is_archive(name: str) -> bool:
    return _SUFFIX.search(name[-_MAX_SUFFIX_LENGTH:]) is not None or _is_7z(name)


def _is_7z(name: str) -> bool:
    return name.lower().endswith(".7z")


def stem(name: str) -> str:
    return _SUFFIX.sub("", name) if is_archive(name) and not _is_7z(name) else posixpath.splitext(name)[0]


def unpack(name: str, data: bytes, budget: FileBudget) -> Tree:
    with closing(Decoder()) as decoder:
        if name.lower().endswith(".zip"):
            members = zip_members(data, decoder)
        elif _is_7z(name):
            members = seven_zip_members(data, decoder)
        else:
            members = tar_members(data)
        return read_members(members, budget)


def read_members(members: Iterator[ArchiveMember], budget: FileBudget) -> Tree:
    """Read an archive's members into a tree, without stray files. Raise UnusableBotError for an unsafe path or link."""
    tree: Tree = {}
    links: dict[str, str] = {}
    hard_links: dict[str, str] = {}
    for member in members:
        path = _safe_path(member.name, f"the path {quote(member.name)}")
        if path == "." or any(map(is_junk, path.split("/"))):
            continue
        budget.count_file(member.size)
        if member.is_link:
            target = member.read().decode(errors="replace")
            if len(target) > _MAX_LINK_LENGTH:
                raise UnusableBotError(f"In the archive, the link {quote(path)} is too long or too deep.")
            original = _safe_path(posixpath.join(posixpath.dirname(path), target), f"the link {quote(path)}")
            if member.is_hard_link:
                hard_links[path] = original
            else:
                links[path] = target.replace("\\", "/")
        else:
            tree[path] = member.read()
    for path, original in hard_links.items():
        if original in tree:
            budget.count_file(len(tree[original]))
            tree[path] = tree[original]
        elif original in links:
            links[path] = links[original]
    tree = _with_direct_links(tree, links)
    if clash := find_path_conflict(tree):
        raise UnusableBotError(
            f"In the archive, part of {quote(clash)} is both a file and a folder. Make the zip again."
        )
    return tree


def _with_direct_links(files: Tree, links: dict[str, str]) -> Tree:
    """Add the links to the files. Each link points directly to the end of its chain, or is dropped.

    So no two links can combine to lead out of the bot's folder.
    """
    as_packed = files | links
    destinations = {path: end for path in links if (end := follow_links(as_packed, path))}
    return with_links({path: data for path, data in files.items() if path not in links}, destinations)


def _safe_path(name: str, description: str) -> str:
    """Return the normalized path. Raise UnusableBotError if it leaves the archive, or is too long or too deep."""
    path = posixpath.normpath(name.replace("\\", "/"))
    parts = path.split("/")
    if parts[0] in ("", "..") or re.match(r"[A-Za-z]:", path):
        raise UnusableBotError(f"In the archive, {description} leaves its folder. Zip the bot's own files only.")
    if len(parts) > MAX_DEPTH or any(len(part.encode()) > MAX_NAME_BYTES for part in parts):
        raise UnusableBotError(f"In the archive, {description} is too long or too deep.")
    return path
