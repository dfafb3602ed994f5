"""Read a Python bot's requirements from requirements.txt, or from the standard or Poetry table of pyproject.toml."""

import platform
import re
import sys
from typing import Any

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from arena.common.text import quote_redacted
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import Tree
from arena.league.requirements import find_requirement_problem, marker_applies, requirement_name
from arena.submissions.dependencies.errors import ONLY_HOST_INDEX_HINT
from arena.submissions.dependencies.python import locks
from arena.submissions.dependencies.python.locks import is_marker_true
from arena.submissions.dependencies.python.requirements import Requirements
from arena.submissions.dependencies.python.requirements_txt import RequirementsReader
from arena.submissions.dependencies.python.toml_file import TomlFile
from arena.submissions.dependencies.requirement_files import MAX_MANIFEST_BYTES, read_submitted_text

_CLAUSE = re.compile(r"(?:(\^|~=|~|[<>!=]=|[<>=])\s*)?([^\s,]+)")


def read(files: Tree) -> Requirements:
    """Return the requirements in a bot's files. Raise UnusableBotError if they are invalid.

    pyproject.toml is read only if requirements.txt asks for nothing, or names the bot itself.
    """
    requirements = Requirements()
    reader = RequirementsReader(files, requirements)
    if read_submitted_text(files, "requirements.txt") is not None:
        reader.include("requirements.txt", "requirements.txt")
    if reader.own_extras is not None or not requirements.required:
        _read_pyproject(files, requirements, reader)
    return requirements


def _read_pyproject(files: Tree, requirements: Requirements, reader: RequirementsReader) -> None:
    text = read_submitted_text(files, "pyproject.toml", MAX_MANIFEST_BYTES)
    if text is None:
        if reader.own_extras is not None and not requirements.required:
            raise _dynamic_dependencies_error("requirements.txt names the bot itself, which has no pyproject.toml")
        return
    file = TomlFile("pyproject.toml", text)
    listed = file.items(str, "project", "dependencies")
    _add_with_extras(file, listed, reader.own_extras or set(), requirements)
    _read_poetry_dependencies(file, requirements, as_constraints=bool(listed))
    if "dependencies" in file.items(str, "project", "dynamic") and not file.table("tool", "poetry"):
        _include_dynamic(file, files, reader)
    if requirements.required:
        _refuse_other_indexes(file)
        _note_uv_sources(file, requirements)
        locks.read_pins(files, requirements)


def _add_with_extras(file: TomlFile, listed: list[str], extras: set[str], requirements: Requirements) -> None:
    own_name = requirement_name(str(file.table("project").get("name", "")))
    unread_extras = {str(canonicalize_name(key)): key for key in file.table("project", "optional-dependencies")}
    pending = list(listed)

    def add_extras(names: set[str]) -> None:
        for name in sorted(names):
            if key := unread_extras.pop(canonicalize_name(name), None):
                pending.extend(file.items(str, "project", "optional-dependencies", key))

    add_extras(extras)
    for text in pending:
        # An extra can include another through the project's own name, which must not be looked up in the index.
        if (
            own_name
            and requirement_name(text) == own_name
            and not find_requirement_problem(text)
            and Requirement(text).extras
        ):
            add_extras(Requirement(text).extras if marker_applies(Requirement(text)) else set())
        else:
            requirements.add(text, file.where("dependencies", text.partition(";")[0].strip()))


def _include_dynamic(file: TomlFile, files: Tree, reader: RequirementsReader) -> None:
    paths = file.table("tool", "setuptools", "dynamic", "dependencies").get("file")
    if paths is None and read_submitted_text(files, "requirements.txt") is None:
        raise _dynamic_dependencies_error(f"{file.where('dynamic')}: the dependencies are dynamic")
    if not isinstance(paths, list):
        paths = [paths] if paths else []
    for path in paths:
        reader.include(str(path), file.where("dynamic", str(path)))


