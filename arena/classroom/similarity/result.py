"""Define the result of `similar`, the search for copied bots.

A graded league's result is stored as JSON, so a field may be added, but not changed.
"""

from dataclasses import dataclass, field

NOT_PROOF_NOTICE = "A flag is a reason to look, and not a proof. Arena cannot tell who copied, or whether anyone did."


@dataclass(frozen=True)
class Excerpt:
    """An excerpt is one bot's side of a passage that two bots share."""

    file: str
    first_line: int
    last_line: int
    lines: tuple[str, ...]
    """The lines come from the bot's author, so they are not safe to print. A long passage has only its first lines."""


ExcerptPair = tuple[Excerpt, Excerpt]


@dataclass(frozen=True)
class Flag:
    """A flag is a pair of bots that a person should look at."""

    bots: tuple[str, str]
    why: str
    """This gives the evidence in sentences."""
    code: float | None = None
    """This is the share of one bot's own code that the other has too. It is None if code is no reason for the flag."""
    play: float | None = None
    """This is `unusual / (unusual + different)`, which count the shared unusual choices and the differing choices.

    It is None if play is no reason for the flag.
    """
    reference: bool = False
    """This is true if the second bot is a kit, an example or a built-in bot."""
    matches: tuple[ExcerptPair, ...] = ()
    earlier: bool = False
    """This is true if the second bot is from another results folder."""
    weak: bool = False
    """This is true if two students' bots only play alike, by a rule so short that both may have thought of it."""

    @property
    def score(self) -> float:
        return max(self.code or 0.0, self.play or 0.0)


@dataclass(frozen=True)
class Similarity:
    league: str
    bots: list[str]
    """These are the names of the students' bots."""
    flags: list[Flag]
    """The most similar pair comes first."""
    cautions: list[str]
    """The cautions say what was not compared, and why."""
    team_copies: dict[str, str] = field(default_factory=dict)
    """This maps each bot that is identical to a teammate's to that bot, which stands for both in the flags."""
    large_group: list[str] = field(default_factory=list)
    """These bots have almost nothing but code that many in the class share, and that no staff bot has."""
    bare_kits: list[str] = field(default_factory=list)
    """These bots are a starter kit with no code of their own."""
    play_failure: str = ""
    """This says why no play was compared at all. It is empty if play was compared."""
