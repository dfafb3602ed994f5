"""One line of a package.json's dependencies: a name in the registry with a range or a tag, and nothing else."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import nodesemver

from arena.common.text import redact
from arena.league.bots.spec import Unusable
from arena.submissions.dependencies.wording import ONLY_THE_INDEX

NAME = r"(?:@[A-Za-z0-9~_-][\w.~-]{0,213}/[\w~-][\w.~-]{0,213}|[A-Za-z0-9][\w.~-]{0,213})"

_RANGE_OR_TAG = re.compile(r"(?!\.)[\w.+*^~<>=|\s-]{0,256}", re.ASCII)
_ARCHIVES = (".tgz", ".tar.gz", ".tar")


@dataclass(frozen=True)
class Need:
    folder: str
    """What it is imported as."""
    name: str
    """In the registry. It differs for an alias."""
    wanted: str
    where: str
    """The line that asks for it, directly or not."""
    needed_by: str = ""
    optional: bool = False
    peer: bool = False

    def __str__(self) -> str:
        return redact(f"{self.name}@{self.wanted}") + (f", which {self.needed_by} needs," if self.needed_by else "")


def is_name(name: str) -> bool:
    return bool(re.fullmatch(NAME, name, re.ASCII)) and name.rpartition("/")[2] != "node_modules"


def need_of(folder: str, spec: object, kind: str, where: str, needed_by: str = "") -> Need:
    """Raises Unusable."""
    start = f"{where}: {needed_by} needs " if needed_by else f"{where}: it needs "
    if not is_name(folder) or not isinstance(spec, str):
        raise Unusable(f"{start}{redact(folder)}, which is not a package's name with a version. Correct it.")
    name, wanted = folder, spec.strip()
    if alias := re.fullmatch(rf"npm:({NAME})(?:@(.*))?", wanted, re.ASCII):
        name, wanted = alias[1], alias[2] or ""
    if not _RANGE_OR_TAG.fullmatch(wanted) or wanted.lower().endswith(_ARCHIVES):
        raise Unusable(f"{start}{redact(folder)} from {redact(spec)}, which is a URL or a path. {ONLY_THE_INDEX}")
    return Need(
        folder, name, wanted or "*", where, needed_by, kind == "optionalDependencies", kind == "peerDependencies"
    )


def listed_in(manifest: dict[str, Any], *more_kinds: str) -> dict[str, tuple[object, str]]:
    """By folder: the spec, and the table that it is in. As for npm, a later table overrides an earlier one."""
    listed = {}
    for kind in ("peerDependencies", "dependencies", "optionalDependencies", *more_kinds):
        for folder, spec in table(manifest, kind).items():
            if kind != "peerDependencies" or not table(table(manifest, "peerDependenciesMeta"), folder).get("optional"):
                listed[folder] = (spec, kind)
    return dict(sorted(listed.items(), key=lambda item: item[0]))


def table(document: dict[str, Any], key: str) -> dict[str, Any]:
    value = document.get(key)
    return value if isinstance(value, dict) else {}


@lru_cache(maxsize=4096)
def range_of(wanted: str) -> Any:
    """None for a tag, such as `latest`."""
    try:
        parsed = nodesemver.make_range(wanted, loose=True)
    except (ValueError, TypeError):
        return None
    return parsed if re.match(r"[\s<>=^~v]*(\d|[xX*](?![A-Za-z]))", wanted) else None


def version_of(text: str) -> Any:
    """None if it is not one."""
    return nodesemver.parse(text, loose=True) if len(text) <= 256 else None


def satisfies(version: str, wanted: str) -> bool:
    parsed, allowed = version_of(version), range_of(wanted)
    return bool(parsed and allowed and allowed.test(parsed))
