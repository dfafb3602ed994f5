"""Check a Python requirement, which may hold only a name, extras, versions and a marker."""

import re

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from arena.common.text import quote_redacted

THIS_PROJECT = "bouffon-arena"
"""The host always provides this package."""
MAX_NAME_LENGTH = 200

_ARCHIVE_SUFFIXES = (
    ".whl",
    ".zip",
    ".tar",
    ".tar.gz",
    ".tgz",
    ".tar.bz2",
    ".tbz",
    ".tar.xz",
    ".txz",
    ".tlz",
    ".tar.lz",
)
# uv keeps each number of a version in 64 bits.
_POSSIBLE_VERSION = re.compile(r"(?!.*\d{20})[\w.!+*-]{1,200}", re.ASCII)
_EXAMPLE = "Give a name and perhaps a version, such as `numpy>=2`."


def find_requirement_problem(requirement: str) -> str | None:
    """Return a message that says why the requirement is not allowed, or None if it is allowed."""
    text = requirement.strip()
    if text.startswith("-"):
        option = re.match(r"--[\w-]*|-.?", text)
        return f"{quote_redacted(option[0] if option else text)} is an option of pip, and not a package. {_EXAMPLE}"
    if is_url_or_path(text):
        return f"{quote_redacted(text)} is a URL or a path, and packages come only from this host's index. {_EXAMPLE}"
    if len(requirement_name(text)) > MAX_NAME_LENGTH:
        return f"{quote_redacted(text)} is too long a name. {_EXAMPLE}"
    try:
        parsed = Requirement(text)
        marker_applies(parsed)
    except (ValueError, KeyError, RecursionError):
        return f"{quote_redacted(text)} is not a requirement. {_EXAMPLE}"
    if not all(_POSSIBLE_VERSION.fullmatch(clause.version) for clause in parsed.specifier):
        return f"{quote_redacted(text)} asks for a version that no package can have. {_EXAMPLE}"
    return None


def is_url_or_path(text: str) -> bool:
    try:
        requirement = Requirement(text)
    except (InvalidRequirement, RecursionError):
        return text.startswith((".", "~")) or bool(re.search(r"[/\\@:]|\.whl\b", text.partition(";")[0]))
    return bool(requirement.url) or requirement.name.lower().endswith(_ARCHIVE_SUFFIXES)


def requirement_name(text: str) -> str:
    """Return the canonical name that a requirement starts with, or "". The rest of the text need not be valid."""
    match = re.match(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[(@;<>=!~])", text)
    return canonicalize_name(match[1]) if match else ""


def marker_applies(requirement: Requirement, extra: str = "") -> bool:
    """Return whether the requirement's environment marker, if it has one, is true on this host."""
    return requirement.marker is None or requirement.marker.evaluate({"extra": extra})
