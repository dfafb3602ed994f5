"""Hold the Python requirements of a league or a bot, whichever file they came from."""

from dataclasses import dataclass, field

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from arena.league.bots.spec import UnusableBotError
from arena.league.requirements import THIS_PROJECT, find_requirement_problem, marker_applies, requirement_name

MAX_REQUIREMENTS = 10_000


@dataclass(frozen=True)
class PythonRequirement:
    name: str
    specifier: SpecifierSet
    extras: frozenset[str]
    where: str = field(compare=False)
    """This is the file and line that ask for the package, directly or indirectly."""
    hashes: frozenset[str] = frozenset()
    """If this is not empty, the wheel must have one of these SHA-256 hashes."""
    needed_by: str = ""
    """For an indirect requirement, this is the package that requires it."""

    @classmethod
    def of(
        cls, requirement: Requirement, where: str, hashes: frozenset[str] = frozenset(), needed_by: str = ""
    ) -> "PythonRequirement":
        extras = frozenset(map(canonicalize_name, requirement.extras))
        return cls(canonicalize_name(requirement.name), requirement.specifier, extras, where, hashes, needed_by)

    def __str__(self) -> str:
        return f"{self.name}{self.specifier}"


@dataclass
class Requirements:
    required: list[PythonRequirement] = field(default_factory=list)
    constraints: list[PythonRequirement] = field(default_factory=list)
    """A constraint limits a package's versions, but only if something requires the package."""
    external_sources: dict[str, str] = field(default_factory=dict)
    """This maps a package's name to the line that takes it from a URL, a path or another index.

    The package with the same name in the host's index must not be used instead.
    """

    def add(self, text: str, where: str, hashes: frozenset[str] = frozenset(), constraint: bool = False) -> None:
        """Parse a requirement, and add it if it applies to this host. Raise UnusableBotError if it is invalid."""
        if requirement_name(text) == THIS_PROJECT:
            return
        if problem := find_requirement_problem(text):
            raise UnusableBotError(f"{where}: {problem}")
        if len(self.required) + len(self.constraints) >= MAX_REQUIREMENTS:
            raise UnusableBotError(f"{where}: there are more than {MAX_REQUIREMENTS:,} requirements. Ask for fewer.")
        requirement = Requirement(text.strip())
        if marker_applies(requirement):
            target = self.constraints if constraint else self.required
            target.append(PythonRequirement.of(requirement, where, hashes))
