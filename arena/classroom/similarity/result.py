"""What `similar` finds, as values."""

from dataclasses import dataclass

NO_PROOF = "A flag is a reason to look, not proof: it cannot tell who copied, or whether anyone did."


@dataclass(frozen=True)
class Excerpt:
    file: str
    first_line: int
    last_line: int
    lines: tuple[str, ...]
    """As their author wrote them, so not safe to print. A long passage has only its start."""


Match = tuple[Excerpt, Excerpt]


@dataclass(frozen=True)
class Flag:
    """A pair for a person to look at."""

    bots: tuple[str, str]
    why: str
    code: float | None = None
    """The share of one bot's own code that the other has too, if that is a reason for the flag."""
    play: float | None = None
    """The unusual choices that they share, over those plus the ones that they differ on, if that is a reason."""
    reference: bool = False
    """Whether the second is a kit, an example, a built-in or a staff bot."""
    matches: tuple[Match, ...] = ()

    @property
    def score(self) -> float:
        return max(self.code or 0.0, self.play or 0.0)


@dataclass(frozen=True)
class Similarity:
    league: str
    bots: list[str]
    """The students' bots."""
    flags: list[Flag]
    """Most alike first."""
    cautions: list[str]
    """What was not compared, and why."""
