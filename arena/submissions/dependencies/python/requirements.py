"""Hold the Python requirements of a league or a bot, whichever file they came from."""

import re
from dataclasses import dataclass, field

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from arena.league.bots.spec import UnusableBotError
from arena.league.requirements import (
    THIS_PROJECT,
    find_requirement_problem,
    is_url_or_path,
    marker_applies,
    requirement_name,
)
from arena.submissions.dependencies.errors import external_source_error
from arena.submissions.dependencies.requirement_files import BotFiles

MAX_REQUIREMENTS = 10_000

_MAX_PATH_REQUIREMENT_LENGTH = 500
_PATH_REQUIREMENT = re.compile(
    r"(?:(?P<name>[\w.-]+)\s*(?:\[[^]]*\])?\s*@)?(?P<path>[^;[#]+)[^;]*(?:;(?P<marker>.*))?", re.DOTALL
)


@dataclass(frozen=True)
class PythonRequirement:
    name: str
    specifier: SpecifierSet
    extras: frozenset[str]
    where: str
    """This is the file and line that ask for the package."""
    hashes: frozenset[str] = frozenset()
    """If this is not empty, the wheel must have one of these SHA-256 hashes."""

    def __str__(self) -> str:
        extras = f"[{','.join(sorted(self.extras))}]" if self.extras else ""
        return f"{self.name}{extras}{self.specifier}"


@dataclass(frozen=True)
class LocalProject:
    """A local project is the bot itself, or a package inside it. Only its own requirements are fetched."""

    path: str
    extras: frozenset[str] = frozenset()


@dataclass
class Requirements:
    required: list[PythonRequirement] = field(default_factory=list)
    constraints: list[PythonRequirement] = field(default_factory=list)
    """A constraint limits a package's versions, but only if something requires the package."""
    external_sources: dict[str, str] = field(default_factory=dict)
    """This maps a package's name to the line that takes it from a URL, an outside path or another index.

    The package with the same name in the host's index must not be used instead.
    """
    local_sources: dict[str, str] = field(default_factory=dict)
    """This maps a package's name to its path inside the bot. Such a package is never fetched."""
    local_projects: list[LocalProject] = field(default_factory=list)
    """These projects are required."""

    def add(self, text: str, where: str, hashes: frozenset[str] = frozenset(), constraint: bool = False) -> None:
        """Parse a requirement, and add it if it applies to this host. Raise UnusableBotError if it is invalid."""
        if requirement_name(text) == THIS_PROJECT:
            return
        if problem := find_requirement_problem(text):
            raise UnusableBotError(f"{where}: {problem}")
        if len(self.required) + len(self.constraints) >= MAX_REQUIREMENTS:
            raise UnusableBotError(f"{where}: there are more than {MAX_REQUIREMENTS:,} requirements. Ask for fewer.")
        requirement = Requirement(text.strip())
        if not marker_applies(requirement):
            return
        name = canonicalize_name(requirement.name)
        extras = frozenset(map(canonicalize_name, requirement.extras))
        if constraint:
            self.constraints.append(PythonRequirement(name, requirement.specifier, frozenset(), where, hashes))
        elif name in self.local_sources:
            self.local_projects.append(LocalProject(self.local_sources[name], extras))
        else:
            self.required.append(PythonRequirement(name, requirement.specifier, extras, where, hashes))

    def add_if_local(self, text: str, files: BotFiles, folder: str, editable: bool = False) -> bool:
        """Add a requirement such as `./lib` or `lib[fast] @ file:lib` if it names a path inside the bot.

        Return whether it does. A relative path starts at `folder`.
        """
        if len(text) > _MAX_PATH_REQUIREMENT_LENGTH or not (editable or is_url_or_path(text)):
            return False
        match = _PATH_REQUIREMENT.fullmatch(text)
        path = files.find_path(folder, match["path"]) if match else None
        if match is None or path is None:
            return False
        if match["name"]:
            self.local_sources[canonicalize_name(match["name"])] = path
        if is_marker_true(match["marker"]):
            extras = re.findall(r"[\w.-]+", text.partition(";")[0].partition("[")[2].partition("]")[0])
            self.local_projects.append(LocalProject(path, frozenset(map(canonicalize_name, extras))))
        return True

    def note_source(self, name: str, path_in_bot: str | None, where: str) -> None:
        """Note that a package does not come from the host's index. Without a path, it comes from outside the bot."""
        if path_in_bot is None:
            self.external_sources.setdefault(canonicalize_name(name), where)
        else:
            self.local_sources[canonicalize_name(name)] = path_in_bot

    def refuse_external_sources(self, names: list[str]) -> None:
        """Raise UnusableBotError if one of these packages is meant to come from somewhere else than the index."""
        for name in names:
            if name in self.external_sources:
                raise external_source_error(self.external_sources[name], name)

    def for_package(self, name: str) -> list[PythonRequirement]:
        return [requirement for requirement in (*self.required, *self.constraints) if requirement.name == name]


def is_marker_true(marker: object) -> bool:
    """Return whether an environment marker is true on this host. One that cannot be evaluated counts as true."""
    try:
        return not isinstance(marker, str) or Marker(marker).evaluate()
    except (ValueError, KeyError, RecursionError):
        return True
