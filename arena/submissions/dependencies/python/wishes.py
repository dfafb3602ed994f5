"""What a league or a bot asks of the index, whichever file it came from."""

from dataclasses import dataclass, field

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from arena.league.bots.spec import Unusable
from arena.league.requirements import THIS_PROJECT, applies, name_in, problem_with

MOST_REQUIREMENTS = 10_000


@dataclass(frozen=True)
class Need:
    name: str
    specifier: SpecifierSet
    extras: frozenset[str]
    where: str = field(compare=False)
    """The line that asks for it, directly or not."""
    hashes: frozenset[str] = frozenset()
    """The SHA-256 of each file that will do, if it is particular."""
    needed_by: str = ""
    """The package in between."""

    @classmethod
    def of(cls, requirement: Requirement, where: str, hashes: frozenset[str] = frozenset(), by: str = "") -> "Need":
        extras = frozenset(map(canonicalize_name, requirement.extras))
        return cls(canonicalize_name(requirement.name), requirement.specifier, extras, where, hashes, by)

    def __str__(self) -> str:
        return f"{self.name}{self.specifier}"


@dataclass
class Wishes:
    needs: list[Need] = field(default_factory=list)
    constraints: list[Need] = field(default_factory=list)
    """They narrow a package's versions, if something needs it."""
    elsewhere: dict[str, str] = field(default_factory=dict)
    """By name: the line that takes a package from a URL or a path. The index's namesake is not what is meant."""

    def ask(self, text: str, where: str, hashes: frozenset[str] = frozenset(), constraint: bool = False) -> None:
        if name_in(text) == THIS_PROJECT:
            return
        if problem := problem_with(text):
            raise Unusable(f"{where}: {problem}")
        if len(self.needs) + len(self.constraints) >= MOST_REQUIREMENTS:
            raise Unusable(f"{where}: there are more than {MOST_REQUIREMENTS:,} requirements. Ask for fewer.")
        requirement = Requirement(text.strip())
        if applies(requirement):
            (self.constraints if constraint else self.needs).append(Need.of(requirement, where, hashes))
