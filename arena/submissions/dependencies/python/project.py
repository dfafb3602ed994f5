"""Read a Python bot's requirements from requirements.txt, or from the standard or Poetry table of pyproject.toml."""

import platform
import posixpath
import re
import sys
from contextlib import suppress
from typing import Any

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from arena.common.text import one_line, quote_redacted
from arena.league.bots.spec import UnusableBotError
from arena.league.requirements import requirement_name
from arena.submissions.dependencies.errors import ONLY_HOST_INDEX_HINT
from arena.submissions.dependencies.python import locks
from arena.submissions.dependencies.python.requirements import LocalProject, Requirements, is_marker_true
from arena.submissions.dependencies.python.requirements_txt import RequirementsReader
from arena.submissions.dependencies.python.toml_file import TomlFile
from arena.submissions.dependencies.requirement_files import (
    MAX_LOCAL_PACKAGES,
    MAX_MANIFEST_BYTES,
    BotFiles,
    read_submitted_text,
    too_many_local_packages_error,
)

_CLAUSE = re.compile(r"(?:(\^|~=|~|[<>!=]=|[<>=])\s*)?([^\s,]+)")


def read(files: BotFiles, folder: str) -> Requirements:
    """Return the requirements of the project in this folder of a bot. Raise UnusableBotError if they are invalid.

    pyproject.toml is read only if requirements.txt asks for no package, or names the project itself.
    """
    requirements = Requirements()
    if read_submitted_text(files, posixpath.join(folder, "requirements.txt")) is not None:
        RequirementsReader(files, folder, requirements).include("requirements.txt", "requirements.txt", folder)
    if not requirements.required:
        requirements.local_projects.append(LocalProject(folder))
    seen = set()
    for project in requirements.local_projects:  # The list grows when one project requires another.
        if project not in seen:
            seen.add(project)
            if len(seen) > MAX_LOCAL_PACKAGES:
                raise too_many_local_packages_error(one_line(project.path))
            _read_pyproject(files, project, requirements, is_main=project.path == folder)
    return requirements


def _open_pyproject(files: BotFiles, folder: str) -> TomlFile | None:
    path = posixpath.join(folder, "pyproject.toml")
    text = read_submitted_text(files, path, MAX_MANIFEST_BYTES)
    return None if text is None else TomlFile(path, text)


def _read_pyproject(files: BotFiles, project: LocalProject, requirements: Requirements, is_main: bool) -> None:
    file = _open_pyproject(files, project.path)
    if file is None:
        return
    if not is_main and (name := _project_name(file)):
        requirements.local_sources[name] = project.path
    _note_uv_sources(file, files, requirements)
    listed = file.items(str, "project", "dependencies")
    _read_poetry_dependencies(file, files, requirements, as_constraints=bool(listed))
    for extra in file.table("project", "optional-dependencies"):
        if canonicalize_name(extra) in project.extras:
            listed = listed + file.items(str, "project", "optional-dependencies", extra)
    for text in listed:
        _add_listed(text, file, files, requirements)
    if "dependencies" in file.items(str, "project", "dynamic") and not file.table("tool", "poetry"):
        _include_dynamic(file, files, requirements, is_main)
    if is_main and (requirements.required or len(requirements.local_projects) > 1):
        _refuse_other_indexes(file)
        locks.read_pins(files, project.path, requirements)


def _project_name(file: TomlFile) -> str:
    return requirement_name(str(file.table("project").get("name") or file.table("tool", "poetry").get("name", "")))


def _add_listed(text: str, file: TomlFile, files: BotFiles, requirements: Requirements) -> None:
    # An extra can include another through the project's own name, which must not be looked up in the index.
    name = requirement_name(text)
    if name and name == _project_name(file) and (extras := re.search(r"\[[^]]*\].*", text.partition(";")[0])):
        text = f".{text[extras.start() :]}"
    if not requirements.add_if_local(text, files, file.folder):
        requirements.add(text, file.where("dependencies", text.partition(";")[0].strip()))


def _include_dynamic(file: TomlFile, files: BotFiles, requirements: Requirements, is_main: bool) -> None:
    paths = file.table("tool", "setuptools", "dynamic", "dependencies").get("file")
    has_requirements_txt = read_submitted_text(files, posixpath.join(file.folder, "requirements.txt")) is not None
    if is_main and paths is None and not has_requirements_txt:
        raise UnusableBotError(
            f"{file.where('dynamic')}: the dependencies are dynamic, and no code is run to find out what it needs. "
            "List the packages in requirements.txt."
        )
    reader = RequirementsReader(files, file.folder, requirements)
    for path in _as_list(paths or []):
        reader.include(str(path), file.where("dynamic", str(path)), file.folder)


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


def _note_uv_sources(file: TomlFile, files: BotFiles, requirements: Requirements) -> None:
    for name, sources in file.table("tool", "uv", "sources").items():
        for source in _as_list(sources):
            if not is_marker_true(file.checked(source, dict, name).get("marker")):
                continue
            if source.get("workspace"):
                path = _find_project_named(canonicalize_name(name), files)
            else:
                path = _path_in_bot(source, file, files)
            requirements.note_source(name, path, file.where("sources", name))


def _path_in_bot(source: dict[str, Any], file: TomlFile, files: BotFiles) -> str | None:
    path = source.get("path") or source.get("file")
    return files.find_path(file.folder, path) if isinstance(path, str) else None


def _find_project_named(name: str, files: BotFiles) -> str | None:
    """Return the folder of a member of uv's workspace, which is known only by its name."""
    folders = [posixpath.dirname(path) for path in sorted(files) if posixpath.basename(path) == "pyproject.toml"]
    for folder in folders[:MAX_LOCAL_PACKAGES]:
        with suppress(UnusableBotError):  # The bot may not use the project whose file is invalid.
            if (file := _open_pyproject(files, folder)) and _project_name(file) == name:
                return folder
    return None


def _read_poetry_dependencies(
    file: TomlFile, files: BotFiles, requirements: Requirements, as_constraints: bool
) -> None:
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
                requirements.note_source(name, _path_in_bot(details, file, files), where)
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
