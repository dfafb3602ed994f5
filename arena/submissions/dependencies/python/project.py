"""Reads what a Python bot needs from requirements.txt, or from the standard or Poetry table of pyproject.toml."""

import platform
import re
import sys
from typing import Any

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from arena.common.text import redact
from arena.league.bots.spec import Unusable
from arena.league.bots.tree import Tree
from arena.league.requirements import applies, name_in, problem_with
from arena.submissions.dependencies.python import locks
from arena.submissions.dependencies.python.locks import holds_here
from arena.submissions.dependencies.python.requirements_txt import RequirementsReader
from arena.submissions.dependencies.python.toml_file import TomlFile
from arena.submissions.dependencies.python.wishes import Wishes
from arena.submissions.dependencies.submitted import LARGEST_MANIFEST, text_of
from arena.submissions.dependencies.wording import ONLY_THE_INDEX

_CLAUSE = re.compile(r"(?:(\^|~=|~|[<>!=]=|[<>=])\s*)?([^\s,]+)")


def read(files: Tree) -> Wishes:
    """requirements.txt; and pyproject.toml if that asks for nothing, or names the bot itself. Raises Unusable."""
    wishes = Wishes()
    reader = RequirementsReader(files, wishes)
    if text_of(files, "requirements.txt") is not None:
        reader.include("requirements.txt", "requirements.txt")
    if reader.own_extras is not None or not wishes.needs:
        _read_pyproject(files, wishes, reader)
    return wishes


def _read_pyproject(files: Tree, wishes: Wishes, reader: RequirementsReader) -> None:
    text = text_of(files, "pyproject.toml", LARGEST_MANIFEST)
    if text is None:
        if reader.own_extras is not None and not wishes.needs:
            raise _needs_running("requirements.txt names the bot itself, which has no pyproject.toml")
        return
    file = TomlFile("pyproject.toml", text)
    listed = file.items(str, "project", "dependencies")
    _ask_with_extras(file, listed, reader.own_extras or set(), wishes)
    _read_dependencies(file, wishes, only_narrow=bool(listed))
    if "dependencies" in file.items(str, "project", "dynamic") and not file.table("tool", "poetry"):
        _include_dynamic(file, files, reader)
    if wishes.needs:
        _refuse_other_indexes(file)
        _note_uv_sources(file, wishes)
        locks.read_pins(files, wishes)


def _ask_with_extras(file: TomlFile, listed: list[str], extras: set[str], wishes: Wishes) -> None:
    own_name = name_in(str(file.table("project").get("name", "")))
    unused = {str(canonicalize_name(key)): key for key in file.table("project", "optional-dependencies")}
    waiting = list(listed)

    def add_extras(names: set[str]) -> None:
        for name in sorted(names):
            if key := unused.pop(canonicalize_name(name), None):
                waiting.extend(file.items(str, "project", "optional-dependencies", key))

    add_extras(extras)
    for text in waiting:
        # An extra can take in another by the project's own name, which must not be looked up in the index.
        if own_name and name_in(text) == own_name and not problem_with(text) and Requirement(text).extras:
            add_extras(Requirement(text).extras if applies(Requirement(text)) else set())
        else:
            wishes.ask(text, file.where("dependencies", text.partition(";")[0].strip()))


def _include_dynamic(file: TomlFile, files: Tree, reader: RequirementsReader) -> None:
    paths = file.table("tool", "setuptools", "dynamic", "dependencies").get("file")
    if paths is None and text_of(files, "requirements.txt") is None:
        raise _needs_running(f"{file.where('dynamic')}: the dependencies are dynamic")
    for path in paths if isinstance(paths, list) else [paths] if paths else []:
        reader.include(str(path), file.where("dynamic", str(path)))


def _needs_running(cause: str) -> Unusable:
    return Unusable(f"{cause}, and no code is run to find out what it needs. List the packages in requirements.txt.")


def _refuse_other_indexes(file: TomlFile) -> None:
    """One that is explicit serves only the packages that name it, and those are refused if they are needed."""
    keys: list[str] = [key for key in ("index-url", "extra-index-url", "find-links") if key in file.table("tool", "uv")]
    if any(not index.get("explicit") for index in file.items(dict, "tool", "uv", "index")):
        keys.append("tool.uv.index")
    for tool in ("poetry", "pdm"):
        sources = file.items(dict, "tool", tool, "source")
        if any("url" in source and source.get("priority") != "explicit" for source in sources):
            keys.append(f"tool.{tool}.source")
    if keys:
        raise Unusable(f"{file.where(keys[0])}: a bot cannot set `{keys[0]}`. Remove it. {ONLY_THE_INDEX}")


def _note_uv_sources(file: TomlFile, wishes: Wishes) -> None:
    for name, sources in file.table("tool", "uv", "sources").items():
        for source in sources if isinstance(sources, list) else [sources]:
            if locks.holds_here(file.checked(source, dict, name).get("marker")):
                wishes.elsewhere[canonicalize_name(name)] = file.where("sources", name)


def _read_dependencies(file: TomlFile, wishes: Wishes, only_narrow: bool) -> None:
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
