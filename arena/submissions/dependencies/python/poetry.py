"""Turns Poetry's table of dependencies into standard requirements."""

import platform
import re
import sys
from typing import Any

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from arena.common.text import redact
from arena.league.bots.spec import Unusable
from arena.submissions.dependencies.python.locks import holds_here
from arena.submissions.dependencies.python.toml_file import TomlFile
from arena.submissions.dependencies.python.wishes import Wishes

_CLAUSE = re.compile(r"(?:(\^|~=|~|[<>!=]=|[<>=])\s*)?([^\s,]+)")


def read_dependencies(file: TomlFile, wishes: Wishes, only_narrow: bool) -> None:
    """Beside the standard table, Poetry's only says more about the same packages."""
    for name, choices in file.table("tool", "poetry", "dependencies").items():
        if name == "python":
            continue
        where = file.where("poetry.dependencies", name)
        for choice in choices if isinstance(choices, list) else [choices]:
            details = {"version": choice} if isinstance(choice, str) else file.checked(choice, dict, name)
            try:
                if not _is_for_this_host(details):
                    continue
                requirement = _requirement(name, details)
            except (ValueError, TypeError):
                raise Unusable(
                    f"{where}: arena cannot read the versions of {redact(name)}. Give one range, such as `^1.2`, "
                    "or submit a requirements.txt.",
                    "unclear",
                ) from None
            if details.keys() & {"git", "path", "url", "file"} or str(details.get("source", "pypi")).lower() != "pypi":
                wishes.elsewhere[canonicalize_name(name)] = where
            wishes.ask(requirement, where, constraint=only_narrow or bool(details.get("optional")))


def _is_for_this_host(details: dict[str, Any]) -> bool:
    pythons = [SpecifierSet(_specifier(each)) for each in re.split(r"\|+", details.get("python", "*"))]
    return (
        any(each.contains(platform.python_version(), prereleases=True) for each in pythons)
        and details.get("platform", sys.platform) == sys.platform
        and holds_here(details.get("markers"))
    )


def _requirement(name: str, details: dict[str, Any]) -> str:
    extras = ",".join(details.get("extras", []))
    return f"{name}[{extras}]{SpecifierSet(_specifier(details.get('version', '*')))}"


def _specifier(constraint: str) -> str:
    return ",".join(_clause(*clause) for clause in _CLAUSE.findall(constraint) if clause[1] != "*")


def _clause(operator: str, version: str) -> str:
    if operator not in ("^", "~"):
        return f"{'==' if operator in ('', '=') else operator}{version}"
    numbers = Version(version).release
    if operator == "~":
        last_fixed = min(1, len(numbers) - 1)
    else:
        last_fixed = next((position for position, number in enumerate(numbers) if number), len(numbers) - 1)
    ceiling = [*numbers[:last_fixed], numbers[last_fixed] + 1]
    return f">={version},<{'.'.join(map(str, ceiling))}"