def _dynamic_dependencies_error(cause: str) -> UnusableBotError:
    return UnusableBotError(
        f"{cause}, and no code is run to find out what it needs. List the packages in requirements.txt."
    )


def _refuse_other_indexes(file: TomlFile) -> None:
    """Raise UnusableBotError if the project sets another index that is not marked as explicit.

    An explicit index serves only the packages that name it, and those are refused later if they are needed.
    """
    keys: list[str] = [key for key in ("index-url", "extra-index-url", "find-links") if key in file.table("tool", "uv")]
    if any(not index.get("explicit") for index in file.items(dict, "tool", "uv", "index")):
        keys.append("tool.uv.index")
    for tool in ("poetry", "pdm"):
        sources = file.items(dict, "tool", tool, "source")
        if any("url" in source and source.get("priority") != "explicit" for source in sources):
            keys.append(f"tool.{tool}.source")
    if keys:
        raise UnusableBotError(
            f"{file.where(keys[0])}: a bot cannot set `{keys[0]}`. Remove it. {ONLY_HOST_INDEX_HINT}"
        )


def _note_uv_sources(file: TomlFile, requirements: Requirements) -> None:
    for name, sources in file.table("tool", "uv", "sources").items():
        for source in _as_list(sources):
            if locks.is_marker_true(file.checked(source, dict, name).get("marker")):
                requirements.external_sources[canonicalize_name(name)] = file.where("sources", name)


def _read_poetry_dependencies(file: TomlFile, requirements: Requirements, as_constraints: bool) -> None:
    """Read Poetry's table of dependencies.

    If the standard table is also present, Poetry's table only adds constraints on the same packages.
    """
    for name, choices in file.table("tool", "poetry", "dependencies").items():
        if name == "python":
            continue
        where = file.where("poetry.dependencies", name)
        for choice in _as_list(choices):
            details = {"version": choice} if isinstance(choice, str) else file.checked(choice, dict, name)
            try:
                if not _is_for_this_host(details):
                    continue
                requirement = _poetry_requirement(name, details)
            except (ValueError, TypeError):
                raise UnusableBotError(
                    f"{where}: arena cannot read the versions of {quote_redacted(name)}. "
                    "Give one range, such as `^1.2`, or submit a requirements.txt.",
                    "unclear",
                ) from None
            if details.keys() & {"git", "path", "url", "file"} or str(details.get("source", "pypi")).lower() != "pypi":
                requirements.external_sources[canonicalize_name(name)] = where
            requirements.add(requirement, where, constraint=as_constraints or bool(details.get("optional")))


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_for_this_host(details: dict[str, Any]) -> bool:
    pythons = [SpecifierSet(_poetry_specifier(versions)) for versions in re.split(r"\|+", details.get("python", "*"))]
    return (
        any(versions.contains(platform.python_version(), prereleases=True) for versions in pythons)
        and details.get("platform", sys.platform) == sys.platform
        and is_marker_true(details.get("markers"))
    )


def _poetry_requirement(name: str, details: dict[str, Any]) -> str:
    extras = ",".join(details.get("extras", []))
    return f"{name}[{extras}]{SpecifierSet(_poetry_specifier(details.get('version', '*')))}"


def _poetry_specifier(constraint: str) -> str:
    return ",".join(_convert_clause(*clause) for clause in _CLAUSE.findall(constraint) if clause[1] != "*")


def _convert_clause(operator: str, version: str) -> str:
    """Convert one clause of a Poetry constraint, such as `^1.2`, to a standard version specifier."""
    if operator not in ("^", "~"):
        return f"{'==' if operator in ('', '=') else operator}{version}"
    numbers = Version(version).release
    if operator == "~":
        last_fixed = min(1, len(numbers) - 1)
    else:
        last_fixed = next((position for position, number in enumerate(numbers) if number), len(numbers) - 1)
    ceiling = [*numbers[:last_fixed], numbers[last_fixed] + 1]
    return f">={version},<{'.'.join(map(str, ceiling))}"
