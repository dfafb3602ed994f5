"""One Python requirement: a name with extras, versions and a marker, and nothing else."""

import re

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from arena.common.text import redact

THIS_PROJECT = "bouffon-arena"
"""The host always provides it."""
LONGEST_NAME = 200

_ARCHIVES = (".whl", ".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz", ".tar.xz", ".txz", ".tlz", ".tar.lz")
_EXAMPLE = "Give a name and perhaps a version, such as `numpy>=2`."


def problem_with(requirement: str) -> str | None:
    text = requirement.strip()
    if text.startswith("-"):
        option = re.match(r"--[\w-]*|-.?", text)
        return f"{redact(option[0] if option else text)} is an option of pip, and not a package. {_EXAMPLE}"
    if is_url_or_path(text):
        return f"{redact(text)} is a URL or a path, and packages come only from this host's index. {_EXAMPLE}"
    if len(name_in(text)) > LONGEST_NAME:  # An index would answer with an error, which would count as its own.
        return f"{redact(text)} is too long a name. {_EXAMPLE}"
    try:
        applies(Requirement(text))
    except (ValueError, KeyError, RecursionError):
        return f"{redact(text)} is not a requirement. {_EXAMPLE}"
    return None


def is_url_or_path(text: str) -> bool:
    try:
        requirement = Requirement(text)
    except (InvalidRequirement, RecursionError):
        return text.startswith((".", "~")) or bool(re.search(r"[/\\@:]|\.whl\b", text.partition(";")[0]))
    return bool(requirement.url) or requirement.name.lower().endswith(_ARCHIVES)


def name_in(text: str) -> str:
    """The name that a requirement starts with, even one with a URL that cannot be parsed."""
    match = re.match(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[(@;<>=!~])", text)
    return canonicalize_name(match[1]) if match else ""


def applies(requirement: Requirement, extra: str = "") -> bool:
    return requirement.marker is None or requirement.marker.evaluate({"extra": extra})
