"""Parse the dependencies in a package.json. Each must be a name in the registry with a version range or a tag."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import nodesemver

from arena.common.text import quote_redacted
from arena.league.bots.spec import UnusableBotError
from arena.submissions.dependencies.errors import ONLY_HOST_INDEX_HINT

PACKAGE_NAME_PATTERN = r"(?:@[A-Za-z0-9~_-][\w.~-]{0,213}/[\w~-][\w.~-]{0,213}|[A-Za-z0-9][\w.~-]{0,213})"

_RANGE_OR_TAG = re.compile(r"(?!\.)[\w.+*^~<>=|\s-]{0,256}", re.ASCII)
_ARCHIVE_SUFFIXES = (".tgz", ".tar.gz", ".tar")


@dataclass(frozen=True)
class NodeRequirement:
    folder: str
    """The package is imported under this name."""
    name: str
    """This is the name in the registry. For an alias, it differs from `folder`."""
    wanted: str
    """This is a version range or a tag."""
    where: str
    """This is the file and line that ask for the package, directly or indirectly."""
    needed_by: str = ""
    optional: bool = False
    peer: bool = False

    def __str__(self) -> str:
        return quote_redacted(f"{self.name}@{self.wanted}") + (
            f", which {self.needed_by} needs," if self.needed_by else ""
        )


def is_package_name(name: str) -> bool:
    return bool(re.fullmatch(PACKAGE_NAME_PATTERN, name, re.ASCII)) and name.rpartition("/")[2] != "node_modules"


def parse_requirement(folder: str, spec: object, kind: str, where: str, needed_by: str = "") -> NodeRequirement:
    """Parse one dependency from the table called `kind`.

    Raise UnusableBotError if it is not a package in the registry.
    """
    prefix = f"{where}: {needed_by} needs " if needed_by else f"{where}: it needs "
    if not is_package_name(folder) or not isinstance(spec, str):
        raise UnusableBotError(
            f"{prefix}{quote_redacted(folder)}, which is not a package's name with a version. Correct it."
        )
    name = folder
    wanted = spec.strip()
    if alias := re.fullmatch(rf"npm:({PACKAGE_NAME_PATTERN})(?:@(.*))?", wanted, re.ASCII):
        name = alias[1]
        wanted = alias[2] or ""
    if not _RANGE_OR_TAG.fullmatch(wanted) or wanted.lower().endswith(_ARCHIVE_SUFFIXES):
        raise UnusableBotError(
            f"{prefix}{quote_redacted(folder)} from {quote_redacted(spec)}, which is a URL or a path. "
            f"{ONLY_HOST_INDEX_HINT}"
        )
    return NodeRequirement(
        folder, name, wanted or "*", where, needed_by, kind == "optionalDependencies", kind == "peerDependencies"
    )


def listed_dependencies(manifest: dict[str, Any], *more_kinds: str) -> dict[str, tuple[object, str]]:
    """Map each dependency's import name to its version spec and the name of the table that lists it.

    As in npm, a later table overrides an earlier one. Optional peer dependencies are left out.
    """
    dependencies = {}
    for kind in ("peerDependencies", "dependencies", "optionalDependencies", *more_kinds):
        for folder, spec in get_object(manifest, kind).items():
            if kind != "peerDependencies" or not get_object(get_object(manifest, "peerDependenciesMeta"), folder).get(
                "optional"
            ):
                dependencies[folder] = (spec, kind)
    return dict(sorted(dependencies.items(), key=lambda item: item[0]))


def get_object(document: dict[str, Any], key: str) -> dict[str, Any]:
    """Return the JSON object under a key, or an empty one if the value is missing or has another type."""
    value = document.get(key)
    return value if isinstance(value, dict) else {}


@lru_cache(maxsize=4096)
def parse_range(wanted: str) -> Any:
    """Parse a version range. Return None for a tag such as `latest`."""
    try:
        parsed = nodesemver.make_range(wanted, loose=True)
    except (ValueError, TypeError):
        return None
    return parsed if re.match(r"[\s<>=^~v]*(\d|[xX*](?![A-Za-z]))", wanted) else None


def parse_version(text: str) -> Any:
    """Parse a version. Return None if the text is not a version."""
    return nodesemver.parse(text, loose=True) if len(text) <= 256 else None


def satisfies(version: str, wanted: str) -> bool:
    parsed, allowed = parse_version(version), parse_range(wanted)
    return bool(parsed and allowed and allowed.test(parsed))
