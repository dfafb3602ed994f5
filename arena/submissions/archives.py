"""Unpacks untrusted archives into memory."""

import posixpath
import re
from collections.abc import Iterator

from arena.bots.spec import Unusable
from arena.bots.tree import LONGEST_NAME, MAX_DEPTH, Budget, Tree, first_clash, is_litter
from arena.limits import MB
from arena.submissions.members import Member, tar_members, zip_members
from arena.text import quote

_SUFFIX = re.compile(r"(\.zip)+$|\.(tar|tgz|tar\.gz)$", re.IGNORECASE)
_LONGEST_SUFFIX = len(".tar.gz\n")
_LONGEST_LINK = 1 * MB


def is_archive(name: str) -> bool:
    return _SUFFIX.search(name[-_LONGEST_SUFFIX:]) is not None


def stem(name: str) -> str:
    return _SUFFIX.sub("", name) if is_archive(name) else posixpath.splitext(name)[0]


def unpack(name: str, data: bytes, budget: Budget) -> Tree:
    members = zip_members(data) if name.lower().endswith(".zip") else tar_members(data)
    return _collect(members, budget)


def _collect(members: Iterator[Member], budget: Budget) -> Tree:
    tree: Tree = {}
    links = {}
    for member in members:
        path = _inside(member.name, f"the path {quote(member.name)}")
        if path == "." or any(map(is_litter, path.split("/"))):
            continue
        budget.spend(member.size)
        if member.is_link:
            target = member.read().decode(errors="replace")
            if len(target) > _LONGEST_LINK:
                raise Unusable(f"In the archive, the link {quote(path)} is too long or too deep.")
            links[path] = _inside(posixpath.join(posixpath.dirname(path), target), f"the link {quote(path)}")
        else:
            tree[path] = member.read()
    # Links become copies: with none on disk, no chain of them can lead out.
    for path, target in links.items():
        if target in tree:
            budget.spend(len(tree[target]))
            tree[path] = tree[target]
    if clash := first_clash(tree):
        raise Unusable(f"In the archive, part of {quote(clash)} is both a file and a folder. Make the zip again.")
    return tree


def _inside(name: str, what: str) -> str:
    path = posixpath.normpath(name.replace("\\", "/"))
    parts = path.split("/")
    if parts[0] in ("", "..") or re.match(r"[A-Za-z]:", path):
        raise Unusable(f"In the archive, {what} leaves its folder. Zip the bot's own files only.")
    if len(parts) > MAX_DEPTH or any(len(part.encode()) > LONGEST_NAME for part in parts):
        raise Unusable(f"In the archive, {what} is too long or too deep.")
    return path
